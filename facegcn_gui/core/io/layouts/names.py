"""What one name says by itself: whose scan it is, from which session, and of what."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from . import vocabulary
from .words import DATE, SEPARATORS, Kind, Word, split_words

# Data sets whose codes no general rule could read. The groups after the subject make the sequence's name.
DATA_SETS = re.compile(
    r"([FM]\d{4})_([A-Z]{2}\d\d)[A-Z]{2}(?:_F3D|(_RAW))"  # BU-3DFE
    r"|(bs\d{3})_(\w+_\d+)"  # Bosphorus
    r"|(FaceTalk_\d+(?:_\d+)?_TA)"  # CoMA, VOCASET and FaMoS
)
YEAR = re.compile(r"199\d|20[0-3]\d")
RECORD_NUMBER = re.compile(r"[1-9]\d{6,8}")
SURE = 3  # the certainty of a name that says it numbers a person
SESSIONS = {Kind.SESSION, Kind.DATE, Kind.TIME}
TAKES = {Kind.EXPRESSION, Kind.REPEAT}


class Role(Enum):
    """What a name is taken for, until its neighbours say more."""

    SOMEBODY = auto()  # it holds an identifier or an unknown word
    TAKE = auto()
    SESSION = auto()
    GROUP = auto()
    STUDY = auto()
    FILLER = auto()


@dataclass(frozen=True, slots=True)
class Name:
    """In `2026-03-01_P01_smile`, the subject is `P01`, the session is the date and the rest is `smile`."""

    text: str
    role: Role
    subject: str  # the whole text, unless a part of it stands out as the person
    session: str
    rest: str
    certainty: int  # that the subject is an identifier: from 0 for a plain word or a short code, to SURE
    kinds: frozenset[Kind]

    @property
    def is_split(self) -> bool:
        return self.subject != self.text


@lru_cache(maxsize=2**16)
def read_name(text: str) -> Name:
    if match := DATA_SETS.fullmatch(text):
        subject, *rest = filter(None, match.groups())
        return Name(text, Role.SOMEBODY, subject, "", "".join(rest), SURE, frozenset({Kind.PERSON}))
    words = split_words(text)
    kinds = frozenset(word.kind for word in words)
    certainty, person = _find_person(words)
    sessions = [word for word in words if word.kind in SESSIONS and word not in person]
    role = _role(text, words, person, certainty)
    if role is not Role.SOMEBODY or not (certainty or sessions or kinds & {*TAKES, Kind.SCAN}):
        person = []
    subject = text[person[0].start : person[-1].end] if person else text
    session = "_".join(_session(text[word.start : word.end], word) for word in sessions)
    taken = sorted(person + [word for word in sessions if word.kind is not Kind.TIME], key=lambda word: word.start)
    return Name(text, role, subject, session, without(text, [word[1:3] for word in taken]), certainty, kinds)


def without(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with some stretches cut out, and no separator left over."""
    starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    pieces = (text[start:end].strip(" ._-") for start, end in zip(starts, ends, strict=True))
    return "_".join(piece for piece in pieces if piece.strip(SEPARATORS))


def _session(text: str, word: Word) -> str:
    """Scans taken minutes apart are of one session, so a time of day is dropped."""
    day = re.match(DATE, text) if word.kind is Kind.TIME else None
    return day[0] if day else text


def _certainty(word: Word) -> int:
    if word.kind is Kind.PERSON:
        return SURE if len(word.digits) > 1 else 2
    if word.kind is Kind.CODE and not YEAR.fullmatch(word.digits):
        return min(len(word.digits) - 1, 2)
    if word.kind is Kind.NUMBER and RECORD_NUMBER.fullmatch(word.digits):
        return 2
    return 0


def _find_person(words: list[Word]) -> tuple[int, list[Word]]:
    """The words that name the person: those up to the surest identifier, or else the first run of unknown ones."""
    runs: list[list[Word]] = [[]]
    for word in words:
        if word.kind in (Kind.WORD, Kind.NUMBER, Kind.CODE, Kind.PERSON):
            runs[-1].append(word)
        elif runs[-1]:
            runs.append([])
    # In a jumble such as x7_p3k12, a small letter with a number means nothing.
    known = next((at for at, word in enumerate(words) if word.kind in (Kind.WORD, Kind.CODE, Kind.STUDY)), len(words))
    codes = [
        word for at, word in enumerate(words) if at <= known or len(word.letters) > 2 or not word.letters.islower()
    ]
    best = max(codes, key=_certainty, default=None)
    if best is None or not _certainty(best):
        run = runs[0]
        is_long_number = len(run) == 1 and run[0].kind is Kind.NUMBER and len(run[0].digits) > 2
        return int(is_long_number and run[0] == words[0] and not YEAR.fullmatch(run[0].digits)), run
    run = next(run for run in runs if best in run)
    first, last = (
        next(at for at, word in enumerate(run) if word.kind is not Kind.NUMBER or word == best),
        run.index(best),
    )
    while last + 1 < len(run) and run[last + 1].start == run[last].end:  # P01a is not P01b
        last += 1
    return _certainty(best), run[first : last + 1]


def _role(text: str, words: list[Word], person: list[Word], certainty: int) -> Role:
    kinds = {word.kind for word in words}
    letters = {word.letters.lower() for word in words}
    if certainty:
        return Role.SOMEBODY
    if Kind.STUDY in kinds and (not person or words[-1].kind is Kind.STUDY):
        return Role.STUDY
    if letters & vocabulary.GROUPS and not kinds & (TAKES | SESSIONS):
        return Role.GROUP
    if text.lower() in vocabulary.MESH_FOLDERS:
        return Role.FILLER
    # A number after a known word, as in smile_2, names nobody.
    if person and (person[0] == words[0] or any(word.kind is not Kind.NUMBER for word in person)):
        return Role.SOMEBODY
    if kinds & TAKES:
        return Role.TAKE
    return Role.SESSION if kinds & SESSIONS else Role.FILLER
