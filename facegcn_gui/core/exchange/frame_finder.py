"""Which frame a landmark file is about."""

import re
from collections import defaultdict
from pathlib import Path, PureWindowsPath

from ..errors import ProjectError
from ..io.landmark_files.formats import suffix_of
from ..io.scans.formats import READERS
from ..project.project import Project
from ..project.records import Frame, Sequence

ADDED_BY_TOOLS = re.compile(r"[-_. ](picked_points|landmarks?|markups?|ldmks?)$", re.IGNORECASE)


def frame_label(sequence: Sequence, frame: Frame) -> str:
    return f"{sequence.label}/{frame.number}"


class FrameFinder:
    def __init__(self, project: Project) -> None:
        self._by_label: dict[str, Frame] = {}
        self._by_stem = defaultdict[str, list[tuple[Frame, set[str]]]](list)
        self._frames: list[Frame] = []
        for sequence in project.catalogue.sequences():
            frames = project.catalogue.frames(sequence)
            self._frames += frames
            self._by_label |= {frame_label(sequence, frame): frame for frame in frames}
            self._by_label |= {sequence.label: frames[0]} if len(frames) == 1 else {}
            words = {word.casefold() for word in (sequence.subject, sequence.session, sequence.name)} - {""}
            for frame in frames:
                self._by_stem[frame.path.stem.casefold()].append((frame, words))

    def named(self, label: str) -> Frame:
        if label not in self._by_label:
            raise ProjectError(f"there is no frame '{label}'; name one as SUBJECT/SEQUENCE/FRAME")
        return self._by_label[label]

    def find(self, file: Path, label: str, *, alone: bool) -> Frame | None:
        """By the label inside the file, else by its name and folders. One that comes `alone` may go to a lone scan."""
        if label in self._by_label:
            return self._by_label[label]
        inner, own = PureWindowsPath(label), file.name[: len(file.name) - len(suffix_of(file))]
        stems = (inner.stem if inner.suffix.lower() in READERS else inner.name, own, ADDED_BY_TOOLS.sub("", own))
        folders = {part.casefold() for part in file.resolve().parts[-4:-1]}
        for stem in filter(None, stems):
            candidates = self._by_stem.get(stem.casefold(), [])
            # A numbered name fits a frame of every sequence, so the folders must agree as well.
            if len(candidates) > 1 or (stem.isdigit() and not alone):
                candidates = [
                    (frame, words)
                    for frame, words in candidates
                    if words <= folders or frame.path.parent == file.resolve().parent
                ]
            if len(candidates) == 1:
                return candidates[0][0]
        return self._frames[0] if alone and len(self._frames) == 1 else None
