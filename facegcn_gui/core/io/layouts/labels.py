"""Label the listed scans by reading the names in their paths."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from .files import Listing
from .folders import Folders, read_folders
from .names import SESSIONS, TAKES, Name, Role
from .recordings import Recording
from .series import Place, Take, find_takes
from .subjects import SubjectFinder, find_people, find_repeated
from .words import Kind


def label_by_names(listing: Listing) -> list[Recording]:
    folders = read_folders(listing)
    takes = {}
    for path, files in listing.folders.items():
        found = find_takes(path, files, _place(folders[path], is_opened=path == listing.root))
        names = find_people(take.name for take in found)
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


def _place(folders: Folders, is_opened: bool) -> Place:
    inner = folders.inner
    return Place(any(name.certainty for name in inner), inner[-1].role is Role.TAKE, is_opened)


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
    is_in_file = place == len(names)
    owner = take.name if is_in_file else names[place]
    is_own_folder = place == len(names) - 1 and finder.is_take_folder(take)
    is_split = owner.role is Role.SOMEBODY and (is_in_file or is_own_folder or bool(owner.kinds & (TAKES | SESSIONS)))
    subject = owner.subject if is_split else owner.text

    # Sessions and groups may lie above the subject, as in visit1/P01.
    first = place
    while first > 0 and (
        first > len(folders.outer) + len(folders.shared)
        or names[first - 1].role in (Role.SESSION, Role.GROUP)
        or (names[first - 1].role is Role.TAKE and first >= len(names) - 1)
    ):
        first -= 1
    above, below = names[first:place], names[place + 1 :]
    titles = [name.text for name in above if name.role is Role.TAKE]
    sessions = [name.text for name in above if name.role is Role.SESSION]
    if is_split and not is_in_file:
        sessions.append(owner.session)
        titles.append(owner.rest if owner.is_split else "")
    for name in below:
        if name.role is Role.TAKE or (name is below[-1] and finder.is_take_folder(take)):
            session, title = _session_and_title(name, subject, is_take_folder=True)
            sessions.append(session)
            titles.append(title)
        elif name.role not in (Role.FILLER, Role.STUDY):
            sessions.append(name.session if name.subject == subject and name.session else name.text)

    session, title = _session_and_title(take.name, subject, is_take_folder=False)
    if is_alone and take.is_series and take.name.role is Role.FILLER:
        title = ""
    elif is_alone and any(titles) and (take.is_series or take.name.role is Role.FILLER):
        session, title = session if is_in_file else "", ""  # the folder names the take
    elif any(titles) and is_in_file and title == take.name.text:
        title = ""  # smile/P01.obj
    if any(sessions) and session and session not in sessions and session not in title:
        title = f"{session}_{title}"
    titles = list(dict.fromkeys(filter(None, titles)))
    if titles and title.startswith(titles[-1]):
        titles.pop()
    title = "_".join(filter(None, [*titles, title])) or names[-1].text
    session = "_".join(dict.fromkeys(filter(None, sessions))) or session
    groups = [name.text for name in above if name.role is Role.GROUP]
    attributes = {"group": "_".join(groups)} if groups else {}
    unknown = "_".join(name.text for name in above if name.role in (Role.SOMEBODY, Role.FILLER, Role.STUDY))
    return Recording(subject, session, title, take.frames, take.source, attributes), unknown


def _session_and_title(name: Name, subject: str, is_take_folder: bool) -> tuple[str, str]:
    """What the name of a file or a take's folder says beside the subject."""
    is_numbered = subject.isdigit() and len(subject) < 3  # 1/1_neutral is numbered like 1/2_smile
    if name.text == subject or (name.role is Role.SOMEBODY and (name.subject != subject or is_numbered)):
        return "", name.text
    # Takes called "before" and "after" are just that, and data sets number a person's tasks T1, T2 and so on.
    if name.kinds == {Kind.SESSION} and re.fullmatch(r"\D+|T\d+" if is_take_folder else r"\D+", name.text):
        return "", name.text
    return name.session, name.rest or name.text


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
