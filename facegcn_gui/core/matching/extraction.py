"""Turn excerpts into what a matcher takes, computing only what the cache lacks."""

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
from ..project.annotations import FrameAnnotations
from ..project.cache import digest, holds, recall, remember, trim
from .features.describers import DESCRIBERS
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
    """`folder` is the cache's. Large features are left there, and read when they are needed."""
    wanting = [excerpt for excerpt in chosen if describers not in excerpt.features]
    fresh = measure(wanting, describers, folder, job)
    streamed = DESCRIBERS[describers[0]].size > MAX_BYTES_IN_MEMORY

    def features(key: str, order: FeatureRequest) -> np.ndarray | Path:
        keys = [digest(name, key) for name in describers]
        if streamed:
            return fresh.get(keys[0], folder / keys[0])
        stored = [{"features": fresh[own]} if own in fresh else recall(folder, own) for own in keys]
        return np.concatenate([one["features"] for one in stored if one] if all(stored) else describe(order))

    result = []
    for excerpt in chosen:
        frames = excerpt.features.get(describers) or [features(one.key, one) for one in _orders(excerpt, describers)]
        if not streamed:
            excerpt.features[describers] = frames
        result.append(Sample(frames, excerpt.expression_mm, excerpt.expression))
    return result


def load_face(order: FeatureRequest) -> tuple[Surface, np.ndarray]:
    """The scan and its 68 points as matchers see them, in millimetres."""
    surface, mm_per_unit = order.frame.load()
    points = completed(order.frame.settled_on(surface, mm_per_unit).core_points() * mm_per_unit)
    if order.colour_ignored:
        surface = Surface(surface.mesh.without_colour())
    if order.mirrored:
        return Surface(replace(surface.mesh, vertices=surface.mesh.vertices * FLIP)), points[ibug.MIRROR] * FLIP
    return surface, points


def describe(order: FeatureRequest) -> list[np.ndarray]:
    surface, points = load_face(order)
    features = []
    for describer in map(DESCRIBERS.__getitem__, order.describers):
        more = np.empty((0, 3))
        if describer.scheme:
            scheme = built_in_scheme(describer.scheme)
            more = scheme.locate(points)
            if not order.mirrored:
                own = order.frame.landmarks_mm(scheme, surface, order.frame.mm_per_unit or 1).points
                more = np.where(np.isnan(own), more, own)
        features.append(describer.describe(surface, np.vstack([points, more])))
    return features


def _describe_all(orders: list[FeatureRequest]) -> list[list[np.ndarray]]:
    return [describe(order) for order in orders]


def _orders(excerpt: SampledSequence, describers: tuple[str, ...]) -> Iterator[FeatureRequest]:
    for frame, key in zip(excerpt.frames, excerpt.keys, strict=True):
        yield FeatureRequest(frame, describers, excerpt.sequence.mirrored, excerpt.sequence.colour_ignored, key)


def _lacking(chosen: list[SampledSequence], describers: tuple[str, ...], folder: Path) -> list[FeatureRequest]:
    orders = {order.key: order for excerpt in chosen for order in _orders(excerpt, describers)}
    absent = {key: tuple(name for name in describers if not holds(folder, digest(name, key))) for key in orders}
    return [replace(orders[key], describers=names) for key, names in absent.items() if names]


def measure(
    chosen: list[SampledSequence], describers: tuple[str, ...], folder: Path, job: Job
) -> dict[str, np.ndarray]:
    """Fill the cache. Returns, by key, the features that are small or that it couldn't take."""
    orders, fresh = _lacking(chosen, describers, folder), {}
    if len(orders) >= MIN_FRAMES_TO_TRIM:
        trim(folder, in_use={digest(name, key) for name in describers for one in chosen for key in one.keys})
        _require_space(folder, sum(DESCRIBERS[name].size for order in orders for name in order.describers))
    size = int(np.clip(len(orders) // (2 * worker_count()), 1, FRAMES_PER_TASK))
    tasks, done = [orders[start : start + size] for start in range(0, len(orders), size)], 0
    for task, results in each_in_parallel(_describe_all, tasks, job):
        for order, arrays in zip(task, results, strict=True):
            for name, features in zip(order.describers, arrays, strict=True):
                key = digest(name, order.key)
                if not remember(folder, key, {"features": features}) or features.nbytes <= MAX_BYTES_IN_MEMORY:
                    fresh[key] = features
        job.report("Measuring faces", done := done + len(task), len(orders))
    return fresh


def _require_space(folder: Path, size: int) -> None:
    free = shutil.disk_usage(next(path for path in folder.parents if path.exists())).free
    if size > max(free, 1e9):  # less than that fits in memory instead
        raise FaceGCNError(f"{folder.parent}: this needs {size / 1e9:.1f} GB of cache, and {free / 1e9:.1f} GB is free")
