"""The frames that stand for a sequence in matching. They are kept in memory until something behind them changes."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..errors import FaceGCNError
from ..jobs.job import Job
from ..landmarks import ibug
from ..landmarks.face_model import completed, has_shape
from ..landmarks.motion import RIGID_POINTS, expression_mm, find_motion
from ..project.annotations import FrameAnnotations, annotations
from ..project.cache import cache_key, digest
from ..project.project import Project
from ..project.records import DETECTED, Frame, Sequence, scan_stamp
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
class SampledSequence:
    sequence: Sequence
    frames: list[FrameAnnotations]  # each has a face
    stamps: list[str]
    expression_mm: np.ndarray  # (frames,); 0 for a neutral frame that the user chose
    faceless: list[Frame] = field(default_factory=list)  # would have been used
    left_out: list[Frame] = field(default_factory=list)  # by the user
    features: dict[tuple[str, ...], list] = field(default_factory=dict, compare=False)  # small ones, by describers

    @cached_property
    def keys(self) -> list[str]:
        """For each frame; it changes with anything that the frame's features depend on."""
        treatment = self.sequence.mirrored, self.sequence.colour_ignored
        return [
            cache_key(str(one.frame.path), stamp, one.mm_per_unit, *treatment, one.core_points(), *_own_points(one))
            for one, stamp in zip(self.frames, self.stamps, strict=True)
        ]

    @cached_property
    def revision(self) -> str:
        return digest(self.sequence.subject, self.sequence.name, self.keys, self.expression_mm)

    @cached_property
    def fingerprints(self) -> list[str]:
        return [digest(one.frame.path.name, stamp) for one, stamp in zip(self.frames, self.stamps, strict=True)]

    @property
    def numbers(self) -> list[int]:
        return [one.frame.number for one in self.frames]

    @cached_property
    def faces(self) -> np.ndarray:
        """(frames, 68, 3) in millimetres, with missing points estimated."""
        return _faces(self.frames) * (self.sequence.mm_per_unit or 1)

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
            stamps=[self.stamps[at] for at in kept],
            expression_mm=np.full(1, -1.0) if which == "apex" else self.expression_mm[kept],
            features={names: [known[at] for at in kept] for names, known in self.features.items()},
        )


def excerpts(
    project: Project, sequences: list[Sequence], job: Job, frames: int = FRAMES_PER_SEQUENCE
) -> list[SampledSequence]:
    """One for each, with up to `frames` evenly spaced frames. Detects first where that hasn't been done."""
    if frames < 1:
        raise FaceGCNError(f"a sequence needs at least 1 frame to stand for it, and not {frames}")
    kept, ids = project.memory, [sequence.id for sequence in sequences]
    keys = [(id, project.landmark_set, project.automatic, frames) for id in ids]
    known = [kept.get(key) for key in keys]
    current = zip(known, project.database.revisions(ids), strict=True)
    found = [
        entry[1] if entry and entry[0] == revision and _unchanged(entry[1]) else None for entry, revision in current
    ]
    stale = [at for at, excerpt in enumerate(found) if excerpt is None]
    if stale and project.landmark_set == DETECTED:
        wanted = [frame for at in stale for frame in _spread(_usable(project, sequences[at]), frames)]
        detect_frames(project, wanted, job=job)
    for at in stale:
        job.check()
        [revision] = project.database.revisions([ids[at]])
        found[at] = excerpt = _excerpt(project, project.sequence(ids[at]), frames)
        kept[keys[at]] = revision, excerpt
    return [excerpt for excerpt in found if excerpt]


def picked(everything: dict[int, SampledSequence], picks: tuple[FrameSelection, ...]) -> list[SampledSequence]:
    """Those that are still in the project and show a face."""
    chosen = (everything[pick.sequence].taking(pick.frames) for pick in picks if pick.sequence in everything)
    return [excerpt for excerpt in chosen if excerpt.frames]


def by_id(found: list[SampledSequence]) -> dict[int, SampledSequence]:
    return {excerpt.sequence.id: excerpt for excerpt in found}


def _unchanged(excerpt: SampledSequence) -> bool:
    """A frame without a face is looked at again, in case its file has been mended."""
    stamps = zip(excerpt.frames, excerpt.stamps, strict=True)
    return not excerpt.faceless and all(scan_stamp(one.frame.path) == stamp for one, stamp in stamps)


def _usable(project: Project, sequence: Sequence) -> list[Frame]:
    left_out = project.left_out(sequence)
    return [frame for frame in project.frames(sequence) if frame.id not in left_out]


def _excerpt(project: Project, sequence: Sequence, count: int) -> SampledSequence:
    left_out, everything = project.left_out(sequence), annotations(project, sequence)
    usable = [one for one in everything if one.frame.id not in left_out]
    spread = _spread(usable, count)
    numbers = {one.frame.number for one in _with_faces(spread) or _spread(_with_faces(usable), count)}
    frames = _with_faces([one for one in usable if one.frame.number in numbers | {sequence.neutral_frame}])
    expression = expression_mm(_faces(frames)) if frames else np.empty(0)
    expression[[one.frame.number == sequence.neutral_frame for one in frames]] = 0
    return SampledSequence(
        sequence,
        frames,
        [scan_stamp(one.frame.path) for one in frames],
        expression,
        [one.frame for one in spread if one.frame.number not in numbers],
        [one.frame for one in everything if one.frame.id in left_out],
    )


def _faces(frames: list[FrameAnnotations]) -> np.ndarray:
    return completed(np.reshape([one.core_points() for one in frames], (-1, ibug.COUNT, 3)))


def _own_points(frame: FrameAnnotations) -> list[np.ndarray]:
    return [one.place for key, one in sorted(frame.corrections.items()) if not key.startswith("ibug68:")]


def _spread(items: list, count: int) -> list:
    return [items[int(place)] for place in np.linspace(0, len(items), min(len(items), count), endpoint=False)]


def _with_faces(frames: list[FrameAnnotations]) -> list[FrameAnnotations]:
    return [frame for frame in frames if has_shape(frame.core_points())]
