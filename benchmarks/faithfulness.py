"""Cut the region that the evidence ranks first out of a probe's scans, rerun the matcher, and compare with others.

The region's triangles are removed and its landmarks marked missing. Uses the folder of diagnosis.py.

python benchmarks/faithfulness.py COHORT.py FOLDER
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from common import arguments, header, on_all_cores, row
from diagnosis import METHODS, matches, prepared

from facegcn_gui import api
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.landmarks.face_model import completed, head_pose
from facegcn_gui.core.matching.features.describers import DESCRIBERS
from facegcn_gui.core.matching.matcher import Sample
from facegcn_gui.core.matching.regions import REGIONS, region_of
from facegcn_gui.core.workflows.features import Order, load_face

RANDOM_REGIONS = 3


def margin_without(task):
    explanation, region = task
    run, method, features = explanation.rerun, explanation.case.method, []
    for frame in run.probe.frames:
        surface, points = load_face(Order(frame, ()))
        mesh, pose = surface.mesh, head_pose(points)
        kept = (region_of(pose(mesh.vertices)) != region)[mesh.triangles].all(1)
        points = completed(np.where((region_of(pose(points)) == region)[:, None], np.nan, points))
        features.append(
            DESCRIBERS[method.describers[0]].describe(Surface(replace(mesh, triangles=mesh.triangles[kept])), points)
        )
    scores = method.matcher().rank(run.model.arrays, Sample(features, run.probe.expression_mm))
    first, second = (scores[run.model.subjects.index(name)] for name in run.pair)
    return first - second


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--people", type=int, default=30)
    options = parser.parse_args()
    project, rng = prepared(options)[1], np.random.default_rng(options.seed)
    api.train(project, "facegcn")
    probes = [one for one in project.sequences() if not one.enrolled][::2]
    header("Method", "Probes", "Top region moves the margin", "A random region", "Ratio", "The way that was predicted")
    for method in METHODS:
        tasks, amounts = [], []
        for explanation in (one for probe in probes for one in matches(project, probe, [method])):
            parts = np.array([part.amount for part in explanation.evidence.splits["region"][: len(REGIONS)]])
            explanation = replace(explanation, rerun=replace(explanation.rerun, gallery=[]))
            regions = [abs(parts).argmax(), *rng.choice(len(REGIONS), RANDOM_REGIONS, replace=False)]
            tasks += [(explanation, region) for region in regions]
            amounts.append(parts[regions[0]])
        moves = np.subtract(on_all_cores(margin_without, tasks), [one.margin for one, _ in tasks]).reshape(
            len(probes), -1
        )
        top, random = abs(moves[:, 0]).mean(), abs(moves[:, 1:]).mean()
        row(
            method,
            str(len(probes)),
            f"{top:.4f}",
            f"{random:.4f}",
            f"{top / random:.1f}",
            f"{(moves[:, 0] * amounts < 0).mean():.0%}",
        )


if __name__ == "__main__":
    main()
