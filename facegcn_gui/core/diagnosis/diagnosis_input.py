"""What the tests may look at: the sequences behind a match, and the rest of the project for comparison."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.alignment import fit_similarities
from ..jobs.job import Job
from ..landmarks import ibug
from ..landmarks.face_model import face_model
from ..landmarks.motion import RIGID_POINTS
from ..matching.extraction import samples
from ..matching.methods.best import likeness
from ..matching.methods.calibration import DEFAULT_FALSE_ACCEPTS, shipped_impostors, threshold
from ..matching.pseudonyms import DisplayNames
from ..matching.sampling import SampledSequence
from ..project.cache import cache_folder
from ..project.project import Project

MAX_PEERS = 8


@dataclass(frozen=True)
class DiagnosisInput:
    project: Project
    landmark_set: str
    job: Job
    everything: dict[int, SampledSequence]  # by sequence id, with a face
    probe: SampledSequence  # the frames that were matched
    gallery: list[SampledSequence]  # the frames that it was matched against
    rival: str | None  # the best-scoring person but the probe's own
    doubtful: bool  # the match failed, or nearly
    name: DisplayNames

    @cached_property
    def suspects(self) -> list[SampledSequence]:
        """The probe, its own person's gallery, the rival's, and what looks like the probe under a third name."""
        own, rivals = (
            [one for one in self.gallery if one.sequence.subject == name] for name in (self.subject, self.rival)
        )
        likes = self.likenesses(self.probe)
        others = [
            one
            for one in self.gallery
            if likes[one.sequence.id] > self.same_person and one.sequence.subject not in (self.subject, self.rival)
        ]
        return [self.probe, *own[:MAX_PEERS], *rivals[:MAX_PEERS], *others[:MAX_PEERS]]

    @property
    def subject(self) -> str:
        return self.probe.sequence.subject

    @cached_property
    def people(self) -> dict[str, list[SampledSequence]]:
        people = defaultdict(list)
        for sampled in self.everything.values():
            people[sampled.sequence.subject].append(sampled)
        return people

    @cached_property
    def same_person(self) -> float:
        """The likeness that two different people of a project this size seldom reach."""
        return threshold(shipped_impostors("best"), min(max(len(self.people), 10), 100), DEFAULT_FALSE_ACCEPTS)

    def peers(self, sampled: SampledSequence) -> list[SampledSequence]:
        """The other sequences with its label that do show the same face."""
        likes = self.likenesses(sampled)
        return [one for one in self.namesakes(sampled) if likes[one.sequence.id] > 0.6 * self.same_person][:MAX_PEERS]

    def namesakes(self, sampled: SampledSequence) -> list[SampledSequence]:
        return [one for one in self.people[sampled.sequence.subject] if one.sequence.id != sampled.sequence.id]

    def measured(self, chosen: list[SampledSequence], describer: str) -> list[np.ndarray]:
        found = samples(chosen, (describer,), cache_folder(self.project.path), self.job)
        return [sample.features().astype("f4") for sample in found]

    def likenesses(self, sampled: SampledSequence) -> dict[int, float]:
        """Of its calmest frame to every sequence's, by id."""
        if sampled.sequence.id not in self._likenesses:
            self._likenesses[sampled.sequence.id] = self.likenesses_of(
                self._signatures[self._rows[sampled.sequence.id]]
            )
        return self._likenesses[sampled.sequence.id]

    def likenesses_of(self, signature: np.ndarray) -> dict[int, float]:
        return dict(zip(self.everything, likeness(signature, self._signatures).tolist(), strict=True))

    @cached_property
    def _likenesses(self) -> dict[int, dict[int, float]]:
        return {}

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {id: row for row, id in enumerate(self.everything)}

    @cached_property
    def _signatures(self) -> np.ndarray:
        return np.concatenate(self.measured([one.taking("neutral") for one in self.everything.values()], "signature"))


def sizes(faces_mm: np.ndarray) -> np.ndarray:
    """(frames,): each face's size against the average adult's, by points that an expression leaves alone."""
    weights = np.tile(np.isin(range(ibug.COUNT), (*RIGID_POINTS, 0, 1, 15, 16)) * ibug.STEADINESS, (len(faces_mm), 1))
    return 1 / fit_similarities(faces_mm, face_model().template, weights)[1]
