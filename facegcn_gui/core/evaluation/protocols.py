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
STRANGER_GROUPS = 3
DEFAULT_PROTOCOL = "cross-emotion"
AS_GIVEN = "as-given"  # An imported file's rows are the probes, and its columns are the gallery.
WITH_STRANGERS = ("one-shot", "open-set", AS_GIVEN)


@dataclass(frozen=True)
class SequenceInfo:
    """The facts about a sequence that a protocol may use."""

    id: int
    subject: str
    session: str
    expression: str
    intensities: dict[int, float]  # by frame number, from 0 to 1; NaN where there is no face
    neutral: int | None  # the number of the calmest frame; None if no frame has a face


@dataclass(frozen=True)
class Split:
    training: tuple[FrameSelection, ...]
    gallery: tuple[FrameSelection, ...] | None  # None if the gallery is the training set
    probes: tuple[FrameSelection, ...]

    @property
    def enrolled(self) -> tuple[FrameSelection, ...]:
        return self.training if self.gallery is None else self.gallery


@dataclass(frozen=True)
class Options:
    seed: int = 0
    repeats: int | None = None  # the protocol's own number by default
    train: tuple[str, ...] = ()  # cross-emotion's training expressions
    source: str = ""  # subject-split's probes, as EXPRESSION or EXPRESSION:LEVEL; by default all but neutral
    target: str = NEUTRAL  # subject-split's gallery, written the same way


