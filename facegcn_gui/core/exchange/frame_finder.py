"""Which frame a landmark file is about, and what each frame's file is called in an exported folder."""

import os
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from ..errors import ProjectError
from ..io.landmark_files.formats import stem_of
from ..io.scans.formats import READERS
from ..project.project import Project
from ..project.records import Frame, Sequence

_ADDED = (
    r"picked|points|pts|landmarks?|markups?|ldmks?|lmks?|lms?|v\d+|final|fixed|edited|corrected|manual|copy|\(\d+\)"
)
ADDED_TO_NAMES = (
    re.compile(rf"[-_. ]+({_ADDED}|rater[-_ ]?\w+|{'|'.join(re.escape(suffix[1:]) for suffix in READERS)})$", re.I),
    re.compile(rf"^({_ADDED})[-_. ]+", re.I),
)
UNSAFE_IN_NAMES = re.compile(r'[\\/:*?"<>|%\x00-\x1f]|^\.|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.I)
MAX_NAME_BYTES = 200


def frame_label(sequence: Sequence, frame: Frame) -> str:
    return f"{sequence.label}/{frame.number}"


def exported_parts(sequence: Sequence, frames: list[Frame]) -> dict[Frame, tuple[str, ...]]:
    """Returns each frame's folders and stem in an export: SUBJECT, any SESSION, SEQUENCE and the scan's name."""
    folders, uses = sequence_parts(sequence), Counter(frame.path.stem.casefold() for frame in frames)
    stems = (
        one.path.stem if uses[one.path.stem.casefold()] == 1 else f"{one.path.stem}_{one.number}" for one in frames
    )
    return {frame: (*folders, _safe_name(stem)) for frame, stem in zip(frames, stems, strict=True)}


def sequence_parts(sequence: Sequence) -> tuple[str, ...]:
    return tuple(_safe_name(name) for name in (sequence.subject, sequence.session, sequence.name) if name)


def _safe_name(name: str) -> str:
    """Percent-encodes what some system forbids in a file's name, and shortens a name that is too long for one."""
    safe = UNSAFE_IN_NAMES.sub(lambda found: f"%{ord(found[0]):02X}", name)
    encoded = os.fsencode(safe)
    return safe if len(encoded) <= MAX_NAME_BYTES else f"{safe[: MAX_NAME_BYTES // 5]}~{zlib.crc32(encoded):08x}"


def loose(name: str) -> str:
    """Spreadsheets drop a number's leading zeros, and systems differ in a name's case and in how they store accents."""
    return (name.lstrip("0") or "0") if name.isdigit() else unicodedata.normalize("NFC", name).casefold()


class FrameFinder:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.frames = {sequence: project.catalogue.frames(sequence) for sequence in project.catalogue.sequences()}
        self._by_label, self._by_parts = dict[str, Frame](), dict[tuple[str, ...], Frame]()
        self._by_stem = defaultdict[str, list[tuple[Frame, Sequence]]](list)
        self._by_subject = defaultdict[str, list[Frame]](list)
        self._by_labels = defaultdict[tuple[str, ...], list[Sequence]](list)
        for sequence, frames in self.frames.items():
            self._by_labels[tuple(map(loose, sequence.labels))].append(sequence)
            self._by_parts |= {parts: frame for frame, parts in exported_parts(sequence, frames).items()}
            self._by_subject[loose(sequence.subject)] += frames
            for frame in frames:
                self._by_label[frame_label(sequence, frame)] = frame
                self._by_stem[loose(frame.path.stem)].append((frame, sequence))
        stills = {sequence.label: frames[0] for sequence, frames in self.frames.items() if len(frames) == 1}
        self._by_label = stills | self._by_label

    @property
    def only_frame(self) -> Frame | None:
        frames = [frame for own in self.frames.values() for frame in own]
        return frames[0] if len(frames) == 1 else None

    def named(self, label: str) -> Frame:
        if label not in self._by_label:
            raise ProjectError(f"there is no frame '{label}'; name one as SUBJECT/SEQUENCE/FRAME")
        return self._by_label[label]

    def sequence(self, subject: str, session: str, name: str) -> Sequence:
        """Finds a table's sequence, even if a spreadsheet has turned its names into numbers."""
        wanted = (subject, session, name)
        fitting = self._by_labels.get(tuple(map(loose, wanted)), [])
        if len(found := [one for one in fitting if one.labels == wanted] or fitting) == 1:
            return found[0]
        return self._project.catalogue.sequence("/".join(filter(None, wanted)))

    def by_label(self, label: str, file: Path) -> Frame | None:
        """Finds a frame by a label inside a file: its own label, its scan's name, or a subject who has only it."""
        if label in self._by_label:
            return self._by_label[label]
        inner = PureWindowsPath(label)
        stem = inner.stem if inner.suffix.lower() in READERS else inner.name
        folders = inner.parts[:-1] or file.resolve().parts[-4:-1]
        return self._by_name(stem, folders, file, trusted=len(inner.parts) == 1) if stem else None

    def by_file_name(self, file: Path, *, alone: bool) -> Frame | None:
        """Finds a frame by a file's name and folders. A bare number needs the folders unless the file comes `alone`."""
        parts = (*file.absolute().parts[-4:-1], stem_of(file))
        exported = self._by_parts.get(parts) or self._by_parts.get(parts[-3:])
        return exported or self._by_name(parts[-1], parts[:-1], file, trusted=alone)

    def take(self, file: Path, label: str, count: int) -> list[Frame] | None:
        """Finds the sequence of `count` frames that a file of unlabelled frames is for, by `label` or by its name."""
        if label:
            sequences = [self._project.catalogue.sequence(label)]
        else:
            words = {loose(word) for word in (*re.split(r"[-_. ]", stem_of(file)), stem_of(file), file.parent.name)}
            sequences = [one for one in self.frames if {loose(one.subject), loose(one.name)} <= words]
        frames = [self.frames[sequence] for sequence in sequences or self.frames]
        return frames[0] if len(frames) == 1 and len(frames[0]) == count else None

    def _by_name(self, name: str, folders: tuple[str, ...], file: Path, *, trusted: bool) -> Frame | None:
        words = set(map(loose, folders))
        for stem in _without_additions(name):
            fitting = self._by_stem.get(loose(stem), [])
            # A number fits a frame of every take, and 'smile' a scan of every subject, so the folders must agree.
            if len(fitting) > 1 or (fitting and stem.isdigit() and not trusted and len(self.frames[fitting[0][1]]) > 1):
                beside = file.resolve().parent
                fitting = [one for one in fitting if one[0].path.parent == beside] or [
                    (frame, sequence) for frame, sequence in fitting if _is_named_by(sequence, words | {loose(stem)})
                ]
            frames = [frame for frame, _ in fitting] or self._by_subject.get(loose(stem), [])
            if len(frames) == 1:
                return frames[0]
        return None


def _is_named_by(sequence: Sequence, words: set[str]) -> bool:
    return {loose(name) for name in (sequence.subject, sequence.session, sequence.name) if name} <= words


def _without_additions(stem: str) -> Iterator[str]:
    """Yields a name, and then shorter ones without what tools and people add, such as _landmarks or _v2."""
    yield stem
    for pattern in ADDED_TO_NAMES:
        while (shorter := pattern.sub("", stem)) != stem:
            yield (stem := shorter)
