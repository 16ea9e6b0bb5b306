"""One HTML file, pictures included, for a case or an evaluation."""

from base64 import b64encode
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from ..colour_scale import coloured_by_sign
from ..diagnosis.comparison import DISTANCE_RANGE_MM, calmest, compared_frames, evidence_map
from ..diagnosis.explain import Explanation, explain
from ..diagnosis.rerun import Case, case_of
from ..difference.difference import measure_difference
from ..difference.pictures import face_picture
from ..errors import CancelledError, FaceGCNError
from ..evaluation.result import Evaluation
from ..io.atomic import replacing, require_suffix
from ..jobs.job import Job
from ..matching.pseudonyms import REAL_NAMES, DisplayNames, Pseudonyms
from ..project.project import Project
from ..shipped import shipped_bytes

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
    each = (compared_frames(run, one) for one in (None, *run.pair[::-1]))
    probe, *others = (frames[calmest(frames)].face(names) for frames in each if frames)
    differences, mesh = [measure_difference(probe, face) for face in others], probe.mesh_in(probe.head_pose)
    pictures = [(probe.title, face_picture(mesh))]
    pictures += [(one.after.title, face_picture(one.meshes[1])) for one in differences]
    if explanation.evidence:
        found = evidence_map(probe, explanation.evidence, tuple(map(names, run.pair)))
        caption = f"Red speaks {found.ends[1]}, blue {found.ends[0]}, up to {found.limit:.2g}"
        found = replace(found, vertices=probe.head_pose(found.vertices))
        pictures.append((caption, face_picture(mesh.without_colour(), found)))
    for one in differences:
        picture = face_picture(one.meshes[1].without_colour(), replace(one.map_on_after(), limit=DISTANCE_RANGE_MM))
        pictures.append((f"{one.after.title}, less the probe: RMS {one.rms_mm:.2f} mm", picture))
    return [(caption, _embedded(Image.fromarray(picture).reduce(3))) for caption, picture in pictures]


def _embedded(picture: Image.Image) -> str:
    picture.save(file := BytesIO(), "PNG")
    return f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
