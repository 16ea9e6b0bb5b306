"""Read decimal numbers from bytes. Frames are megabytes of them, and numpy's reader holds the GIL throughout."""

import numpy as np

from ...geometry.compiled import compiled_in_place

NEWLINE, RETURN, SPACE, HASH, PLUS, COMMA, MINUS, POINT, SLASH, ZERO = b"\n\r #+,-./0"
LOWER_E, UPPER_E = b"eE"
POWERS_OF_TEN = 10.0 ** np.arange(-60, 61)


def as_codes(data: bytes) -> np.ndarray:
    """The bytes and a closing newline and zero, so that no scan needs to check for the end."""
    return np.frombuffer(data + b"\n\0", np.uint8)


@compiled_in_place
def _digits(text: np.ndarray, place: int, value: float) -> tuple[float, int]:
    """`value` with the run of digits at `place` written after it, and where that run ends."""
    while True:
        digit = np.uint8(text[np.uintp(place)] - ZERO)  # unsigned, so one test does for each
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
