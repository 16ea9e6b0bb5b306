"""Tell which of a file's points a person placed or moved, and which only repeat what was exported."""

import math
from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from ..jobs.job import Job
from ..landmarks.points import State
from ..landmarks.schemes import Point, Scheme
from ..project.annotations import SequenceAnnotations
from ..project.frame_annotations import FrameAnnotations
from ..project.placement import needs_scan, place_frame
from ..project.records import Frame
from ..project.skins import Tracking
from .checking import on_each
from .incoming import Entry, Incoming

UNCHANGED_MM = 0.01
ROUNDING_MM = 0.1  # A spreadsheet may save only the decimals that it shows.
OTHER_RESULT_MM = 5.0  # Two releases' automatic points differ by less than this.
AUTOMATIC = (State.DETECTED, State.PROPAGATED, State.IMPORTED, State.LEARNT, State.STEADIED)
MIN_PEERS = {State.DETECTED: 10, State.PROPAGATED: 2}
PROPAGATED_AGAIN = "this table doesn't show edits to propagated points; set such a row's state to 'corrected'"

Key = tuple[Frame, str]  # a frame, and a point's name in the file
Peers = tuple[State, bool, object]  # a state; whether corrections elsewhere move such points; a frame or a name


def same_place(first: np.ndarray, second: np.ndarray, mm_per_unit: float) -> bool:
    """Whether `first` is `second`, or `second` rounded."""
    gap = _gap_mm(first, second, mm_per_unit)
    if UNCHANGED_MM <= gap < ROUNDING_MM:
        return any(np.allclose(first, second.round(decimals), 0, 1e-9) for decimals in range(1, 7))
    return gap < UNCHANGED_MM


def _gap_mm(first: np.ndarray, second: np.ndarray, mm_per_unit: float) -> float:
    """Two missing points are in one place, and a missing one is infinitely far from any other."""
    absent = np.isnan(first[0]), np.isnan(second[0])
    if any(absent):
        return 0 if all(absent) else np.inf
    return math.dist(first, second) * mm_per_unit


def is_placed(entry: Entry) -> bool:
    """Whether a table says that a person placed the point. So does a row with no state, as someone wrote it."""
    marks = entry.marks
    if marks is None:
        return False
    if marks.reach:
        return True
    if marks.state == State.MISSING:
        # Tables from release 0.2 show by its author that a person, and not the detector, called a point missing.
        return marks.accepted is None and bool(marks.author) and marks.reviewed is not False
    return marks.state not in AUTOMATIC if marks.state else entry.exported is None


def edited_points(annotated: SequenceAnnotations, incoming: Incoming, matched: dict[str, Point], job: Job) -> set[Key]:
    """Returns the automatic points that are neither as they were exported nor as the project has them."""
    doubtful = defaultdict[Frame, dict[str, Entry]](dict)
    for frame in annotated.frames:
        for name, entry in incoming.frames.get(frame.frame, {}).items():
            if not is_placed(entry) and not _is_as_exported(entry, annotated.landmark_set, frame.mm_per_unit or 1):
                doubtful[frame.frame][name] = entry
    names = list(dict.fromkeys(name for entries in doubtful.values() for name in entries if name in matched))
    scheme = Scheme("", tuple(matched[name] for name in names))
    frames = [frame for frame in annotated.frames if frame.frame in doubtful]
    place = partial(_places, scheme=scheme)
    reads_scans = any(needs_scan(frame, scheme) for frame in frames)

    edited, peers = set[Key](), defaultdict[Peers, dict[Key, float]](dict)
    index_of = {name: index for index, name in enumerate(names)}
    for frame, (now, others, states) in on_each(place, frames, job, in_workers=reads_scans):
        scale = frame.mm_per_unit or 1
        for name, entry in doubtful[frame.frame].items():
            key, index, is_given = (frame.frame, name), index_of.get(name), np.isfinite(entry.place[0])
            # Only a table without the exported places has to be judged by its states.
            state = entry.marks.state if entry.marks and entry.exported is None else ""
            if index is None:
                if state not in MIN_PEERS:
                    edited.add(key)
                continue
            places = [now[index], *others[:, index]] if state in MIN_PEERS else [now[index]]
            gap = min(0 if same_place(entry.place, one, scale) else _gap_mm(entry.place, one, scale) for one in places)
            if state not in MIN_PEERS or not is_given:
                if gap and (is_given or state != State.MISSING):
                    edited.add(key)
            elif state == State.DETECTED:
                is_derived = matched[name].ibug is None or bool(matched[name].rule)
                peers[State.DETECTED, is_derived, frame.frame][key] = gap
            elif states[index] == State.PROPAGATED:
                peers[State.PROPAGATED, True, name][key] = gap
            else:
                incoming.notes.append(PROPAGATED_AGAIN)
    return edited | _outstanding(
        peers, _has_later_work(annotated, incoming, matched), annotated.sequence.label, incoming
    )


