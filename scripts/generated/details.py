"""Fine relief that real faces have and the head models lack. Each function changes a rendering in place."""

import numpy as np

from facegcn_gui.core.landmarks import ibug

from .images import blotches, blurred, inside, near, smoothed, strokes


def add_folds(view, marks, smiling, rng):
    """Cut folds from the nose to beside the mouth, and under the eyes. A smile deepens the first."""
    beside_mouth, under_eyes = [], []
    out, reach, sag = rng.uniform(3, 10), rng.uniform(4, 22), rng.uniform(5, 13)
    for side, nostril, corner, eye in ((-1, 31, 48, [39, 40, 41, 36]), (1, 35, 54, [42, 47, 46, 45])):
        start, end = marks[nostril] + [7 * side, 8, 0], marks[corner] + [out * side, 0, 0]
        beside_mouth.append([start, (start + end) / 2 + [3 * side, 2, 0], end, end - [0, reach, 0]])
        under_eyes.append(marks[eye] - np.outer([0.5, 0.9, 1, 0.8], [0, sag, 0]))
    folds = rng.uniform(0, 2.5 if smiling else 1.2) * strokes(beside_mouth, rng.uniform(0.8, 2.2))
    folds += rng.uniform(0, 1) ** 2 * strokes(under_eyes, rng.uniform(0.8, 2))
    view.depth[:] -= folds
    view.colour[:] = view.colour * (1 - rng.uniform(0, 0.16) * folds.clip(0, 3))[..., None]


def emboss(view, rng):
    """Turn a photograph's fine detail into relief, as the creases that cast it were."""
    light = np.log(view.colour[..., 1] + np.float32(20))
    view.depth[:] += rng.uniform(0, 2) * (blurred(light, 0.6) - blurred(light, 3)).clip(-0.5, 0.3)


def roughen_beard(view, marks, rng):
    """Make the lower face lumpy, and usually dark, apart from the lips."""
    below = marks[14:1:-1] + (marks[14:1:-1] - marks[30]) * 0.25
    hairy = inside([marks[2], *(marks[31:36] - [0, 3, 0]), marks[14], *below], 3) * (1 - inside(marks[48:60], 1.2))
    lumps = rng.uniform(0.1, 0.8) * blotches(rng, rng.uniform(2, 4)) + rng.uniform(0, 1) * blotches(rng, 8)
    view.depth[:] += hairy * lumps
    cover = (hairy * (rng.uniform(0.2, 0.9) + 0.2 * blotches(rng, 1.2))).clip(0, 1)[..., None]
    hair = np.float32([1, 0.8, 0.68]) ** rng.random() * rng.uniform(5, 13) ** 2
    view.colour[:] = view.colour + cover * (hair - view.colour)


def blur_eyes(view, marks, rng):
    """Lose the line between the lids, as scanners do, and leave a ridge or a groove where the lashes are."""
    around = (1.5 * near(marks, (ibug.RIGHT_EYE, ibug.LEFT_EYE), 8, 19)).clip(0, 1)
    view.depth[:] += rng.uniform(0.4, 1) * around * (smoothed(view.depth, rng.uniform(1, 3)) - view.depth)
    lashes = [
        marks[lid] - np.outer([0, 1, 1, 0.3], [0, rng.uniform(0, 2), 0]) for lid in ([39, 38, 37, 36], [42, 43, 44, 45])
    ]
    view.depth[:] += rng.normal(0.4, 0.6) * strokes(lashes, rng.uniform(0.8, 1.8)) * (1 + 0.3 * blotches(rng, 4))


def cover_mouth(view, marks, rng):
    """Stretch a skin over the inside of the mouth or leave it empty, as scanners that can't see in there do."""
    opening = inside(marks[ibug.INNER_LIPS], 0.7)
    if rng.random() < 0.3:
        view.depth[opening > 0.8] = np.nan
        return
    floor = np.fmax(view.depth, np.float32(marks[[60, 64], 2].mean() - rng.uniform(0, 6)))
    view.depth[:] += opening * (smoothed(floor, rng.uniform(1.5, 4)) - rng.uniform(0, 2) - view.depth)
