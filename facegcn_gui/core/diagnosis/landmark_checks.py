"""Checks of a sequence's landmarks: points out of place, and expressions that get in the way."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..landmarks import ibug
from ..landmarks.face_model import head_pose, in_head_frame
from ..landmarks.motion import EXPRESSIVE, expression_mm
from ..landmarks.outliers import ALLOWED_MM, Outlier, find_outliers, residuals_mm
from ..landmarks.points import State
from ..landmarks.schemes import Point, built_in_scheme
from ..matching.sampling import SampledSequence
from ..project import edits
from ..project.annotations import SequenceAnnotations
from ..project.frame_annotations import FrameAnnotations
from ..project.history import Edit, joined
from ..project.scan_loading import load_scan
from .causes import Cause, Code, Mend, in_frames, unenrolling
from .diagnosis_input import DiagnosisInput
from .scan_checks import leaving_out

MIN_SHARE = 0.1  # of a sequence's frames, for a misplaced point that the match never saw
NOT_NEUTRAL_MM = 1.9  # mean movement of brows, nose, lips and chin from the person's resting face
STRONG_MM, EXTREME_MM = 2.5, 6.0
# The limits hold where the detector expects errors up to the first. Beyond that, they grow with its errors.
GOOD_SCAN_ERROR_MM, MOVEMENT_PER_ERROR, STRAYING_PER_ERROR = 1.0, 1.8, 1.6
CONTRADICTING_ERRORS = 5.0  # A person's point this many expected errors from the detector's is at odds with the scan.
MOUTH_CORNERS = (48, 54, 60, 64)


def misplaced_landmark(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    """Look for points out of place on every frame of the sequence, and not only on those that were matched."""
    annotated = SequenceAnnotations(inputs.project, suspect.sequence, inputs.run.case.sampling.landmark_set)
    peers = inputs.peers(suspect)
    known = [
        at
        for at, one in enumerate(annotated.frames)
        if np.isfinite(annotated.whole_faces_mm[at]).all() and one.frame.id not in annotated.left_out
    ]
    frames, faces = [annotated.frames[at] for at in known], annotated.whole_faces_mm[known]
    each = np.array([np.median(residuals_mm(one.faces), 0) for one in peers]).reshape(-1, ibug.COUNT, 3)
    # A lone peer may be the faulty one, so the average face has a say too.
    usual = np.median(np.concatenate([each, np.zeros((2 if len(each) < 2 else 1, ibug.COUNT, 3))]), 0)
    for outlier in find_outliers(faces, usual):
        point, wrong = built_in_scheme("ibug68").points[outlier.index], [frames[at] for at in outlier.frames]
        numbers = [one.frame.number for one in wrong]
        is_missing = all(np.isnan(one.core_points()[outlier.index, 0]) for one in wrong)
        if is_missing or (set(numbers).isdisjoint(suspect.numbers) and len(numbers) < MIN_SHARE * len(frames)):
            continue
        apart, allowed = float(np.median(outlier.apart_mm)), ALLOWED_MM[outlier.index]
        by_person = wrong[0].core().states[outlier.index] not in (State.DETECTED, State.STEADIED)
        excess = 0 if by_person else _excess_error_mm(wrong)
        if apart < allowed * (1 + excess / 2):
            continue
        is_clear, expected = apart > allowed * (1 + STRAYING_PER_ERROR * excess), "where it should be"
        if by_person:
            is_clear = _is_contradicted(outlier, wrong)
            expected = "where the scan clearly shows it" if is_clear else "where the other points would put it"
        text = (
            f"The {point.title} of {inputs.name(suspect.sequence)} is {apart:.0f} mm from {expected}"
            f" {in_frames(numbers, [one.frame.number for one in frames])}."
        )
        yield Cause(
            Code.MISPLACED_LANDMARK,
            text,
            suspect.sequence,
            apart / allowed * (1 + len(numbers) / len(frames)),
            tuple(numbers),
            (outlier.index,),
            Mend("Move it back", "Moved back", partial(_moving_back, point, outlier, wrong)),
            needs_proof=not is_clear,
        )


def _is_contradicted(outlier: Outlier, wrong: list[FrameAnnotations]) -> bool:
    """Whether the detector saw a person's point clearly, far away and where the other points say that it belongs.

    Faces are more varied than the model of them, and people correct just the points that surprise it.
    """
    ratios = []
    for frame, belongs, apart_mm in zip(wrong, outlier.places, outlier.apart_mm, strict=True):
        found, scale = frame.uncorrected_core(), frame.mm_per_unit or 1
        detected, placed = found.points[outlier.index] * scale, frame.core_points()[outlier.index] * scale
        if not np.linalg.norm(detected - belongs) < apart_mm / 2:
            ratios.append(0.0)
            continue
        moved = head_pose(found.points).rotation @ (placed - detected)
        # The detector can stop short of a smile's corner while sure of itself, so only height counts there.
        distance = abs(moved[1]) if outlier.index in MOUTH_CORNERS else np.linalg.norm(moved)
        ratios.append(np.nan_to_num(distance / found.expected_error_mm[outlier.index]))
    return bool(np.median(ratios) > CONTRADICTING_ERRORS)


def _moving_back(point: Point, outlier: Outlier, wrong: list[FrameAnnotations]) -> Edit:
    """Where the detector had it right, the corrections that spoilt it go. Otherwise it is put on the surface."""
    found_mm = [one.uncorrected_core().points[outlier.index] * (one.mm_per_unit or 1) for one in wrong]
    keyframes, landmark_set = [one for one in wrong if one.is_placed(point.key)], wrong[0].landmark_set
    agrees = np.linalg.norm(found_mm - outlier.places, axis=1) < outlier.apart_mm / 2
    if keyframes and agrees.all():
        parts = [edits.reset_point(one.frame, point, landmark_set=landmark_set) for one in keyframes]
    else:
        parts, author = [], edits.current_author()
        for one, place in zip(wrong, outlier.places, strict=True):
            scan, reach = load_scan(one), (one.frame.number, one.frame.number)
            [on_skin] = scan.require_surface().closest(place[None])[0] / scan.mm_per_unit
            parts.append(edits.move_point(one.frame, point, on_skin, author, reach, landmark_set=landmark_set))
    return joined(f"move {point.title} back", parts, wrong[0].frame.id)


def bad_neutral(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    """Find a neutral frame that shows an expression: in the gallery, or in the probe if the user chose it."""
    sequence, whole = suspect.sequence, inputs.everything[suspect.sequence.id]
    moved, neutral = _from_rest_mm(inputs, whole), int(whole.expression_mm.argmin())
    number, calmest = whole.numbers[neutral], int(moved.argmin())
    is_chosen = sequence.neutral_frame == number
    if is_chosen and moved[neutral] - moved[calmest] > 0.6 * NOT_NEUTRAL_MM:
        better = whole.frames[calmest].frame
        mend = Mend(
            f"Make frame {better.number} neutral",
            "With that neutral",
            partial(edits.set_moment, better, "neutral", True),
        )
        text = (
            f"Frame {number} is set as the neutral of {inputs.name(sequence)}, but the face there is"
            f" {moved[neutral]:.1f} mm"
            f" from rest. Frame {better.number} is calmer."
        )
        yield Cause(Code.BAD_NEUTRAL, text, sequence, 1 + moved[neutral] / NOT_NEUTRAL_MM, (number,), mend=mend)
    elif suspect is not inputs.probe and moved[calmest] > NOT_NEUTRAL_MM:
        number = whole.numbers[calmest]
        enrolled = inputs.enrolled(sequence.subject)
        is_needed = all(_from_rest_mm(inputs, one).min() > NOT_NEUTRAL_MM for one in enrolled)
        # A lone scan that is named for its expression isn't at fault for showing it.
        if is_needed or whole.expression == "neutral" or len(whole.frames) > 1:
            mend = unenrolling(sequence)
            text = (
                f"{inputs.name(sequence)} has no neutral face: its calmest, frame {number}, is"
                f" {moved[calmest]:.1f} mm from rest."
            )
            yield Cause(
                Code.BAD_NEUTRAL,
                text,
                sequence,
                moved[calmest] / NOT_NEUTRAL_MM,
                (number,),
                mend=mend if len(enrolled) > 1 else None,
            )


def extreme_expression(inputs: DiagnosisInput, suspect: SampledSequence) -> Iterator[Cause]:
    """Find an expression that is extreme, or strong throughout. A lone strong frame counts only in a doubtful match."""
    if suspect is not inputs.probe:
        return
    moved = _from_rest_mm(inputs, suspect)
    throughout = (inputs.run.doubtful or len(moved) > 1) and moved.min() > STRONG_MM
    if throughout or moved.max() > (EXTREME_MM if inputs.run.doubtful else 1.3 * EXTREME_MM):
        strong = moved > (STRONG_MM if throughout else 0.6 * moved.max())
        numbers = np.array(suspect.numbers)[strong].tolist()
        text = (
            f"The expression in {inputs.name(suspect.sequence)} is extreme"
            f" {in_frames(numbers, suspect.numbers)}: brows, nose and"
            f" lips are up to {moved.max():.1f} mm from rest on average."
        )
        mend = None if throughout else leaving_out(inputs, suspect, numbers, "extreme expression")
        strength = max(moved.min() / STRONG_MM, moved.max() / EXTREME_MM)
        yield Cause(Code.EXTREME_EXPRESSION, text, suspect.sequence, strength, tuple(numbers), mend=mend)


def _from_rest_mm(inputs: DiagnosisInput, sampled: SampledSequence) -> np.ndarray:
    """(frames,) from the calmest frame that the person has anywhere, judged without the user's choice of neutral."""
    faces = np.concatenate([one.faces for one in (inputs.everything[sampled.sequence.id], *inputs.peers(sampled))])
    rest, *own = in_head_frame(np.concatenate([faces[expression_mm(faces).argmin()][None], sampled.faces]))[0]
    # The furthest point is left out, so that one outlier can't pass for an expression.
    moved = np.sort(np.linalg.norm(own - rest, axis=2)[:, EXPRESSIVE], axis=1)[:, :-1].mean(1)
    return np.maximum(moved - MOVEMENT_PER_ERROR * _excess_error_mm(sampled.frames), 0)


def _excess_error_mm(frames: list[FrameAnnotations]) -> float:
    """How much less sure of these frames' points the detector is than on a good scan."""
    errors = np.nan_to_num([one.uncorrected_core().expected_error_mm[EXPRESSIVE] for one in frames])
    return max(float(np.median(errors)) - GOOD_SCAN_ERROR_MM, 0)
