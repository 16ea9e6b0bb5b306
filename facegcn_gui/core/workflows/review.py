"""The review queue: where to look next."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from ..jobs.job import Job
from ..landmarks import ibug
from ..landmarks.evidence import Sign, shut_eyes, signs_in_time, signs_on_scans, signs_on_surfaces
from ..landmarks.face_model import has_shape
from ..landmarks.peers import NO_PEERS, Peers
from ..landmarks.points import Findings, State
from ..landmarks.review import FLAGGED_MM, Reason, Review
from ..landmarks.schemes import Point, built_in_scheme
from ..project.annotations import RATER_MM, SOMEONE_ELSE, FrameAnnotations, SequenceAnnotations
from ..project.project import Project
from ..project.records import DETECTED, Frame, Sequence, sizes_differ
from ..wording import about_files

WHOLE_FRAME_MM = 100.0  # the score of an entry about whole frames, which comes first
MAX_ENTRIES_PER_FRAME = 3  # Only the worst are listed, and the others follow as those are dealt with.
MAX_PEERS = 100
DOUBTFUL_MM = 2.3  # A face whose median expected error is this large may be no face, or be found in the wrong place.
MAX_GAP_IN_POOR_RUN = 3  # in frames, since a scan's quality may hover round its limit
TRUST_IN_PEOPLE = 1.5  # A corrected point may be this many times as far out of place as a detected one.
SHUT_EYE_LENIENCE = 1.8  # Shut lids surprise the face model and the first guess more than they do the refiner.
POSSIBLE_SIZES = (0.35, 1.6)  # of a face against the average adult's, from a newborn's up
WHOLE_FRAME = Point("whole_frame", "Stands for a frame without a face, so that it can be accepted")
# Each kind of entry about whole frames is accepted apart from the others, under a point that stands for it.
STANDS_FOR = {
    Reason.NO_FACE: WHOLE_FRAME,
    Reason.POOR_SCAN: Point("poor_scan", "Stands for a scan on which most points are in doubt"),
    Reason.OUT_OF_STEP: Point("frame_out_of_step", "Stands for a frame that is unlike those on both sides of it"),
    Reason.SET_ASIDE: Point("changed_scan", "Stands for work that was set aside"),
    Reason.SOMEONE_ELSE: SOMEONE_ELSE,
    Reason.UNIT: Point("another_unit", "Stands for a frame whose face is of the wrong size for its unit"),
    Reason.SECOND_FACE: Point("second_face", "Stands for a scan with more than one face"),
}


@dataclass(frozen=True)
class Entry:
    """One point, or whole frames, that a person should look at. A run of frames is one entry."""

    sequence: Sequence
    frame: Frame  # the worst of the run
    frames: tuple[Frame, ...]
    point: Point
    score_mm: float
    code: Reason
    reason: str

    @property
    def is_flag(self) -> bool:
        """Whether it is probably wrong, and not merely worth a look."""
        return self.score_mm >= FLAGGED_MM

    @property
    def span(self) -> str:
        first, last = self.frames[0].number, self.frames[-1].number
        return str(first) if first == last else f"{first}-{last}"

    def as_json(self) -> dict[str, object]:
        return {
            "subject": self.sequence.subject,
            "session": self.sequence.session,
            "sequence": self.sequence.name,
            "frame": self.frame.number,
            "frames": [frame.number for frame in self.frames],
            "index": self.point.ibug,
            "name": self.point.name,
            "reason": self.reason,
            "code": self.code,
            "score_mm": round(self.score_mm, 2),
        }


def review_project(project: Project, landmark_set: str = DETECTED, job: Job | None = None) -> list[Entry]:
    """Every entry of the project, worst first."""
    entries, sequences, job = [], project.catalogue.sequences(), job or Job()
    peers = project_peers(project, landmark_set)
    for done, sequence in enumerate(sequences):
        job.report("Reviewing", done, len(sequences))
        entries += review_sequence(SequenceAnnotations(project, sequence, landmark_set), peers)
    return worst_first(entries)


def worst_first(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -entry.score_mm)


def project_peers(project: Project, landmark_set: str = DETECTED) -> Peers:
    """Sample one frame from each of the project's sequences, or from evenly spread ones. Corrections play no part."""
    with project.database.reading():
        sequences, scheme = project.catalogue.sequences(), project.sets.scheme(landmark_set)
        sequences = sequences[:: math.ceil(len(sequences) / MAX_PEERS) or 1]
        firsts = [(one.subject, project.sets.first_points(one, landmark_set)) for one in sequences]
    core = np.array([scheme.index_of_key.get(key, -1) for key in built_in_scheme("ibug68").index_of_key])
    sample = [(subject, first.findings.taking(core)) for subject, first in firsts if first]
    sample = [(subject, found) for subject, found in sample if has_shape(found.points)]
    if not sample:
        return NO_PEERS
    found = _stacked([found for _, found in sample])
    errors = np.nan_to_num(found.expected_error_mm, nan=RATER_MM)
    return Peers.of([subject for subject, _ in sample], signs_on_scans(found.points, errors, found.disagreement_mm))


