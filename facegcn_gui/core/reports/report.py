"""One HTML file, pictures included, for a case or an evaluation."""

from base64 import b64encode
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from ..colour_scale import coloured_by_sign
from ..diagnosis.comparison import DISTANCE_RANGE_MM, aligned_face, calmest, compared_frames, distance_map, evidence_map
from ..diagnosis.explain import Explanation, explain
from ..diagnosis.rerun import Case, case_of
from ..errors import CancelledError, FaceGCNError
from ..evaluation.result import Evaluation
from ..geometry.alignment import UNMOVED
from ..geometry.mesh import Mesh
from ..geometry.render import Camera, render
from ..io.atomic import replacing, require_suffix
from ..jobs.job import Job
from ..matching.pseudonyms import REAL_NAMES, DisplayNames, Pseudonyms
from ..project.project import Project
from ..shipped import shipped_bytes

CAMERA = Camera(pixels=480, span=220.0)
MAX_CASES_IN_FULL, MAX_CASES_LISTED, MAX_CANDIDATES = 5, 200, 5


@dataclass(frozen=True)
class Privacy:
    pseudonyms: bool = False
    faces: bool = True


def write_report(project: Project, what: Case | Evaluation, path: Path, privacy: Privacy, job: Job) -> Path:
    import jinja2

    require_suffix(path, ".html")
    recorded = [subject for subject, _ in what.sequences.values()] if isinstance(what, Evaluation) else []
    names = (
        Pseudonyms([*recorded, *(one.subject for one in project.catalogue.sequences())])
        if privacy.pseudonyms
        else REAL_NAMES
    )
    if isinstance(what, Case):
        content = {"cases": [_case(project, what, names, privacy, job)]}
    else:
        content = _evaluation(project, what, names, privacy, job)
    page = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(shipped_bytes("report.html").decode())
    scale = _embedded(Image.fromarray(coloured_by_sign(np.linspace(-1, 1, 100)[None])))
    with replacing(path) as temporary:
        temporary.write_text(page.render(content, scale=scale, range_mm=DISTANCE_RANGE_MM), "utf-8")
    return path


def _evaluation(project: Project, evaluation: Evaluation, names: DisplayNames, privacy: Privacy, job: Job) -> dict:
    from .charts import evaluation_figure

    figure, picture, cases = evaluation_figure([evaluation], names), BytesIO(), list[dict]()
    figure.savefig(picture, dpi=130)
    worst_of_each = {row.probe.sequence: row for row in reversed(evaluation.cases)}
    for row in evaluation.cases:
        if row.rank and row is worst_of_each[row.probe.sequence] and len(cases) < MAX_CASES_IN_FULL:
            try:
                cases.append(_case(project, case_of(evaluation, row), names, privacy, job))
            except CancelledError:
                raise
            except FaceGCNError:  # its scans have gone since; the table still lists it
                continue
    listed = [
        (row, evaluation.probe_name(row, names), names(row.rival) if row.rank else "")
        for row in evaluation.cases[:MAX_CASES_LISTED]
    ]
    return {
        "title": evaluation.title_for(names),
        "basis": " ".join([f"{evaluation.basis_for(names)}.", *evaluation.notes]),
        "figures": evaluation.figures(names),
        "evaluation": evaluation,
        "plots": _embedded(Image.open(picture)),
        "listed": listed,
        "cases": cases,
    }


def _case(project: Project, case: Case, names: DisplayNames, privacy: Privacy, job: Job) -> dict:
    from .charts import largest_parts

    explanation = explain(project, case, job, names)
    run, evidence = explanation.rerun, explanation.evidence
    splits = {kind: largest_parts(parts) for kind, parts in evidence.splits.items()} if evidence else {}
    return {
        "verdict": explanation.verdict(names),
        "basis": run.basis(names),
        "score_meaning": "as it was imported" if case.imported else case.method.family.score_meaning,
        "candidates": [(names(one.subject), one.score) for one in run.match.candidates[:MAX_CANDIDATES]],
        "threshold": run.match.threshold,
        "causes": explanation.causes,
        "note": explanation.note,
        "decided": explanation.decided,
        "opinions": explanation.opinions,
        "pair": [names(subject) for subject in run.pair],
        "margin": explanation.margin,
        "splits": {kind: (parts, max(abs(one.amount) for one in parts) or 1) for kind, parts in splits.items()},
        "pictures": _pictures(explanation, names) if privacy.faces else [],
    }


def _pictures(explanation: Explanation, names: DisplayNames) -> list[tuple[str, str]]:
    run = explanation.rerun
    first, *others = (
        frames[calmest(frames)] for frames in (compared_frames(run, one) for one in (None, *run.pair[::-1]))
    )
    probe = aligned_face(first)
    faces = [aligned_face(compared, probe) for compared in others]
    meshes = [
        (f"{names(compared.sampled.sequence)}, frame {compared.number}", face.mesh)
        for compared, face in zip([first, *others], [probe, *faces], strict=True)
    ]
    if explanation.evidence:
        meshes.append(
            (
                f"Red speaks for {names(run.pair[0])}, blue for {names(run.pair[1])}",
                evidence_map(probe, explanation.evidence),
            )
        )
    for compared, face in zip(others, faces, strict=True):
        meshes.append((f"{names(compared.sampled.sequence.subject)} less the probe", distance_map(face, probe)))
    return [(caption, _drawn(mesh)) for caption, mesh in meshes]


def _drawn(mesh: Mesh) -> str:
    return _embedded(Image.fromarray(render(mesh, UNMOVED, CAMERA).picture()).reduce(2))


def _embedded(picture: Image.Image) -> str:
    picture.save(file := BytesIO(), "PNG")
    return f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
