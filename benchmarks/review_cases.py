"""Write the synthetic scans on which the review queue is measured, each with its truth."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
from common import as_mesh, generator
from faults import with_eye_patch, with_faults

TAKE_FRAMES = 60


def spoilt(cohort, seed, person, rng):
    """A take with brief holes, spikes and occlusions, and two frames out of order."""
    return with_faults(_take(cohort, seed, person, TAKE_FRAMES), rng)


def palsy(cohort, seed, person, rng):
    """A sound take in which one side of the face moves, and quickly."""
    return _untouched(_take(cohort, seed, person, int(rng.integers(8, 21)), palsy=True))


def patched(cohort, seed, person, rng):
    """A still or a short take with a patch over one eye throughout."""
    return with_eye_patch(_take(cohort, seed, person, 1 if person % 3 else 6), rng)


def stills(cohort, seed, person, rng):
    """A sound still, at the height of an expression for two people in three."""
    expression = list(cohort.EXPRESSIONS)[person // 3 % 6]
    return _untouched([_still(cohort, seed, person, cohort.expression_weights(expression, rng) * bool(person % 3))])


def bare(cohort, seed, person, rng):
    """A still like a hand-held scanner's: smoothed, without colour, and mostly with closed eyes."""
    shapes = cohort.model()["expression_names"]
    weights = np.char.startswith(shapes, "eyeBlink") * float(rng.random() < 0.7)
    if person % 2:
        weights = np.maximum(weights, cohort.expression_weights("Happy", rng))
    frame = _still(cohort, seed, person, weights)
    smooth = as_mesh(frame).smoothed().smoothed()
    return _untouched([replace(frame, vertices=smooth.vertices, triangles=smooth.triangles, colours=None)])


def grins(cohort, seed, person, rng):
    """A still of a smile that is broader than the cohort's own, without colour for every second person."""
    frame = _still(cohort, seed, person, cohort.expression_weights("Happy", rng) * rng.uniform(1.3, 1.9))
    return _untouched([replace(frame, colours=None) if person % 2 else frame])


PEOPLE = {spoilt: 12, palsy: 12, patched: 18, stills: 36, bare: 36, grins: 24}


def write_case(task):
    """Write one person's scans for one kind of case, unless they are there."""
    options, case, person = task
    kind = list(PEOPLE).index(case)
    folder, cohort = options.folder / case.__name__ / f"P{person:02d}" / "take", generator(options.cohort)
    if (folder / "truth.npz").exists():
        return
    rng = np.random.default_rng([options.seed, kind, person])
    frames, touched = case(cohort, options.seed, 100 * kind + person, rng)
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames):
        write, suffix = (cohort.write_bare_obj, "obj") if frame.colours is None else (cohort.write_ply, "ply")
        write(frame, folder / f"{number:03d}.{suffix}")
    points, visible = [one.ibug68 for one in frames], [one.visible for one in frames]
    np.savez(folder / "truth", points=points, visible=visible, touched=touched)


def _take(cohort, seed, person, frames, **options):
    return list(cohort.scan(seed, person, list(cohort.EXPRESSIONS)[person % 6], frames, textured=False, **options))


def _still(cohort, seed, person, weights):
    with patch.object(cohort, "performance", return_value=weights[None].astype(np.float32)):
        return _take(cohort, seed, person, 1)[0]


def _untouched(frames):
    return frames, np.zeros((len(frames), 68), bool)
