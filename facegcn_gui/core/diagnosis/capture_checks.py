"""Conditions of capture that make a match hard, though nothing is wrong with the data. They only explain failures."""

from collections.abc import Iterator

import numpy as np

from ..matching.features.regions import REGIONS
from ..matching.methods.best import pair_noise_mm
from ..matching.methods.calibration import at_noise
from ..matching.sampling import SampledSequence
from ..wording import listed
from .causes import Cause, Code, in_frames
from .diagnosis_input import DiagnosisInput
from .scan_checks import frame_gaps
from .skin_coverage import area_mm2, main_regions, scanner_direction

MIN_CROP_MM2 = 800.0
MIN_TURN_DEGREES = 20.0
MIN_NOISE_SHARE = 0.5  # of a depth camera's
MAX_SCANS_COMPARED = 4


def cropped_edge(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    """Find a scan that stops short of skin which the others show, or whose edge decided the match."""
    if inputs.run.is_right or suspect.sequence.subject != inputs.subject:
        return
    sequence, decided = suspect.sequence, inputs.decided
    decisive = suspect is inputs.probe and decided.is_at_edge and decided.mend is not None
    cropped = [[gap.points for gap in gaps if gap.is_crop] for gaps in frame_gaps(inputs, suspect)]
    areas = np.array([sum(map(area_mm2, gaps)) for gaps in cropped])
    if areas.max() > MIN_CROP_MM2:
        numbers = np.array(suspect.numbers)[areas > MIN_CROP_MM2].tolist()
        regions = main_regions(np.any(cropped[int(areas.argmax())], 0))
        text = (
            f"The scan of {inputs.name(sequence)} stops short at the {listed([REGIONS[at] for at in regions])}"
            f" {in_frames(numbers, suspect.numbers)}, and lacks about {areas.max() / 100:.0f} cm² of skin."
        )
        strength = 1 + decisive + areas.max() / MIN_CROP_MM2 / 2
        yield Cause(Code.CROPPED_EDGE, text, sequence, strength, tuple(numbers))
    elif decisive:
        text = f"The scan of {inputs.name(sequence)} ends at the parts that decided, which are measured badly there."
        yield Cause(Code.CROPPED_EDGE, text, sequence, 2.0, tuple(suspect.numbers))


def turned_head(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    """Find a probe that was scanned from another side than any of its person's enrolled scans."""
    if inputs.run.is_right or suspect is not inputs.probe or (own := scanner_direction(suspect)) is None:
        return
    enrolled = inputs.enrolled(inputs.subject)[:MAX_SCANS_COMPARED]
    front = np.array([0.0, 0.0, 1.0])
    others = [front if one is None else one for one in map(scanner_direction, enrolled)]
    nearest = max(others, key=lambda one: one @ own, default=own)
    if (degrees := np.degrees(np.arccos(min(nearest @ own, 1)))) > MIN_TURN_DEGREES:
        leftwards, upwards, _ = own - nearest
        ways = {
            "to the subject's right": leftwards,
            "to the subject's left": -leftwards,
            "down": upwards,
            "up": -upwards,
        }
        way = listed([name for name, amount in ways.items() if amount > max(ways.values()) / 2])
        text = (
            f"The head in {inputs.name(suspect.sequence)} is turned about {degrees:.0f}° {way} from how"
            f" {inputs.name(inputs.subject)} was enrolled, so the scanner saw the far side poorly."
        )
        yield Cause(Code.TURNED_HEAD, text, suspect.sequence, degrees / MIN_TURN_DEGREES, tuple(suspect.numbers))


def poor_scan(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    """Find a noisy probe, or scans on which the matcher itself says that it can't decide."""
    match = inputs.run.match
    if inputs.run.is_right or suspect is not inputs.probe:
        return
    [signatures] = inputs.measured([suspect], "signature")
    noisiest = at_noise("best", "noise_mm", 1.0)  # The shipped figures end at a depth camera's.
    times = float(np.median(pair_noise_mm(signatures, signatures)) / noisiest)
    name = inputs.name(suspect.sequence)
    if match.too_poor:
        text = f"{name} is too poor to decide on: {match.quality}. Even the true person would seldom be named."
        yield Cause(Code.POOR_SCAN, text, suspect.sequence, 2.5, tuple(suspect.numbers))
    elif times > MIN_NOISE_SHARE:
        text = f"{name} has {times:.1f} times a depth camera's noise, which blurs its landmarks and its finer shape."
        yield Cause(Code.POOR_SCAN, text, suspect.sequence, times / MIN_NOISE_SHARE, tuple(suspect.numbers))
