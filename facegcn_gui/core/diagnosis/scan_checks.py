"""Checks of how a sequence was scanned: its scale and its holes, against the person's other scans."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from ..geometry.alignment import fit_similarities
from ..io.units import MM_PER_UNIT, UNKNOWN_UNIT
from ..landmarks import ibug
from ..landmarks.face_model import face_model
from ..landmarks.motion import RIGID_POINTS
from ..matching.features.regions import REGIONS, region_of
from ..matching.sampling import SampledSequence
from ..project import edits
from ..wording import listed
from .causes import Cause, Code, Mend, in_frames
from .diagnosis_input import DiagnosisInput
from .skin_coverage import Gap, area_mm2, gaps, main_regions

SCALE_TOLERANCE = 0.05
USUAL_UNIT_SHARE = 0.75
MIN_CORE_POINTS = 10


def wrong_scale(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    sequence, own, peers = suspect.sequence, sizes(suspect.faces), inputs.peers(suspect)
    theirs, scale = np.array([np.median(sizes(one.faces)) for one in peers]), sequence.mm_per_unit or 1
    off = abs(np.log(own[:, None] / theirs)).min(1, initial=np.inf) / SCALE_TOLERANCE
    wrong = np.isfinite(off) & (off > 1)
    # Of two scans that disagree, the one further from the usual size is blamed.
    if wrong.any() and (len(peers) > 1 or abs(np.log(own[wrong])).mean() > abs(np.log(theirs[0]))):
        ratio, numbers = float(np.median(own[wrong]) / np.median(theirs)), np.array(suspect.numbers)[wrong].tolist()
        text = (
            f"The face in {inputs.name(sequence)} is {ratio:.2f} times as large as in the other scans of"
            f" {inputs.name(sequence.subject)}"
        )
        if wrong.mean() > 0.5:
            unit = next(
                (name for name, mm in MM_PER_UNIT.items() if abs(np.log(scale / ratio / mm)) < SCALE_TOLERANCE), None
            )
            mend = Mend("Rescale it", "Rescaled", partial(edits.set_scale, sequence, scale / ratio))
            if unit:
                mend = Mend(f"Set the unit to {unit}", f"Read as {unit}", partial(edits.set_unit, sequence, unit))
            yield Cause(
                Code.WRONG_SCALE, f"{text}.", sequence, float(np.median(off)), tuple(suspect.numbers), mend=mend
            )
        elif off.max() > 2:  # one frame's size is less sure
            text = f"{text}, {in_frames(numbers, suspect.numbers)}."
            yield Cause(
                Code.WRONG_SCALE,
                text,
                sequence,
                off.max(),
                tuple(numbers),
                mend=leaving_out(inputs, suspect, numbers, "scale"),
            )
        return
    [(usual, count)] = Counter(one.sequence.unit for one in inputs.everything.values()).most_common(1)
    if sequence.unit_assumed and sequence.unit != usual and count >= USUAL_UNIT_SHARE * len(inputs.everything):
        read = "at no usual scale, so its face was taken to be of average size"
        mend = Mend("Keep this scale", "So kept", partial(edits.set_scale, sequence, scale))
        if sequence.unit != UNKNOWN_UNIT:
            read = f"in {sequence.unit}, to judge by its size, and was read so"
            mend = Mend(f"Confirm {sequence.unit}", "Confirmed", partial(edits.set_unit, sequence, sequence.unit))
        text = f"{inputs.name(sequence)} is {read}. The other scans are in {usual}."
        yield Cause(Code.WRONG_SCALE, text, sequence, 1.5, tuple(suspect.numbers), mend=mend)


def sizes(faces_mm: np.ndarray) -> np.ndarray:
    """Each face's size (frames,) against the average adult's, by points that an expression leaves alone."""
    weights = np.tile(np.isin(range(ibug.COUNT), (*RIGID_POINTS, 0, 1, 15, 16)) * ibug.STEADINESS, (len(faces_mm), 1))
    return 1 / fit_similarities(faces_mm, face_model().template, weights)[1]


def frame_gaps(inputs: DiagnosisInput, suspect: SampledSequence) -> list[list[Gap]]:
    """For each frame, the skin that it lacks and that the person's other scans, or else other people's, show."""
    references = inputs.peers(suspect) or [one for one in inputs.suspects if one is not suspect]
    if not references:
        return [[] for _ in suspect.frames]
    own, *theirs = inputs.measured([suspect, *references], "appearance")
    return [gaps(frame, np.concatenate(theirs)) for frame in own]


def missing_surface(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    """Find holes and covered skin within the face. A scan that merely stops short is left to `cropped_edge`."""
    sequence = suspect.sequence
    holes = [[gap for gap in own if not gap.is_crop] for own in frame_gaps(inputs, suspect)]
    cores = np.array([max((gap.core_count for gap in own), default=0) for own in holes]) / MIN_CORE_POINTS
    if (holed := np.flatnonzero(cores >= 1)).size:
        numbers = np.array(suspect.numbers)[holed].tolist()
        lost = np.array([np.any([gap.points for gap in holes[at]], 0) for at in holed])
        regions = main_regions(lost.mean(0))
        text = (
            f"About {np.median(area_mm2(lost)) / 100:.0f} cm² of skin is missing or covered in {inputs.name(sequence)},"
            f" {in_frames(numbers, suspect.numbers)}, most of it at the {listed([REGIONS[at] for at in regions])}."
        )
        near = np.flatnonzero(np.isin(region_of(face_model().template), regions)).tolist()
        mend = leaving_out(inputs, suspect, numbers, "missing surface")
        yield Cause(Code.MISSING_SURFACE, text, sequence, cores.max(), tuple(numbers), tuple(near), mend)
    if suspect.faceless and len(suspect.faceless) >= len(suspect.frames):
        numbers = [frame.number for frame in suspect.faceless]
        text = f"No face was found in {inputs.name(sequence)}, {in_frames(numbers, numbers)}."
        yield Cause(Code.MISSING_SURFACE, text, sequence, 1.5, tuple(numbers))


def leaving_out(inputs: DiagnosisInput, suspect: SampledSequence, numbers: list[int], reason: str) -> Mend | None:
    """The mend that hides bad frames from matchers. Unsampled frames go with the nearest sampled one."""
    whole, frames = inputs.everything[suspect.sequence.id], inputs.project.catalogue.frames(suspect.sequence)
    looked_at = np.array(whole.numbers)
    bad = [one for one in frames if looked_at[abs(looked_at - one.number).argmin()] in numbers]
    if len(bad) < len(frames):
        return Mend("Leave those frames out", "Without them", partial(edits.leave_out, bad, reason))
    if suspect is inputs.probe:
        return None
    return Mend("Leave it out", "Without it", partial(edits.leave_out, frames, reason))
