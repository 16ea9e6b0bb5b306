"""Match landmark names however they are spelled: 'Outer left eye corner', 'ex_L', 'exL' and 'L-ex' name one point."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

SIDES = {
    **dict.fromkeys(("left", "l", "lt", "lft", "sin", "sinister"), "left"),
    **dict.fromkeys(("right", "r", "rt", "rgt", "dex", "dexter"), "right"),
}
OTHER_SIDE = {"left": "right", "right": "left"}
SYNONYMS = {"eyebrow": "brow", "eyelid": "lid", "centre": "middle", "center": "middle", "mid": "middle"}
FILLERS = ("of", "the", "point")


class NameIndex:
    """Finds which of a list of points a name means. A name that fits two of them equally well finds neither."""

    def __init__(self, points: Iterable[tuple[str, Iterable[str]]]) -> None:
        """Each point is given as its name and its aliases. An alias takes the side of its point's name."""
        self._fitting = defaultdict[tuple[int, object], set[int]](set)
        for index, (name, aliases) in enumerate(points):
            words, side = words_and_side(name)
            self._fitting[0, name].add(index)
            for spelling in (words, *(words_and_side(alias)[0] for alias in aliases)):
                joined = "".join(spelling)
                self._fitting[1, (joined, side)].add(index)
                self._fitting[2, (tuple(sorted(spelling)), side)].add(index)
                for mark in (side, side[0]) if side else ():
                    self._fitting[3, joined + mark].add(index)
                    self._fitting[3, mark + joined].add(index)

    def find(self, name: str) -> int | None:
        for key in enumerate(_keys(name)):
            if fitting := self._fitting.get(key):
                return min(fitting) if len(fitting) == 1 else None
        return None


def words_and_side(name: str) -> tuple[tuple[str, ...], str]:
    """Splits a name into its lower-case words and its side, which is 'left', 'right' or empty."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", unicodedata.normalize("NFC", name))
    words = [SYNONYMS.get(word, word) for word in re.findall(r"[^\W_]+", spaced.casefold()) if word not in FILLERS]
    sides = {SIDES[word] for word in words if word in SIDES}
    if len(sides) != 1:
        return tuple(words), ""
    return tuple(word for word in words if word not in SIDES), sides.pop()


def _keys(name: str) -> Iterator[object]:
    """From the strictest to the loosest: as typed, in any case, in any word order, with the side joined on."""
    yield name
    words, side = words_and_side(name)
    if words:
        yield "".join(words), side
        yield tuple(sorted(words)), side
        if not side:
            yield "".join(words)
