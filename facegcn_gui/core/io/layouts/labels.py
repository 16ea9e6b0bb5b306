"""Label the listed scans by reading the names in their paths."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from .files import Listing
from .folders import Folders, read_folders
from .frame_folders import lift_frame_folders
from .names import SESSIONS, TAKES, Name, Role
from .recordings import Recording
from .series import Place, Take, find_takes
from .subjects import SubjectFinder, find_people, find_repeated
from .words import Kind


class _Says(NamedTuple):
    """What one name adds to a recording's labels. The title is all or part of the sequence's name."""

    session: str = ""
    title: str = ""


def label_by_names(listing: Listing) -> list[Recording]:
    listing = lift_frame_folders(listing)
    folders = read_folders(listing)
    takes = {}
    for path, files in listing.folders.items():
        place = Place(folders[path].names_person, folders[path].inner[-1].role is Role.TAKE, path == listing.root)
        found = find_takes(path, files, place)
        names = find_people((take.name for take in found), folders[path])
        takes[path] = [take._replace(name=names[take.name.text]) for take in found]
    repeated = find_repeated(one for path in takes for one in _names(folders[path], takes[path]))

    labelled = []
    for path, found in takes.items():
        finder = SubjectFinder(folders[path], found, repeated)
        series = Counter(take.is_series for take in found)
        for take in found:
            is_alone = series[True] == 1 if take.is_series else len(found) == 1
            labelled.append(_label(take, finder, is_alone))
    return _place_outer_folders(labelled)


def _names(folders: Folders, takes: list[Take]) -> Iterator[tuple[tuple[str, ...], Name]]:
    """Each folder's and each take's name, with the folders that hold it."""
    texts = tuple(name.text for name in folders.varying)
    for depth, name in enumerate(folders.varying):
        yield texts[:depth], name
    for take in takes:
        yield texts, take.name


def _label(take: Take, finder: SubjectFinder, is_alone: bool) -> tuple[Recording, str]:
    """The recording, and the unknown folders above its subject's that tell it from others."""
    folders = finder.folders
    names = folders.outer + folders.inner
    place = len(folders.outer) + finder.find(take)
    above = _folders_above(folders, place)
    says = [_Says(session=name.text) for name in above if name.role is Role.SESSION]
    says += [_Says(title=name.text) for name in above if name.role is Role.TAKE]
    take_folder = len(names) - 1 if finder.is_take_folder(take) else None

    owner = names[place] if place < len(names) else take.name
    subject = owner.text
    if place == len(names):
        subject = owner.subject
    elif owner.role is Role.SOMEBODY and owner.is_split and (place == take_folder or owner.kinds & (TAKES | SESSIONS)):
        subject = owner.subject  # P01_visit2, P01_smile
        says.append(_Says(owner.session, owner.rest))
    says += [_folder_says(names[at], subject, at == take_folder) for at in range(place + 1, len(names))]

    session, title = _add_file(says, take, subject, is_alone, names_subject=place == len(names))
    groups = "_".join(name.text for name in above if name.role is Role.GROUP)
    unknown = "_".join(name.text for name in above if name.role in (Role.SOMEBODY, Role.FILLER, Role.STUDY))
    attributes = {"group": groups} if groups else {}
    return Recording(subject, session, title or names[-1].text, take.frames, take.source, attributes), unknown


def _folders_above(folders: Folders, place: int) -> list[Name]:
    """The folders above the subject that say something of the scan, as in `visit1/P01` and `smile/P01.obj`."""
    names, first = folders.outer + folders.inner, place
    while first > 0 and (
        first > len(names) - len(folders.varying)
        or names[first - 1].role in (Role.SESSION, Role.GROUP)
        or (names[first - 1].role is Role.TAKE and first >= len(names) - 1)
    ):
        first -= 1
    return names[first:place]


def _folder_says(folder: Name, subject: str, is_take_folder: bool) -> _Says:
    """A folder below the subject's names the take or else a session."""
    if is_take_folder and re.fullmatch(r"T\d+", folder.text):
        return _Says(title=folder.text)  # BP4D numbers its tasks so
    if is_take_folder or folder.role is Role.TAKE:
        return _name_says(folder, subject)
    if folder.role in (Role.FILLER, Role.STUDY):
        return _Says()
    return _Says(session=folder.session if folder.subject == subject and folder.session else folder.text)


def _name_says(name: Name, subject: str) -> _Says:
    """What the name of a file or of a take's folder says beside the subject."""
    is_unrelated = name.role is Role.SOMEBODY and name.subject != subject
    is_stage = name.kinds == {Kind.SESSION} and name.text.isalpha()  # takes called "before" and "after" are just that
    if name.text == subject or is_unrelated or is_stage:
        return _Says(title=name.text)
    return _Says(name.session, name.rest or name.text)


def _add_file(folders: list[_Says], take: Take, subject: str, is_alone: bool, names_subject: bool) -> _Says:
    """The session and the title that the folders give, completed by the file's name."""
    sessions = list(dict.fromkeys(one.session for one in folders if one.session))
    titles = list(dict.fromkeys(one.title for one in folders if one.title))
    session, title = _name_says(take.name, subject)
    is_filler = take.name.role is Role.FILLER
    if is_alone and ((titles and (take.is_series or is_filler)) or (take.is_series and is_filler)):
        session, title = session if names_subject else "", ""  # the folder names the take
    elif titles and names_subject and title == take.name.text:
        title = ""  # smile/P01.obj
    elif re.fullmatch(r"\d\d?", subject) and not (names_subject or take.is_series or session):
        title = take.name.text  # in 1/1_neutral, the second number counts expressions
    if sessions and session not in sessions and session not in title:
        title = f"{session}_{title}".strip("_")
    if titles and title.startswith(titles[-1]):
        titles.pop()
    return _Says("_".join(sessions) or session, "_".join(filter(None, [*titles, title])))


def _place_outer_folders(labelled: list[tuple[Recording, str]]) -> list[Recording]:
    """Unknown folders above the subjects are sessions if somebody is in several, and otherwise groups."""
    found_in = defaultdict(set)
    for recording, folder in labelled:
        if folder:
            found_in[recording.subject].add(folder)
    are_sessions = any(len(folders) > 1 for folders in found_in.values())
    recordings = []
    for recording, folder in labelled:
        if folder and are_sessions:
            recording = replace(recording, session="_".join(filter(None, (folder, recording.session))))
        elif folder:
            recording = replace(recording, attributes={"group": folder} | recording.attributes)
        recordings.append(recording)
    return recordings
