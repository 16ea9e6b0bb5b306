"""The check of a sequence's light against the person's other scans."""

from collections.abc import Iterator

import numpy as np

from ..matching.features.regions import REGIONS
from ..matching.features.signature import DARK, skin_regions
from ..matching.sampling import SampledSequence
from .causes import Cause, Code, ignoring_colour, in_frames
from .diagnosis_input import DiagnosisInput
from .scan_checks import leaving_out
from .skin_coverage import FACING

TOLERANCES = np.array([0.42, 0.28, 0.8])  # of exposure, cast and unevenness, as logarithms of ratios
USUAL_DIFFERENCES = 2.0  # The tolerances are at least this many times what the project's own scans differ by.
MIN_PEOPLE, MAX_PEOPLE = 3, 12  # whose scans say what is usual


def lighting(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    sequence, peers = suspect.sequence, inputs.peers(suspect)
    own, *theirs = (_tones(one) for one in inputs.measured([suspect, *peers], "appearance"))
    usual = [np.ma.median(one, 0) for one in theirs if one.count()]
    if not own.count() or not usual:
        return
    # Against whichever of the person's other scans is lit most like it.
    differences = np.array([[_light_difference(frame, other) for other in usual] for frame in own])
    if (abs(differences) < TOLERANCES).all(2).any(1).all():
        return
    tolerances = _tolerances(inputs, sequence.subject)
    nearest = np.array([min(row, key=lambda one: abs(one).max()) for row in differences / tolerances])
    wrong = abs(nearest).max(1) > 1
    if not wrong.any() or (len(usual) == 1 and _oddness(own[wrong].mean(0)) < _oddness(usual[0])):
        return
    exposure, cast, unevenness = nearest[wrong].mean(0)
    times = np.exp(abs(exposure) * tolerances[0])
    fault = max(
        (abs(exposure), f"is {times:.1f} times {'brighter' if exposure > 0 else 'darker'} than"),
        (cast, "has a colour cast, unlike"),
        (unevenness, "is lit far more unevenly than"),
    )[1]
    numbers = np.array(suspect.numbers)[wrong].tolist()
    text = (
        f"{inputs.name(sequence)} {fault} the other scans of {inputs.name(sequence.subject)},"
        f" {in_frames(numbers, suspect.numbers)}."
    )
    mend = ignoring_colour(sequence) if wrong.mean() > 0.5 else leaving_out(inputs, suspect, numbers, "lighting")
    yield Cause(Code.LIGHTING, text, sequence, float(abs(nearest).max()), tuple(numbers), mend=mend)


def _tolerances(inputs: DiagnosisInput, subject: str) -> np.ndarray:
    """They are wider where other people's scans vary too, as they do when the lamp is on the camera."""
    others = [own for name, own in inputs.people.items() if name != subject and len(own) > 1][:MAX_PEOPLE]
    if len(others) < MIN_PEOPLE:
        return TOLERANCES
    ends = [one.taking("neutral") for own in others for one in (own[0], own[-1])]
    tones = [_tones(one)[0] for one in inputs.measured(ends, "appearance")]
    usual = np.median(np.abs(list(map(_light_difference, tones[::2], tones[1::2]))), 0)
    return np.maximum(TOLERANCES, USUAL_DIFFERENCES * usual)


def _tones(appearance: np.ndarray) -> np.ma.MaskedArray:
    """(frames, regions, 3): the mean logarithm of each colour, on skin that faces the front."""
    seen = (appearance[..., :1] > FACING) & np.isfinite(appearance[..., 1:2])
    members = np.eye(len(REGIONS))[skin_regions()].T
    counts = (members @ seen).repeat(3, axis=2)
    return np.ma.masked_where(
        counts < 10, members @ np.where(seen, np.log(appearance[..., 1:] + DARK), 0) / counts.clip(1)
    )


def _light_difference(tones: np.ma.MaskedArray, other: np.ma.MaskedArray) -> np.ndarray:
    """Exposure, cast and unevenness, as logarithms of ratios."""
    change = np.ma.compress_rows(tones - other)
    if not len(change):
        return np.zeros(3)
    return np.array([change.mean(), np.ptp(change.mean(0)), np.ptp(change.mean(1))])


def _oddness(tones: np.ma.MaskedArray) -> float:
    """How far the light is from even light on a middling skin tone. It tells which of only two scans is odd."""
    return float(np.linalg.norm(_light_difference(tones, np.ma.log([[165, 125, 105]])) / TOLERANCES))
