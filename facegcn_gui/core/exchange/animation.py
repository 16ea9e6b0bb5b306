"""Export a sequence as an animation."""

from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from ..errors import FaceGCNError
from ..io.atomic import replacing, require_suffix
from ..jobs.job import Job
from ..jobs.workers import in_parallel
from ..landmarks.face_model import has_shape
from ..project.annotations import annotations
from ..project.project import Project
from ..project.records import Sequence
from ..workflows.portraits import portrait, portrait_pose

ANIMATION_PIXELS = 480
MIN_DURATION_MS = 20  # of a picture; browsers slow down shorter ones


def export_animation(project: Project, sequence: Sequence, out: Path, landmark_set: str, job: Job) -> Path:
    """A GIF at the sequence's rate, from a camera that faces its first face and then stays still."""
    require_suffix(out, ".gif")
    frames = annotations(project, sequence, landmark_set)
    faces = [frame for frame in frames if has_shape(frame.core_points())]
    pose = portrait_pose(faces[0]) if faces else None
    draw = partial(portrait, pixels=ANIMATION_PIXELS, with_landmarks=True, pose=pose)
    pictures, problems = dict[int, Image.Image](), []
    for done, (frame, picture) in enumerate(in_parallel(draw, frames, job), 1):
        job.report("Drawing frames", done, len(frames))
        if isinstance(picture, FaceGCNError):
            problems.append(str(picture))
        else:
            pictures[frame.frame.number] = picture
    if not pictures:
        raise FaceGCNError(problems[0])
    job.warn_of([f"{problem}; it is left out" for problem in problems])
    first, *rest = pictures.values()
    durations_ms = np.maximum(1000 / sequence.fps * np.append(np.diff(list(pictures)), 1), MIN_DURATION_MS).tolist()
    with replacing(out) as temporary:
        first.save(
            temporary, save_all=True, append_images=rest, duration=durations_ms if rest else durations_ms[0], loop=0
        )
    return out
