"""Find which files of one folder are the numbered frames of a take."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from .clocks import CLOCK, find_timed_frames
from .names import DATA_SETS, RECORD_NUMBER, SESSIONS, YEAR, Name, Role, read_name, without
from .words import Kind, Word, split_words

DIGITS = re.compile(r"(\d+)", re.ASCII)
MAX_FRAME_DIGITS = 9
MAX_STILLS = 12  # where the names are in doubt, as t1 and t2 are, more files than this are frames


class Take(NamedTuple):
    """A proposed sequence or a single scan, before it is labelled."""

    name: Name  # of its files, without the frame number
    frames: dict[int, Path]
    source: Path
    is_series: bool


class Place(NamedTuple):
    """What the folders above some files say about them."""

    names_person: bool
    names_take: bool
    is_opened: bool  # the files lie right in the folder that was opened


# A file's name cut into text and numbers, which alternate, and the file.
File = tuple[list[str], Path]


def find_takes(folder: Path, files: dict[str, Path], place: Place) -> list[Take]:
    """Files that differ in one number are proposed as frames, unless the number clearly counts something else."""
    alike: dict[tuple[str, ...], list[File]] = defaultdict(list)
    for stem in sorted(files):
        pieces = DIGITS.split(stem)
        alike[tuple(pieces[::2])].append((pieces, files[stem]))
    takes = []
    for family in alike.values():
        if CLOCK.search("".join(family[0][0])):
            timed = find_timed_frames({"".join(pieces): path for pieces, path in family})
            takes += [Take(read_name(name), frames, frames[0], True) for name, frames in timed]
            used = {path for _, frames in timed for path in frames.values()}
            family = [file for file in family if file[1] not in used]
        if family:
            takes += _takes(folder, family, place)
    return takes


def _takes(folder: Path, files: list[File], place: Place) -> Iterator[Take]:
    """Each number in the names is tried as the frame number, from the last to the first."""
    columns = range(len(files[0][0]) - 2, 0, -2)
    for column in columns:
        runs: dict[tuple[str, ...], list[File]] = defaultdict(list)
        for file in files:
            runs[(*file[0][1:column:2], *file[0][column + 2 :: 2])].append(file)
        files = []
        for run in runs.values():
            if len(run) > 1 and _counts_frames(run, column, place):
                yield _series(folder, run, column)
            else:
                files += run
    for file in files:
        pieces, path = file
        if lone := next((column for column in columns if _is_lone_frame(file, column, place)), None):
            yield _series(folder, [file], lone)
        else:
            yield Take(read_name("".join(pieces)), {0: path}, path, False)


def _series(folder: Path, run: list[File], column: int) -> Take:
    before, after = "".join(run[0][0][:column]), "".join(run[0][0][column + 1 :])
    words, word = _word_at(run[0][0], column)
    start = word.start if word.kind is Kind.FRAME and word != words[0] else len(before)
    frames = dict(sorted((int(pieces[column]), path) for pieces, path in run))
    bracket = before.endswith("(") and after.startswith(")")
    name = without(before + after, [(start - bracket, len(before) + bracket)])
    return Take(read_name(name), frames, folder / f"{before}*{after}", True)


def _word_at(pieces: list[str], column: int) -> tuple[list[Word], Word]:
    """A name's words, and the one that holds a given number."""
    words, start = split_words("".join(pieces)), len("".join(pieces[:column]))
    return words, next(word for word in words if word.end > start)


def _is_lone_frame(file: File, column: int, place: Place) -> bool:
    """One file is a take's only frame where it is numbered as frames are, and lies where a take would."""
    pieces = file[0]
    number, is_placed = pieces[column], place.names_person or place.names_take
    if len(pieces) == 3 and not pieces[0] + pieces[2]:
        is_in_take = is_placed or not place.is_opened or not int(number)
    elif len(number) < 3:
        return False
    elif (word := _word_at(pieces, column)[1]).kind in (Kind.CODE, Kind.PERSON):
        is_in_take = place.names_take and word.letters + word.digits not in str(file[1].parent)
    else:
        before = read_name("".join(pieces[:column]))
        is_in_take = is_placed or Kind.EXPRESSION in before.kinds or _is_named_before(pieces, column)
    return is_in_take and _counts_frames([file], column, place)


def _is_named_before(pieces: list[str], column: int) -> bool:
    """Whether an identifier comes before the word that holds a number."""
    return read_name("".join(pieces)[: _word_at(pieces, column)[1].start]).certainty > 0


def _counts_frames(run: list[File], column: int, place: Place) -> bool:
    pieces = run[0][0]
    width = max(len(file[0][column]) for file in run)
    if width > MAX_FRAME_DIGITS or DATA_SETS.fullmatch("".join(pieces)):
        return False
    numbers = sorted(int(file[0][column]) for file in run)
    if len(set(numbers)) < len(numbers):
        return False
    words, word = _word_at(pieces, column)
    if word.kind in (Kind.DATE, Kind.TIME):
        # Some frame numbers look like dates, but then their neighbours don't.
        is_one_number = word.end - word.start == len(pieces[column])
        return is_one_number and any(_word_at(file[0], column)[1].kind not in SESSIONS for file in run)
    is_padded, is_from_zero = width > 2, numbers[0] == 0
    is_named = place.names_person or _is_named_before(pieces, column)
    match word.kind:
        case Kind.FRAME:
            return True
        case Kind.PERSON:
            return is_padded and is_named and place.names_take
        case Kind.CODE if word.end - word.start == len(word.letters + word.digits):
            return (is_padded and (is_named or is_from_zero)) or (is_named and len(run) > MAX_STILLS)
        case Kind.CODE:
            return is_padded or is_named or is_from_zero
        case Kind.SESSION:
            return len(word.letters) == 1 and len(run) > MAX_STILLS
        case Kind.SCAN:
            return is_padded or ((is_named or place.names_take or is_from_zero) and len(run) > MAX_STILLS)
        case Kind.REPEAT:
            return is_padded or word.letters.lower() in ("take", "seq", "sequence")
        case Kind.NUMBER if is_named:
            return len(run) > MAX_STILLS or not all(YEAR.fullmatch(file[0][column]) for file in run)
        case Kind.NUMBER:
            after = read_name("".join(pieces[column + 1 :]))
            leads = all(one.kind in SESSIONS for one in words[: words.index(word)])
            ends_word = any(one.kind is Kind.WORD and one.end == word.start for one in words)
            if (leads or ends_word) and after.role in (Role.TAKE, Role.SESSION):  # 001_neutral, clp001_T0
                return is_from_zero or place.names_take
            return place.names_take or not _are_record_numbers(numbers, width)
    return False


def _are_record_numbers(numbers: list[int], width: int) -> bool:
    """Long numbers that follow no steady step, as a hospital gives them."""
    if width < 4 or numbers[0] < 10 ** (width - 1):
        return False
    if RECORD_NUMBER.fullmatch(str(numbers[0])) and len(numbers) <= MAX_STILLS:
        return True
    steps = Counter(after - before for before, after in pairwise(numbers))
    return not any(2 * times >= steps.total() and (times > 1 or step <= 10) for step, times in steps.items())
