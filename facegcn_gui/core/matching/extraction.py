"""Turn sampled frames into what a matcher takes, computing only what the cache lacks."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import FaceGCNError
from ..geometry.surface import Surface
from ..jobs.job import Job
from ..jobs.workers import each_in_parallel, worker_count
from ..landmarks import ibug
from ..landmarks.face_model import completed
from ..landmarks.schemes import built_in_scheme
from ..project.cache import digest, holds, recall, remember, trim
from ..project.frame_annotations import FrameAnnotations
from ..project.placement import place_frame
from ..project.scan_loading import Scan, load_scan
from ..project.skins import Tracking
from .features.describers import DESCRIBERS
from .ignoring import hidden_features
from .methods.matcher import Sample
from .sampling import SampledSequence

MAX_BYTES_IN_MEMORY = 20_000  # bytes for a frame
FRAMES_PER_TASK = 4
MIN_FRAMES_TO_TRIM = 20
FLIP = np.array([-1, 1, 1], np.float32)


@dataclass(frozen=True)
class FeatureRequest:
    frame: FrameAnnotations
    describers: tuple[str, ...]
    mirrored: bool = False
    colour_ignored: bool = False
    key: str = ""


def samples(chosen: list[SampledSequence], describers: tuple[str, ...], folder: Path, job: Job) -> list[Sample]:
    """`folder` is the cache's folder. Large features are left there, and read when they are needed."""
    wanting = [sampled for sampled in chosen if describers not in sampled.features]
    fresh = measure(wanting, describers, folder, job)
    streamed = DESCRIBERS[describers[0]].size > MAX_BYTES_IN_MEMORY

    def features(key: str, request: FeatureRequest) -> np.ndarray | Path:
        keys = [digest(name, key) for name in describers]
        if streamed:
            return fresh.get(keys[0], folder / keys[0])
        stored = [{"features": fresh[own]} if own in fresh else recall(folder, own) for own in keys]
        return np.concatenate([one["features"] for one in stored if one] if all(stored) else describe(request))

    result = []
    for sampled in chosen:
        frames = sampled.features.get(describers) or [features(one.key, one) for one in _requests(sampled, describers)]
        if not streamed:
            sampled.features[describers] = frames
        hidden = hidden_features(describers, sampled.sequence.ignored_parts)
        result.append(Sample(frames, sampled.expression_mm, sampled.expression, hidden))
    return result


def load_face(request: FeatureRequest, scan: Scan | None = None) -> tuple[Surface, np.ndarray]:
    """The scan and its 68 points as matchers see them, in millimetres."""
    scan = scan or load_scan(request.frame)
    surface, points = (
        scan.require_surface(),
        completed(place_frame(request.frame, built_in_scheme("ibug68"), scan, Tracking.NEVER).core),
    )
    if request.colour_ignored:
        surface = Surface(surface.mesh.without_colour())
    if request.mirrored:
        return Surface(replace(surface.mesh, vertices=surface.mesh.vertices * FLIP)), points[ibug.MIRROR] * FLIP
    return surface, points


def describe(request: FeatureRequest) -> list[np.ndarray]:
    surface, points = load_face(request, scan := load_scan(request.frame))
    features = []
    for describer in map(DESCRIBERS.__getitem__, request.describers):
        more = np.empty((0, 3))
        if describer.scheme:
            scheme = built_in_scheme(describer.scheme)
            more = scheme.locate(points)
            if not request.mirrored:
                own = place_frame(request.frame, scheme, scan, Tracking.NEVER).landmarks.points
                more = np.where(np.isnan(own), more, own)
        features.append(describer.describe(surface, np.vstack([points, more])))
    return features


def _describe_all(requests: list[FeatureRequest]) -> list[list[np.ndarray]]:
    return [describe(request) for request in requests]


def _requests(sampled: SampledSequence, describers: tuple[str, ...]) -> Iterator[FeatureRequest]:
    for frame, key in zip(sampled.frames, sampled.keys, strict=True):
        yield FeatureRequest(frame, describers, sampled.sequence.mirrored, sampled.sequence.colour_ignored, key)


def _lacking(chosen: list[SampledSequence], describers: tuple[str, ...], folder: Path) -> list[FeatureRequest]:
    requests = {request.key: request for sampled in chosen for request in _requests(sampled, describers)}
    absent = {key: tuple(name for name in describers if not holds(folder, digest(name, key))) for key in requests}
    return [replace(requests[key], describers=names) for key, names in absent.items() if names]


def seconds_to_measure(chosen: list[SampledSequence], describers: tuple[str, ...], folder: Path) -> float:
    """Roughly how long it would take to make the features that the cache lacks."""
    requests = _lacking([one for one in chosen if describers not in one.features], describers, folder)
    return sum(DESCRIBERS[name].seconds for one in requests for name in one.describers) / worker_count()


def measure(
    chosen: list[SampledSequence], describers: tuple[str, ...], folder: Path, job: Job
) -> dict[str, np.ndarray]:
    """Fill the cache. Returns, by key, the features that are small or that it couldn't take."""
    requests, fresh = _lacking(chosen, describers, folder), {}
    if len(requests) >= MIN_FRAMES_TO_TRIM:
        trim(folder, in_use={digest(name, key) for name in describers for one in chosen for key in one.keys})
        _require_space(folder, sum(DESCRIBERS[name].size for request in requests for name in request.describers))
    size = int(np.clip(len(requests) // (2 * worker_count()), 1, FRAMES_PER_TASK))
    tasks, done = [requests[start : start + size] for start in range(0, len(requests), size)], 0
    for task, results in each_in_parallel(_describe_all, tasks, job):
        for request, arrays in zip(task, results, strict=True):
            for name, features in zip(request.describers, arrays, strict=True):
                key = digest(name, request.key)
                if not remember(folder, key, {"features": features}) or features.nbytes <= MAX_BYTES_IN_MEMORY:
                    fresh[key] = features
        job.report("Measuring faces", done := done + len(task), len(requests))
    return fresh


def _require_space(folder: Path, size: int) -> None:
    free = shutil.disk_usage(next(path for path in folder.parents if path.exists())).free
    if size > max(free, 1e9):  # less than that fits in memory instead
        raise FaceGCNError(f"{folder.parent}: this needs {size / 1e9:.1f} GB of cache, and {free / 1e9:.1f} GB is free")
