"""Rerun one match, split its margin, and look for what went wrong."""

from dataclasses import dataclass, replace

from ..jobs.job import Job
from ..matching.methods.matcher import Evidence
from ..matching.pseudonyms import REAL_NAMES, DisplayNames
from ..matching.sampling import by_id, prepared_samples
from ..project.project import Project
from .causes import Cause, Code
from .deciding import Decision, what_decided
from .diagnose import diagnose
from .diagnosis_input import DiagnosisInput
from .other_matchers import Opinion, opinions
from .rerun import Case, Rerun, all_sequences, evidence_of, rerun, with_mend

MAX_TRIALS, MAX_PROOFS = 3, 6  # mends that are tried for the first causes, and for those that need proof
NOTHING = "Nothing in the data stands out."


@dataclass(frozen=True)
class Explanation:
    """Why a match went as it did. The slower parts are filled in one after another."""

    rerun: Rerun
    evidence: Evidence | None  # for the first of `rerun.pair` against the second
    decided: Decision | None = None
    causes: list[Cause] | None = None  # likeliest first
    opinions: list[Opinion] | None = None  # The other matchers are asked if the match is in doubt.

    @property
    def case(self) -> Case:
        return self.rerun.case

    @property
    def margin(self) -> float | None:
        return sum(part.amount for part in self.evidence.splits["region"]) if self.evidence else None

    @property
    def note(self) -> str:
        """What to say where no cause was found. A failure has what decided it for an answer."""
        return NOTHING if self.causes == [] and self.rerun.is_right else ""

    def verdict(self, name: DisplayNames = REAL_NAMES) -> str:
        frame = f", frame {self.rerun.probe.numbers[0]}" if isinstance(self.case.probe.frames, int) else ""
        return f"{name(self.rerun.probe.sequence)}{frame}: {self.rerun.standing(name)}."

    def lines(self) -> list[str]:
        """The whole explanation as the command line prints it."""
        causes = [f"{rank}. [{cause.code}] {cause.text}" for rank, cause in enumerate(self.causes or (), 1)]
        lines = self.verdict(), f"({self.rerun.basis()})", *causes, self.note, self.decided.text if self.decided else ""
        return [*filter(None, lines), *(one.text for one in self.opinions or ())]

    def as_json(self) -> dict[str, object]:
        splits = self.evidence.splits if self.evidence else {}
        sentences = self.verdict(), self.decided.text if self.decided else "", self.note
        return {
            "causes": [cause.as_json() for cause in self.causes or ()],
            "summary": " ".join(filter(None, sentences)),
            "decided": self.decided and self.decided.as_json(),
            "other_matchers": [vars(one) for one in self.opinions or ()],
            "subject": self.rerun.subject,
            "rank": self.rerun.rank,
            **self.rerun.match.as_json(),
            "compared": list(self.rerun.pair),
            "margin": self.margin,
            "evidence": {
                kind: [{"name": one.name, "amount": one.amount, **one.values} for one in parts]
                for kind, parts in splits.items()
            },
        }


def explain(project: Project, case: Case, job: Job | None = None, names: DisplayNames = REAL_NAMES) -> Explanation:
    job = job or Job()
    return with_opinions(project, with_causes(project, weigh(project, case, job), job, names=names), job, names)


def weigh(project: Project, case: Case, job: Job) -> Explanation:
    """Rerun the match and split its margin into evidence. This is quick, and the causes can follow."""
    everything = by_id(prepared_samples(project, project.catalogue.sequences(), case.sampling, job))
    run = rerun(project, case, everything, job)
    project.results.note_seen()
    return Explanation(run, evidence_of(project, run, job))


def with_causes(
    project: Project, explanation: Explanation, job: Job, *, try_mends: bool = True, names: DisplayNames = REAL_NAMES
) -> Explanation:
    """Find what decided the match, and look for the causes. One whose mend puts the match right comes first.

    Without `try_mends`, the only mends that are tried are those on which a cause depends for its proof.
    """
    run = explanation.rerun
    decided = what_decided(project, run, explanation.evidence, names, job)
    faced = {id: one for id, one in all_sequences(project, run.case, job).items() if one.frames}
    found = diagnose(DiagnosisInput(project, job, faced, run, decided, names))
    mending, others = list[Cause](), list[Cause]()
    for place, cause in enumerate(found):
        worth_trying = place < MAX_PROOFS if cause.needs_proof else try_mends and len(mending + others) < MAX_TRIALS
        after = with_mend(project, run, cause, job) if worth_trying and not run.is_right else None
        helps = after is not None and after.puts_right(run)
        if after and cause.mend:
            cause = replace(cause, text=f"{cause.text} {cause.mend.done}, {after.standing(names, since=run)}.")
        # Against a twin any small change may turn the match, so there only a fault's mend says much.
        is_telling = cause.is_data_fault or all(one.code != Code.LOOK_ALIKE for one in found)
        if helps and is_telling and cause.strength >= found[0].strength / 2:
            mending.append(cause)
        elif helps or not cause.needs_proof:
            others.append(cause)
    return replace(explanation, decided=decided, causes=mending + others)


def with_opinions(
    project: Project, explanation: Explanation, job: Job, names: DisplayNames = REAL_NAMES
) -> Explanation:
    run = explanation.rerun
    return replace(explanation, opinions=opinions(project, run, names, job) if run.doubtful else [])
