"""Read the folders above the scans, each in the light of the folders beside it."""

import os
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from .files import Listing
from .names import Name, Role, read_name
from .vocabulary import MESH_FOLDERS
from .words import Kind

Parts = tuple[str, ...]


class Folders(NamedTuple):
    """The folders that lead to some scans, from the outside in."""

    outer: list[Name]  # these lie above the study, and are asked only when nothing else tells
    shared: list[Name]  # these hold every scan that was found
    varying: list[Name]  # these hold some of the scans, and not others

    @property
    def inner(self) -> list[Name]:
        return self.shared + self.varying

    @property
    def names_person(self) -> bool:
        """Whether one is an identifier. Above a study's or a group's folder, a code is the study's own."""
        below = takewhile(lambda name: name.role not in (Role.STUDY, Role.GROUP), reversed(self.inner))
        return any(name.certainty for name in below)


def read_folders(listing: Listing) -> dict[Path, Folders]:
    paths = {folder: _parts(folder) for folder in listing.folders}
    top = tuple(os.path.commonprefix(list(paths.values())))  # noqa: RUF071 (it compares whole parts here)
    siblings: dict[Parts, set[str]] = defaultdict(set)
    for parts in paths.values():
        for depth in range(len(top), len(parts)):
            siblings[parts[:depth]].add(parts[depth])
    names = {parent: _read_siblings(texts) for parent, texts in siblings.items()}

    # Somebody may open one take or one visit, whose subject is named further up.
    common = [read_name(text) for text in top] or [read_name("")]
    start = len(common) - 1
    while start > 0 and _is_below_subject(common[start], common[start - 1]):
        start -= 1
    start = max(0, min(start, len(_parts(listing.root)) - 1))
    return {
        folder: Folders(
            common[:start],
            common[start:],
            [names[parts[:depth]][parts[depth]] for depth in range(len(top), len(parts))],
        )
        for folder, parts in paths.items()
    }


def _is_below_subject(folder: Name, parent: Name) -> bool:
    is_expression = Kind.EXPRESSION in folder.kinds and not folder.certainty and parent.certainty > 1
    return folder.role in (Role.TAKE, Role.SESSION) or is_expression


def _parts(folder: Path) -> Parts:
    return tuple(part for part in folder.parts[1:] if part.lower() not in MESH_FOLDERS)


def _read_siblings(texts: set[str]) -> dict[str, Name]:
    """Folders side by side are of one kind, so known ones explain the others."""
    names = {text: read_name(text) for text in texts}
    plain = [name for name in names.values() if name.role is Role.SOMEBODY and not name.certainty]
    counts = Counter(name.role for name in names.values())
    for role, one_in in ((Role.GROUP, 3), (Role.SESSION, 2), (Role.TAKE, 2)):
        if one_in * counts[role] >= len(names):
            names |= {name.text: replace(name, role=role) for name in plain}
    # Among record numbers, one that happens to look like a date is a record number too.
    widths = {len(text) for text, name in names.items() if text.isdigit() and name.certainty}
    for text in texts:
        if text.isdigit() and len(text) in widths:
            names[text] = Name(text, Role.SOMEBODY, text, "", "", 1, frozenset({Kind.NUMBER}))
    return names
