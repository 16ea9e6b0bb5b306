"""What grouping gives: recordings with usable labels, and the files that were left out."""

import os
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from natsort import natsort_keygen


class Labels(NamedTuple):
    subject: str
    session: str
    name: str

    def __str__(self) -> str:
        return "/".join(filter(None, self))


@dataclass(frozen=True)
class Recording:
    """A sequence, or a single scan, as it lies on disk."""

    subject: str
    session: str
    name: str
    frames: dict[int, Path]  # by the number in the file's name
    source: Path  # tells recordings apart: the file, or the frames' path with * for their number
    attributes: dict[str, str] = field(default_factory=dict)  # further columns, such as the group

    @property
    def labels(self) -> Labels:
        return Labels(self.subject, self.session, self.name)


@dataclass(frozen=True)
class FoundScans:
    """Every scan at a path is either in one recording or left out."""

    recordings: list[Recording]
    left_out: list[tuple[Path, str]]  # files and folders, each with the reason


def as_label(name: str) -> str:
    """A file's name as text that can be stored and printed. Bytes that aren't UTF-8 are spelled out in hexadecimal."""
    return os.fsencode(name).decode("utf-8", "backslashreplace").strip()


def unique_labels(labels: list[Labels]) -> list[Labels]:
    """Adds (2), (3) and so on to the name wherever labels repeat."""
    taken = set(labels)
    numbers: dict[Labels, count[int]] = {}
    unique = []
    for wanted in labels:
        label = wanted
        while wanted in numbers and label in taken:
            label = wanted._replace(name=f"{wanted.name} ({next(numbers[wanted])})")
        numbers.setdefault(wanted, count(2))
        taken.add(label)
        unique.append(label)
    return unique


def finish(recordings: list[Recording]) -> list[Recording]:
    """The recordings in natural order, with labels that are printable, unique and not empty."""
    recordings = _add_folders(_split_groups([_printable(recording) for recording in recordings]))
    natural = natsort_keygen()
    keys = {text: (natural(text), text) for text in {text for one in recordings for text in one.labels}}
    recordings.sort(key=lambda one: (keys[one.subject], keys[one.session], keys[one.name], str(one.source)))
    labels = unique_labels([recording.labels for recording in recordings])
    return [
        one if name == one.name else replace(one, name=name) for one, (*_, name) in zip(recordings, labels, strict=True)
    ]


def _printable(recording: Recording) -> Recording:
    subject, session, name = map(as_label, recording.labels)
    attributes = {as_label(column): as_label(value) for column, value in recording.attributes.items()}
    return Recording(subject or "unnamed", session, name or "unnamed", recording.frames, recording.source, attributes)


def _add_folders(recordings: list[Recording]) -> list[Recording]:
    """Where labels repeat, the folders that differ join the name, as in `rest (raw)` and `rest (cropped)`."""
    alike = defaultdict(list)
    for recording in recordings:
        alike[recording.labels].append(recording)
    named = [found[0] for found in alike.values() if len(found) == 1]
    for found in (found for found in alike.values() if len(found) > 1):
        common = set.intersection(*(set(one.source.parent.parts) for one in found))
        for one in found:
            own = as_label(" ".join(part for part in one.source.parent.parts if part not in common))
            named.append(replace(one, name=f"{one.name} ({own})") if own else one)
    return named


def _split_groups(recordings: list[Recording]) -> list[Recording]:
    """Groups may each count their people from one, and patient 01 is not control 01."""
    groups = defaultdict(set)
    for recording in recordings:
        if "group" in recording.attributes:
            groups[recording.subject].add(recording.attributes["group"])
    return [
        replace(one, subject=f"{one.attributes['group']}_{one.subject}")
        if "group" in one.attributes and len(groups[one.subject]) > 1
        else one
        for one in recordings
    ]
