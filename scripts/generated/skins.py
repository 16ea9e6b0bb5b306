"""Textures for the heads, painted or taken from photographs, with the landmarks where the colours put them."""

from functools import cache, lru_cache

import numpy as np
from PIL import Image
from scipy.interpolate import RBFInterpolator

from facegcn_gui.core.geometry.mesh import Texture
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.demo.heads import EYE, SKIN
from facegcn_gui.demo.paint import paint_head
from facegcn_gui.demo.unwrap import HEIGHT, PIXELS_PER_MM, SKIN_HEIGHT, TILE, WIDTH, unwrap

from .heads import head_models

HELD_OUT_PHOTOGRAPHS = 20  # The last ones are kept for evaluation.
# Lines through the London set's 189 points, from the picture's left, with the iBUG points that lie along each.
LONDON_LINES = [
    ([18, 19, 20, 21, 22], [36, 37, 38, 39]),
    ([18, 28, 29, 30, 22], [36, 41, 40, 39]),
    ([23, 24, 25, 26, 27], [42, 43, 44, 45]),
    ([23, 31, 32, 33, 27], [42, 47, 46, 45]),
    ([87, 88, 89], [48, 49, 50]),
    ([89, 90, 91], [50, 51, 52]),
    ([91, 92, 93], [52, 53, 54]),
    ([87, 104, 105, 106, 107, 108, 93], [48, 59, 58, 57, 56, 55, 54]),
    ([87, 94, 95, 96, 97, 98, 93], [48, 61, 62, 63, 54]),
]
LONDON_BROWS = [
    ([71, 72, 73, 74, 75], [71, 83, 84, 76], [17, 18, 19, 20, 21]),
    ([78, 79, 80, 81, 82], [77, 85, 86, 82], [22, 23, 24, 25, 26]),
]  # the upper edge, the lower edge and the iBUG points
BROW_HEIGHT = 0.68  # iBUG's points lie this share of the way from a brow's lower edge to its upper edge.
LONDON_OUTLINE = [109, 110, 111, *range(125, 134), 114, 113, 112]


@cache
def unwrapped(ict_path, which):
    return unwrap(head_models(ict_path)[which])


@lru_cache(1)
def skin(ict_path, which, seed):
    """Return a painted texture, and its 68 points as vertices (68, 3) and weights (68, 3)."""
    rng, layout = np.random.default_rng([seed, 1]), unwrapped(ict_path, which)
    marks, vertices, weights = _varied_landmarks(head_models(ict_path)[which], layout, rng)
    return Texture(paint_head(marks + rng.normal(0, 1, (68, 2)), rng), layout.uv, layout.triangles), vertices, weights


def _varied_landmarks(model, layout, rng):
    """Return the 68 points as pixels of the layout, and as vertices and weights.

    On real faces, brows and lip borders are where the colour says, wherever that falls on the shape. So they are
    put in varying places, and the labels go with the colour.
    """
    marks, outwards = layout.landmark_pixels.copy(), np.linspace(1, 0, 5)
    drop = rng.normal(2.5, 2.8) + rng.normal(0, 2) * (outwards - 0.5) + rng.normal(0, 1.5) * abs(2 * outwards - 1)
    spread = rng.normal(0, 2) * outwards + rng.normal(0, 2) * (1 - outwards)
    for brow, side in ((range(17, 22), -1), (range(26, 21, -1), 1)):
        marks[brow] += PIXELS_PER_MM * (np.column_stack([side * spread, drop]) + rng.normal(0, 0.5, (5, 2)))
    for border, inner in ((range(49, 54), [60, 61, 62, 63, 64]), (range(55, 60), [64, 65, 66, 67, 60])):
        height = marks[border, 1] - np.interp(marks[border, 0], *marks[inner][np.argsort(marks[inner, 0])].T)
        marks[border, 1] += height * np.clip(rng.normal(-0.08, 0.17), -0.5, 0.25)

    vertices, weights = model.ibug68[:, None].repeat(3, 1), np.full((68, 3), 1 / 3)
    corners = (layout.uv[layout.triangles] - [0, 1]) * [WIDTH, -HEIGHT]
    lowest, highest = np.minimum.reduce(corners.swapaxes(0, 1)), np.maximum.reduce(corners.swapaxes(0, 1))
    for point in np.flatnonzero((marks != layout.landmark_pixels).any(1)):
        around = np.logical_and(*((lowest <= marks[point]) & (highest >= marks[point])).T)
        for triangle in sorted(np.flatnonzero(around), key=lambda t: model.mean[model.triangles[t], 2].mean()):
            shares = np.linalg.lstsq(np.vstack([corners[triangle].T, np.ones(3)]), [*marks[point], 1], rcond=None)[0]
            if shares.min() > -1e-6:  # the last one found is the front-most
                vertices[point], weights[point] = model.triangles[triangle], shares
    return marks, vertices, weights


