"""The ways to split a data set into what is trained on, what is enrolled and what is asked about.

No probe ever comes from a sequence that is trained on or enrolled.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from natsort import natsorted

from ..errors import FaceGCNError
from ..matching.expressions import NEUTRAL, expression_of, level_of
from ..matching.sampling import FrameSelection

TEST_SHARE, STRANGER_SHARE, ONE_SHOT_TRAINING_SHARE = 0.2, 1 / 3, 0.25
MAX_REPEATS = 1000


@dataclass(frozen=True)
class SequenceInfo:
    """What a protocol may know of a sequence."""

    id: int
    subject: str
    session: str
    expression: str
    intensities: dict[int, float]  # by frame number, from 0 to 1; NaN where there is no face
    neutral: int | None


@dataclass(frozen=True)
class Split:
    training: tuple[FrameSelection, ...]
    gallery: tuple[FrameSelection, ...] | None  # None: the people who were trained on
    probes: tuple[FrameSelection, ...]


@dataclass(frozen=True)
class Options:
    seed: int = 0
    repeats: int | None = None  # the protocol's own number by default
    train: tuple[str, ...] = ()  # cross-emotion's training expressions
    source: str = ""  # subject-split's probes, as EXPRESSION or EXPRESSION:LEVEL; by default all but neutral
    target: str = NEUTRAL  # and its gallery


def cross_emotion(takes: list[SequenceInfo], options: Options, learns: bool) -> list[Split]:
    names = sorted({take.expression for take in takes} - {NEUTRAL})
    chosen = tuple(sorted({_known(name, takes) for name in options.train}))
    resting = any(take.expression == NEUTRAL for take in takes)
    first = chosen or tuple(names[: max(len(names) // 2, not resting)])
    others = []
    if (options.repeats or 1) > 1:
        others = [group for group in combinations(names[:12], len(set(first) - {NEUTRAL})) if group != first]
        others = [others[at] for at in np.random.default_rng(options.seed).permutation(len(others))]
    groups = [first, *others][: options.repeats or 1]
    return [_divided(takes, {take.id for take in takes if take.expression in (*group, NEUTRAL)}) for group in groups]


def cross_session(takes: list[SequenceInfo], options: Options, learns: bool) -> list[Split]:
    """Each person's first visit is enrolled, and their later ones are the probes."""
    first = {name: natsorted((one.session for one in own), key=_visit)[0] for name, own in _people(takes).items()}
    if all(take.session == first[take.subject] for take in takes):
        raise FaceGCNError("cross-session needs people with two visits, in folders such as SUBJECT/visit2/SEQUENCE")
    return [_divided(takes, {take.id for take in takes if take.session == first[take.subject]})]


def subject_split(takes: list[SequenceInfo], options: Options, learns: bool) -> list[Split]:
    people, rng, splits = list(_people(takes).values()), np.random.default_rng(options.seed), []
    source, target = _wanted(options.source, takes), _wanted(options.target or NEUTRAL, takes)
    tested = max(2, round(TEST_SHARE * len(people)))
    _require_people(len(people), tested + 2 * learns, "subject-split")
    for _ in range(options.repeats or 10):
        shuffled = [people[at] for at in rng.permutation(len(people))]
        training = []
        for own in shuffled[tested:]:
            if source or target != (NEUTRAL, None):
                reference, probes = _one_person(own, rng, source, target)
                training += [*reference, *probes] if reference else []
            else:
                training += [FrameSelection(take.id) for take in own]
        splits.append(_joined(training, [_one_person(own, rng, source, target) for own in shuffled[:tested]]))
    return splits


def one_shot(takes: list[SequenceInfo], options: Options, learns: bool) -> list[Split]:
    """A method that must learn gets a quarter of the people to itself, and so has a smaller gallery."""
    people, rng, splits = list(_people(takes).values()), np.random.default_rng(options.seed), []
    trained = max(2, round(ONE_SHOT_TRAINING_SHARE * len(people))) * learns
    _require_people(len(people), trained + 3, "one-shot")
    for _ in range(options.repeats or 1):
        shuffled = [people[at] for at in rng.permutation(len(people))]
        tested = [_one_person(own, rng, None, (NEUTRAL, None)) for own in shuffled[trained:]]
        strangers = round(STRANGER_SHARE * len(tested))
        tested[:strangers] = [([], probes) for _, probes in tested[:strangers]]
        splits.append(_joined([FrameSelection(take.id) for own in shuffled[:trained] for take in own], tested))
    return splits


