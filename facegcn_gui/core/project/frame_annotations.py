"""One frame's landmarks as they stand, in the scan's own units, and what its skin is made from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..landmarks import ibug
from ..landmarks.points import Correction, Findings, Landmarks, State, automatic, with_corrections
from ..landmarks.schemes import Point, built_in_scheme
from .cache import cache_key
from .records import DETECTED, Frame, FramePoints, KnownSurface


@dataclass(frozen=True)
class SkinSource:
    """All that a frame's tracked skin depends on."""

    cache: Path
    scan: object  # stands for the scan's content and unit
    core_mm: np.ndarray  # (68, 3) as detected
    reference: "FrameAnnotations | None"  # the frame that it is tracked from; without one, it is registered by itself

    @cached_property
    def key(self) -> str:
        tracked_from = self.reference and self.reference.skin_source and self.reference.skin_source.key
        return cache_key("skin", self.scan, self.core_mm, tracked_from)


@dataclass(frozen=True)
class Keyframe:
    """A point's place on a frame from which it is carried to others."""

    frame: "FrameAnnotations"
    place_mm: np.ndarray
    error_mm: float  # 0 for a person's


@dataclass(frozen=True)
class Carried:
    """Where a frame's point came from."""

    point: Point
    keyframes: list[Keyframe]  # the few that count most
    shares: list[float]  # of each


@dataclass(frozen=True)
class FrameAnnotations:
    """All that is needed to work on one frame, away from the project."""

    frame: Frame
    unit: str  # the sequence's, unless this frame's face shows that it is in another
    mm_per_unit: float | None
    has_millimetres: bool  # if not, `mm_per_unit` only makes the face of average size
    known: KnownSurface = field(default_factory=KnownSurface)
    landmark_set: str = DETECTED
    stored: FramePoints | None = None
    index_of_key: dict[str, int] = field(default_factory=dict)  # where each point is in `stored`
    failure: str | None = None  # why detection gave this frame no points
    corrections: dict[str, Correction] = field(default_factory=dict)  # by point key: placed, propagated or learnt
    accepted: frozenset[str] = frozenset()
    carried: dict[str, Carried] = field(default_factory=dict)  # for those of `corrections` that came from other frames
    skin_source: SkinSource | None = None  # None if it has no face

    @property
    def is_empty(self) -> bool:
        return not self.corrections and self.stored is None

    @property
    def is_keyframe(self) -> bool:
        return any(map(self.is_placed, self.corrections))

    @cached_property
    def alone(self) -> "FrameAnnotations":
        """The frame without any points: enough to read its scan and find its skin."""
        return replace(self, stored=None, index_of_key={}, corrections={}, accepted=frozenset(), carried={})

    def is_placed(self, key: str) -> bool:
        """Whether a person has corrected the point on this very frame."""
        return key in self.corrections and self.corrections[key].state == State.CORRECTED

    def is_imported(self, key: str) -> bool:
        entry = self.uncorrected(key)
        return entry is not None and entry.state == State.IMPORTED and bool(np.isfinite(entry.place[0]))

    def placed_core(self) -> np.ndarray:
        """(68, 3), with NaN for those that no person has placed on this very frame."""
        placed = {key: one for key, one in self.corrections.items() if self.is_placed(key)}
        return replace(self, stored=None, corrections=placed).core_points()

    def uncorrected(self, key: str) -> Correction | None:
        """The point as the set holds it; None if it isn't one of the set's."""
        if self.stored is None or key not in self.index_of_key:
            return None
        found, index = self.stored.findings, self.index_of_key[key]
        return Correction(found.points[index], "", self.stored.state, found.expected_error_mm[index])

    def uncorrected_core(self) -> Findings:
        """Those of the 68 that the set holds, with NaN for the rest."""
        wanted = built_in_scheme("ibug68").index_of_key
        if self.stored is None:
            return Findings.of_points(np.full((ibug.COUNT, 3), np.nan))
        if self.index_of_key == wanted:
            return self.stored.findings
        return self.stored.findings.taking(np.array([self.index_of_key.get(key, -1) for key in wanted]))

    def core_points(self) -> np.ndarray:
        """(68, 3) with corrections, in the scan's units. Propagated points are near the surface, and not yet on it."""
        points, index_of = self.uncorrected_core().points.copy(), built_in_scheme("ibug68").index_of_key
        for key in self.corrections.keys() & index_of.keys():
            points[index_of[key]] = self.corrections[key].place
        return points

    def core(self) -> Landmarks:
        """As `core_points`, each with its state."""
        scheme, found = built_in_scheme("ibug68"), self.uncorrected_core()
        state = self.stored.state if self.stored else State.MISSING
        landmarks = automatic(tuple(scheme.index_of), found.points, found.expected_error_mm, state)
        own = {scheme.index_of_key[key]: one for key, one in self.corrections.items() if key in scheme.index_of_key}
        return with_corrections(landmarks, own)
