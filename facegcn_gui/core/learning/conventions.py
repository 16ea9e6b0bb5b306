"""Where a lab puts one point, learnt from examples and tested by leaving each person out in turn."""

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.anchors import mixture_for
from ..landmarks.schemes import Point
from ..landmarks.template import template
from .appearance import pattern_of
from .observation import Observation

MIN_PEOPLE = 3  # to move a point that is placed automatically; fewer can't tell a convention from chance
MIN_PEOPLE_FOR_APPEARANCE = 4
MAX_LOSS_BY_APPEARANCE = 1.05  # It helps on most real scans, so a few examples must clearly speak against it.
MIN_GAIN_MM, MIN_GAIN_ERRORS = 0.1, 0.5  # A gain must exceed both, the second in standard errors.
CARELESS = 3.0  # An example that is this many times the usual distance from the others counts for nothing.
MIN_SCATTER_MM = 0.5
UNTESTED_MM = 2.5  # the error expected of a point that was learnt from one person


@dataclass(frozen=True)
class Example:
    person: str
    observation: Observation
    place_mm: np.ndarray


@dataclass(frozen=True)
class Convention:
    """The point lies at a steady offset from a blend of a place on the template and the automatic point."""

    index: int  # in the scheme
    on_template: tuple[np.ndarray, np.ndarray]  # vertices and weights
    automatic_share: float = 0.0
    offset: np.ndarray | float = 0.0  # in the head frame
    pattern: np.ndarray | None = None  # the usual shape and colour round it, if looking for those helps
    error_mm: float = UNTESTED_MM  # on people who weren't examples

    def place(self, seen: Observation) -> np.ndarray:
        """Returns the point's place in millimetres, near the surface."""
        vertices, weights = self.on_template
        start, automatic = weights @ seen.skin.vertices[vertices], seen.automatic[self.index]
        place = seen.pose(start + self.automatic_share * np.nan_to_num(automatic - start)) + self.offset
        if self.pattern is not None and seen.appearance:
            place = seen.appearance.find(self.pattern, place, self.error_mm)
        return seen.pose.inverse()(place)


@dataclass(frozen=True)
class Lesson:
    """What the examples teach about one point. Errors are means on people who were left out, or NaN if unknown."""

    people: int
    before_mm: float
    after_mm: float
    convention: Convention | None  # None if the point is better left alone


def learn(index: int, point: Point, examples: list[Example], *, required: bool) -> Lesson:
    """`required` says that other scans have no such point yet, so that any estimate is better than none."""
    people = np.unique([one.person for one in examples], return_inverse=True)[1]
    count, weights = people.max() + 1, 1 / np.bincount(people)[people]
    mixtures = (mixture_for(one.observation.skin.surface, one.place_mm) for one in examples)
    on_average = np.array([shares @ template().vertices[vertices] for vertices, shares in mixtures])
    plain = Convention(index, mixture_for(template().surface, _trusted(on_average, weights) @ on_average))
    before = _by_person(people, [np.linalg.norm(one.observation.automatic[index] - one.place_mm) for one in examples])
    required |= bool(np.isnan(before).mean() > 0.5)
    if count == 1:
        return Lesson(1, _mean(before), np.nan, _fitted(plain, examples, weights) if required else None)

    # A point that the detector or a rule finds may know more of its feature than the template does.
    is_found = (point.ibug is not None or bool(point.rule)) and np.isfinite(before).any()
    blends = [replace(plain, automatic_share=share) for share in ((0.0, 0.5, 1.0) if is_found else (0.0,))]
    trials = [(one, _errors(one, examples, people, weights)) for one in blends]
    best, errors = min(trials, key=lambda trial: _capped(trial[1]).mean())
    best, looks = replace(best, error_mm=max(_capped(errors).mean(), MIN_SCATTER_MM)), False
    if count >= MIN_PEOPLE_FOR_APPEARANCE:
        finer = _errors(best, examples, people, weights, looks=True)
        if _mean(finer) < MAX_LOSS_BY_APPEARANCE * _mean(errors):
            errors, looks = finer, True
    is_useful = required or (count >= MIN_PEOPLE and _is_gain(before, errors))
    return Lesson(
        int(count), _mean(before), _mean(errors), _fitted(best, examples, weights, looks) if is_useful else None
    )


def _fitted(convention: Convention, examples: list[Example], weights: np.ndarray, looks: bool = False) -> Convention:
    return _from(convention, *_evidence(convention, examples, looks), weights)


def _evidence(convention: Convention, examples: list[Example], looks: bool) -> tuple[np.ndarray, np.ndarray | None]:
    """Each example's offset in the head frame from where `convention` starts, and the patch round it."""
    seen = [one.observation for one in examples]
    places = [own.pose(one.place_mm) for own, one in zip(seen, examples, strict=True)]
    offsets = np.subtract(places, [own.pose(convention.place(own)) for own in seen])
    patches = [own.appearance.patch(place) for own, place in zip(seen, places, strict=True) if looks and own.appearance]
    return offsets, np.array(patches) if looks else None


def _from(convention: Convention, offsets: np.ndarray, patches: np.ndarray | None, weights: np.ndarray) -> Convention:
    shares = _trusted(offsets, weights)
    pattern = None if patches is None else pattern_of(patches, shares)
    return replace(convention, offset=shares @ offsets, pattern=pattern)


def _errors(
    convention: Convention, examples: list[Example], people: np.ndarray, weights: np.ndarray, looks: bool = False
) -> np.ndarray:
    """Each person's mean error when the convention is fitted without them."""
    (offsets, patches), errors = _evidence(convention, examples, looks), []
    for one, person in zip(examples, people, strict=True):
        others = people != person
        without = _from(convention, offsets[others], None if patches is None else patches[others], weights[others])
        errors.append(_error(without.place(one.observation), one))
    return _by_person(people, errors)


def _error(place: np.ndarray, example: Example) -> float:
    """Points end up on the surface, so an error off it doesn't count."""
    on_skin = example.observation.skin.surface.closest(np.array([place, example.place_mm]), nearby=2)[0]
    is_on_skin = np.linalg.norm(on_skin[1] - example.place_mm) < 1
    return float(np.linalg.norm(on_skin[0] - on_skin[1] if is_on_skin else place - example.place_mm))


def _trusted(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weights that sum to 1, and leave out the values (examples, 3) that lie far from the rest."""
    distances = np.linalg.norm(values - np.median(values, 0), axis=1)
    limit = CARELESS * max(float(np.median(distances)), MIN_SCATTER_MM)
    weights = weights * np.clip(3 * (1 - distances / limit), 0, 1)
    return weights / weights.sum()


def _by_person(people: np.ndarray, errors: list) -> np.ndarray:
    return np.bincount(people, errors) / np.bincount(people)


def _capped(errors: np.ndarray) -> np.ndarray:
    """A careless example's error is its own, and not the convention's, so it counts only up to a limit."""
    return np.minimum(errors, CARELESS * max(float(np.median(errors)), MIN_SCATTER_MM))


def _is_gain(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether errors fall by more than chance would give. No one person counts for more than a usual error."""
    known = np.isfinite(before)
    usual = max(float(np.median(before[known])), MIN_SCATTER_MM)
    gains = (before - after)[known].clip(-usual, usual)
    return len(gains) > 1 and gains.mean() > max(MIN_GAIN_MM, MIN_GAIN_ERRORS * gains.std(ddof=1) / np.sqrt(len(gains)))


def _mean(errors: np.ndarray) -> float:
    return float(_capped(errors[np.isfinite(errors)]).mean()) if np.isfinite(errors).any() else np.nan
