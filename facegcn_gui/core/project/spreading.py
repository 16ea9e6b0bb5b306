"""Give a sequence's frames one point's corrections, and what follows from them on the other frames."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from ..landmarks.points import Correction, State
from ..landmarks.propagation import Keyframes, propagate
from ..landmarks.schemes import Point
from ..landmarks.track import Track
from .frame_annotations import Carried, FrameAnnotations, Keyframe

MAX_KEYFRAMES = 4  # that one frame's point follows on the skin

Entries = dict[int, Correction]  # by position in the sequence


class MovingFace(Protocol):
    """The parts of `SequenceAnnotations` that are needed here."""

    frames: list[FrameAnnotations]

    @property
    def tracked(self) -> np.ndarray: ...

    @property
    def track(self) -> Track: ...


def spread(sequence: MovingFace, key: str, point: Point | None, own: Entries, estimates: Entries) -> None:
    """`own` are people's corrections. Estimates serve where none of those is carried.

    `point` is None if no scheme of the project's has it. It then stays on its frames, for a scheme file to use.
    """
    frames = sequence.frames
    imported = np.array([_imported(one, key) for one in frames])
    is_imported = np.isfinite(imported[:, 0])
    if is_imported.any():  # Estimates then only say that the import is to be followed to the other frames.
        followed = {
            at: replace(one, place=imported[at]) for at, one in estimates.items() if one.state == State.PROPAGATED
        }
        placed, keys = own, followed | own
    elif any(map(_is_carried, own.values())):
        placed = keys = own
    else:
        placed = keys = {at: one for at, one in estimates.items() if one.state != State.PROPAGATED} | own

    if point and not is_imported.all():
        for at, (entry, carried) in _carried(sequence, point, keys, np.full(imported.shape, np.nan)).items():
            if not is_imported[at] and at not in placed:
                frames[at].corrections[key], frames[at].carried[key] = entry, carried
    if point and is_imported.any():  # An imported path is kept and only shifted, so it doesn't ride on the skin.
        for at, (entry, _) in _carried(sequence, point, own, imported).items():
            if is_imported[at] and at not in placed:
                frames[at].corrections[key], frames[at].carried[key] = entry, Carried(point, [], [])
    for at, entry in placed.items():
        if entry.state != State.DETECTED:
            frames[at].corrections[key] = entry


def _imported(frame: FrameAnnotations, key: str) -> np.ndarray:
    entry = frame.uncorrected(key)
    return entry.place if entry and entry.state == State.IMPORTED else np.full(3, np.nan)


def _is_carried(entry: Correction) -> bool:
    return entry.reach[0] < entry.reach[1] and bool(np.isfinite(entry.place[0]))


def _carried(
    sequence: MovingFace, point: Point, entries: Entries, path: np.ndarray
) -> dict[int, tuple[Correction, Carried]]:
    """`path` (frames, 3) is where the point lies before correction, and NaN where the detections say that."""
    frames, tracked = sequence.frames, sequence.tracked
    keys = {at: one for at, one in entries.items() if _is_carried(one) and at in tracked}
    if not keys or len(tracked) < 2:
        return {}
    numbers, scales = np.array([(one.frame.number, one.mm_per_unit or 1) for one in frames]).T[..., None]
    first, last = np.array([one.reach for one in keys.values()]).T
    keyframes = [
        Keyframe(frames[at].alone, one.place * scales[at], np.nan_to_num(one.expected_error_mm))
        for at, one in keys.items()
    ]
    reaches = (first <= numbers[tracked]) & (numbers[tracked] <= last)
    in_track = Keyframes(np.searchsorted(tracked, list(keys)), np.array([one.place_mm for one in keyframes]), reaches)
    places, errors, shares = propagate(sequence.track, point, in_track, (path * scales)[tracked])
    nearest = np.array([*keys.values()])[abs(numbers[tracked] - numbers[list(keys), 0]).argmin(1)]
    result, largest = {}, np.argsort(-shares)[:, :MAX_KEYFRAMES].tolist()
    for at, place, key, error, row, main in zip(
        tracked.tolist(), places / scales[tracked], nearest, errors.tolist(), shares.tolist(), largest, strict=True
    ):
        if np.isfinite(error):
            used = [number for number in main if row[number] > 0]
            carried = Carried(point, [keyframes[number] for number in used], [row[number] for number in used])
            result[at] = _following(key, place, error, sum(row)), carried
    return result


def _following(key: Correction, place: np.ndarray, error_mm: float, share: float) -> Correction:
    """The entry that a keyframe gives another frame. An estimate stays one, and holds throughout."""
    if key.state == State.CORRECTED:
        return Correction(place, key.author, State.PROPAGATED, error_mm, carried_share=share)
    return Correction(place, "", key.state, float(np.hypot(error_mm, key.expected_error_mm)))
