"""Cohorts on disk, each with a project that holds its detected landmarks and, as the set 'true', its true ones."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from common import on_all_cores
from generators import cohort

from facegcn_gui import api
from facegcn_gui.core.landmarks.points import Findings
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.project.records import DETECTED, FramePoints, Producer, Provenance

TRUE = "true"


@dataclass(frozen=True)
class Cohort:
    folder: Path
    seed: int
    people: int
    frames: int = 8
    noise: float = 0.15
    coloured: bool = True
    expressions: tuple[str, ...] = ()  # all six by default

    def project(self):
        """Whatever is already in the folder is kept, so give each cohort its own."""
        expressions = self.expressions or cohort.EXPRESSIONS
        on_all_cores(self.write, [(person, name) for person in range(self.people) for name in expressions])
        api.detect(self.folder / "scans", self.folder / "cohort.facegcn", layout="{subject}/{sequence}/{frame}")
        project = Project(self.folder / "cohort.facegcn")
        if TRUE not in project.sets.names():
            truth = {
                frame: points
                for one in project.catalogue.sequences()
                for frame, points in zip(project.catalogue.frames(one), self.truth(one.subject, one.name), strict=True)
            }
            scheme = project.sets.scheme(DETECTED)
            changes = [project.sets.creating(TRUE, scheme)]
            for frame, points in truth.items():
                provenance = Provenance(Producer.IMPORT, 1, frame.version.content)
                changes += project.sets.storing(
                    frame, TRUE, scheme, FramePoints(Findings.of_points(points), provenance)
                )
            project.history.write(changes)
        return project

    def truth(self, subject, expression):
        return np.load(self.folder / "truth" / subject / f"{expression}.npz")["ibug68"]

    def write(self, take):
        person, expression = take
        truth = self.folder / "truth" / subject_name(person) / f"{expression}.npz"
        if truth.exists():
            return
        scanned = cohort.scan(self.seed, person, expression, self.frames, noise=self.noise, textured=False)
        frames = [frame if self.coloured else replace(frame, colours=None) for frame in scanned]
        write_frames(frames, self.folder / "scans" / subject_name(person) / expression)
        truth.parent.mkdir(parents=True, exist_ok=True)
        np.savez(truth, ibug68=[frame.ibug68 for frame in frames])


def subject_name(person):
    return f"{'FM'[person % 2]}{person // 2 + 1:03d}"


def write_frames(frames, folder):
    """As binary PLY. A frame is anything with vertices, triangles and colours."""
    import trimesh

    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames):
        mesh = trimesh.Trimesh(frame.vertices, frame.triangles, vertex_colors=frame.colours, process=False)
        mesh.export(folder / f"{number:03d}.ply")
