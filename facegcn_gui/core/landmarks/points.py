"""One frame's landmarks, each with its state, expected error and author."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

CONFIDENT_MM = 2.0
EVERY_FRAME = (0, 2**62)


class State(StrEnum):
    DETECTED = "detected"
    IMPORTED = "imported"
    CORRECTED = "corrected"
    PROPAGATED = "propagated"
    LEARNT = "learnt"
    STEADIED = "steadied"
    AUGMENTED = "augmented"
    MISSING = "missing"


@dataclass(frozen=True)
class Findings:
    """Points on one frame, with what their producer knows of each."""

    points: np.ndarray  # (points, 3) in the scan's own units and axes; NaN where the surface is absent
    expected_error_mm: np.ndarray  # (points,)
    disagreement_mm: np.ndarray  # (points,) between MediaPipe's whole-face view and the refiner's close-up
    at_rim: np.ndarray  # (points,) bool: on the edge of a hole or of the scan

    @classmethod
    def of_points(cls, points: np.ndarray) -> "Findings":
        """For points of which only the places are known."""
        return Findings(points, np.full(len(points), np.nan), np.zeros(len(points)), np.zeros(len(points), bool))

    def taking(self, indices: np.ndarray) -> "Findings":
        """These of its points, in this order; -1 gives a missing one."""
        missing = Findings.of_points(np.full((1, 3), np.nan))
        return Findings(*(np.concatenate([getattr(self, name), gap])[indices] for name, gap in vars(missing).items()))


@dataclass(frozen=True)
class Correction:
    place: np.ndarray  # (3,); NaN marks the point as missing
    author: str = ""
    state: State = State.CORRECTED
    expected_error_mm: float = np.nan
    reach: tuple[int, int] = EVERY_FRAME  # the first and last frame number that it may be carried to
    locked: bool = False
    carried_share: float = 1.0  # how much of the keyframes' offsets has reached a propagated point

    def scaled(self, factor: float) -> "Correction":
        return replace(self, place=self.place * factor)


@dataclass(frozen=True)
class Landmarks:
    names: tuple[str, ...]
    points: np.ndarray  # (points, 3); NaN where missing
    states: tuple[State, ...]
    expected_error_mm: np.ndarray  # (points,); NaN where there is no estimate, as for a person's click
    authors: tuple[str, ...]

    @property
    def confidence(self) -> np.ndarray:
        """The chance that each point is within 2 mm of its true place."""
        return chance_within(self.expected_error_mm)

    def entry(self, index: int) -> Correction:
        return Correction(self.points[index], self.authors[index], self.states[index], self.expected_error_mm[index])

    def scaled(self, factor: float) -> "Landmarks":
        return replace(self, points=self.points * factor)

    def __add__(self, other: "Landmarks") -> "Landmarks":
        return Landmarks(
            self.names + other.names,
            np.concatenate([self.points, other.points]),
            self.states + other.states,
            np.concatenate([self.expected_error_mm, other.expected_error_mm]),
            self.authors + other.authors,
        )


def chance_within(expected_error_mm: np.ndarray) -> np.ndarray:
    """Return the chance of an error under 2 mm, taking errors to scatter evenly along the surface."""
    return 1 - np.exp(-np.pi / 4 * (CONFIDENT_MM / expected_error_mm) ** 2)


def automatic(names: tuple[str, ...], points: np.ndarray, errors_mm: np.ndarray, state: State) -> Landmarks:
    absent = np.isnan(points[:, 0])
    states = tuple(State.MISSING if missing else state for missing in absent)
    return Landmarks(names, points, states, np.where(absent, np.nan, errors_mm), ("",) * len(names))


def with_corrections(landmarks: Landmarks, corrections: dict[int, Correction]) -> Landmarks:
    points, errors = landmarks.points.copy(), landmarks.expected_error_mm.copy()
    states, authors = list(landmarks.states), list(landmarks.authors)
    for index, correction in corrections.items():
        points[index], errors[index], authors[index] = correction.place, correction.expected_error_mm, correction.author
        states[index] = State.MISSING if np.isnan(correction.place[0]) else correction.state
    return Landmarks(landmarks.names, points, tuple(states), errors, tuple(authors))
