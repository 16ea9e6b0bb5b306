"""Write the synthetic scans on which the review queue is measured, each with its truth."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
from common import as_mesh
from faults import with_eye_patch, with_faults
from generators import cohort
from generators.writers import write_bare_obj, write_ply

TAKE_FRAMES = 60


def spoilt(seed, person, rng):
    """A take with brief holes, spikes and occlusions, and two frames out of order."""
    return with_faults(_take(seed, person, TAKE_FRAMES), rng)


def palsy(seed, person, rng):
    """A sound take in which one side of the face moves, and quickly."""
    return _untouched(_take(seed, person, int(rng.integers(8, 21)), palsy=True))


def patched(seed, person, rng):
    """A still or a short take with a patch over one eye throughout."""
    return with_eye_patch(_take(seed, person, 1 if person % 3 else 6), rng)


def stills(seed, person, rng):
    """A sound still, at the height of an expression for two people in three."""
    expression = list(cohort.EXPRESSIONS)[person // 3 % 6]
    return _untouched([_still(seed, person, cohort.expression_weights(expression, rng) * bool(person % 3))])


def bare(seed, person, rng):
    """A still like a hand-held scanner's: smoothed, without colour, and mostly with closed eyes."""
    shapes = cohort.model()["expression_names"]
    weights = np.char.startswith(shapes, "eyeBlink") * float(rng.random() < 0.7)
    if person % 2:
        weights = np.maximum(weights, cohort.expression_weights("Happy", rng))
    frame = _still(seed, person, weights)
    smooth = as_mesh(frame).smoothed().smoothed()
    return _untouched([replace(frame, vertices=smooth.vertices, triangles=smooth.triangles, colours=None)])


def grins(seed, person, rng):
    """A still of a smile that is broader than the cohort's own, without colour for every second person."""
    frame = _still(seed, person, cohort.expression_weights("Happy", rng) * rng.uniform(1.3, 1.9))
    return _untouched([replace(frame, colours=None) if person % 2 else frame])


PEOPLE = {spoilt: 12, palsy: 12, patched: 18, stills: 36, bare: 36, grins: 24}


def write_case(task):
    """Write one person's scans for one kind of case, unless they are there."""
    options, case, person = task
    kind = list(PEOPLE).index(case)
    folder = options.folder / case.__name__ / f"P{person:02d}" / "take"
    if (folder / "truth.npz").exists():
        return
    rng = np.random.default_rng([options.seed, kind, person])
    frames, touched = case(options.seed, 100 * kind + person, rng)
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames):
        write, suffix = (write_bare_obj, "obj") if frame.colours is None else (write_ply, "ply")
        write(frame, folder / f"{number:03d}.{suffix}")
    points, visible = [one.ibug68 for one in frames], [one.visible for one in frames]
    np.savez(folder / "truth", points=points, visible=visible, touched=touched)


def _take(seed, person, frames, **options):
    return list(cohort.scan(seed, person, list(cohort.EXPRESSIONS)[person % 6], frames, textured=False, **options))


def _still(seed, person, weights):
    with patch.object(cohort, "performance", return_value=weights[None].astype(np.float32)):
        return _take(seed, person, 1)[0]


def _untouched(frames):
    return frames, np.zeros((len(frames), 68), bool)
