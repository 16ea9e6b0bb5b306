"""Pair a project's points with the automatic ones, another rater's, a second pass or a blind audit."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import ProjectError
from ..landmarks.face_model import has_shape, rigid_head_pose
from ..landmarks.points import Correction, State
from ..landmarks.schemes import Point, Scheme
from ..project.annotations import annotations
from ..project.frame_annotations import FrameAnnotations
from ..project.placement import place_frame
from ..project.project import Project
from ..project.records import DETECTED
from .agreement import Agreement
from .measuring import FILE_UNITS

Frames = dict[tuple[str, int], FrameAnnotations]  # by sequence label and frame number


@dataclass(frozen=True)
class _Pair:
    """One frame's points, and others to hold against them."""

    frame: FrameAnnotations
    others: FrameAnnotations
    points: dict[int, Point]  # by index in the scheme, the other side's version of each point that counts


def compare_with_detector(project: Project, landmark_set: str = DETECTED, scheme: Scheme | None = None) -> Agreement:
    """Compares the points that a person placed with where they were before. Without a `scheme`, all of them count."""
    scheme = scheme or _every_point(project, landmark_set)
    pairs = [
        _Pair(frame, replace(frame, corrections={}), _among(scheme, set(filter(frame.is_placed, frame.corrections))))
        for frame in _frames(project, landmark_set).values()
        if frame.is_keyframe and frame.stored
    ]
    title = "Corrections against the detector" if landmark_set == DETECTED else f"Corrections against {landmark_set}"
    return _agreement(title, scheme, pairs, f"{project.path}: no detected point has been corrected")


def compare_raters(
    project: Project,
    landmark_set: str,
    other: Project,
    other_set: str,
    scheme: Scheme | None = None,
    *,
    with_accepted: bool = False,
) -> Agreement:
    """Compares the points that both placed, on frames with the same subject, session, sequence and number.

    `other` may be the same project. With `with_accepted`, a point that one placed and the other accepted counts too.
    """
    if other is project and other_set == landmark_set:
        raise ProjectError(f"{project.path}: the set '{landmark_set}' can't be compared with itself")
    scheme, ours, theirs = (
        scheme or _every_point(project, landmark_set),
        *map(_frames, (project, other), (landmark_set, other_set)),
    )
    used = {key for frame in theirs.values() for key in placed_keys(frame) | frame.accepted}
    counterparts, pairs = _counterparts(scheme, _every_point(other, other_set), used), []
    for place in (place for place in ours if place in theirs):
        frame, others = ours[place], theirs[place]
        mine, yours = placed_keys(frame), placed_keys(others)
        points = {
            index: counterpart
            for index, (point, counterpart) in enumerate(zip(scheme.points, counterparts, strict=True))
            if (point.key in mine and counterpart.key in yours)
            or (with_accepted and point.key in mine and counterpart.key in others.accepted)
            or (with_accepted and point.key in frame.accepted and counterpart.key in yours)
        }
        pairs.append(_Pair(frame, others, points))
    names = (
        (f"The set '{landmark_set}'", f"'{other_set}'") if other is project else (project.path.name, other.path.name)
    )
    problem = f"{project.path}: it shares no point with {names[1]} that both placed by hand on the same scan"
    found = _agreement(" against ".join(names), scheme, pairs, problem)
    by_either = {(place, index) for place, frame in ours.items() for index in _among(scheme, placed_keys(frame))}
    their_scheme = Scheme("", tuple(counterparts))
    by_either |= {(place, index) for place, one in theirs.items() for index in _among(their_scheme, placed_keys(one))}
    return replace(found, unpaired=len(by_either) - sum(len(pair.points) for pair in pairs))


def audit_result(project: Project, landmark_set: str = DETECTED, scheme: Scheme | None = None) -> Agreement:
    """Compares every blind click so far with the landmarks as they stand."""
    scheme, clicks, pairs = scheme or _every_point(project, landmark_set), project.sets.audit_clicks(), []
    for frame in _frames(project, landmark_set).values() if clicks else ():
        if own := clicks.get(frame.frame.id):
            clicked = replace(frame, corrections={key: Correction(place) for key, place in own.items()})
            pairs.append(_Pair(frame, clicked, _among(scheme, set(own))))
    problem = f"{project.path}: no blind audit has been made of these points"
    return replace(_agreement("The landmarks against blind clicks", scheme, pairs, problem), is_random_sample=True)


