"""Write numbered pictures as a GIF or an MP4."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from types import ModuleType

import numpy as np
from PIL import Image

from ..errors import FaceGCNError
from ..io.atomic import replacing, require_suffix
from ..jobs.job import Job

VIDEO_KINDS = {".mp4": "MP4 video", ".gif": "GIF"}
MIN_DURATION_MS = 20  # of a GIF's picture; browsers slow down shorter ones
MP4_CODEC = "mp4v"  # MPEG-4 Part 2. OpenCV's wheels have no encoder for H.264.

Numbered = tuple[int, Image.Image]


def write_video(out: Path, frames: Iterable[tuple[int, Image.Image | str]], fps: float, job: Job) -> Path:
    """Each frame is its number with its picture, or with the reason why it has none.

    A picture stays until the next one's number is due, so a gap takes its time.
    """
    suffix, problems = require_suffix(out, *VIDEO_KINDS), list[str]()

    def drawn() -> Iterator[Numbered]:
        for number, picture in frames:
            if isinstance(picture, str):
                problems.append(picture)
            else:
                yield number, picture.convert("RGB")

    pictures = drawn()
    if (first := next(pictures, None)) is None:
        raise FaceGCNError(problems[0])
    with replacing(out) as temporary:
        temporary.touch()  # If the folder can't be written to, this says why. OpenCV doesn't.
        (_write_gif if suffix == ".gif" else _write_mp4)(temporary, first, pictures, fps)
    job.warn_of([f"{problem}; it is left out" for problem in problems])
    return out


def _write_gif(path: Path, first: Numbered, rest: Iterator[Numbered], fps: float) -> None:
    pictures = {number: picture.quantize() for number, picture in chain([first], rest)}
    opening, *others = pictures.values()
    durations_ms = np.maximum(1000 / fps * np.append(np.diff(list(pictures)), 1), MIN_DURATION_MS).tolist()
    opening.save(
        path, save_all=True, append_images=others, duration=durations_ms if others else durations_ms[0], loop=0
    )


def _write_mp4(path: Path, first: Numbered, rest: Iterator[Numbered], fps: float) -> None:
    opencv, (number, picture) = _opencv(), first
    writer = opencv.VideoWriter(str(path), opencv.VideoWriter_fourcc(*MP4_CODEC), round(fps, 2), picture.size)
    if not writer.isOpened():
        raise FaceGCNError(f"an MP4 of {fps:g} frames a second can't be written on this computer; try a GIF")
    try:
        for next_number, next_picture in rest:
            for _ in range(next_number - number):
                writer.write(np.asarray(picture)[..., ::-1])
            number, picture = next_number, next_picture
        writer.write(np.asarray(picture)[..., ::-1])
    finally:
        writer.release()


def _opencv() -> ModuleType:
    """Importing OpenCV points Qt at OpenCV's own plugins, which would break any window that is started later."""
    before = dict(os.environ)
    import cv2

    for name in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR"):
        os.environ.pop(name, None)
        if name in before:
            os.environ[name] = before[name]
    return cv2
