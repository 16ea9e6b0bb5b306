"""Who is enrolled, and which sequences a probe must never be matched against."""

from dataclasses import replace
from pathlib import Path

from ..project.project import Project
from ..project.records import Frame, Sequence

RAW, CROPPED = "_RAW", "_F3D"  # BU-3DFE has each scan twice, under names that end in these


def enrolled(project: Project) -> list[Sequence]:
    return [sequence for sequence in project.catalogue.sequences() if sequence.enrolled]


class SameScans:
    """Finds the sequences that hold a probe's own scans. Identifying, explaining and evaluating all leave them out."""

    def __init__(self, project: Project) -> None:
        self._catalogue = project.catalogue
        self._ids = {sequence.label: sequence.id for sequence in project.catalogue.sequences()}

    def of(self, probe: Sequence, frames: list[Frame] | None = None) -> set[int]:
        """The ids of those with one of its files, an exact copy of one, or its raw or cropped twin.

        `frames` are given for a probe that belongs to another project.
        """
        frames = self._catalogue.frames(probe) if frames is None else frames
        twins = [replace(frame, path=path) for frame in frames if (path := _twin(frame.path))]
        label = probe.label.removesuffix(RAW) if probe.name.endswith(RAW) else probe.label + RAW
        return self._catalogue.sharing_files(frames + twins) | ({self._ids[label]} if label in self._ids else set())

    def is_raw_twin(self, sequence: Sequence) -> bool:
        """Whether it is BU-3DFE's uncropped version of a scan that the project also has cropped."""
        return sequence.name.endswith(RAW) and sequence.label.removesuffix(RAW) in self._ids


def _twin(path: Path) -> Path | None:
    other = {RAW: CROPPED, CROPPED: RAW}.get(path.stem[-len(RAW) :])
    return path.with_stem(path.stem[: -len(RAW)] + other) if other else None