def review_sequence(annotated: SequenceAnnotations, peers: Peers = NO_PEERS) -> list[Entry]:
    """One sequence's entries. With `project_peers`, they are those that `review_project` gives for it."""
    if not annotated.findings:
        return frame_flags(annotated)
    frames = [annotated.frames[place] for place in annotated.tracked]
    review, settled = _review(annotated, frames, peers)
    bad, points = review.bad_frames(), built_in_scheme("ibug68").points
    listed = np.isin(range(len(frames)), list(bad)) | np.isin(annotated.tracked, _doubtful(annotated))
    if len(frames) > 1 and listed.mean() > 0.5:  # A take that is poor throughout still has its worst points.
        listed[:] = False
    entries = [
        Entry(
            annotated.sequence,
            frames[doubt.worst].frame,
            tuple(one.frame for one in frames[doubt.first : doubt.last + 1]),
            points[doubt.index],
            doubt.score_mm,
            doubt.reason,
            doubt.words,
        )
        for doubt in review.doubts(settled, listed)
    ]
    whole = frame_flags(annotated, {int(annotated.tracked[row]): why for row, why in bad.items()})
    return whole + _worst_few(entries, MAX_ENTRIES_PER_FRAME * len(frames))


def _worst_few(entries: list[Entry], count: int) -> list[Entry]:
    flags = sum(entry.is_flag for entry in entries)
    if flags <= count:
        return entries[:count]
    return [replace(entry, reason=f"{entry.reason} (one of {flags} flagged points)") for entry in entries[:count]]


def _review(annotated: SequenceAnnotations, frames: list[FrameAnnotations], peers: Peers) -> tuple[Review, np.ndarray]:
    """The review of the points as they stand, and which of them (frames, 68) need no look."""
    found, index_of = _stacked(list(annotated.findings.values())), built_in_scheme("ibug68").index_of_key
    faces = np.array([frame.core_points() for frame in frames])
    settled, placed, propagated = np.isnan(faces[..., 0]), *np.zeros((2, len(frames), ibug.COUNT), bool)
    for row, frame in enumerate(frames):
        settled[row, [index_of[key] for key in frame.accepted & index_of.keys()]] = True
        for key in frame.corrections.keys() & index_of.keys():
            (propagated if frame.corrections[key].state == State.PROPAGATED else placed)[row, index_of[key]] = True
        if not has_shape(faces[row]):
            faces[row], settled[row] = found.points[row], True
    signs = signs_on_scans(faces, found.expected_error_mm, found.disagreement_mm) | signs_in_time(annotated.track)
    if annotated.landmark_set == DETECTED:
        signs |= signs_on_surfaces(np.array([frame.known.grooves_mm for frame in frames]))
    # The detector's troubles say nothing of a point that a person has placed, and propagation mends much of them.
    trust = dict.fromkeys(signs, np.select([placed, propagated], [np.inf, 2], 1))
    trust[Sign.VIEWS] = trust[Sign.GROOVE] = np.where(placed | propagated, np.inf, 1)
    trust[Sign.ALONE] = trust[Sign.FEATURE] = np.where(placed | propagated, TRUST_IN_PEOPLE, 1)
    lids = np.where(shut_eyes(found.points), SHUT_EYE_LENIENCE, 1)
    trust = {sign: factors if sign is Sign.FEATURE else factors * lids for sign, factors in trust.items()}
    return Review(signs, annotated.track.times_s, found.at_rim, trust, peers), settled


