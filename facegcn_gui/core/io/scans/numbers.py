"""Read decimal numbers from bytes. Frames are megabytes of them, and numpy's reader holds the GIL throughout."""

import re

import numpy as np

from ...errors import ScanError
from ...geometry.compiled import compiled_in_place

NEWLINE, RETURN, SPACE, HASH, PLUS, COMMA, MINUS, POINT, SLASH, ZERO = b"\n\r #+,-./0"
LOWER_E, UPPER_E = b"eE"
POWERS_OF_TEN = 10.0 ** np.arange(-60, 61)
NOT_A_NUMBER = re.compile(rb"nan(?:\(ind\))?|inf(?:inity)?", re.I)
UNCOMMENTED_COMMA = re.compile(rb"(?:\A|[\r\n])[^#,\r\n]*+,")


def as_codes(data: bytes) -> np.ndarray:
    """The bytes with a newline and a zero after them, so that no loop needs to check for the end."""
    return np.frombuffer(data + b"\n\0", np.uint8)


@compiled_in_place
def _digits(text: np.ndarray, place: int, value: float) -> tuple[float, int]:
    """`value` with the run of digits at `place` written after it, and where that run ends."""
    while True:
        digit = np.uint8(text[np.uintp(place)] - ZERO)  # unsigned, so a code below ZERO is also above 9
        if digit > 9:
            return value, place
        value, place = 10 * value + float(digit), place + 1


@compiled_in_place
def read_number(text: np.ndarray, start: int) -> tuple[float, int]:
    """The number at `start` and the position after it, which is `start` itself where there is no number."""
    first = start + ((text[start] == MINUS) | (text[start] == PLUS))
    value, place = _digits(text, first, 0.0)
    whole, exponent = place, 0.0
    if text[place] == POINT:
        value, place = _digits(text, whole + 1, value)
        exponent = whole + 1 - place
    if whole == first and not exponent:
        return 0.0, start
    if text[place] == LOWER_E or text[place] == UPPER_E:
        sign = text[place + 1]
        power, place = _digits(text, place + 1 + ((sign == MINUS) | (sign == PLUS)), 0.0)
        exponent += -power if sign == MINUS else power
    if exponent:
        value *= POWERS_OF_TEN[int(min(max(exponent, -60), 60)) + 60]
    return (-value if text[start] == MINUS else value), place


@compiled_in_place
def end_of_line(text: np.ndarray, place: int) -> int:
    while text[place] != NEWLINE and text[place] != RETURN:
        place += 1
    return place


@compiled_in_place
def read_numbers(text: np.ndarray, place: int, values: np.ndarray) -> tuple[int, int]:
    """Fill `values` with a run of numbers, parted by blanks, commas and # comments. Returns its length and end."""
    count = 0
    while True:
        if 0 < text[place] <= SPACE or text[place] == COMMA:
            place += 1
        elif text[place] == HASH:
            place = end_of_line(text, place)
        else:
            values[count], after = read_number(text, place)
            if after == place:
                return count, place
            count, place = count + 1, after


def read_all_numbers(data: bytes, start: int = 0) -> np.ndarray:
    """Every number from `start` on, where only blanks and # comments part them. "nan" and "inf" become infinite."""
    text = data[start:].rstrip(b"\0\x1a")
    values = np.empty(len(text) // 2 + 2)
    count, end = read_numbers(as_codes(text), 0, values)
    if end < len(text):
        text = NOT_A_NUMBER.sub(b"9e99", text)
        count, end = read_numbers(as_codes(text), 0, values)
    if b"," in text and (comma := UNCOMMENTED_COMMA.search(text, 0, end)):
        end = comma.end() - 1
    if end < len(text):
        number, line = line_at(data[:start] + text, start + end)
        raise ScanError(f"line {number} isn't numbers parted by spaces: {line!r}")
    values = values[:count]
    values[abs(values) >= POWERS_OF_TEN[-1]] = np.inf
    return values


def read_lines(data: bytes, start: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """As `read_all_numbers`, with how many of the numbers are on each line, which is none for a blank one."""
    values = read_all_numbers(data, start)
    sizes = np.zeros(data.count(b"\n", start) + data.count(b"\r", start) + 1, np.int32)
    _count_words(as_codes(data[start:]), sizes)
    if sizes.sum() != len(values):
        raise ScanError("some of its numbers run into each other")
    return values, sizes


def read_rows(data: bytes, start: int = 0) -> np.ndarray:
    """(lines, numbers) from text in which every line that isn't blank has the same count of numbers."""
    values, sizes = read_lines(data, start)
    width = sizes[(sizes > 0).argmax()]
    if len(odd := np.flatnonzero((sizes != width) & (sizes != 0))):
        number = len(data[:start].splitlines()) + odd[0] + 1
        raise ScanError(f"line {number} has {sizes[odd[0]]} numbers, and those before it have {width}")
    return values.reshape(-1, max(width, 1))


@compiled_in_place
def _count_words(text: np.ndarray, sizes: np.ndarray) -> None:
    line = place = 0
    while place < len(text) - 2:
        if text[place] == HASH:
            place = end_of_line(text, place)
            continue
        line += text[place] == NEWLINE or (text[place] == RETURN and text[place + 1] != NEWLINE)
        sizes[line] += text[place] > SPACE and (place == 0 or text[place - 1] <= SPACE)
        place += 1


def line_at(data: bytes, place: int) -> tuple[int, str]:
    """The number of the line that holds a place, and how that line begins."""
    start = max(data.rfind(b"\n", 0, place), data.rfind(b"\r", 0, place)) + 1
    return len(data[: place + 1].splitlines()), data[start : start + 60].splitlines()[0].decode(errors="replace")