def cross_emotion(sequences: list[SequenceInfo], options: Options, learns: bool) -> list[Split]:
    """Trains on everyone's neutral sequences and half of the expressions, and probes with the other expressions."""
    names = sorted({sequence.expression for sequence in sequences} - {NEUTRAL})
    chosen = tuple(sorted({_known_expression(name, sequences) for name in options.train}))
    resting = any(sequence.expression == NEUTRAL for sequence in sequences)
    first = chosen or tuple(names[: max(len(names) // 2, not resting)])
    others = []
    if (options.repeats or 1) > 1:
        others = [group for group in combinations(names[:12], len(set(first) - {NEUTRAL})) if group != first]
        others = [others[at] for at in np.random.default_rng(options.seed).permutation(len(others))]
    groups = [first, *others][: options.repeats or 1]
    return [
        _split_by_sequence(
            sequences, {sequence.id for sequence in sequences if sequence.expression in (*group, NEUTRAL)}
        )
        for group in groups
    ]


def cross_session(sequences: list[SequenceInfo], options: Options, learns: bool) -> list[Split]:
    """Each person's first visit is enrolled, and their later ones are the probes."""
    first = {
        name: natsorted((one.session for one in own), key=_visit_order)[0]
        for name, own in _by_person(sequences).items()
    }
    if all(sequence.session == first[sequence.subject] for sequence in sequences):
        raise FaceGCNError("cross-session needs people with two visits, in folders such as SUBJECT/visit2/SEQUENCE")
    return [
        _split_by_sequence(
            sequences, {sequence.id for sequence in sequences if sequence.session == first[sequence.subject]}
        )
    ]


def subject_split(sequences: list[SequenceInfo], options: Options, learns: bool) -> list[Split]:
    """Trains on four fifths of the people. Each of the others is enrolled from one frame and probed."""
    people, rng, splits = list(_by_person(sequences).values()), np.random.default_rng(options.seed), []
    source, target = (
        _parse_expression(options.source, sequences),
        _parse_expression(options.target or NEUTRAL, sequences),
    )
    tested = max(2, round(TEST_SHARE * len(people)))
    _require_people(len(people), tested + 2 * learns, "subject-split")
    for _ in range(options.repeats or 10):
        shuffled = [people[at] for at in rng.permutation(len(people))]
        training = []
        for own in shuffled[tested:]:
            if source or target != (NEUTRAL, None):
                reference, probes = _gallery_and_probes(own, rng, source, target)
                training += [*reference, *probes] if reference else []
            else:
                training += [FrameSelection(sequence.id) for sequence in own]
        splits.append(
            _split_of_people(training, [_gallery_and_probes(own, rng, source, target) for own in shuffled[:tested]])
        )
    return splits


def one_shot(sequences: list[SequenceInfo], options: Options, learns: bool) -> list[Split]:
    """Two thirds of the test people are enrolled, each from one neutral frame. The rest probe as strangers.

    A method that must learn trains on a quarter of the people, and so has a smaller gallery.
    """
    people, rng, splits = list(_by_person(sequences).values()), np.random.default_rng(options.seed), []
    trained = max(2, round(ONE_SHOT_TRAINING_SHARE * len(people))) * learns
    _require_people(len(people), trained + 3, "one-shot")
    for _ in range(options.repeats or 1):
        shuffled = [people[at] for at in rng.permutation(len(people))]
        tested = [_gallery_and_probes(own, rng, None, (NEUTRAL, None)) for own in shuffled[trained:]]
        strangers = round(STRANGER_SHARE * len(tested))
        tested[:strangers] = [([], probes) for _, probes in tested[:strangers]]
        splits.append(
            _split_of_people([FrameSelection(sequence.id) for own in shuffled[:trained] for sequence in own], tested)
        )
    return splits


def open_set(sequences: list[SequenceInfo], options: Options, learns: bool) -> list[Split]:
    """Each group of people in turn are the strangers, and everyone else is enrolled from one neutral frame.

    The gallery is also what is trained and calibrated on, so the threshold is the very one that `identify` would use.
    """
    people, rng = list(_by_person(sequences).values()), np.random.default_rng(options.seed)
    groups = options.repeats or STRANGER_GROUPS
    if groups < 2:
        raise FaceGCNError("open-set needs at least 2 splits, as each one's strangers are enrolled in the others")
    _require_people(len(people), max(groups, 3), "open-set")
    tested = [_gallery_and_probes(people[at], rng, None, (NEUTRAL, None)) for at in rng.permutation(len(people))]
    probes = tuple(pick for _, own in tested for pick in own)
    return [
        Split(tuple(pick for at, (own, _) in enumerate(tested) if at % groups != group for pick in own), None, probes)
        for group in range(groups)
    ]


PROTOCOLS: dict[str, Callable[[list[SequenceInfo], Options, bool], list[Split]]] = {
    "cross-emotion": cross_emotion,
    "subject-split": subject_split,
    "one-shot": one_shot,
    "open-set": open_set,
    "cross-session": cross_session,
}
ExpressionLevel = tuple[str, int | None]  # an expression, and perhaps its level


def check_options(protocol: str, options: Options, *, may_be_given: bool = False) -> None:
    if protocol not in PROTOCOLS and not (may_be_given and protocol == AS_GIVEN):
        raise FaceGCNError(f"there is no protocol '{protocol}': choose from {', '.join(PROTOCOLS)}")
    if options.seed < 0 or not 1 <= (1 if options.repeats is None else options.repeats) <= MAX_REPEATS:
        raise FaceGCNError(f"the seed can't be below 0, and the repeats run from 1 to {MAX_REPEATS}")
    if options.train and protocol != "cross-emotion":
        raise FaceGCNError("only cross-emotion takes training expressions")
    if (options.source or options.target != NEUTRAL) and protocol != "subject-split":
        raise FaceGCNError("only subject-split takes a source and a target expression")


def _split_by_sequence(sequences: list[SequenceInfo], enrolled: set[int]) -> Split:
    training, probes = (
        tuple(FrameSelection(one.id) for one in sequences if (one.id in enrolled) == side) for side in (True, False)
    )
    return Split(training, None, probes)


def _split_of_people(
    training: list[FrameSelection], people: list[tuple[list[FrameSelection], list[FrameSelection]]]
) -> Split:
    gallery, probes = (tuple(selection for person in people for selection in person[side]) for side in (0, 1))
    return Split(tuple(training), gallery, probes)


def _gallery_and_probes(
    own: list[SequenceInfo], rng: np.random.Generator, source: ExpressionLevel | None, target: ExpressionLevel | None
) -> tuple[list[FrameSelection], list[FrameSelection]]:
    """Chooses one of a person's frames to enrol, and single frames of their other sequences as probes."""
    assert target
    resting, with_face = target[0] == NEUTRAL, [sequence for sequence in own if sequence.neutral is not None] or own
    choices = [sequence for sequence in with_face if _frames_showing(sequence, target)]
    if resting and any(sequence.expression == NEUTRAL for sequence in with_face):
        choices = [sequence for sequence in with_face if sequence.expression == NEUTRAL]
    elif resting:  # the source's sequence is spared, as it could give no probe once enrolled
        choices = [sequence for sequence in with_face if not source or sequence.expression != source[0]] or with_face
    if not choices:
        return [], []
    enrolled = choices[rng.integers(len(choices))]
    probes = [
        FrameSelection(sequence.id, number)
        for sequence in own
        if sequence is not enrolled
        for number in _frames_showing(sequence, source)
    ]
    return [FrameSelection(enrolled.id, "neutral" if resting else "apex")], probes


def _frames_showing(sequence: SequenceInfo, wanted: ExpressionLevel | None) -> list[int]:
    """The numbers of the frames with the wanted expression and level. None means the sequence's own."""
    name, level = wanted or (sequence.expression, None)
    is_series = len(sequence.intensities) > 1 and sequence.expression != NEUTRAL
    if name == NEUTRAL and is_series:
        return [] if sequence.neutral is None else [sequence.neutral]
    return [
        number
        for number, intensity in sequence.intensities.items()
        if name == sequence.expression
        and level in (None, level_of(intensity))
        and not (is_series and number == sequence.neutral)
    ]


def _by_person(sequences: list[SequenceInfo]) -> dict[str, list[SequenceInfo]]:
    people = defaultdict(list)
    for sequence in natsorted(sequences, key=lambda sequence: sequence.subject):
        people[sequence.subject].append(sequence)
    return people


def _visit_order(session: str) -> tuple[bool, str]:
    """A sort key that puts an unnamed, 'pre' or 'baseline' session first."""
    return session.casefold() not in ("", "pre", "baseline"), session


def _known_expression(name: str, sequences: list[SequenceInfo]) -> str:
    known = sorted({sequence.expression for sequence in sequences} | {NEUTRAL})
    if (expression := expression_of(name.strip())[0]) not in known:
        raise FaceGCNError(f"no sequence has the expression '{name}'; there are {', '.join(known[:12])}")
    return expression


def _parse_expression(text: str, sequences: list[SequenceInfo]) -> ExpressionLevel | None:
    """Reads EXPRESSION or EXPRESSION:LEVEL. Empty text gives None."""
    name, _, level = text.partition(":")
    if level not in ("", "1", "2", "3", "4"):
        raise FaceGCNError(f"'{text}': a level is 1, 2, 3 or 4")
    wanted = (_known_expression(name, sequences), int(level) if level else None) if text else None
    if wanted and level and not any(_frames_showing(sequence, wanted) for sequence in sequences):
        raise FaceGCNError(
            f"no {wanted[0]} frame that is used has intensity level {level}; short sequences may skip one"
        )
    return wanted


def _require_people(count: int, minimum: int, protocol: str) -> None:
    if count < minimum:
        raise FaceGCNError(f"{protocol} needs at least {minimum} people with this method, and there are {count}")
