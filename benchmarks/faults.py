"""Spoil a cohort sequence as scanning does: holes, spikes, something in the way, and frames out of order."""

from dataclasses import replace

import numpy as np

TOUCHED_SHARE = 0.035


def with_faults(frames, rng):
    """The spoilt frames, which keep the truth of their place in time, and which points (frames, 68) were touched."""
    frames, touched = list(frames), np.zeros((len(frames), 68), bool)
    early, late = rng.integers(2, len(frames) // 8), rng.integers(2 * len(frames) // 5, 3 * len(frames) // 5)
    scans = [
        replace(frames[a], ibug68=frames[b].ibug68, visible=frames[b].visible)
        for a, b in ((late, early), (early, late))
    ]
    frames[early], frames[late] = scans
    touched[[early, late]] = True
    while touched.mean() < TOUCHED_SHARE:
        fault, radius = [(hole, rng.uniform(3, 8)), (spike, rng.uniform(2, 4)), (occlusion, rng.uniform(8, 16))][
            rng.integers(3)
        ]
        point, first, shift = rng.integers(17, 68), rng.integers(len(frames)), rng.normal(0, radius / 2, 2)
        colour = rng.uniform(40, 220, 3)
        for number in range(first, min(first + rng.integers(1, 12), len(frames))):
            frame = frames[number]
            centre = frame.ibug68[point, :2] + shift
            inside = np.hypot(*(frame.vertices[:, :2] - centre).T) < radius
            frames[number] = fault(frame, inside, colour, rng) if inside.any() else frame
            touched[number] |= np.hypot(*(frame.ibug68[:, :2] - centre).T) < radius + 1
    return frames, touched


def with_eye_patch(frames, rng):
    """As `with_faults`, for a patch that lies over one eye on every frame."""
    eye = slice(36, 42) if rng.integers(2) else slice(42, 48)
    radius, shift, colour = rng.uniform(17, 26), rng.normal(0, 2, 2), rng.choice([25.0, 120.0, 230.0])
    patched, touched = [], []
    for frame in frames:
        centre = frame.ibug68[eye, :2].mean(0) + shift
        patched.append(occlusion(frame, np.hypot(*(frame.vertices[:, :2] - centre).T) < radius, colour, rng))
        touched.append(np.hypot(*(frame.ibug68[:, :2] - centre).T) < radius + 1)
    return patched, np.array(touched)


def hole(frame, inside, colour, rng):
    return replace(frame, triangles=frame.triangles[~inside[frame.triangles].any(1)])


def spike(frame, inside, colour, rng):
    vertices = frame.vertices.copy()
    vertices[inside, 2] += rng.uniform(4, 12, inside.sum())
    return replace(frame, vertices=vertices)


def occlusion(frame, inside, colour, rng):
    vertices, colours = frame.vertices.copy(), frame.colours.copy()
    vertices[inside, 2], colours[inside] = vertices[inside, 2].max() + 3, colour
    return replace(frame, vertices=vertices, colours=colours)
