"""Rerun a paper's experiments on a data set. They are listed in `resources/experiments.json`."""

from collections.abc import Iterator

from ..errors import FaceGCNError
from ..exchange.importing import BND_SET, import_bnd_files
from ..jobs.job import Job
from ..matching.sampling import Sampling
from ..project.project import Project
from ..shipped import shipped_json
from .evaluate import evaluate
from .protocols import Options
from .result import Evaluation

PAPERS = shipped_json("experiments.json")


def check_paper(paper: str) -> None:
    if paper not in PAPERS:
        raise FaceGCNError(f"there is no paper '{paper}': choose from {', '.join(PAPERS)}")


def reproduce(project: Project, paper: str, frames: int, job: Job) -> Iterator[tuple[str, Evaluation]]:
    """Each experiment's title and result. The data set's own annotations are used where the paper used them."""
    sampling = Sampling(frames=frames)
    if PAPERS[paper]["annotated"]:
        import_bnd_files(project, project.catalogue.sequences(), job)
        sampling = Sampling(BND_SET, frames) if BND_SET in project.sets.names() else sampling
    for title, experiment in PAPERS[paper]["experiments"].items():
        options = Options(**experiment.get("options", {}))
        yield (
            title,
            evaluate(project, experiment["method"], PAPERS[paper]["protocol"], options, sampling=sampling, job=job),
        )
