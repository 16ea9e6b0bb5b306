"""Export a sequence as an animation."""

from functools import partial
from pathlib import Path

from ..io.atomic import replacing, require_suffix
from ..jobs.job import Job
from ..jobs.workers import all_in_parallel
from ..landmarks.face_model import has_shape
from ..project.annotations import annotations
from ..project.project import Project
from ..project.records import Sequence
from ..workflows.portraits import portrait, portrait_pose

ANIMATION_PIXELS = 480


def export_animation(project: Project, sequence: Sequence, out: Path, job: Job) -> Path:
    """A GIF at the sequence's rate, from a camera that faces its first face and then stays still."""
    require_suffix(out, ".gif")
    frames = annotations(project, sequence)
    faces = [frame for frame in frames if has_shape(frame.core_points())]
    pose = portrait_pose(faces[0]) if faces else None
    draw = partial(portrait, pixels=ANIMATION_PIXELS, with_landmarks=True, pose=pose)
    first, *rest = all_in_parallel(draw, frames, job, "Drawing frames")
    with replacing(out) as temporary:
        first.save(temporary, save_all=True, append_images=rest, duration=max(1000 / sequence.fps, 20), loop=0)
    return out
