"""The mean of a group's faces at rest."""

from pathlib import Path

import numpy as np

from ..errors import FaceGCNError
from ..geometry.mesh import Mesh
from ..io.scans.writing import write_mesh
from ..jobs.job import Job
from ..landmarks.skin import Skin
from ..landmarks.template import template
from ..project.annotations import SequenceAnnotations
from ..project.placement import frame_skin
from ..project.project import Project
from ..project.records import DETECTED, Sequence
from ..registration.head_frame import head_frame
from ..workflows.tracking import track_frames
from .each_sequence import each_sequence

MESH_TYPES = {".ply": "PLY", ".obj": "OBJ"}


def mean_face(project: Project, sequences: list[Sequence], job: Job, landmark_set: str = DETECTED) -> Skin:
    """In the head frame, at the group's mean size. Each person counts once, however many sequences they have.

    A vertex is shown where at least half of the people show it.
    """

    def at_rest(sequence: Sequence) -> tuple[np.ndarray, ...] | None:
        annotated = SequenceAnnotations(project, sequence, landmark_set)
        frames = [annotated.frames[annotated.motion.neutral]] if annotated.frames else []
        track_frames(frames, job.quiet(), in_workers=True)
        if not frames or (skin := frame_skin(frames[0])) is None:
            return None
        pose = head_frame(skin)
        return pose(skin.vertices), skin.shown, skin.error_mm, pose(skin.landmarks)

    by_person, problems = dict[str, list[tuple[np.ndarray, ...]]](), []
    for sequence, face in zip(sequences, each_sequence(at_rest, sequences, job, "Averaging faces"), strict=True):
        if face:
            by_person.setdefault(sequence.subject, []).append(face)
        else:
            problems.append(f"{sequence.label} is left out of the mean face: its rest frame has no face, or no scan")
    if not by_person:
        raise FaceGCNError(f"{project.path}: none of those sequences has a face to average")
    job.warn_of(problems)
    vertices, shown, errors, landmarks = _means([_means(faces) for faces in by_person.values()])
    return Skin(vertices, shown >= 0.5, errors, landmarks)


def write_mean_face(project: Project, skin: Skin, path: Path) -> None:
    """Writes the part of it that is shown, in millimetres."""
    if project.catalogue.frames_at(path.resolve()):
        raise FaceGCNError(f"{path}: that is one of the project's scans; export under another name")
    triangles = template().triangles
    mesh = Mesh(skin.vertices, triangles[skin.shown[triangles].all(1)]).without_loose_vertices()
    write_mesh(path, mesh.vertices, mesh.triangles)


def _means(faces: list[tuple[np.ndarray, ...]]) -> tuple[np.ndarray, ...]:
    return tuple(np.mean(part, axis=0) for part in zip(*faces, strict=True))
