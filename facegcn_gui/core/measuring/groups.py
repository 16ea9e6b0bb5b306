"""Choose a study's sequences by name, or by the value in one of their columns."""

import re
from collections import Counter
from collections.abc import Iterable

from natsort import natsorted

from ..errors import FaceGCNError
from ..project.project import Project
from ..project.records import Sequence


def named_sequences(project: Project, names: Iterable[str]) -> list[Sequence]:
    """Each name is a subject, a sequence's label, or conditions such as `group=control,session=before`.

    Without names it returns all the sequences. It never returns none.
    """
    everything = project.catalogue.sequences()
    if not everything:
        raise FaceGCNError(f"{project.path}: it has no scans")
    labels, chosen = {name for one in everything for name in (one.subject, one.label)}, []
    for name in names:
        chosen += _meeting(everything, name) if "=" in name and name not in labels else project.catalogue.named([name])
    return list(dict.fromkeys(chosen)) or everything


def group_names(sequences: list[Sequence]) -> list[str]:
    """The conditions, such as `group=control`, that some but not all of the sequences meet."""
    counts = Counter(f"{column}={value}" for one in sequences for column, value in _cells(one).items() if value)
    return natsorted(name for name, count in counts.items() if count < len(sequences))


def _meeting(sequences: list[Sequence], conditions: str) -> list[Sequence]:
    for column, _, value in (map(str.strip, one.partition("=")) for one in re.split(",(?=[^,]*=)", conditions)):
        cells = [_cells(one).get(column.casefold()) for one in sequences]
        if all(cell is None for cell in cells):
            raise FaceGCNError(f"{conditions}: the scans have no column '{column}'")
        sequences = [one for one, cell in zip(sequences, cells, strict=True) if cell == value]
        if not sequences:
            values = ", ".join(list(dict.fromkeys(filter(None, cells)))[:10])
            raise FaceGCNError(f"{conditions}: no sequence has the {column} '{value}'; there are {values or 'none'}")
    return sequences


def _cells(sequence: Sequence) -> dict[str, str]:
    labels = {"subject": sequence.subject, "session": sequence.session, "sequence": sequence.name}
    return {name.casefold(): value for name, value in sequence.attributes.items()} | labels
