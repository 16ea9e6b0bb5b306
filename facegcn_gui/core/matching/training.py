"""Train a matcher, enrol people and score probes, each where it runs best: here, or in the workers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ProjectError
from ..jobs.job import Job
from ..jobs.workers import all_in_parallel, in_worker, worker_count
from ..project.cache import cache_folder, cache_key, holds, recall, remember
from ..project.project import Project
from ..project.records import DETECTED, Sequence
from .extraction import samples
from .features.describers import DESCRIBERS
from .gallery import enrolled
from .methods.matcher import Evidence, Model, Sample, Training
from .methods.registry import DEFAULT_METHOD, Method, method_named
from .methods.schedule import training_seconds
from .sampling import SampledSequence, Sampling, prepared_samples
from .trained_model import TrainedModel

PROBES_PER_TASK = 40
DETECTION_SECONDS = 0.1  # for a frame on one core


@dataclass(frozen=True)
class Estimate:
    seconds: float
    cache_bytes: int

    def __str__(self) -> str:
        time = f"{self.seconds / 60:.0f} minutes" if self.seconds > 90 else f"{max(self.seconds, 1):.0f} s"
        return f"about {time} and {self.cache_bytes / 1e6:,.0f} MB of cache"


def train(
    project: Project,
    method: str | Method = DEFAULT_METHOD,
    *,
    gallery: list[Sequence] | None = None,
    sampling: Sampling | None = None,
    seed: int = 0,
    job: Job | None = None,
) -> TrainedModel:
    """Train on `gallery`, or on every enrolled sequence."""
    job = job or Job()
    chosen = prepared_samples(project, enrolled(project) if gallery is None else gallery, sampling or Sampling(), job)
    return fitted(project, method_named(method), [one for one in chosen if one.frames], None, seed, job)


def estimate(project: Project, method: Method, sampling: Sampling) -> Estimate:
    """Estimate what training on the gallery takes. It reads no scan, so it can't tell what is in the cache already."""
    tallies, describers = project.catalogue.tallies(), [DESCRIBERS[name] for name in method.describers]
    counts = [tallies[sequence.id] for sequence in enrolled(project)]
    used = sum(min(one.frames, sampling.frames) for one in counts)
    undetected = sum(
        min(one.frames - one.landmarked - one.failed, sampling.frames)
        for one in counts
        if sampling.landmark_set == DETECTED
    )
    seconds = (undetected * DETECTION_SECONDS + used * sum(one.seconds for one in describers)) / worker_count()
    return Estimate(
        seconds + training_seconds(len(counts)) * method.is_network, used * sum(one.size for one in describers)
    )


def fitted(
    project: Project,
    method: Method,
    training: list[SampledSequence],
    gallery: list[SampledSequence] | None,
    seed: int,
    job: Job,
) -> TrainedModel:
    """`gallery` is enrolled in place of the people trained on. What was learnt is cached until any of that changes."""
    folder, members = cache_folder(project.path), training if gallery is None else gallery
    subjects, people = _numbered(members)
    fewest = 2 if method.family.learns else 1
    count = min(len(subjects), len(_numbered(training)[0])) if method.family.learns else len(subjects)
    if count < fewest:
        needed = "2 people" if fewest == 2 else "1 person"
        raise ProjectError(
            f"{project.path}: {method.title} needs at least {needed} with a face enrolled, and has {count}"
        )
    key = _key(method, training, seed)
    arrays = recall(folder, key) if method.family.learns else None
    if arrays is None:
        arguments = method, samples_for(project, method, training, job), _numbered(training)[1], seed
        if method.family.learns:
            arrays = in_worker(
                _fit, *arguments, folder / f"{key}.checkpoint", job=job, stage=f"Training {method.title}"
            )
            remember(folder, key, arrays)
        else:
            arrays = _fit(*arguments, None, Training.report)
    if gallery is not None:
        arrays = _called(method, "enrol", job, arrays, samples_for(project, method, gallery, job), people)
    scans = [scan for sampled in (*training, *(gallery or ())) for scan in sampled.fingerprints]
    return TrainedModel(method.spelling, subjects, len(members), scans, arrays)


def is_fitted(project: Project, method: Method, training: list[SampledSequence], seed: int) -> bool:
    return holds(cache_folder(project.path), _key(method, training, seed))


def _key(method: Method, training: list[SampledSequence], seed: int) -> str:
    return cache_key("model", method, seed, [one.revision for one in training])


def samples_for(
    project: Project, method: Method, chosen: list[SampledSequence], job: Job, folder: Path | None = None
) -> list[Sample]:
    if method.name == "surface":  # it looks at no other frame
        chosen = [sampled.taking("neutral") for sampled in chosen]
    return samples(chosen, method.describers, folder or cache_folder(project.path), job)


def scores(model: TrainedModel, probes: list[Sample], job: Job) -> list[np.ndarray]:
    method = method_named(model.method)
    if len(probes) == 1:
        return [_called(method, "rank", job, model.arrays, probes[0])]
    tasks = [probes[start : start + PROBES_PER_TASK] for start in range(0, len(probes), PROBES_PER_TASK)]
    return [
        row for rows in all_in_parallel(partial(_rank_all, method, model.arrays), tasks, job, "Scoring") for row in rows
    ]


def evidence(model: TrainedModel, probe: Sample, first: str, second: str, job: Job) -> Evidence:
    people = map(model.subjects.index, (first, second))
    return _called(method_named(model.method), "explain", job, model.arrays, probe, *people)


def _numbered(chosen: list[SampledSequence]) -> tuple[list[str], np.ndarray]:
    subjects, people = np.unique([sampled.sequence.subject for sampled in chosen], return_inverse=True)
    return subjects.tolist(), people


def _called(method: Method, action: str, job: Job, *arguments: object) -> Any:
    """Call one of a matcher's methods. A network's runs in a worker, since only workers import torch."""
    return (
        in_worker(_call, method, action, *arguments, job=job)
        if method.is_network
        else _call(method, action, *arguments)
    )


def _call(method: Method, action: str, *arguments: object) -> Any:
    return getattr(method.matcher(), action)(*arguments)


def _rank_all(method: Method, model: Model, probes: list[Sample]) -> list[np.ndarray]:
    matcher = method.matcher()
    return [matcher.rank(model, probe) for probe in probes]


def _fit(
    method: Method,
    gallery: list[Sample],
    people: np.ndarray,
    seed: int,
    checkpoint: Path | None,
    report: Callable[[int, int, float], None],
) -> Model:
    return method.matcher().fit(gallery, people, Training(report, seed, checkpoint))
