"""Synthetic scans for real_landmarks.py: a stand-in for hand-held scans, and things that aren't faces."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation

from facegcn_gui.core.geometry.alignment import UNMOVED
from facegcn_gui.core.geometry.cropping import with_triangles
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.geometry.render import Camera, render

sys.path.append(str(Path(__file__).parent.parent / "scripts"))
from training_faces import SCANNERS, Scanner, random_scan

FIRST_SEED = 1_000_000  # far beyond the faces that were trained on
CAMERA = Camera(pixels=150, span=280.0)


def unseen_scan(data, scanner, number):
    """Return a generated scan with skin from a photograph that wasn't trained on, its true points, and its head."""
    seed = FIRST_SEED + number * len(SCANNERS) + SCANNERS.index(scanner)
    return random_scan(data / "ict-facekit/model.npz", data / "london-faces", seed, held_out=True)


def hand_held_scan(data, number):
    """Return a smooth, colourless face, cropped and turned at random, and its true points."""
    rng, (scan, truth, _) = np.random.default_rng(number), unseen_scan(data, Scanner.HAND_HELD, number)
    top, bottom = truth[17:27, 1].max() + rng.uniform(5, 45), truth[8, 1] + rng.uniform(-15, 8)
    places = (scan.vertices[scan.triangles[:, 0], :2] - [0, (top + bottom) / 2]) / [
        rng.uniform(65, 85),
        (top - bottom) / 2,
    ]
    scan = with_triangles(scan.without_colour(), (abs(places) ** 3).sum(1) < 1)
    turn = Rotation.random(random_state=number) if number % 2 else Rotation.identity()
    return replace(scan, vertices=turn.apply(scan.vertices).astype(np.float32)), turn.apply(truth)


def non_faces(data, number):
    """Return meshes by name, none of which has a face."""
    rng, (_, truth, head) = np.random.default_rng(number), unseen_scan(data, Scanner.STUDIO, number)
    view = render(head, UNMOVED, CAMERA)
    y, x = (np.indices(view.depth.shape) - CAMERA.pixels / 2) * CAMERA.pitch
    noise = gaussian_filter(rng.normal(size=x.shape), rng.uniform(1.5, 8))
    noise *= rng.uniform(3, 14) / noise.std()
    with np.errstate(invalid="ignore"):
        ball = np.sqrt(1 - (x / rng.uniform(80, 110)) ** 2 - (y / 125) ** 2) * 100
    hollow = np.nan_to_num(-view.depth, nan=100).clip(max=100)
    backing = trimesh.creation.box(bounds=[(-140, -140, -90), (140, 140, -80)])
    return {
        "ball": _height_map(ball + noise / 8),
        "flat photograph": _height_map(noise / 20, view.picture()),
        "photograph on a ball": _height_map(ball, view.picture()),
        "back of a head": with_triangles(head, head.vertices[head.triangles[:, 0], 2] < truth[0, 2]),
        "mould of a face": _joined([_height_map(hollow), backing]),
        "torso": _height_map(_torso(x, y, rng) + noise / 5),
        "hand": _hand(rng),
        "noise": _height_map(noise),
    }


def _height_map(heights, picture=None):
    rows, columns = np.indices(heights.shape).reshape(2, -1)
    vertices = np.column_stack([CAMERA.from_pixels(np.column_stack([columns, rows])), heights.ravel()])
    side, first = len(heights), np.arange(heights.size).reshape(heights.shape)[:-1, :-1].reshape(-1, 1)
    triangles = np.concatenate([first + np.array(steps) for steps in ([0, side, 1], [1, side, side + 1])])
    triangles = triangles[np.isfinite(vertices[triangles, 2]).all(1)].astype(np.int32)
    return Mesh(
        np.nan_to_num(vertices).astype(np.float32), triangles, None if picture is None else picture.reshape(-1, 3)
    )


def _torso(x, y, rng):
    """A chest, a belly and a navel lie much as two eyes, a nose and a mouth do."""

    def bump(across, down, reach):
        return np.exp(-((abs(x) - across) ** 2 + (y - down) ** 2) / (2 * reach**2))

    with np.errstate(invalid="ignore"):
        trunk = 60 * np.sqrt(1 - (x / (85 - 12 * np.cos(y / 60))) ** 2)
    chest = rng.uniform(5, 30) * bump(38, -55, 20) + 4 * bump(40, -50, 3)
    return trunk + chest + rng.uniform(5, 25) * bump(0, 50, 40) - 7 * bump(0, 65, 4)


def _hand(rng):
    parts = [trimesh.creation.icosphere(3).apply_scale([45, 50, 16])]
    for spread in (-70, -22, -6, 10, 27):
        finger = trimesh.creation.capsule(rng.uniform(55, 80), 9).apply_translation([0, 0, 70])
        turn = Rotation.from_euler("xz", [rng.uniform(-90, -60), spread + rng.normal(0, 4)], degrees=True)
        parts.append(trimesh.Trimesh(turn.apply(np.array(finger.vertices)), finger.faces))
    return _joined(parts)


def _joined(parts):
    whole = trimesh.util.concatenate(
        [trimesh.Trimesh(part.vertices, part.triangles) if isinstance(part, Mesh) else part for part in parts]
    )
    return Mesh(whole.vertices.astype(np.float32), whole.faces.astype(np.int32))