def placed_keys(frame: FrameAnnotations) -> set[str]:
    """Returns the keys of the points that a person placed on this very frame, here or in another program."""
    entries = frame.corrections
    if frame.stored and frame.stored.state == State.IMPORTED:
        entries = {key: entry for key in frame.index_of_key if (entry := frame.uncorrected(key))} | entries
    by_hand = (State.CORRECTED, State.IMPORTED)
    return {key for key, entry in entries.items() if entry.state in by_hand and np.isfinite(entry.place[0])}


def _every_point(project: Project, landmark_set: str) -> Scheme:
    """Returns the set's own points, followed by every other that could have been corrected."""
    own = project.sets.scheme(landmark_set)
    others = (point for key, point in project.settings.known_points().items() if key not in own.index_of_key)
    return Scheme(own.name, (*own.points, *others))


def _counterparts(scheme: Scheme, theirs: Scheme, used: set[str]) -> list[Point]:
    """Returns the other rater's version of each point. They may have renamed it, or defined it by themselves."""
    theirs = Scheme("", tuple(point for point in theirs.points if point.key in used))
    counterparts = []
    for point in scheme.points:
        same, named = theirs.index_of_key.get(point.key), theirs.find(point.name)
        is_sure = same is not None and (point.ibug is not None or theirs.names[same] == point.name)
        index = same if is_sure or named is None else named
        counterparts.append(point if index is None else theirs.points[index])
    return counterparts


def _frames(project: Project, landmark_set: str) -> Frames:
    sequences = project.catalogue.sequences()
    return {
        (one.label, frame.frame.number): frame for one in sequences for frame in annotations(project, one, landmark_set)
    }


def _among(scheme: Scheme, keys: set[str]) -> dict[int, Point]:
    indices = sorted(scheme.index_of_key[key] for key in keys if key in scheme.index_of_key)
    return {index: scheme.points[index] for index in indices}


def _agreement(title: str, scheme: Scheme, pairs: list[_Pair], problem: str) -> Agreement:
    pairs = [pair for pair in pairs if pair.points]
    in_mm = any(pair.frame.has_millimetres for pair in pairs)
    compared = [found for pair in pairs if pair.frame.has_millimetres == in_mm and (found := _compared(pair, scheme))]
    if not any(len(found[0]) for found in compared):
        raise ProjectError(problem)
    indices, distances, places = map(np.concatenate, zip(*compared, strict=True))
    unit, skipped = "mm" if in_mm else FILE_UNITS, len(pairs) - len(compared)
    return Agreement(title, scheme, indices, distances, places, unit, skipped)


def _compared(pair: _Pair, scheme: Scheme) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Returns one frame's part of an `Agreement`, or None where the two aren't on the same surface in one place."""
    frame = pair.frame
    ours = place_frame(frame, Scheme("", tuple(scheme.points[index] for index in pair.points)))
    # Another project may know another version of the file, so its points are checked against this one.
    others = replace(pair.others, frame=replace(pair.others.frame, path=frame.frame.path))
    theirs = place_frame(others, Scheme("", tuple(pair.points.values())))
    if theirs.scan.has_moved or ours.scan.has_moved:
        return None
    scale = ours.scan.mm_per_unit
    places = np.stack([ours.landmarks.points, theirs.landmarks.points * scale / theirs.scan.mm_per_unit], 1)
    distances = np.linalg.norm(places[:, 0] - places[:, 1], axis=1)
    # The detection gives the head's axes, so that neither rater's clicks turn them.
    face = ours.core if frame.known.detection is None else frame.known.detection * scale
    places = rigid_head_pose(face)(places) if has_shape(face) else places * np.nan
    known, per_mm = np.isfinite(distances), 1 if frame.has_millimetres else 1 / scale
    return np.array([*pair.points])[known], distances[known] * per_mm, places[known] * per_mm
