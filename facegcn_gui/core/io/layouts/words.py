"""Split the name of a file or folder into words, and tell what kind each word is."""

import re
from enum import Enum, auto
from typing import NamedTuple

from . import vocabulary

SEPARATORS = " ._-,()[]#"
_DAY, _MONTH, _YEAR = r"(?:0[1-9]|[12]\d|3[01])", r"(?:0[1-9]|1[0-2])", r"(?:19|20)\d\d"
_MONTH_NAME = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
DATE = (
    rf"(?:{_YEAR}[-_. ]{_MONTH}[-_. ]{_DAY}|{_DAY}[-_.]{_DAY}[-_.]{_YEAR}|{_YEAR}{_MONTH}{_DAY}"
    rf"|{_DAY}[-_ ]?{_MONTH_NAME}[-_ ]?(?:{_YEAR}|\d\d)|[1-3]\d{_MONTH}{_DAY}|{_DAY}{_DAY}{_YEAR})"
)
_TIME = r"(?:[-_T ]| at )?(?:[01]\d|2[0-3])(?:[-_.:h]?[0-5]\d[-_.:m]?[0-5]\d(?:\d{3})?|[-.:h][0-5]\d)"
_PIECE = re.compile(
    r"(?P<hash>(?i:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=\d*[a-f])[\da-f]{16,}))"
    rf"|(?P<date>{DATE})(?P<time>{_TIME})?(?!\d)"
    r"|(?P<known>(?i:(?:pre|post)[-_ ](?:op|treatment|surgery)|follow[-_ ]up|[34]d)(?![a-z]))"
    rf"|(?P<number>\d+)|[A-Z]+(?![a-z])|[A-Z]?[^A-Z\d{re.escape(SEPARATORS)}]+"
)


class Kind(Enum):
    WORD = auto()  # not known, and so perhaps somebody's name
    NUMBER = auto()
    PERSON = auto()  # patient3, sub-01, P01
    CODE = auto()  # F001, CLP_01: most often a person
    FRAME = auto()  # frame12
    DATE = auto()
    TIME = auto()  # a date with a time of day
    SESSION = auto()  # visit2, T0, preop, 6months
    EXPRESSION = auto()
    REPEAT = auto()  # trial2, cam1
    SCAN = auto()  # scan2
    FILLER = auto()  # mesh, 3d, export
    STUDY = auto()  # study, batch2


class Word(NamedTuple):
    """A word and the number that belongs to it count as one."""

    kind: Kind
    start: int
    end: int
    letters: str = ""
    digits: str = ""


_ALONE = (
    dict.fromkeys(vocabulary.FILLERS, Kind.FILLER)
    | dict.fromkeys(vocabulary.STUDIES, Kind.STUDY)
    | dict.fromkeys(vocabulary.STAGES, Kind.SESSION)
    | dict.fromkeys(vocabulary.EXPRESSIONS, Kind.EXPRESSION)
)
_NUMBERED = (
    dict.fromkeys(vocabulary.PEOPLE | {"p"}, Kind.PERSON)
    | dict.fromkeys(vocabulary.VISITS, Kind.SESSION)
    | dict.fromkeys(vocabulary.REPEATS, Kind.REPEAT)
    | dict.fromkeys(vocabulary.FRAMES, Kind.FRAME)
    | dict.fromkeys(vocabulary.STUDIES, Kind.STUDY)
)


def split_words(name: str) -> list[Word]:
    words: list[Word] = []
    for piece in _PIECE.finditer(name):
        word = _word(piece)
        if words and (joined := _join(words[-1], word)):
            words[-1] = joined
        else:
            words.append(word)
    return words


def _word(piece: re.Match[str]) -> Word:
    text, (start, end) = piece[0], piece.span()
    match piece.lastgroup:
        case "number":
            return Word(Kind.NUMBER, start, end, digits=text)
        case "date":
            return Word(Kind.DATE, start, end)
        case "time":
            return Word(Kind.TIME, start, end)
        case "known":
            text = re.sub("[-_ ]", "", text)
    return Word(_ALONE.get(text.lower(), Kind.WORD), start, end, text)


def _join(first: Word, second: Word) -> Word | None:
    """The one word that letters and a number make together, if they do."""
    touching = first.end == second.start
    if first.letters and not first.digits and second.kind is Kind.NUMBER:
        kind = _numbered_kind(first, second.digits, touching)
        return kind and Word(kind, first.start, second.end, first.letters, second.digits)
    unit = second.letters.lower()
    is_duration = unit in vocabulary.DURATIONS and (touching or unit.endswith("s")) and second.letters != "M"
    if first.kind is Kind.NUMBER and len(first.digits) < 3 and is_duration:
        return Word(Kind.SESSION, first.start, second.end, second.letters, first.digits)
    return None


def _numbered_kind(word: Word, digits: str, touching: bool) -> Kind | None:
    letters, short = word.letters.lower(), len(digits) < 3
    if word.letters == "F" and touching:
        return Kind.CODE  # data sets number women F001, F002 and so on
    if letters in _NUMBERED:
        return _NUMBERED[letters]
    if short and letters in vocabulary.SCANS:
        return Kind.SCAN
    if short and letters in ("t", "v"):
        return Kind.SESSION
    if word.kind is Kind.WORD and letters.isascii() and letters.isalpha():
        is_code = len(letters) <= 5 if word.letters.isupper() else len(letters) <= 2 and touching
        return Kind.CODE if is_code else None
    return None
