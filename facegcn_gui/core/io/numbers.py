"""Read decimal numbers from bytes. Frames are megabytes of them, and numpy's reader holds the GIL throughout."""

import numpy as np

from ..geometry.compiled import compiled

NEWLINE, RETURN, SPACE, HASH, PLUS, COMMA, MINUS, POINT, SLASH, ZERO, NINE = b"\n\r #+,-./09"
LOWER_E, UPPER_E = b"eE"
POWERS_OF_TEN = 10.0 ** np.arange(-60, 61)


def as_codes(data: bytes) -> np.ndarray:
    """The bytes and a closing newline and zero, so that no scan needs to check for the end."""
    return np.frombuffer(data + b"\n\0", np.uint8)


@compiled
def read_number(text: np.ndarray, start: int) -> tuple[float, int]:
    """The number at `start` and the position after it, which is `start` itself where there is no number."""
    place = start + (text[start] == MINUS or text[start] == PLUS)
    value, digits, exponent = 0.0, 0, 0
    while ZERO <= text[place] <= NINE:
        value, digits, place = 10 * value + (text[place] - ZERO), digits + 1, place + 1
    if text[place] == POINT:
        place += 1
        while ZERO <= text[place] <= NINE:
            value, digits, exponent, place = 10 * value + (text[place] - ZERO), digits + 1, exponent - 1, place + 1
    if digits == 0:
        return 0.0, start
    if text[place] == LOWER_E or text[place] == UPPER_E:
        sign = -1 if text[place + 1] == MINUS else 1
        place += 1 + (text[place + 1] == MINUS or text[place + 1] == PLUS)
        power = 0
        while ZERO <= text[place] <= NINE:
            power, place = min(10 * power + (text[place] - ZERO), 999), place + 1
        exponent += sign * power
    value *= POWERS_OF_TEN[min(max(exponent, -60), 60) + 60]
    return (-value if text[start] == MINUS else value), place


@compiled
def end_of_line(text: np.ndarray, place: int) -> int:
    while text[place] != NEWLINE and text[place] != RETURN:
        place += 1
    return place


@compiled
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