@cache
def london_photographs(folder, held_out=False):
    """Return each photograph's path and its points (189, 2)."""
    rows = np.loadtxt(folder / "points.csv", delimiter=",", skiprows=1).reshape(-1, 189, 4)
    faces = [(folder / f"{int(face[0, 0]):03d}.jpg", face[:, 2:]) for face in rows]
    return faces[-HELD_OUT_PHOTOGRAPHS:] if held_out else faces[:-HELD_OUT_PHOTOGRAPHS]


def photographed_skin(ict_path, which, photograph, rng):
    """As `skin`, but warp a photograph onto the head from the front, so that its own points fall on the 68."""
    model, layout, (path, points) = head_models(ict_path)[which], unwrapped(ict_path, which), photograph
    _, vertices, weights = _varied_landmarks(model, layout, rng)
    marks = np.einsum("pk,pkc->pc", weights, model.mean[vertices])[:, :2]
    on_head, in_picture = _matching_points(marks, points)
    warp = RBFInterpolator(on_head, in_picture, smoothing=2.0)

    picture = Image.open(path)
    zoom = SKIN_HEIGHT / picture.height
    image = _mouth_tiles(ict_path).copy()
    image[:SKIN_HEIGHT, : round(zoom * picture.width)] = picture.resize((round(zoom * picture.width), SKIN_HEIGHT))
    owners = np.zeros(len(layout.uv), int)
    owners[layout.triangles.ravel()] = model.triangles.ravel()
    pixels = (layout.uv - [0, 1]) * [WIDTH, -HEIGHT]
    outside_mouth = (pixels[:, 1] < SKIN_HEIGHT) | (pixels[:, 0] < TILE)
    shown = outside_mouth & np.isin(model.part[owners], (SKIN, EYE))
    pixels[shown] = zoom * (warp(model.mean[owners[shown], :2]) + 0.5).clip(2, np.subtract(picture.size, 2))
    uv = (pixels / [WIDTH, -HEIGHT] + [0, 1]).astype(np.float32)
    return Texture(image, uv, layout.triangles), vertices, weights


@cache
def _mouth_tiles(ict_path):
    """Return a painted texture. The photographs show closed mouths, so the teeth and tongue come from this."""
    return paint_head(unwrapped(ict_path, 0).landmark_pixels, np.random.default_rng(0))


def _matching_points(marks, points):
    """Pair places on a head seen from the front with pixels, given its 68 `marks` and a photograph's `points`."""
    pairs = {33: points[55]}
    for line, along in LONDON_LINES:
        pairs |= dict(zip(along, _along(points[line], marks[along, 0]), strict=True))
    for upper, lower, along in LONDON_BROWS:
        edges = [_along(points[edge], marks[along, 0]) for edge in (upper, lower)]
        pairs |= dict(zip(along, BROW_HEIGHT * edges[0] + (1 - BROW_HEIGHT) * edges[1], strict=True))
    # The jaw's points are put just inside the photograph's outline, at the same bearing from the base of the nose.
    bearings = [
        np.arctan2(*offsets.T)
        for offsets in ((marks[ibug.JAW] - marks[33]) * [1, -1], points[LONDON_OUTLINE] - points[55])
    ]
    outline = np.column_stack([np.interp(*bearings, axis) for axis in points[LONDON_OUTLINE].T])
    pairs |= dict(zip(ibug.JAW[2:15:2], (points[55] + 0.96 * (outline - points[55]))[2:15:2], strict=True))
    pairs |= {0: 0.96 * points[109] + 0.04 * points[112], 16: 0.96 * points[112] + 0.04 * points[109]}
    wings = marks[[31, 35]] + [(-5, 5), (5, 5)]  # where the nose is widest
    return np.concatenate([marks[list(pairs)], wings]), np.array([*pairs.values(), *points[[63, 68]]])


def _along(line, xs):
    """Return points on a line through pixels (points, 2), spaced from end to end as `xs` are."""
    line = line[np.argsort(line[:, 0])]
    columns = np.interp(xs, xs[[0, -1]], line[[0, -1], 0])
    return np.column_stack([columns, np.interp(columns, *line.T)])
