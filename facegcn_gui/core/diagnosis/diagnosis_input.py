"""What the checks may look at: the sequences behind a match, and the rest of the project for comparison."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..jobs.job import Job
from ..matching.extraction import samples
from ..matching.pseudonyms import DisplayNames
from ..matching.sampling import SampledSequence
from ..project.cache import cache_folder
from ..project.project import Project
from .deciding import Decision
from .likenesses import Likenesses
from .rerun import Rerun

MAX_PEERS = 8


@dataclass(frozen=True)
class DiagnosisInput:
    project: Project
    job: Job
    everything: dict[int, SampledSequence]  # Every sequence that shows a face, by its id.
    run: Rerun
    decided: Decision
    name: DisplayNames

    @property
    def probe(self) -> SampledSequence:
        return self.run.probe

    @property
    def subject(self) -> str:
        return self.run.subject

    @property
    def rival(self) -> str | None:
        """The best-scoring person but the probe's own."""
        return next((name for name in self.run.pair if name != self.subject), None)

    def enrolled(self, subject: str | None) -> list[SampledSequence]:
        return [one for one in self.run.gallery if one.sequence.subject == subject]

    @cached_property
    def suspects(self) -> list[SampledSequence]:
        """The probe, its own person's gallery, the rival's, and what looks like the probe under a third name."""
        others = [one for one in self.run.gallery if one.sequence.subject not in (self.subject, self.rival)]
        likes = self.likenesses.between(self.probe, others)
        alike = [others[at] for at in np.argsort(-likes) if likes[at] > self.likenesses.levels.alike]
        groups = self.enrolled(self.subject), self.enrolled(self.rival), alike
        return [self.probe, *(one for group in groups for one in group[:MAX_PEERS])]

    @cached_property
    def people(self) -> dict[str, list[SampledSequence]]:
        people = defaultdict(list)
        for sampled in self.everything.values():
            people[sampled.sequence.subject].append(sampled)
        return people

    @cached_property
    def likenesses(self) -> Likenesses:
        calmest = [one.taking("neutral") for one in self.everything.values()]
        return Likenesses(calmest, np.concatenate(self.measured(calmest, "signature")))

    def namesakes(self, sampled: SampledSequence) -> list[SampledSequence]:
        """The other sequences with its person's name."""
        return [one for one in self.people[sampled.sequence.subject] if one.sequence.id != sampled.sequence.id]

    def peers(self, sampled: SampledSequence) -> list[SampledSequence]:
        """Those of its namesakes that do show the same face, most alike first."""
        namesakes = self.namesakes(sampled)
        likes = self.likenesses.between(sampled, namesakes)
        return [namesakes[at] for at in np.argsort(-likes) if likes[at] > self.likenesses.levels.possible][:MAX_PEERS]

    def measured(self, chosen: list[SampledSequence], describer: str) -> list[np.ndarray]:
        """Each sequence's features (frames, ...), with none of them ignored."""
        found = samples(chosen, (describer,), cache_folder(self.project.path), self.job)
        return [replace(sample, hidden=None).features().astype("f4") for sample in found]
