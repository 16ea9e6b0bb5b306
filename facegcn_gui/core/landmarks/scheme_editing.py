"""Changes to a scheme. Each function returns a new one, with its landmarks first and then its semilandmarks."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import count

from ..errors import FaceGCNError
from .names import OTHER_SIDE, SIDES, words_and_side
from .scheme_parts import MAX_SEMILANDMARKS, Curve, Point
from .schemes import Scheme

MIDLINE_MM = 2.0  # A point that is nearer than this to the middle of the average face has no mirror image.


def with_free_key(point: Point, used_keys: Collection[str]) -> Point:
    """Returns the point with a key that is its own, so that it shares no other point's corrections."""
    ids = ("" if number == 1 else f"{point.name} #{number}" for number in count(1))
    return next(one for id in ids if (one := replace(point, id=id)).key not in used_keys or one.ibug is not None)


def with_free_keys(curve: Curve, used_keys: Collection[str]) -> Curve:
    """Does the same for a curve's semilandmarks, however many it may come to have."""
    ids = (curve.name if number == 1 else f"{curve.name} #{number}" for number in count(1))
    return replace(curve, id=next(id for id in ids if not any(key.startswith(f"point:{id}/") for key in used_keys)))


def with_keys(scheme: Scheme, rekeyed: dict[str, Point]) -> Scheme:
    """Replaces some landmarks, which are given by their old keys, with the same landmarks under new ones."""
    if not rekeyed:
        return scheme
    new = {point.key: rekeyed.get(point.key, point) for point in scheme.points}
    curves = [replace(one, through=tuple(new.get(own.key, own) for own in one.through)) for one in scheme.curves]
    pairs = tuple((new[first].key, new[second].key) for first, second in scheme.pairs)
    return _assembled(replace(scheme, pairs=pairs), [new[point.key] for point in scheme.landmarks], curves)


def unused_name(scheme: Scheme, stem: str) -> str:
    taken = {*scheme.names, *(curve.name for curve in scheme.curves)}
    return next(name for number in count(1) if (name := f"{stem}_{number}") not in taken)


def with_points(scheme: Scheme, points: Iterable[Point]) -> Scheme:
    """Adds landmarks, apart from those that it has."""
    return _assembled(scheme, [*scheme.landmarks, *(one for one in points if one.key not in scheme.index_of_key)])


def with_changed(scheme: Scheme, point: Point, changed: Point) -> Scheme:
    """Replaces a landmark by one with another name, definition or anchor. It keeps its key, and so its corrections."""
    id = point.id or point.name
    changed = replace(changed, id="" if id == changed.name or point.ibug is not None else id)
    return _assembled(scheme, [changed if one.key == point.key else one for one in scheme.landmarks])


def with_moved(scheme: Scheme, points: Collection[Point], step: int) -> Scheme:
    """Moves landmarks one place up the list (-1) or down it (1)."""
    order = list(scheme.landmarks)[::-step]
    for at in range(1, len(order)):
        if order[at] in points and order[at - 1] not in points:
            order[at - 1], order[at] = order[at], order[at - 1]
    return _assembled(scheme, order[::-step])


def without(scheme: Scheme, parts: Collection[Point | Curve]) -> Scheme:
    """Removes landmarks and curves. A curve goes too once it has fewer than two landmarks to pass through."""
    kept = [point for point in scheme.landmarks if point not in parts]
    return _assembled(scheme, kept, [curve for curve in scheme.curves if curve not in parts])


def with_pair(scheme: Scheme, first: Point, second: Point) -> Scheme:
    """Makes two landmarks each other's counterpart on the other side, in place of any that they had.

    A landmark that is paired with itself is on the midline.
    """
    others = [pair for pair in scheme.pairs if not {first.key, second.key} & set(pair)]
    return replace(scheme, pairs=(*others, (first.key, second.key)))


def with_mirror(scheme: Scheme, point: Point, used_keys: Collection[str]) -> Scheme:
    """Adds a landmark's mirror image after it. If its name has no side, both get one."""
    index = scheme.index_of_key[point.key]
    if scheme.mirror[index] not in (-1, index):
        raise FaceGCNError(f"'{point.title}' is already paired with '{scheme.points[scheme.mirror[index]].title}'")
    if abs(across_mm := scheme.average[index, 0]) < MIDLINE_MM:
        raise FaceGCNError(f"'{point.title}' is on the midline, so it is its own mirror image")
    if not words_and_side(point.name)[1]:
        scheme = with_changed(
            scheme, point, replace(point, name=f"{point.name}_{'left' if across_mm > 0 else 'right'}")
        )
        point = scheme.points[scheme.index_of_key[point.key]]
    image = replace(point.mirrored(_other_side(point.name)), definition=_other_side(point.definition, whole_words=True))
    image = with_free_key(image, {*used_keys, *scheme.index_of_key})
    landmarks = list(scheme.landmarks)
    landmarks.insert(landmarks.index(point) + 1, image)
    return with_pair(_assembled(scheme, landmarks), point, image)


def with_curve(scheme: Scheme, curve: Curve, before: Curve | None = None) -> Scheme:
    """Adds a curve, or puts it in the place of `before`."""
    if len(curve.through) < 2 or any(point.curve for point in curve.through):
        raise FaceGCNError("a curve passes through two or more landmarks: select them in order along it")
    if not 1 <= curve.count <= MAX_SEMILANDMARKS:
        raise FaceGCNError(f"a curve has from 1 to {MAX_SEMILANDMARKS} semilandmarks")
    curves = [curve if one == before else one for one in scheme.curves] if before else [*scheme.curves, curve]
    return _assembled(scheme, scheme.landmarks, curves)


def _assembled(scheme: Scheme, landmarks: Iterable[Point], curves: Iterable[Curve] | None = None) -> Scheme:
    """Makes the curves and the pairs follow the landmarks, and checks the names."""
    landmarks = tuple(landmarks)
    by_key, points, names = {point.key: point for point in landmarks}, list(landmarks), list[str]()
    for curve in scheme.curves if curves is None else curves:
        through = tuple(by_key[point.key] for point in curve.through if point.key in by_key)
        if len(through) > 1:
            points += replace(curve, through=through).semilandmarks
            names.append(curve.name)
    titles = set[str]()
    for title in (name.replace("_", " ").strip() for name in (*names, *(point.name for point in points))):
        if not title:
            raise FaceGCNError("a landmark or a curve needs a name")
        if title in titles:
            raise FaceGCNError(f"the scheme already has a landmark or a curve called '{title}'")
        titles.add(title)
    if len(by_key) < len(landmarks):
        raise FaceGCNError("the scheme already has that point, under another name")
    return Scheme(scheme.name, tuple(points), tuple(pair for pair in scheme.pairs if set(pair) <= by_key.keys()))


def _other_side(text: str, *, whole_words: bool = False) -> str:
    """Exchanges left and right however they are written: 'cheek_left', 'Left cheek', 'ex L' or 'exL'."""

    def other(found: re.Match[str]) -> str:
        word = found[0]
        if word.lower() not in (OTHER_SIDE if whole_words else SIDES):
            return word
        side = OTHER_SIDE[SIDES[word.lower()]]
        side = side[0] if len(word) == 1 else side
        return side.upper() if word.isupper() else side.title() if word.istitle() else side

    return re.sub(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", other, text)
