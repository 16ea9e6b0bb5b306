"""Name the files of a proposed sequence whose faces showed that it is not one take."""

from collections import Counter
from pathlib import Path

from .names import Role, read_name
from .recordings import Labels, as_label, unique_labels
from .words import Kind, split_words


def name_stills(paths: list[Path], subject: str, session: str, name: str, people: list[int]) -> list[Labels]:
    """The subject, session and name of each file. `people` numbers whose face each one shows.

    One person's stills stay under the sequence's subject. Different people each take a subject from their first file.
    """
    if len(set(people)) < 2:
        return unique_labels([(subject, session, as_label(path.stem)) for path in paths])
    subjects: dict[int, str] = {}
    for path, person in zip(paths, people, strict=True):
        subjects.setdefault(person, _person(path))
    if len(set(subjects.values())) < len(subjects):
        subjects = {person: as_label(paths[people.index(person)].stem) for person in subjects}
    files = Counter(people)
    is_expression = Kind.EXPRESSION in read_name(name).kinds
    return unique_labels(
        [
            (subjects[person], session, name if is_expression and files[person] == 1 else as_label(path.stem))
            for path, person in zip(paths, people, strict=True)
        ]
    )


def _person(path: Path) -> str:
    """A file's name without its expression and session, so that neutral_07 and smile_07 are one person."""
    name = read_name(path.stem)
    numbers = [word.digits for word in split_words(name.text) if word.kind is Kind.NUMBER]
    person = numbers[-1] if name.role in (Role.TAKE, Role.SESSION) and numbers else name.subject
    if read_name(path.parent.name).role is Role.GROUP and person.isdigit():
        person = f"{path.parent.name}_{person}"  # each group may count its people from one
    return as_label(person)