PROTOCOLS: dict[str, Callable[[list[SequenceInfo], Options, bool], list[Split]]] = {
    "cross-emotion": cross_emotion,
    "subject-split": subject_split,
    "one-shot": one_shot,
    "cross-session": cross_session,
}
Wanted = tuple[str, int | None]  # an expression, and perhaps its level


def check_options(protocol: str, options: Options) -> None:
    if protocol not in PROTOCOLS:
        raise FaceGCNError(f"there is no protocol '{protocol}': choose from {', '.join(PROTOCOLS)}")
    if options.seed < 0 or not 1 <= (1 if options.repeats is None else options.repeats) <= MAX_REPEATS:
        raise FaceGCNError(f"the seed can't be below 0, and the repeats run from 1 to {MAX_REPEATS}")
    if options.train and protocol != "cross-emotion":
        raise FaceGCNError("only cross-emotion takes training expressions")
    if (options.source or options.target != NEUTRAL) and protocol != "subject-split":
        raise FaceGCNError("only subject-split takes a source and a target expression")


def _divided(takes: list[SequenceInfo], enrolled: set[int]) -> Split:
    training, probes = (
        tuple(FrameSelection(one.id) for one in takes if (one.id in enrolled) == side) for side in (True, False)
    )
    return Split(training, None, probes)


def _joined(training: list[FrameSelection], people: list[tuple[list[FrameSelection], list[FrameSelection]]]) -> Split:
    gallery, probes = (tuple(pick for person in people for pick in person[side]) for side in (0, 1))
    return Split(tuple(training), gallery, probes)


def _one_person(
    own: list[SequenceInfo], rng: np.random.Generator, source: Wanted | None, target: Wanted | None
) -> tuple[list[FrameSelection], list[FrameSelection]]:
    """One frame to enrol, and single frames of their other sequences as probes."""
    assert target
    resting, faced = target[0] == NEUTRAL, [take for take in own if take.neutral is not None] or own
    choices = [take for take in faced if _frames(take, target)]
    if resting and any(take.expression == NEUTRAL for take in faced):
        choices = [take for take in faced if take.expression == NEUTRAL]
    elif resting:  # the source's sequence is spared, as it could give no probe once enrolled
        choices = [take for take in faced if not source or take.expression != source[0]] or faced
    if not choices:
        return [], []
    enrolled = choices[rng.integers(len(choices))]
    probes = [
        FrameSelection(take.id, number) for take in own if take is not enrolled for number in _frames(take, source)
    ]
    return [FrameSelection(enrolled.id, "neutral" if resting else "apex")], probes


def _frames(take: SequenceInfo, wanted: Wanted | None) -> list[int]:
    name, level = wanted or (take.expression, None)
    is_series = len(take.intensities) > 1 and take.expression != NEUTRAL
    if name == NEUTRAL and is_series:
        return [] if take.neutral is None else [take.neutral]
    return [
        number
        for number, intensity in take.intensities.items()
        if name == take.expression
        and level in (None, level_of(intensity))
        and not (is_series and number == take.neutral)
    ]


def _people(takes: list[SequenceInfo]) -> dict[str, list[SequenceInfo]]:
    people = defaultdict(list)
    for take in natsorted(takes, key=lambda take: take.subject):
        people[take.subject].append(take)
    return people


def _visit(session: str) -> tuple[bool, str]:
    return session.casefold() not in ("", "pre", "baseline"), session


def _known(name: str, takes: list[SequenceInfo]) -> str:
    known = sorted({take.expression for take in takes} | {NEUTRAL})
    if (expression := expression_of(name.strip())[0]) not in known:
        raise FaceGCNError(f"no sequence has the expression '{name}'; there are {', '.join(known[:12])}")
    return expression


def _wanted(text: str, takes: list[SequenceInfo]) -> Wanted | None:
    name, _, level = text.partition(":")
    if level not in ("", "1", "2", "3", "4"):
        raise FaceGCNError(f"'{text}': a level is 1, 2, 3 or 4")
    wanted = (_known(name, takes), int(level) if level else None) if text else None
    if wanted and level and not any(_frames(take, wanted) for take in takes):
        raise FaceGCNError(
            f"no {wanted[0]} frame that is used has intensity level {level}; short sequences may skip one"
        )
    return wanted


def _require_people(count: int, fewest: int, protocol: str) -> None:
    if count < fewest:
        raise FaceGCNError(f"{protocol} needs at least {fewest} people with this method, and there are {count}")
