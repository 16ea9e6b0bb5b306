"""Give a scheme's points to the frames that nobody has checked, by tracking or from the examples on other scans."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import zip_longest

import numpy as np

from ..errors import ProjectError
from ..jobs.job import Job
from ..jobs.workers import each_in_parallel
from ..landmarks.placing import on_surface
from ..landmarks.points import State
from ..landmarks.schemes import BUILT_IN, Point, Scheme
from ..project.annotations import SequenceAnnotations
from ..project.estimates import clearing_estimates, storing_estimate
from ..project.frame_annotations import FrameAnnotations
from ..project.history import Change, Edit
from ..project.placement import place_frame
from ..project.project import Project
from ..project.records import DETECTED
from ..project.scan_loading import load_scan
from ..project.settings import CHOSEN_SCHEME
from .conventions import Convention, Example, Lesson, learn
from .observation import Observation, observe

MAX_EXAMPLES = 60  # frames for each point, spread over the people. More add little but time.

Lessons = dict[str, Lesson]  # by the points' names
Checked = tuple[str, FrameAnnotations, list[int]]  # a person, a frame, and the scheme's points that are settled on it


@dataclass
class Placing:
    """What was learnt, and what that changes. Nothing has changed until `edit` is applied."""

    lessons: Lessons
    edit: Edit = field(default_factory=lambda: Edit("", []))
    learnt: int = 0  # the sequences and single scans that got points from other scans
    tracked: int = 0  # the sequences in which imported points were followed to further frames


def worked_on_scheme(project: Project, landmark_set: str) -> Scheme:
    """An imported set's scheme, or else the points of any scheme that people have corrected or accepted."""
    if landmark_set != DETECTED:
        return project.sets.scheme(landmark_set)
    keys = set[str]()
    for sequence in project.catalogue.sequences():
        keys.update((key for _, key in project.sets.corrections(sequence)), *project.sets.accepted(sequence).values())
    # Schemes share the 68, but may finish them by rules, so the scheme that was worked in last says which is meant.
    known, chosen = project.settings.known_points(), project.settings.value(CHOSEN_SCHEME)
    if chosen in (*BUILT_IN, *project.settings.schemes()):
        known |= {point.key: point for point in project.settings.scheme(chosen).points}
    return Scheme("", tuple(point for key, point in known.items() if key in keys))


def learn_scheme(project: Project, scheme: Scheme, landmark_set: str, job: Job) -> Lessons:
    """Learns each point that has examples: places that a person corrected, accepted or imported."""
    examples = defaultdict[int, list[Example]](list)
    checked = _checked_frames(project, scheme, landmark_set, job)
    for (person, _, indices), found in each_in_parallel(partial(_example, scheme), checked, job, "Reading examples"):
        if isinstance(found, str):
            job.warn(f"{found}; it isn't used as an example")
            continue
        for index, place in zip(indices, found[1], strict=True):
            if np.isfinite(place[0]):
                examples[index].append(Example(person, found[0], place))
    if not examples:
        raise ProjectError("there are no examples to learn from: correct, accept or import the points on some scans")
    lessons = {}
    for done, index in enumerate(sorted(examples)):
        job.report("Learning", done, len(examples))
        lessons[scheme.names[index]] = learn(
            index, scheme.points[index], examples[index], required=landmark_set != DETECTED
        )
    return lessons


