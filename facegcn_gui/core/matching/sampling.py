"""The frames that stand for a sequence in matching. They are kept in memory until something behind them changes."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..errors import FaceGCNError, ReadOnlyError
from ..jobs.job import Job
from ..landmarks import ibug
from ..landmarks.face_model import completed, has_shape
from ..landmarks.motion import RIGID_POINTS, expression_mm, find_motion
from ..project.annotations import SequenceAnnotations
from ..project.cache import cache_key, digest
from ..project.frame_annotations import FrameAnnotations
from ..project.project import Project
from ..project.records import DETECTED, Frame, Producer, Sequence
from ..project.scan_version import file_digest, size_and_date, stamp_of
from ..wording import about_files
from ..workflows.detect import detect_frames
from .expressions import LEVELS, NEUTRAL, expression_of

FRAMES_PER_SEQUENCE = 8
STRONG = 0.5  # as an intensity
MIN_PEAK_MM = 1.5  # so that a still face's jitter isn't taken for an expression


class FrameSelection(NamedTuple):
    """Some of a sequence's frames. The words are looked up afresh each time, so that a mend takes effect."""

    sequence: int
    frames: Literal["all", "strong", "neutral", "apex"] | int = "all"


@dataclass(frozen=True)
class Sampling:
    """Which landmarks stand for a sequence, and on how many of its frames."""

    landmark_set: str = DETECTED
    frames: int = FRAMES_PER_SEQUENCE
    manual_edits: bool = True  # if not, it is as if nobody had corrected anything but the labels

    def __post_init__(self) -> None:
        if self.frames < 1:
            raise FaceGCNError(f"a sequence needs at least 1 frame to stand for it, and not {self.frames}")


@dataclass(frozen=True)
class SampledSequence:
    sequence: Sequence
    frames: list[FrameAnnotations]  # each has a face
    expression_mm: np.ndarray  # (frames,); 0 for a neutral frame that the user chose
    faceless: list[Frame] = field(default_factory=list)  # would have been used
    left_out: list[Frame] = field(default_factory=list)  # by the user
    missing: list[Frame] = field(default_factory=list)  # their scans are no longer on disk
    features: dict[tuple[str, ...], list] = field(default_factory=dict, compare=False)  # small ones, by describers

    @cached_property
    def keys(self) -> list[str]:
        """Each frame's key in the cache, which changes with anything that its features depend on."""
        treatment = self.sequence.mirrored, self.sequence.colour_ignored
        return [
            cache_key(_content(one.frame), one.mm_per_unit, *treatment, one.core_points(), *_own_points(one))
            for one in self.frames
        ]

    @cached_property
    def revision(self) -> str:
        return digest(
            self.sequence.subject, self.sequence.name, self.keys, self.expression_mm, *self.sequence.ignored_parts
        )

    @cached_property
    def fingerprints(self) -> list[str]:
        """What a saved model knows these scans by."""
        return [one.frame.version.file_digest or file_digest(one.frame.path) for one in self.frames]

    @property
    def fingerprints_by_date(self) -> list[str]:
        """What models from releases 0.1 and 0.2 know these scans by."""
        return [digest(one.frame.path.name, size_and_date(one.frame.path)) for one in self.frames]

    @property
    def numbers(self) -> list[int]:
        return [one.frame.number for one in self.frames]

    @cached_property
    def faces(self) -> np.ndarray:
        """(frames, 68, 3) in millimetres, with missing points estimated."""
        return _faces_mm(self.frames)

    @cached_property
    def expression(self) -> str:
        return expression_of(self.sequence.name)[0]

    @cached_property
    def intensities(self) -> np.ndarray:
        """From 0 to 1: a level in BU-3DFE's name, or each frame's share of the furthest movement from neutral."""
        level = expression_of(self.sequence.name)[1]
        if len(self.frames) < 2 or self.expression == NEUTRAL:
            return np.full(len(self.frames), 0 if self.expression == NEUTRAL else (level or LEVELS) / LEVELS)
        moved = find_motion(self.faces, RIGID_POINTS, int(self.expression_mm.argmin()), None).intensity_mm
        return moved / max(moved.max(), MIN_PEAK_MM)

    def taking(self, which: str | int) -> "SampledSequence":
        """As a `FrameSelection` names frames. An apex stands in for neutral, so it counts as calmest."""
        if which == "all" or not self.frames:
            return self
        if which in ("neutral", "apex"):
            kept = [int(self.expression_mm.argmin() if which == "neutral" else self.intensities.argmax())]
        else:
            kept = np.flatnonzero(
                self.intensities >= STRONG if which == "strong" else np.equal(self.numbers, which)
            ).tolist()
        return replace(
            self,
            frames=[self.frames[at] for at in kept],
            expression_mm=np.full(1, -1.0) if which == "apex" else self.expression_mm[kept],
            features={names: [known[at] for at in kept] for names, known in self.features.items()},
        )


