"""The frames that stand for a sequence in matching. They are kept in memory until something behind them changes."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ...errors import FaceGCNError
from ...landmarks import ibug
from ...landmarks.face_model import completed, has_shape
from ...landmarks.motion import RIGID_POINTS, expression_mm, find_motion
from ...matching.protocols import LEVELS, NEUTRAL, Pick, Take, expression_of
from ...project.annotations import FrameAnnotations, annotations
from ...project.cache import cache_key, digest
from ...project.database import Database
from ...project.project import Project
from ...project.records import DETECTED, Frame, Sequence, scan_stamp
from ..detect import detect_frames
from ..running.jobs import Job

FRAMES_PER_SEQUENCE = 8
STRONG = 0.5  # as an intensity
LEAST_PEAK_MM = 1.5  # so that a still face's jitter isn't taken for an expression


@dataclass(frozen=True)
class Excerpt:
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
        return moved / max(moved.max(), LEAST_PEAK_MM)

    def as_take(self) -> Take:
        lost = {frame.number: np.nan for frame in self.faceless}
        intensities = dict(sorted((lost | dict(zip(self.numbers, self.intensities.tolist(), strict=True))).items()))
        neutral = self.numbers[self.expression_mm.argmin()] if self.frames else None
        sequence = self.sequence
        return Take(
            sequence.id, sequence.subject, sequence.session, self.expression, intensities or {0: np.nan}, neutral
        )

    def taking(self, which: str | int) -> "Excerpt":
        """As a `Pick` names frames. An apex is only ever picked to stand in for neutral, so it counts as calmest."""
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


_kept: WeakKeyDictionary[Database, dict[tuple, tuple[object, Excerpt]]] = WeakKeyDictionary()


def excerpts(project: Project, sequences: list[Sequence], job: Job, frames: int = FRAMES_PER_SEQUENCE) -> list[Excerpt]:
    """One for each, with up to `frames` evenly spaced frames. Detects first where that hasn't been done."""
    if frames < 1:
        raise FaceGCNError(f"a sequence needs at least 1 frame to stand for it, and not {frames}")
    kept, ids = _kept.setdefault(project.database, {}), [sequence.id for sequence in sequences]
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


def picked(everything: dict[int, Excerpt], picks: tuple[Pick, ...]) -> list[Excerpt]:
    """Those that are still in the project and show a face."""
    chosen = (everything[pick.sequence].taking(pick.frames) for pick in picks if pick.sequence in everything)
    return [excerpt for excerpt in chosen if excerpt.frames]


def by_id(found: list[Excerpt]) -> dict[int, Excerpt]:
    return {excerpt.sequence.id: excerpt for excerpt in found}


def forget_excerpts(project: Project) -> None:
    _kept.pop(project.database, None)


def _unchanged(excerpt: Excerpt) -> bool:
    """A frame without a face is looked at again, in case its file has been mended."""
    stamps = zip(excerpt.frames, excerpt.stamps, strict=True)
    return not excerpt.faceless and all(scan_stamp(one.frame.path) == stamp for one, stamp in stamps)


def _usable(project: Project, sequence: Sequence) -> list[Frame]:
    left_out = project.left_out(sequence)
    return [frame for frame in project.frames(sequence) if frame.id not in left_out]


def _excerpt(project: Project, sequence: Sequence, count: int) -> Excerpt:
    left_out, everything = project.left_out(sequence), annotations(project, sequence)
    usable = [one for one in everything if one.frame.id not in left_out]
    spread = _spread(usable, count)
    numbers = {one.frame.number for one in _with_faces(spread) or _spread(_with_faces(usable), count)}
    frames = _with_faces([one for one in usable if one.frame.number in numbers | {sequence.neutral_frame}])
    expression = expression_mm(_faces(frames)) if frames else np.empty(0)
    expression[[one.frame.number == sequence.neutral_frame for one in frames]] = 0
    return Excerpt(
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