def _stacked(found: list[Findings]) -> Findings:
    """Several frames' findings as one, with a first axis for the frame."""
    return Findings(*(np.array([getattr(one, field.name) for one in found]) for field in fields(Findings)))


def _doubtful(annotated: SequenceAnnotations) -> list[int]:
    """The positions of the frames on which the detector is unsure of the whole face."""
    errors = np.reshape([found.expected_error_mm for found in annotated.findings.values()], (-1, ibug.COUNT))
    return annotated.tracked[np.median(errors, axis=1) >= DOUBTFUL_MM].tolist()


def frame_flags(annotated: SequenceAnnotations, more: dict[int, tuple[Reason, str]] | None = None) -> list[Entry]:
    """The entries about whole frames. `more` gives further faults by position, as `Review.bad_frames` finds them."""
    runs = defaultdict[tuple[Reason, str], list[list[int]]](list)
    unsure = Reason.POOR_SCAN, "the detector is unsure of the whole face; check that the landmarks are on it"
    more = (more or {}) | dict.fromkeys(_doubtful(annotated), unsure)
    for place, frame in enumerate(annotated.frames):
        for code, reason in [*_frame_faults(annotated, place), *([more[place]] if place in more else [])]:
            if STANDS_FOR[code].key not in frame.accepted:
                own, gap = runs[code, reason], MAX_GAP_IN_POOR_RUN if code == Reason.POOR_SCAN else 0
                if own and place - own[-1][-1] <= gap + 1:
                    own[-1].append(place)
                else:
                    own.append([place])
    return [
        Entry(annotated.sequence, frames[0], frames, STANDS_FOR[code], WHOLE_FRAME_MM, code, reason)
        for (code, reason), own in runs.items()
        for frames in (tuple(annotated.frames[place].frame for place in run) for run in own)
    ]


def flag_lines(project: Project, sequences: list[Sequence]) -> list[str]:
    """One line for each kind of thing that is wrong with whole frames of a sequence, other than the lack of a face."""
    lines = []
    for sequence in sequences:
        flagged = defaultdict[str, list[Path]](list)
        for entry in frame_flags(SequenceAnnotations(project, sequence)):
            if entry.code != Reason.NO_FACE:
                flagged[entry.reason] += [frame.path for frame in entry.frames]
        lines += [about_files(paths, reason) for reason, paths in flagged.items()]
    return lines


def _frame_faults(annotated: SequenceAnnotations, place: int) -> Iterator[tuple[Reason, str]]:
    frame, sequence = annotated.frames[place], annotated.sequence
    if frame.failure and not frame.corrections:
        yield Reason.NO_FACE, f"{frame.frame.path}: {frame.failure}"
    if frame.frame.number in annotated.numbers_set_aside:
        yield Reason.SET_ASIDE, "the scan shows another surface now, so the work on the old one is set aside"
    if place in annotated.someone_else:
        yield Reason.SOMEONE_ELSE, "it seems to show someone else, so corrections don't pass to or from it"
    if sizes_differ(frame.known.face_scale, sequence.face_scale):
        yield Reason.UNIT, f"it is in another unit ({frame.unit}) than the rest of {sequence.label} ({sequence.unit})"
    elif not sequence.unit_assumed and frame.known.face_scale and frame.mm_per_unit:
        size = frame.mm_per_unit / frame.known.face_scale
        if not POSSIBLE_SIZES[0] < size < POSSIBLE_SIZES[1]:
            yield Reason.UNIT, f"in the unit that was given, the face is {size:.1g} times an adult's size"
    if frame.known.second_face:
        yield Reason.SECOND_FACE, "the scan shows a second face; check that the landmarks are on the right one"