def prepared_samples(
    project: Project, sequences: list[Sequence], sampling: Sampling, job: Job
) -> list[SampledSequence]:
    """As `sample_sequences`, after checking the sampled frames' scans for changes and detecting where need be."""
    known = _remembered(project, sequences, sampling)
    wanted = [
        frame
        for sequence in sequences
        if sequence.id not in known
        for frame in _spread(_usable(project, sequence, sampling), sampling.frames)
    ]
    if wanted:
        route = Producer.DETECTOR if sampling.landmark_set == DETECTED else None
        with suppress(ReadOnlyError):  # such a project is matched as it stands
            detect_frames(project, wanted, route=route, confirms=False, job=job)
        sequences = [one for one in sequences if one.id in known or project.catalogue.has(one.id)]
    found = _completed(project, sequences, sampling, known, job)
    if missing := [frame.path for one in found for frame in one.missing]:
        job.warn(about_files(missing, "the scan is missing, so it isn't matched"))
    return found


def sample_sequences(
    project: Project, sequences: list[Sequence], sampling: Sampling, job: Job
) -> list[SampledSequence]:
    """Evenly spaced frames of each sequence, as the project has them now."""
    return _completed(project, sequences, sampling, _remembered(project, sequences, sampling), job)


def picked(everything: dict[int, SampledSequence], picks: tuple[FrameSelection, ...]) -> list[SampledSequence]:
    """The selected frames of those sequences that are still in the project and show a face."""
    chosen = (everything[pick.sequence].taking(pick.frames) for pick in picks if pick.sequence in everything)
    return [sampled for sampled in chosen if sampled.frames]


def by_id(found: list[SampledSequence]) -> dict[int, SampledSequence]:
    return {sampled.sequence.id: sampled for sampled in found}


def _remembered(project: Project, sequences: list[Sequence], sampling: Sampling) -> dict[int, SampledSequence]:
    ids = [sequence.id for sequence in sequences]
    entries = zip((project.memory.get((id, sampling)) for id in ids), project.catalogue.revisions(ids), strict=True)
    return by_id([entry[1] for entry, revision in entries if entry and entry[0] == revision and _is_current(entry[1])])


def _is_current(sampled: SampledSequence) -> bool:
    """A frame without a face or a file is always looked at again, in case it has been mended."""
    versions = ((one.frame.version, one.frame.path) for one in sampled.frames)
    return not (sampled.faceless or sampled.missing) and all(
        one.content and one.looks_unchanged(path) for one, path in versions
    )


def _completed(
    project: Project, sequences: list[Sequence], sampling: Sampling, known: dict[int, SampledSequence], job: Job
) -> list[SampledSequence]:
    for sequence in (one for one in sequences if one.id not in known):
        job.check()
        [revision] = project.catalogue.revisions([sequence.id])
        known[sequence.id] = _sample(project, sequence, sampling)
        project.memory[sequence.id, sampling] = revision, known[sequence.id]
    return [known[sequence.id] for sequence in sequences]


def _usable(project: Project, sequence: Sequence, sampling: Sampling) -> list[Frame]:
    left_out = project.catalogue.left_out(sequence) if sampling.manual_edits else {}
    return [frame for frame in project.catalogue.frames(sequence) if frame.id not in left_out and frame.path.exists()]


def _sample(project: Project, sequence: Sequence, sampling: Sampling) -> SampledSequence:
    annotated = SequenceAnnotations(project, sequence, sampling.landmark_set, manual_edits=sampling.manual_edits)
    sequence, present = annotated.sequence, set(_usable(project, sequence, sampling))
    usable = [one for one in annotated.frames if one.frame in present]
    spread = _spread(usable, sampling.frames)
    numbers = {one.frame.number for one in _with_faces(spread) or _spread(_with_faces(usable), sampling.frames)}
    frames = _with_faces([one for one in usable if one.frame.number in numbers | {sequence.neutral_frame}])
    expression = expression_mm(_faces_mm(frames)) if frames else np.empty(0)
    expression[[one.frame.number == sequence.neutral_frame for one in frames]] = 0
    unused = [one.frame for one in annotated.frames if one.frame not in present]
    return SampledSequence(
        sequence,
        frames,
        expression,
        faceless=[one.frame for one in spread if one.frame.number not in numbers],
        left_out=[frame for frame in unused if frame.id in annotated.left_out],
        missing=[frame for frame in unused if frame.id not in annotated.left_out],
    )


def _content(frame: Frame) -> str:
    """The digest of what the scan's files hold now, or else something that changes whenever they may have."""
    if frame.version.content and frame.version.looks_unchanged(frame.path):
        return frame.version.content
    return f"{frame.path} {stamp_of(frame.path, frame.version.companions)}"


def _faces_mm(frames: list[FrameAnnotations]) -> np.ndarray:
    return completed(np.reshape([one.core_points() * (one.mm_per_unit or 1) for one in frames], (-1, ibug.COUNT, 3)))


def _own_points(frame: FrameAnnotations) -> list[np.ndarray]:
    """The points outside the 68 that were imported or corrected."""
    imported = [frame.stored.findings.points] if frame.stored and frame.landmark_set != DETECTED else []
    return imported + [one.place for key, one in sorted(frame.corrections.items()) if not key.startswith("ibug68:")]


def _spread(items: list, count: int) -> list:
    return [items[int(place)] for place in np.linspace(0, len(items), min(len(items), count), endpoint=False)]


def _with_faces(frames: list[FrameAnnotations]) -> list[FrameAnnotations]:
    return [frame for frame in frames if has_shape(frame.core_points())]
