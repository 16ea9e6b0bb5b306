"""What is missing from scans, and what gets in the way. Each function changes a rendering in place."""

import numpy as np

from facegcn_gui.core.landmarks import ibug

from .images import X, Y, blotches, smoothed


def lose_surface(view, marks, rng):
    """Cut off the back of the head or the neck, and make holes."""
    if rng.random() < 0.55:
        view.depth[view.depth + rng.normal(0, 0.15) * Y[:, None] < rng.uniform(-105, -50)] = np.nan
    if rng.random() < 0.3:
        view.depth[marks[8, 1] - rng.uniform(3, 40) > Y] = np.nan
    if rng.random() < 0.2:
        view.depth[blotches(rng, rng.uniform(4, 14)) > rng.uniform(1.5, 2.3)] = np.nan


def crop_to_face(view, marks, rng):
    """Keep a ragged oval or box, which may cut through the forehead, the cheeks and the chin."""
    top, bottom = marks[ibug.BROWS, 1].max() + rng.uniform(0, 45), marks[8, 1] + rng.uniform(-20, 14)
    across, down = (X - rng.normal(0, 3)) / rng.uniform(58, 85), (2 * Y - top - bottom) / (top - bottom)
    power = rng.uniform(2.2, 6)
    reach = (abs(across) ** power + abs(down[:, None]) ** power) ** (1 / power)
    view.depth[reach + rng.uniform(0, 0.04) * blotches(rng, 12) > 1] = np.nan


def obstruct(view, centre, rng):
    """Put something that isn't skin at a place: a spike, hair, a finger, a patch or a dressing."""
    turn, _ = np.linalg.qr(rng.normal(size=(2, 2)))
    sizes = np.exp(rng.uniform(0.3, 2.8, 2)) if rng.random() < 0.65 else rng.uniform(10, 28, 2)
    x, y = X - np.float32(centre[0]), Y[:, None] - np.float32(centre[1])
    covered = sum((a * x + b * y) ** 2 for a, b in (turn / sizes).T.tolist()) < 1
    if rng.random() < 0.5:  # It follows the face, as tape does.
        base = smoothed(view.depth, rng.uniform(0.5, 7)) + rng.uniform(1, 8)
    else:
        base = np.float32(centre[2] + rng.uniform(6, 19)) + rng.normal(0, 0.2) * x + rng.normal(0, 0.2) * y
    surface = base + rng.choice([0.1, 3]) * rng.random() * blotches(rng, 2)
    view.depth[covered] = np.fmax(view.depth, surface)[covered]
    if sizes.min() > 10 or rng.random() < 0.6:
        view.colour[covered] = rng.uniform(20, 230) * rng.uniform(0.6, 1, 3)


def add_fringe(view, marks, rng):
    """Hang strands of hair over the forehead, as far as the brows or the eyes."""
    ends = marks[ibug.BROWS, 1].mean() + rng.uniform(-5, 25) + rng.normal(0, 0.25) * X
    ends += rng.uniform(2, 9) * blotches(rng, rng.uniform(3, 9))[0]
    covered = (Y[:, None] > ends) & np.isfinite(view.depth)
    view.depth[covered] += rng.uniform(2, 9) + rng.uniform(0.3, 2) * blotches(rng, 3)[covered]
    view.colour[covered] = (rng.uniform(15, 90) * (1 + 0.15 * blotches(rng, 2)[covered, None]) * [1, 0.8, 0.7]).clip(
        0, 255
    )