def _is_as_exported(entry: Entry, landmark_set: str, mm_per_unit: float) -> bool:
    """An imported set's points are a person's, so as corrections of another set they count even when unedited."""
    if entry.exported is None or not entry.marks:
        return False
    is_foreign = entry.marks.state == State.IMPORTED and entry.marks.landmark_set != landmark_set
    return not is_foreign and same_place(entry.place, entry.exported, mm_per_unit)


def _places(frame: FrameAnnotations, scheme: Scheme) -> tuple[np.ndarray, np.ndarray, tuple[State, ...]]:
    """Returns the points in the scan's units, the other places that an export may have given them, and their states.

    The others are without corrections, and without rules or tracking, as release 0.2 exported them.
    """
    if not scheme.points:
        return np.empty((0, 3)), np.empty((0, 0, 3)), ()
    now, uncorrected, anchors = place_frame(frame, scheme), replace(frame, corrections={}), scheme.without_rules()
    scan = now.scan if now.scan.surface else None
    others = [
        *(place_frame(uncorrected, one, scan) for one in (scheme, anchors)),
        *(place_frame(one, anchors, scan, Tracking.NEVER) for one in (frame, uncorrected)),
    ]
    places = np.array([one.landmarks.points / one.scan.mm_per_unit for one in (now, *others)])
    return places[0], places[1:], now.landmarks.states


def _has_later_work(annotated: SequenceAnnotations, incoming: Incoming, matched: dict[str, Point]) -> bool:
    """Whether the sequence has a correction that the file doesn't record."""
    names = {point.key: name for name, point in matched.items()}
    for frame in annotated.frames:
        for key in filter(frame.is_placed, frame.corrections):
            entry = incoming.frames.get(frame.frame, {}).get(names.get(key, ""))
            if not entry or not is_placed(entry):
                return True
            if not same_place(entry.place, frame.corrections[key].place, frame.mm_per_unit or 1):
                return True
    return False


def _outstanding(
    peers: dict[Peers, dict[Key, float]], has_later_work: bool, label: str, incoming: Incoming
) -> set[Key]:
    """Picks the edits out of a table that doesn't say what was exported, given each point's gap from the project's.

    Peers are a frame's detected points, or one point's propagated places. Where most of them differ, or later work
    has moved them, a small gap proves nothing, and only a point that stands far out is an edit.
    """
    edited, unsure = set[Key](), 0
    for (state, follows_others, _), gaps in peers.items():
        usual = sorted(gaps.values())[(len(gaps) - 1) // 2] if len(gaps) >= MIN_PEERS[state] else 0
        # Release 0.2 put every point between the 68 somewhere else.
        may_differ = has_later_work or (state == State.DETECTED and all(gaps.values()))
        limit = max(OTHER_RESULT_MM, 5 * usual) if usual or (follows_others and may_differ) else 0
        found = {key for key, gap in gaps.items() if limit < gap < np.inf}
        edited |= found
        unsure += sum(map(bool, gaps.values())) - len(found)
    if unsure:
        incoming.skipped.append(
            f"{label}: {unsure:,} automatic points that differ from the project's without standing out; "
            "set a row's state to 'corrected' if it was edited"
        )
    return edited
