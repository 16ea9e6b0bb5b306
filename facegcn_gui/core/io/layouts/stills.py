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
    stems = [path.stem for path in paths]
    if len(set(stems)) < len(stems):  # each file has a folder of its own
        stems = [f"{path.parent.name}_{path.stem}" for path in paths]
    if len(set(people)) < 2:
        return unique_labels([Labels(subject, session, as_label(stem)) for stem in stems])
    firsts = {person: at for at, person in reversed(list(enumerate(people)))}
    subjects = {person: _person(stems[at], paths[at].parent.name) for person, at in firsts.items()}
    if len(set(subjects.values())) < len(subjects):
        subjects = {person: stems[at] for person, at in firsts.items()}
    files = Counter(people)
    is_expression = read_name(name).role is Role.TAKE
    return unique_labels(
        [
            Labels(
                as_label(subjects[person]), session, name if is_expression and files[person] == 1 else as_label(stem)
            )
            for stem, person in zip(stems, people, strict=True)
        ]
    )


def _person(stem: str, folder: str) -> str:
    """A file's name without its expression and session, so that neutral_07 and smile_07 are one person."""
    name = read_name(stem)
    numbers = [word.digits for word in split_words(name.text) if word.kind is Kind.NUMBER]
    person = numbers[-1] if name.role in (Role.TAKE, Role.SESSION) and numbers else name.subject
    if read_name(folder).role is Role.GROUP and person.isdigit():
        person = f"{folder}_{person}"  # each group may count its people from one
    return person
