"""Track frames in the workers, and read what has been tracked."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from ..jobs.job import Job
from ..jobs.workers import all_in_parallel, each_in_parallel
from ..landmarks.schemes import Scheme
from ..landmarks.skin import Skin
from ..project.annotations import SequenceAnnotations
from ..project.cache import trim
from ..project.frame_annotations import FrameAnnotations
from ..project.placement import frame_skin, needs_skin, place_frame
from ..project.scan_loading import Scan
from ..project.skins import Tracking, is_tracked, tracked_skin

MAX_IN_PROCESS = 2  # Starting the workers takes longer than tracking this many frames.


def untracked(frames: Iterable[FrameAnnotations]) -> Iterator[FrameAnnotations]:
    return (frame for frame in frames if frame.skin_source and not is_tracked(frame))


def track_frames(frames: Iterable[FrameAnnotations], job: Job, *, in_workers: bool = False) -> None:
    """Puts the frames' skins in the cache. Those whose scans can't be read are passed over."""
    waiting = [frame.alone for frame in untracked(frames)]
    if len(waiting) <= MAX_IN_PROCESS and not in_workers:
        for frame in waiting:
            _track(frame)
        return
    for _ in each_in_parallel(_track, waiting, job, "Tracking"):
        pass
    if waiting and (source := waiting[0].skin_source) and not in_workers:
        trim(source.cache)


def _track(frame: FrameAnnotations) -> None:
    tracked_skin(frame)


def sequence_skins(annotated: SequenceAnnotations, job: Job) -> Iterator[Skin | None]:
    """Each frame's skin, as `frame_skin` gives it. What hasn't been tracked is tracked first."""
    track_frames(annotated.frames, job)
    return (frame_skin(frame) for frame in annotated.frames)


def sequence_paths(annotated: SequenceAnnotations, scheme: Scheme, job: Job) -> np.ndarray:
    """The scheme's points (frames, points, 3) in millimetres. Once tracked, only points with rules need the scans."""
    if any(point.rule for point in scheme.points):
        return np.array(all_in_parallel(partial(_points, scheme, None), annotated.frames, job, "Placing points"))
    track_frames((frame for frame in annotated.frames if needs_skin(frame, scheme)), job)
    return known_paths(annotated, scheme, Tracking.WAIT)


def known_paths(annotated: SequenceAnnotations, scheme: Scheme, tracking: Tracking = Tracking.IF_READY) -> np.ndarray:
    """As `sequence_paths`, without reading any scan. Points that need a skin are NaN until their frame is tracked."""
    return np.array([_points(scheme, Scan(None, one.mm_per_unit or 1.0), one, tracking) for one in annotated.frames])


def _points(
    scheme: Scheme, scan: Scan | None, frame: FrameAnnotations, tracking: Tracking = Tracking.WAIT
) -> np.ndarray:
    return place_frame(frame, scheme, scan, tracking).landmarks.points
