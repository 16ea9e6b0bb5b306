"""The faces that can be compared: a frame of a scan, or the mean of a group."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..errors import FaceGCNError
from ..geometry.alignment import Similarity
from ..geometry.mesh import Mesh
from ..geometry.surface import Surface
from ..jobs.job import Job
from ..landmarks.face_model import has_shape
from ..landmarks.skin import Skin
from ..landmarks.template import template
from ..matching.extraction import FeatureRequest, load_face
from ..matching.identify import require_face
from ..matching.sampling import Sampling, prepared_samples
from ..measuring.groups import named_sequences
from ..measuring.mean_face import mean_face
from ..project.annotations import SequenceAnnotations
from ..project.frame_annotations import FrameAnnotations
from ..project.project import Project
from ..project.records import Sequence
from ..registration.head_frame import head_frame
from ..registration.register import register

MEAN = "mean"  # as in `mean`, or `mean:group=control`


@dataclass(frozen=True, eq=False)
class Face:
    """A surface with the template laid on it, in millimetres and in its own axes."""

    title: str
    surface: Surface
    skin: Skin
    frame: FrameAnnotations | None = None  # It is None for a mean face, and for a scan that has been flipped.

    @cached_property
    def head_pose(self) -> Similarity:
        return head_frame(self.skin)

    def mesh_in(self, pose: Similarity) -> Mesh:
        return replace(self.surface.mesh, vertices=pose(self.surface.mesh.vertices).astype(np.float32))


def frame_face(frame: FrameAnnotations, title: str, *, mirrored: bool = False) -> Face:
    if not has_shape(frame.core_points()):
        raise FaceGCNError(f"{frame.frame.path}: {frame.failure or 'it has too few landmarks to be compared'}")
    surface, points = load_face(FeatureRequest(frame, (), mirrored))
    return Face(title, surface, register(surface, points), None if mirrored else frame)


def group_face(project: Project, names: list[str], landmark_set: str, job: Job) -> Face:
    """The mean of the sequences that `named_sequences` finds."""
    sequences = named_sequences(project, names)
    skin, triangles = mean_face(project, sequences, job, landmark_set), template().triangles
    mesh = Mesh(skin.vertices.astype(np.float32), triangles[skin.shown[triangles].all(1)]).without_loose_vertices()
    return Face(f"Mean of {', '.join(names) or 'everyone'}", Surface(mesh), skin)


def sequence_face(project: Project, sequence: Sequence, number: int | None, landmark_set: str, job: Job) -> Face:
    """The frame of that number, or by default the frame at rest. What hasn't been detected yet is detected."""
    frames = project.catalogue.frames(sequence)
    if number is not None and number not in [one.number for one in frames]:
        raise FaceGCNError(
            f"{sequence.label} has no frame {number}: they run from {frames[0].number} to {frames[-1].number}"
        )
    [sampled] = prepared_samples(project, [sequence], Sampling(landmark_set, len(frames)), job)
    annotated = SequenceAnnotations(project, sequence, landmark_set)
    if number is None:
        if not annotated.findings:
            require_face(project, sampled)
        number = annotated.frames[annotated.motion.neutral].frame.number
    frame = next(one for one in annotated.frames if one.frame.number == number)
    return frame_face(frame, frame_title(annotated.sequence, number, len(frames)), mirrored=sequence.mirrored)


def frame_title(sequence: Sequence, number: int, frame_count: int) -> str:
    return f"{sequence.label}, frame {number}" if frame_count > 1 else sequence.label
