"""What the other matchers make of a case. Where they get it right, the trouble lies with the method."""

from dataclasses import dataclass, replace

from ..errors import ProjectError
from ..jobs.job import Job
from ..matching.extraction import seconds_to_measure
from ..matching.methods.registry import Method
from ..matching.pseudonyms import DisplayNames
from ..project.cache import cache_folder
from ..project.project import Project
from .rerun import Rerun, all_sequences, needs_training, rerun

METHODS = tuple(Method(name) for name in ("best", "surface", "facegcn", "pls"))
MAX_WAIT_S = 20.0  # for one matcher to measure the scans that it hasn't seen yet


@dataclass(frozen=True)
class Opinion:
    method: str
    text: str
    rank: int | None = None  # of the true person; None also where the matcher wasn't run
    decision: str | None = None


def opinions(project: Project, run: Rerun, names: DisplayNames, job: Job) -> list[Opinion]:
    """Reruns the case, with its own gallery, under each other matcher that is ready or soon would be."""
    everything, found = all_sequences(project, run.case, job), []
    needed = [run.probe, *run.gallery, *(everything[id] for id in run.trained_on)]
    for method in (one for one in METHODS if run.case.imported or one != run.case.method):
        case = replace(run.case, method=method, imported=())
        if needs_training(project, case, job):
            found.append(Opinion(method.spelling, f"{method.title}: not run, as it isn't trained on this gallery."))
        elif seconds_to_measure(needed, method.describers, cache_folder(project.path)) > MAX_WAIT_S:
            found.append(Opinion(method.spelling, f"{method.title}: not run, as it has yet to measure these scans."))
        else:
            try:
                other = rerun(project, case, everything, job)
            except ProjectError:  # Too few people are enrolled for it.
                continue
            text = f"{method.title}: {other.standing(names)}."
            found.append(Opinion(method.spelling, text, other.rank, other.match.decision))
    return found
