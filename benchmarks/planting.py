"""Plant one fault in a project. Each function takes a `Plot`, and may return the landmark that it moved."""

import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from cohorts import Cohort, subject_name, write_frames
from generators import cohort as generator

from facegcn_gui.core.io.layouts.grouping import find_scans
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.adding import add_recordings
from facegcn_gui.core.project.annotations import SequenceAnnotations
from facegcn_gui.core.project.history import Change
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.project.records import DETECTED, Sequence
from facegcn_gui.core.project.scan_loading import load_scan


@dataclass
class Plot:
    cohort: Cohort | None  # None for real scans
    project: Project
    probe: Sequence
    rng: np.random.Generator
    folder: Path = field(default_factory=lambda: Path(tempfile.mkdtemp()))

    @property
    def own_gallery(self):
        return [one for one in self.project.catalogue.sequences() if one.subject == self.probe.subject and one.enrolled]

    def victim(self):
        """The probe, or one time in three a scan in the gallery."""
        return self.probe if self.rng.random() < 2 / 3 else self.own_gallery[self.rng.integers(len(self.own_gallery))]

    def someone_else(self):
        return str(
            self.rng.choice(sorted({one.subject for one in self.project.catalogue.sequences()} - {self.probe.subject}))
        )

    def meshes(self, sequence):
        return [read_scan(frame.path) for frame in self.project.catalogue.frames(sequence)]

    def scan(self, person, expression):
        frames = generator.scan(self.cohort.seed, person, expression, self.cohort.frames, textured=False)
        return list(frames)

    def person(self):
        return next(number for number in range(self.cohort.people) if subject_name(number) == self.probe.subject)

    def rescan(self, sequence, meshes):
        """Point the sequence at other files, as if its scans had been saved again."""
        write_frames(meshes, folder := self.folder / str(sequence.id))
        for frame, file in zip(self.project.catalogue.frames(sequence), sorted(folder.iterdir()), strict=True):
            path = self.project.catalogue.stored(file)
            self.project.history.write([Change("frames", {"id": frame.id}, {"path": path})])


