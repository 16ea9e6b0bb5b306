"""Score a split's probes with one of the built-in matchers."""

from dataclasses import dataclass

from ..jobs.job import Job
from ..matching.methods.registry import Method
from ..matching.sampling import FrameSelection, SampledSequence, picked
from ..matching.training import fitted, samples_for, scores
from ..project.project import Project
from .protocols import Split
from .running import Scored


@dataclass(frozen=True)
class MethodScorer:
    project: Project
    method: Method
    seed: int
    false_accepts: float
    job: Job

    def prepare(self, sequences: list[SampledSequence]) -> None:
        """Measuring them all at once keeps the workers busy, and each frame's features are looked up only once."""
        if self.method.name != "surface":  # It measures only the one frame that each probe comes down to.
            samples_for(self.project, self.method, sequences, self.job)

    def score(
        self, split: Split, everything: dict[int, SampledSequence]
    ) -> tuple[list[str], dict[FrameSelection, Scored]]:
        gallery = None if split.gallery is None else picked(everything, split.gallery)
        model = fitted(self.project, self.method, picked(everything, split.training), gallery, self.seed, self.job)
        strong = [FrameSelection(pick.sequence, "strong") for pick in split.probes if pick.frames == "all"]
        probes = {pick: everything[pick.sequence].taking(pick.frames) for pick in (*split.probes, *strong)}
        probes = {pick: sampled for pick, sampled in probes.items() if sampled.frames}
        samples = samples_for(self.project, self.method, list(probes.values()), self.job)
        results = []
        for sample, row in zip(samples, scores(model, samples, self.job), strict=True):
            found = model.threshold(sample, row, self.false_accepts)
            results.append(Scored(row, found.score, found.is_too_poor(row.max())) if found else Scored(row))
        return model.subjects, dict(zip(probes, results, strict=True))
