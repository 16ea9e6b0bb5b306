"""Decide which name in a scan's path is the subject's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from .folders import Folders
from .names import SURE, Name, Role
from .series import Take
from .words import SEPARATORS, Kind, split_words

VOLUNTEER = re.compile(r"v[-_ ]?\d\d", re.I)


def find_people(names: Iterable[Name], folders: Folders) -> dict[str, Name]:
    """Splits names such as `alice_wiggle` where the names beside them show which part is the person."""
    by_text = {name.text: name for name in names}
    if not folders.names_person and all(one.role is not Role.SOMEBODY for one in folders.varying):
        by_text = {text: _as_volunteer(name) for text, name in by_text.items()}
    known = {name.subject for name in by_text.values() if name.is_split}
    cuts = {}
    for name in by_text.values():
        if name.role is Role.SOMEBODY and not name.certainty:
            ends = [word.end for word in split_words(name.subject)[:-1] if name.subject[word.end] in SEPARATORS]
            if ends and name.text.startswith(name.subject):
                end = next((end for end in ends if name.text[:end] in known), ends[-1])
                cuts[name.text] = name.text[:end], name.text[end:].lstrip(SEPARATORS)
    # A person does several things that others do too.
    doers = Counter(rest for _, rest in cuts.values())
    deeds = Counter(person for person, rest in cuts.values() if doers[rest] > 1 and not rest.isdigit())
    for text, (person, rest) in cuts.items():
        name = by_text[text]
        if not name.session and not rest[0].isdigit() and (person in known or deeds[person] > 1):
            by_text[text] = replace(name, subject=person, rest=rest)
    return by_text


def _as_volunteer(name: Name) -> Name:
    """V01 is a visit where somebody else is named, and otherwise a volunteer."""
    if name.role is Role.SOMEBODY or not VOLUNTEER.fullmatch(name.session):
        return name
    return replace(name, role=Role.SOMEBODY, subject=name.session, session="")


class SubjectFinder:
    """Finds the subjects of one folder's takes."""

    def __init__(self, folders: Folders, takes: list[Take], repeated: set[str]) -> None:
        """`repeated` holds the subjects of names that are found in more than one folder."""
        self.folders, self.repeated = folders, repeated
        self.is_one_series = sum(take.is_series for take in takes) == 1
        people = [take.name for take in takes if take.name.role is Role.SOMEBODY]
        self.names_several = len({name.subject for name in people}) > 1
        self.splits_several = len({name.subject for name in people if name.is_split and not name.subject.isdigit()}) > 1
        self.numbers_takes = len({name.rest for name in people}) == len(people) > 1  # 001_rest, 002_smile
        # Among rest.obj and smile.obj, an unknown word is one more expression.
        self.names_takes = 2 * sum(take.name.role is Role.TAKE for take in takes) >= len(takes)

    def find(self, take: Take) -> int:
        """The subject's place in the inner folders followed by the take's name. Outer folders count back from -1."""
        for rule in (self._identifier, self._file_name, self._varying_word):
            if (place := rule(take)) is not None:
                return place
        return self._shared_folder(take)

    def is_take_folder(self, take: Take) -> bool:
        """Whether the take's folder is named after the take, and so not after the person."""
        *above, folder = self.folders.outer + self.folders.inner
        if folder.role is Role.TAKE:
            return True
        if not (take.is_series and self.is_one_series) or folder.role in (Role.STUDY, Role.GROUP):
            return False
        is_in_study = bool(above) and above[-1].role in (Role.STUDY, Role.GROUP, Role.TAKE)
        says_more = take.name.text != folder.text and (take.name.role is Role.TAKE or take.name.is_split)
        return not is_in_study and not says_more

    def _identifier(self, take: Take) -> int | None:
        """The surest identifier. Of equally sure ones, the outermost that tells scans apart."""
        names, shared = [*self.folders.inner, take.name], len(self.folders.shared)
        ranks: dict[int, tuple[int, bool, int]] = {}
        is_below_word = False
        for place, name in enumerate(names):
            is_file = place == len(names) - 1
            if name.role in (Role.STUDY, Role.GROUP) and not is_file:
                ranks = {above: rank for above, rank in ranks.items() if above >= shared}
            is_doubtful = name.certainty == 1 and (
                (is_below_word and name.subject in self.repeated)  # alice/S01 and bob/S01
                or (is_file and name.subject.isdigit() and (ranks or (is_below_word and self.numbers_takes)))
            )
            if name.certainty and not is_doubtful:
                varies = self.names_several if is_file else place >= shared
                is_take = place == len(names) - 2 and name.certainty < SURE and self.is_take_folder(take)
                ranks[place] = (name.certainty, varies and not is_take, -place)
            is_below_word |= place >= shared and name.role is Role.SOMEBODY
        return max(ranks, key=ranks.__getitem__, default=None)

    def _file_name(self, take: Take) -> int | None:
        """The file names the person, unless its folder does."""
        name, inner = take.name, self.folders.inner
        folder, place = inner[-1], len(inner)
        if name.role is Role.TAKE or (name.role is Role.SESSION and Kind.SESSION in name.kinds) or not name.text:
            return None
        if folder.text.isdigit() and name.subject.isdigit() and name.is_split:  # 12/1_neutral, 12/2_smile
            return None
        if self.splits_several and not self.names_takes and name.role is Role.SOMEBODY:
            return place
        if self.names_takes or any(one.role is Role.SOMEBODY for one in self.folders.varying):
            return None
        if take.is_series:
            is_alone = self.is_one_series and self.is_take_folder(take)
            return place if name.role is Role.SOMEBODY and not is_alone and folder.role is not Role.TAKE else None
        if name.role is Role.SOMEBODY:
            return place
        is_alone_in_folder = self.folders.varying and folder.role not in (Role.STUDY, Role.GROUP)
        return None if is_alone_in_folder or folder.role in (Role.TAKE, Role.SESSION) else place

    def _varying_word(self, take: Take) -> int | None:
        """Folders go subject, session, take. A session that is known as one leaves the last word to the subject."""
        varying = self.folders.varying
        words = [place for place, name in enumerate(varying) if name.role is Role.SOMEBODY]
        if words and words[-1] == len(varying) - 1 and self.is_take_folder(take):
            folder = varying[-1]
            if not (folder.is_split and len(words) == 1 and folder.rest in self.repeated):  # alice_smile, bob_smile
                words.pop()
        if not words:
            return None
        has_session = any(name.session or name.role is Role.SESSION for name in varying[words[-1] :])
        return len(self.folders.shared) + (words[-1] if has_session or len(words) == 1 else words[-2])

    def _shared_folder(self, take: Take) -> int:
        """Nothing names a person, so the nearest folder that could does."""
        outer, inner, shared = self.folders.outer, self.folders.inner, len(self.folders.shared)
        names = (outer + inner)[: -1 if self.is_take_folder(take) else None]
        places = [place for place, name in enumerate(names) if name.role not in (Role.TAKE, Role.SESSION)]
        if not places:
            return len(inner) - 1
        nearest = places[-1]
        # V01 is a visit in a person's folder, and a volunteer in a study's.
        for place in range(nearest + 1, len(outer) + len(inner)):
            name = (outer + inner)[place]
            if name.role is Role.SESSION and _may_be_person(name, names[nearest].role is not Role.SOMEBODY):
                return place - len(outer)
        if 0 < nearest < len(outer) + shared and names[nearest - 1].certainty > 1 and not names[nearest].certainty:
            nearest -= 1  # P01/spring was opened
        return nearest - len(outer)


def _may_be_person(name: Name, is_in_study: bool) -> bool:
    word, *others = split_words(name.text)
    if others:
        return False
    if word.kind is Kind.SESSION:
        return bool(VOLUNTEER.fullmatch(name.text)) or (is_in_study and word.letters.lower() in ("t", "v"))
    return is_in_study and word.kind is Kind.TIME


def find_repeated(names: Iterable[tuple[object, Name]]) -> set[str]:
    """The subjects that are named in more than one place, and the takes that more than one subject's name holds."""
    places = defaultdict(set)
    for place, name in names:
        places[name.subject].add(place)
        if name.is_split:
            places[name.rest].add(name.subject)
    return {text for text, found in places.items() if len(found) > 1}