def misplaced_landmark(plot):
    """A slip of 4 to 14 mm along the skin, on all frames or the later ones. Half are of points that PLS uses."""
    sequence, rng = plot.victim(), plot.rng
    index = int(rng.choice([19, 24, 30, 31, 35, 36, 39, 42, 45]) if rng.random() < 0.5 else rng.integers(17, 60))
    frames = SequenceAnnotations(plot.project, sequence).frames
    reach = (frames[rng.choice([0, len(frames) // 2])].frame.number, frames[-1].frame.number)
    surface, start = load_scan(frames[-1]).surface, frames[-1].core().points[index]
    turns = rng.uniform(0, 2 * np.pi, 20)
    places = surface.closest(start + rng.uniform(4, 14) * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns]))[0]
    place = places[(np.linalg.norm(places - start, axis=1) > 4).argmax()]
    plot.project.history.apply(
        edits.move_point(frames[-1].frame, plot.project.sets.scheme(DETECTED).points[index], place, "", reach)
    )
    return index


def wrong_label(plot):
    """The probe under another's name, or the person's gallery scans filed under another."""
    other = plot.someone_else()
    for sequence in [plot.probe] if plot.rng.random() < 0.5 else plot.own_gallery[: plot.rng.integers(1, 3)]:
        plot.project.history.apply(edits.relabel(plot.project, sequence, subject=other, name=f"{sequence.name} (2)"))


def missing_surface(plot):
    """A hole of 15 to 35 mm radius at some landmark between the brows and the upper lip."""
    sequence, index, radius = plot.victim(), plot.rng.integers(17, 55), plot.rng.uniform(15, 35)
    centres = SequenceAnnotations(plot.project, sequence).whole_faces_mm[:, index]
    holed = [
        replace(
            mesh,
            triangles=mesh.triangles[(np.linalg.norm(mesh.vertices - centre, axis=1) > radius)[mesh.triangles].all(1)],
        )
        for mesh, centre in zip(plot.meshes(sequence), centres, strict=True)
    ]
    plot.rescan(sequence, holed)


def wrong_scale(plot):
    sequence, rng = plot.victim(), plot.rng
    factor = rng.choice([rng.uniform(0.7, 0.93), rng.uniform(1.07, 1.28), rng.choice([0.5, 2, 2.54, 10, 25.4, 100])])
    plot.rescan(sequence, [mesh.scaled(factor) for mesh in plot.meshes(sequence)])


def mirrored(plot):
    sequence = plot.victim()
    flipped = [
        replace(one, vertices=one.vertices * [-1, 1, 1], triangles=one.triangles[:, ::-1])
        for one in plot.meshes(sequence)
    ]
    plot.rescan(sequence, flipped)


def grimacing(plot, sequence, shares):
    """Rescan at these shares, frame by frame, of 1.2 to 1.8 times the generator's peak."""
    gain = plot.rng.uniform(1.2, 1.8)

    def performance(name, _, rng):
        return np.float32(gain * generator.expression_weights(name, rng) * shares[:, None])

    with patch.object(generator, "performance", performance):
        plot.rescan(sequence, plot.scan(plot.person(), sequence.name))


def extreme_expression(plot):
    grimacing(plot, plot.probe, np.linspace(0.8, 1, plot.cohort.frames))


def lighting(plot):
    """Too dark, too bright, tinted, or in shadow on one side."""
    rng, kind = plot.rng, plot.rng.integers(4)
    gain, side = (
        [rng.uniform(0.1, 0.4), rng.uniform(2, 3.5), rng.permutation([0.3, 0.8, 1.7]), 1][kind],
        rng.choice([-1, 1]),
    )

    middle = SequenceAnnotations(plot.project, plot.probe).whole_faces_mm[0, 27, 0]

    def relit(mesh):
        shadow = 0.1 + 0.9 / (1 + np.exp(side * (mesh.vertices[:, :1] - middle) / 8)) if kind == 3 else 1
        return replace(mesh, colours=(mesh.colours * gain * shadow).clip(0, 255).astype(np.uint8))

    plot.rescan(plot.probe, [relit(mesh) for mesh in plot.meshes(plot.probe)])


def bad_neutral(plot):
    """A grimace chosen as neutral, or no calm frame scanned at all."""
    chosen = plot.rng.random() < 0.5
    for sequence in plot.own_gallery:
        grimacing(plot, sequence, np.linspace(0 if chosen else 0.8, 1, plot.cohort.frames))
        if chosen:
            plot.project.history.apply(edits.set_moment(plot.project.catalogue.frames(sequence)[-1], "neutral", True))


def look_alike(plot):
    """A twin: the same head on other days, a millimetre or so different here and there."""
    centres, pushes = plot.rng.normal(0, [35, 40, 0], (12, 3)), plot.rng.normal(0, 0.8, (12, 3))
    for expression in ("Sad", "Disgust"):
        frames = plot.scan(plot.person(), expression)
        for number, frame in enumerate(frames):
            nearness = np.exp(
                -((frame.vertices[:, None, :2] - frame.ibug68[30, :2] - centres[:, :2]) ** 2).sum(2) / 800
            )
            frames[number] = replace(frame, vertices=frame.vertices + nearness @ pushes)
        write_frames(frames, plot.folder / "Twin" / expression)
    add_recordings(plot.project, find_scans(plot.folder / "Twin").recordings, confirmed=True)


def not_enrolled(plot):
    """Taken out of the gallery, or a newcomer."""
    if plot.rng.random() < 0.5:
        plot.project.history.apply(edits.set_for_matching(plot.own_gallery, "enrolled", False))
    else:
        plot.rescan(plot.probe, plot.scan(int(plot.rng.integers(1000, 10**6)), plot.probe.name))
        plot.project.history.apply(edits.relabel(plot.project, plot.probe, subject="Newcomer"))


FAULTS = {
    plant.__name__.replace("_", "-"): plant
    for plant in (
        misplaced_landmark,
        wrong_label,
        missing_surface,
        wrong_scale,
        mirrored,
        extreme_expression,
        lighting,
        bad_neutral,
        look_alike,
        not_enrolled,
    )
}