def plan_placing(project: Project, scheme: Scheme, landmark_set: str, lessons: Lessons, job: Job) -> Placing:
    """Works out the edit that replaces the scheme's earlier learnt points. It spares whatever a person has settled."""
    conventions = {one.convention.index: one.convention for one in lessons.values() if one.convention}
    changes, wanted, result = list[Change](), list[tuple[FrameAnnotations, list[Convention]]](), Placing(lessons)
    for sequence in project.catalogue.sequences():
        job.check()
        annotated = SequenceAnnotations(project, sequence, landmark_set)
        unsettled = [index for index, point in enumerate(scheme.points) if _is_unsettled(annotated, point)]
        replaced = [scheme.points[index] for index in unsettled]
        changes += clearing_estimates(project, annotated, replaced, State.LEARNT)
        changes += clearing_estimates(project, annotated, [scheme.points[at] for at in unsettled if at in conventions])
        changes += (followed := _following_imports(annotated, scheme))
        result.tracked += bool(followed)
        if own := [conventions[index] for index in unsettled if index in conventions]:
            if annotated.reference:
                wanted.append((annotated.reference, own))
            else:
                job.warn(f"{sequence.label}: no face was found, so no points were placed")

    for (frame, own), places in each_in_parallel(partial(_placed, scheme), wanted, job, "Placing points"):
        if isinstance(places, str):
            job.warn(f"{places}; no points were placed")
            continue
        result.learnt += 1
        for convention, place in zip(own, places, strict=True):
            if np.isfinite(place[0]):
                point = scheme.points[convention.index]
                changes.append(storing_estimate(frame, point, place, State.LEARNT, convention.error_mm))
    return replace(result, edit=Edit("place points from the examples", changes))


def _settles(frame: FrameAnnotations, point: Point) -> bool:
    return frame.is_placed(point.key) or point.key in frame.accepted or frame.is_imported(point.key)


def _is_unsettled(annotated: SequenceAnnotations, point: Point) -> bool:
    return not any(_settles(frame, point) for frame in annotated.frames)


def _following_imports(annotated: SequenceAnnotations, scheme: Scheme) -> list[Change]:
    """Makes keyframes of the imported points that other frames of the sequence lack."""
    changes = []
    for point in scheme.points:
        having = [frame for frame in annotated.frames if frame.is_imported(point.key)]
        for frame in having if len(having) < len(annotated.frames) else ():
            if entry := frame.uncorrected(point.key):
                changes.append(storing_estimate(frame, point, entry.place, State.PROPAGATED, 0))
    return changes


def _checked_frames(project: Project, scheme: Scheme, landmark_set: str, job: Job) -> list[Checked]:
    """One frame for each point of each sequence. People take turns, so that a limit on their number costs no one."""
    by_person = defaultdict[str, list[Checked]](list)
    for sequence in project.catalogue.sequences():
        job.check()
        left = {index for index, point in enumerate(scheme.points) if not point.curve}
        frames = [one for one in SequenceAnnotations(project, sequence, landmark_set).frames if one.skin_source]
        for frame in sorted(frames, key=lambda one: not one.is_keyframe):
            if indices := [index for index in sorted(left) if _settles(frame, scheme.points[index])]:
                by_person[sequence.subject].append((sequence.subject, frame, indices))
                left -= set(indices)
    chosen, counts = [], np.zeros(len(scheme.points), int)
    for one in (one for turn in zip_longest(*by_person.values()) for one in turn if one):
        if counts[one[2]].min() < MAX_EXAMPLES:
            chosen.append(one)
            counts[one[2]] += 1
    return chosen


def _example(scheme: Scheme, checked: Checked) -> tuple[Observation, np.ndarray] | str:
    """The frame's observation and its settled places, or why there are none."""
    _, frame, indices = checked
    seen = observe(frame, scan := load_scan(frame), scheme, with_appearance=True)
    return (seen, place_frame(frame, scheme, scan).landmarks.points[indices]) if seen else scan.problem


def _placed(scheme: Scheme, task: tuple[FrameAnnotations, list[Convention]]) -> np.ndarray | str:
    """The conventions' places on the frame in the scan's own units, or why there are none."""
    frame, conventions = task
    looks = any(one.pattern is not None for one in conventions)
    if (seen := observe(frame, scan := load_scan(frame), scheme, with_appearance=looks)) is None:
        return scan.problem
    return on_surface(scan.require_surface(), np.array([one.place(seen) for one in conventions])) / scan.mm_per_unit
