"""Tests of how a sequence was scanned: its scale, its holes and its light, against the person's other scans."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import scipy

from ..io.units import MM_PER_UNIT, UNKNOWN_UNIT
from ..landmarks import ibug
from ..landmarks.face_model import face_model
from ..matching.features.regions import REGIONS, region_of
from ..matching.features.signature import DARK, skin_regions
from ..matching.sampling import SampledSequence
from ..project import edits
from ..registration.skin import skin_model
from .causes import Cause, Code, Mend, in_frames
from .diagnosis_input import DiagnosisInput, sizes

SCALE_TOLERANCE = 0.05
USUAL_UNIT_SHARE = 0.75
FACING = 0.55  # skin that is steeper than this comes and goes with the pose
MM2_PER_POINT = 11.0
CORE_MM, MIN_CORE_POINTS = 5.5, 10  # a scanner's shadows beside the nose are too thin to have a core
LIGHT_TOLERANCES = {"exposure": 0.42, "cast": 0.28, "unevenness": 0.8}  # as logarithms of ratios
FOLD_MM, FOREHEAD_MM = 10.0, 10.0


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


def missing_surface(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    """Find skin that this sequence lacks or has covered, and that the person's other scans, or others', show."""
    sequence = suspect.sequence
    references = inputs.peers(suspect) or [one for one in inputs.suspects if one is not suspect]
    if references:
        [own], theirs = (
            inputs.measured([suspect], "appearance"),
            np.concatenate(inputs.measured(references, "appearance")),
        )
        expected = ((theirs[..., 0] > FACING).mean(0) > 0.7) & ~_often_unseen()
        lost = expected & np.isnan(own[..., 0])
        areas = MM2_PER_POINT * lost.sum(1)
        cores = (lost & (np.isfinite(own[..., 0]) @ _neighbours() == 0)).sum(1) / MIN_CORE_POINTS
        if (holed := cores >= 1).any():
            numbers = np.array(suspect.numbers)[holed].tolist()
            by_region = np.bincount(skin_regions(), lost[holed].mean(0), len(REGIONS))
            regions = [at for at in np.argsort(-by_region)[:3] if by_region[at] > by_region.max() / 2]
            text = (
                f"About {np.median(areas[holed]) / 100:.0f} cm² of skin is missing or covered in"
                f" {inputs.name(sequence)},"
                f" {in_frames(numbers, suspect.numbers)}, most of it at the"
                f" {' and '.join(REGIONS[at] for at in regions)}."
            )
            near = np.flatnonzero(np.isin(region_of(face_model().template), regions)).tolist()
            mend = leaving_out(inputs, suspect, numbers, "missing surface")
            yield Cause(Code.MISSING_SURFACE, text, sequence, cores.max(), tuple(numbers), tuple(near), mend)
    if suspect.faceless and len(suspect.faceless) >= len(suspect.frames):
        numbers = [frame.number for frame in suspect.faceless]
        text = f"No face was found in {inputs.name(sequence)}, {in_frames(numbers, numbers)}."
        yield Cause(Code.MISSING_SURFACE, text, sequence, 1.5, tuple(numbers))


def lighting(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    sequence, peers = suspect.sequence, inputs.peers(suspect)
    own, *theirs = (_tones(one) for one in inputs.measured([suspect, *peers], "appearance"))
    usual = [np.ma.median(one, 0) for one in theirs if one.count()]
    if not own.count() or not usual:
        return
    # Against whichever of the person's other scans is lit most like it.
    differences = [[_light_difference(frame, other) for other in usual] for frame in own]
    nearest = np.array([min(row, key=lambda one: abs(one).max()) for row in differences])
    wrong = abs(nearest).max(1) > 1
    if not wrong.any() or (len(usual) == 1 and _oddness(own[wrong].mean(0)) < _oddness(usual[0])):
        return
    exposure, cast, unevenness = nearest[wrong].mean(0)
    times = np.exp(abs(exposure) * LIGHT_TOLERANCES["exposure"])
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
    mend: Mend | None = Mend(
        "Match it without colour", "Without colour", partial(edits.set_for_matching, [sequence], "colour_ignored", True)
    )
    if wrong.mean() <= 0.5:
        mend = leaving_out(inputs, suspect, numbers, "lighting")
    yield Cause(Code.LIGHTING, text, sequence, float(abs(nearest).max()), tuple(numbers), mend=mend)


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


@cache
def _often_unseen() -> np.ndarray:
    """(skin points,): the lips, the lids' folds that a frown hangs over, and where hair or a scan's edge may be."""
    skin, marks = np.split(skin_model().mean, [-ibug.COUNT])
    folds = 0.65 * marks[[36, 37, 38, 39, 42, 43, 44, 45]] + 0.35 * marks[[18, 19, 20, 21, 22, 23, 24, 25]]
    high = skin[:, 1] > marks[ibug.BROWS, 1].max() + FOREHEAD_MM
    lips = [REGIONS.index("upper lip"), REGIONS.index("lower lip")]
    return np.isin(skin_regions(), lips) | (scipy.spatial.KDTree(folds).query(skin)[0] < FOLD_MM) | high


@cache
def _neighbours() -> "scipy.sparse.csr_array":
    tree = scipy.spatial.KDTree(skin_model().mean[: -ibug.COUNT])
    return scipy.sparse.csr_array(tree.sparse_distance_matrix(tree, CORE_MM, output_type="coo_matrix"))


def _tones(appearance: np.ndarray) -> np.ma.MaskedArray:
    """(frames, regions, 3): the mean logarithm of each colour, on skin that faces the front."""
    seen = (appearance[..., :1] > FACING) & np.isfinite(appearance[..., 1:2])
    members = np.eye(len(REGIONS))[skin_regions()].T
    counts = (members @ seen).repeat(3, axis=2)
    return np.ma.masked_where(
        counts < 10, members @ np.where(seen, np.log(appearance[..., 1:] + DARK), 0) / counts.clip(1)
    )


def _light_difference(tones: np.ma.MaskedArray, other: np.ma.MaskedArray) -> np.ndarray:
    """Exposure, cast and unevenness, each over its tolerance."""
    change = np.ma.compress_rows(tones - other)
    if not len(change):
        return np.zeros(3)
    found = change.mean(), np.ptp(change.mean(0)), np.ptp(change.mean(1))
    return np.divide(found, list(LIGHT_TOLERANCES.values()))


def _oddness(tones: np.ma.MaskedArray) -> float:
    """How far the light is from even light on a middling skin tone. It tells which of only two scans is odd."""
    return float(np.linalg.norm(_light_difference(tones, np.ma.log([[165, 125, 105]]))))
