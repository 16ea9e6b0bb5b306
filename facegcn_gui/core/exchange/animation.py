"""Export a sequence as an animation, without a display."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PIL import Image

from ..errors import FaceGCNError
from ..jobs.job import Job
from ..jobs.workers import in_parallel
from ..landmarks.face_model import has_shape
from ..project.annotations import annotations
from ..project.project import Project
from ..project.records import Sequence
from ..workflows.portraits import portrait, portrait_pose
from .video import write_video

ANIMATION_PIXELS = 480


def export_animation(project: Project, sequence: Sequence, out: Path, landmark_set: str, job: Job) -> Path:
    """A GIF or an MP4 at the sequence's rate, from a camera that faces its first face and then stays still."""
    frames = annotations(project, sequence, landmark_set)
    faces = [frame for frame in frames if has_shape(frame.core_points())]
    pose = portrait_pose(faces[0]) if faces else None
    draw = partial(portrait, pixels=ANIMATION_PIXELS, with_landmarks=True, pose=pose)

    def pictures() -> Iterator[tuple[int, Image.Image | str]]:
        for done, (frame, picture) in enumerate(in_parallel(draw, frames, job), 1):
            job.report("Drawing frames", done, len(frames))
            yield frame.frame.number, str(picture) if isinstance(picture, FaceGCNError) else picture

    return write_video(out, pictures(), sequence.fps, job)
