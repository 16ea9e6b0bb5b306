"""Cut the region that the evidence ranks first out of a probe's scans, rerun the matcher, and compare with others.

The region's triangles are removed and its landmarks marked missing. Face-GCN and `best` are also tried with only
the region's features blanked, as a hole distorts those round it too. Two margins are tried: the true person's over the
runner-up, and the narrow one between the runner-up and the third, which is more like a failure's.
Uses the folder of diagnosis.py.

python benchmarks/faithfulness.py COHORT.py FOLDER
"""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from common import arguments, header, on_all_cores, row
from diagnosis import METHODS, matches, prepared

from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.landmarks.augmentation import average_nodes
from facegcn_gui.core.landmarks.face_model import completed, head_pose
from facegcn_gui.core.matching.features.describers import DESCRIBERS
from facegcn_gui.core.matching.matcher import Sample
from facegcn_gui.core.matching.regions import REGIONS, region_of
from facegcn_gui.core.workflows.matches.features import Order, load_face
from facegcn_gui.core.workflows.matches.train import evidence, samples_for
from facegcn_gui.core.workflows.running.jobs import Job

RANDOM_REGIONS = 3


def margin_without(task):
    explanation, region, pair, blanked = task
    run, method, features = explanation.rerun, explanation.case.method, []
    for frame in () if blanked else run.probe.frames:
        surface, points = load_face(Order(frame, ()))
        mesh, pose = surface.mesh, head_pose(points)
        kept = (region_of(pose(mesh.vertices)) != region)[mesh.triangles].all(1)
        points = completed(np.where((region_of(pose(points)) == region)[:, None], np.nan, points))
        features.append(
            DESCRIBERS[method.describers[0]].describe(Surface(replace(mesh, triangles=mesh.triangles[kept])), points)
        )
    if blanked:
        features = blanked.features()
        features[np.s_[:, region_of(average_nodes()) == region] if method.is_network else np.s_[:, :, region]] = np.nan
    scores = method.matcher().rank(run.model.arrays, Sample(features, run.probe.expression_mm))
    first, second = (scores[run.model.subjects.index(name)] for name in pair)
    return first - second


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--people", type=int, default=30)
    parser.add_argument("--methods", nargs="*", default=METHODS[:4])
    options = parser.parse_args()
    project, rng = prepared(options)[1], np.random.default_rng(options.seed)
    probes = [one for one in project.sequences() if not one.enrolled][::2]
    header("Method", "Margin", "Top region moves it by", "A random region by", "Ratio", "The way that was predicted")
    ways = [*((method, False) for method in options.methods), ("facegcn", True), ("best", True)]
    for (method, blank), places in product(ways, ((1, 0), (1, 2))):
        tasks, margins, amounts = [], [], []
        for explanation in (one for probe in probes for one in matches(project, probe, [method])):
            run = explanation.rerun
            pair = [run.match.candidates[place].subject for place in places]
            [sample] = samples_for(project, explanation.case.method, [run.probe], Job())
            parts = [part.amount for part in evidence(run.model, sample, *pair, Job()).splits["region"]]
            regions = [np.abs(parts[: len(REGIONS)]).argmax(), *rng.choice(len(REGIONS), RANDOM_REGIONS, replace=False)]
            tasks += [
                (replace(explanation, rerun=replace(run, gallery=[])), region, pair, blank and sample)
                for region in regions
            ]
            margins.append([sum(parts)])
            amounts.append(parts[regions[0]])
        moves = np.reshape(on_all_cores(margin_without, tasks), (len(probes), -1)) - margins
        top, random = abs(moves[:, 0]).mean(), abs(moves[:, 1:]).mean()
        kind = "narrow" if 2 in places else "true person's"
        row(
            method + ", blanked" * blank,
            kind,
            f"{top:.4f}",
            f"{random:.4f}",
            f"{top / random:.1f}",
            f"{(moves[:, 0] * amounts < 0).mean():.0%}",
        )


if __name__ == "__main__":
    main()
