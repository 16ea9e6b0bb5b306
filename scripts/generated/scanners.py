"""Mesh a rendering afresh, as scanners of different kinds would."""

import numpy as np
from scipy.ndimage import map_coordinates

from facegcn_gui.core.detection.close_ups import FACE_CAMERA
from facegcn_gui.core.geometry.mesh import Mesh, Texture
from facegcn_gui.core.landmarks import ibug

from .images import PITCH, SIDE, blotches, blurred, filled, near, smoothed


def rescan(view, marks, rng):
    """Imitate a studio scanner of any density, with its smoothing, noise and holes."""
    depth = smoothed(view.depth, rng.choice([0.2, 0.8, 1.8], p=[0.5, 0.3, 0.2]) * rng.uniform(0.6, 1.4))
    depth += rng.uniform(0, 0.2) * blotches(rng, 6)
    if rng.random() < 0.5:  # Wet eyes and hair confuse scanners.
        confused = near(marks, (ibug.RIGHT_EYE, ibug.LEFT_EYE, range(17, 22), range(22, 27)), 7).clip(0, 1)
        error = rng.uniform(0.2, 1) * blotches(rng, rng.uniform(4, 10)) + rng.normal(0, 0.7)
        depth += confused * (error + rng.random() * (smoothed(depth, 3) - depth))
    spacing = rng.uniform(0.8, 1.5) if rng.random() < 0.6 else rng.uniform(1.5, 4.5)
    grid = _grid(spacing, 0.3, rng)
    slip = rng.choice([0, 1.3]) * rng.random() / PITCH  # A texture never lies exactly on its shape; raters follow it.
    slips = np.column_stack([slip * _sampled(blotches(rng, 30), grid) for _ in range(2)]) if slip else 0
    z = _sampled(depth, grid + slips)
    z += rng.normal(0, rng.choice([0.03, 0.15, 0.45]) * rng.uniform(0.5, 1.4), len(z))
    return _meshed(grid, z, spacing * rng.uniform(3.5, 10) if rng.random() < 0.6 else 200, view.colour)


def hand_held_scan(view, rng):
    """Imitate a hand-held scanner, which fuses many pictures into a smooth, closed surface."""
    depth = smoothed(view.depth, rng.uniform(0.4, 1.8)) + rng.uniform(0, 0.12) * blotches(rng, rng.uniform(2, 7))
    grid = _grid(rng.uniform(1, 2.4), 0.3, rng)
    return _meshed(grid, _sampled(depth, grid), 200, view.colour)


def depth_camera_scan(view, rng):
    """Imitate a depth camera: a coarse grid of noisy depths in whole millimetres, with a colour for each."""
    spacing = rng.uniform(1.8, 3.3)
    sharp = smoothed(view.depth, spacing * rng.uniform(0.3, 0.6))
    # Scattered light fills in hollows, and dark skin and hair seem further away and are noisier.
    depth = sharp + rng.uniform(0, 0.6) * (smoothed(view.depth, rng.uniform(3, 7)) - sharp).clip(-4, 4)
    light = blurred(view.colour[..., 1], spacing / 2)
    darkness = (1 - light / light[SIDE // 3 : -SIDE // 3, SIDE // 3 : -SIDE // 3].mean()).clip(-0.3, 1)
    depth += rng.uniform(0, 0.6) * blotches(rng, rng.uniform(6, 20)) - rng.uniform(-1, 7) * darkness
    grid = _grid(spacing, 0, rng)
    noise = rng.uniform(0.5, 1.7) * (1 + 2 * _sampled(darkness, grid).clip(0, 1)) * rng.standard_normal(len(grid))
    mesh = _meshed(grid, np.rint(_sampled(depth, grid) + noise), rng.uniform(12, 35), view.colour)
    colour = blurred(view.colour, spacing * rng.uniform(0.3, 0.6))
    colours = np.column_stack([_sampled(colour[..., channel], grid) for channel in range(3)])
    return Mesh(mesh.vertices, mesh.triangles, colours.astype(np.uint8))


def _grid(spacing_mm, jitter, rng):
    ticks = np.arange(rng.uniform(2, 4), SIDE - 4, spacing_mm / PITCH)
    grid = np.stack(np.meshgrid(ticks, ticks), 2).reshape(-1, 2)
    return grid + rng.uniform(-jitter, jitter, grid.shape) * spacing_mm / PITCH


def _sampled(image, grid):
    return map_coordinates(image, grid.T[::-1], order=1, cval=np.nan)


def _meshed(grid, z, max_step_mm, image):
    side = round(len(grid) ** 0.5)
    first = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).ravel()
    corners = np.hstack([first + np.array(steps)[:, None] for steps in ([0, side, 1], [1, side, side + 1])])
    triangles = np.ascontiguousarray(corners.T[np.ptp(z[corners], axis=0) < max_step_mm], np.int32)
    uv = ((grid + 0.5) / [SIDE, -SIDE] + [0, 1]).astype(np.float32)
    vertices = np.column_stack([FACE_CAMERA.from_pixels(grid), filled(z)]).astype(np.float32)
    return Mesh(vertices, triangles, texture=Texture(image, uv, triangles))
