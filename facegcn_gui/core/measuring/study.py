"""Measure a study's sequences. Each is cached under a digest of its landmarks, so one correction redoes only one."""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..jobs.job import Job
from ..landmarks.peers import Peers
from ..project.annotations import SequenceAnnotations
from ..project.cache import cache_folder, cache_key, digest, recall, remember
from ..project.digests import sequence_digests
from ..project.project import Project
from ..project.records import Sequence
from ..project.scan_loading import has_changed
from ..wording import about_files
from ..workflows.measuring import Measurement
from ..workflows.review_inputs import project_peers
from .checks import Checks, flagged_frames, is_checked, sequence_checks
from .curves import Curve, measure_sequence
from .each_sequence import each_sequence
from .moving_face import MovingFace
from .summary import Summary

REVISION = 6  # Raise it when the code changes what any curve or summary would hold.
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Result:
    """One measurement through one sequence.

    Attributes
    ----------
    sequence
        Its `subject`, `session`, `name` and further `attributes`.
    measurement
        Its `name` is the measurement as it was typed.
    frames, times_s, values
        Each frame's number, its time from the first frame, and the value on it, which is NaN where a point is missing.
    summary
        The `rest` and `peak` values, the `peak_speed`, `onset_s` and `duration_s`.
    """

    sequence: Sequence
    measurement: Measurement
    landmark_set: str
    frame_ids: np.ndarray
    frames: np.ndarray
    rest_position: int
    values: np.ndarray
    summary: Summary
    path_flags: dict[int, str]  # by position
    checks: Checks

    @property
    def unit(self) -> str:
        return self.measurement.unit(self.sequence)

    @property
    def axis(self) -> str:
        return self.measurement.axis(self.sequence)

    @cached_property
    def times_s(self) -> np.ndarray:
        return (self.frames - self.frames[0]) / self.sequence.fps

    @property
    def checked(self) -> bool:
        """Whether a person has placed, corrected or accepted each of its points on some frame."""
        return is_checked(self.measurement, self.checks)

    @cached_property
    def flagged(self) -> np.ndarray:
        """A mask of the frames on which the review flags one of its points, or its path can't be trusted."""
        mask = flagged_frames(self.measurement, self.checks, len(self.frames))
        mask[list(self.path_flags)] = True
        return mask


def measure_study(
    project: Project, sequences: list[Sequence], measurements: list[Measurement], landmark_set: str, job: Job
) -> list[Result]:
    """Returns a result for each sequence and measurement, in that order."""
    study = _Study(project, measurements, landmark_set, job.quiet())
    known = study.recalled(sequences)
    lacking = [one for one in known if not study.is_complete(one)]
    job.warn_of([line for lines in each_sequence(study.complete, lacking, job, "Measuring") for line in lines])
    return [result for one in known for result in study.results(one)]


@dataclass
class _Known:
    """What is known of one sequence, as the cache holds it."""

    sequence: Sequence
    key: str
    arrays: Arrays


class _Study:
    def __init__(self, project: Project, measurements: list[Measurement], landmark_set: str, job: Job) -> None:
        self._project, self._landmark_set, self._job = project, landmark_set, job
        self._folder, self._peers = cache_folder(project.path), project_peers(project, landmark_set)
        self._checks_key = _peers_digest(self._peers)
        self._keys = {one: digest(one.kind.value, one.points, one.part) for one in measurements}

    def recalled(self, sequences: list[Sequence]) -> list[_Known]:
        digests = sequence_digests(self._project, sequences, self._landmark_set)
        keys = [cache_key("curves", REVISION, one) for one in digests]
        return [_Known(one, key, recall(self._folder, key) or {}) for one, key in zip(sequences, keys, strict=True)]

    def is_complete(self, known: _Known) -> bool:
        return all(key in known.arrays for key in (self._checks_key, *self._keys.values()))

    def complete(self, known: _Known) -> list[str]:
        """Works out what is lacking. Returns a line for the user if scans couldn't be used."""
        self._job.check()
        with self._project.catalogue.unchanging():  # The window may have made an edit since it was recalled.
            annotated = SequenceAnnotations(self._project, known.sequence, self._landmark_set)
            [now] = self.recalled([annotated.sequence])
        known.sequence, known.key, known.arrays = now.sequence, now.key, now.arrays
        arrays, frames = known.arrays, [one.frame for one in annotated.frames]
        if not frames:
            return []
        lacking = [one for one, key in self._keys.items() if key not in arrays]
        curves = measure_sequence(MovingFace(annotated, self._job, arrays), lacking, self._job)
        for measurement, curve in zip(lacking, curves, strict=True):
            arrays |= _curve_arrays(self._keys[measurement], curve)
        if self._checks_key not in arrays:
            arrays[self._checks_key] = _as_array(sequence_checks(annotated, self._peers))
        arrays["frames"] = np.array([[one.id for one in frames], [one.number for one in frames]])
        # A value that is missing only because a drive is unplugged mustn't be kept.
        gaps = np.flatnonzero(np.isnan([curve.values for curve in curves]).any(0))
        if unusable := [frames[at].path for at in gaps if has_changed(frames[at])]:
            return [about_files(unusable, "the scan is missing or has changed, so some of its values are left empty")]
        self._job.check()
        remember(self._folder, known.key, arrays)
        return []

    def results(self, known: _Known) -> list[Result]:
        if not (arrays := known.arrays):
            return []
        (ids, numbers), checks = arrays["frames"], json.loads(arrays[self._checks_key].tobytes())
        rest, results = int(arrays["rest"][0]), []
        for measurement, key in self._keys.items():
            summary, flags = json.loads(arrays[f"{key} notes"].tobytes())
            curve = arrays[key], Summary(*summary), dict(flags)
            results.append(Result(known.sequence, measurement, self._landmark_set, ids, numbers, rest, *curve, checks))
        return results


def _curve_arrays(key: str, curve: Curve) -> Arrays:
    return {key: curve.values, f"{key} notes": _as_array([curve.summary, list(curve.path_flags.items())])}


def _as_array(value: object) -> np.ndarray:
    """The cache holds only arrays, so this is the value's JSON as bytes."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _peers_digest(peers: Peers) -> str:
    return digest(peers.people, peers.levels_mm, *peers.shares.values())
