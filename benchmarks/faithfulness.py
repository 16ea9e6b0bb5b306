"""Cut each region in turn out of a probe's scans, rerun the matcher, and see how far the margin moves.

The region's triangles are removed and its landmarks marked missing. Face-GCN and `best` are also tried with only
the region's features blanked, as a hole distorts those round it too. Two margins are tried: the true person's over the
runner-up, and the narrow one between the runner-up and the third, which is more like a failure's.
Uses the folder of diagnosis.py.

python benchmarks/faithfulness.py FOLDER
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from common import arguments, header, on_all_cores, row
from diagnosis import METHODS, matches, prepared

from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.landmarks.augmentation import average_nodes
from facegcn_gui.core.landmarks.face_model import completed, head_pose
from facegcn_gui.core.matching.extraction import FeatureRequest, load_face
from facegcn_gui.core.matching.features.describers import DESCRIBERS
from facegcn_gui.core.matching.features.regions import REGIONS, region_of
from facegcn_gui.core.matching.methods.matcher import Sample
from facegcn_gui.core.matching.methods.registry import method_named
from facegcn_gui.core.matching.training import evidence, samples_for

MARGINS = {"true person's": [1, 0], "narrow": [1, 2]}  # places in the ranking


def cut(surface, points, region):
    mesh, pose = surface.mesh, head_pose(points)
    kept = (region_of(pose(mesh.vertices)) != region)[mesh.triangles].all(1)
    points = completed(np.where((region_of(pose(points)) == region)[:, None], np.nan, points))
    return Surface(replace(mesh, triangles=mesh.triangles[kept])), points


def blank(sample, method, region):
    features = sample.features()
    features[np.s_[:, region_of(average_nodes()) == region] if method.is_network else np.s_[:, :, region]] = np.nan
    return features


def scores_without(task):
    """(regions, people)."""
    method, model, probe, blanked = task
    faces = [] if blanked else [load_face(FeatureRequest(frame, ())) for frame in probe.frames]
    matcher, rows = method.matcher(), []
    for region in range(len(REGIONS)):
        if blanked:
            features = blank(blanked, method, region)
        else:
            features = [DESCRIBERS[method.describers[0]].describe(*cut(*face, region)) for face in faces]
        rows.append(matcher.rank(model.arrays, Sample(features, probe.expression_mm)))
    return np.array(rows)


def report(title, runs, samples, scores, places):
    parts, moves = [], []
    for run, sample, without in zip(runs, samples, scores, strict=True):
        pair = [run.match.candidates[place].subject for place in places]
        amounts = [part.amount for part in evidence(run.model, sample, *pair, Job()).splits["region"]]
        first, second = (without[:, run.model.subjects.index(name)] for name in pair)
        parts.append(amounts[: len(REGIONS)])
        moves.append(first - second - sum(amounts))
    parts, moves = np.array(parts), np.array(moves)
    top, random = (np.arange(len(parts)), abs(parts).argmax(1)), abs(moves).mean()
    ratios = (f"{move.mean() / random:.1f}" for move in (abs(moves[top]), abs(moves).max(1)))
    row(*title, *ratios, f"{(moves[top] * parts[top] < 0).mean():.0%}")


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--people", type=int, default=30)
    parser.add_argument("--methods", nargs="*", default=METHODS[:4])
    options = parser.parse_args()
    project = prepared(options)[1]
    probes = [one for one in project.catalogue.sequences() if not one.enrolled][::2]
    header("Method", "Margin", "Top-ranked region over a random one", "The most for any", "The way that was predicted")
    for method in map(method_named, options.methods):
        runs = [one.rerun for probe in probes for one in matches(project, probe, [method])]
        samples = samples_for(project, method, [run.probe for run in runs], Job())
        for blanked in (False, True) if method.name in ("facegcn", "best") else (False,):
            tasks = [(method, run.model, run.probe, blanked and one) for run, one in zip(runs, samples, strict=True)]
            scores = on_all_cores(scores_without, tasks)
            for margin, places in MARGINS.items():
                report((method.spelling + ", blanked" * blanked, margin), runs, samples, scores, places)


if __name__ == "__main__":
    main()
