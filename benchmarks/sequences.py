"""Print the table for propagation, review and the simulated annotator.

python benchmarks/sequences.py COHORT.py FOLDER
"""

import shutil
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter

import numpy as np
from common import arguments, generator, header, on_all_cores, row
from faults import with_faults

from facegcn_gui import api
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.landmarks.points import EVERY_FRAME
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.annotations import SequenceAnnotations
from facegcn_gui.core.project.placement import load_scan, place_frame
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.workflows.review import review_sequence

FRAMES = 100
NEAR_MM, WRONG_MM, GOAL = 2.0, 3.0, 0.99


def write_sequence(task):
    """One person for each expression, as PLY, with the truth beside the scans."""
    options, kind, person, expression = task
    folder, cohort = options.folder / kind / f"P{person}" / expression, generator(options.cohort)
    if (folder / "truth.npz").exists():
        return
    frames, touched = list(cohort.scan(options.seed, person, expression, FRAMES, textured=False)), 0
    if kind == "spoilt":
        frames, touched = with_faults(frames, np.random.default_rng([options.seed, person]))
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames):
        cohort.write_ply(frame, folder / f"{number:03d}.ply")
    np.savez(
        folder / "truth",
        points=[one.ibug68 for one in frames],
        visible=[one.visible for one in frames],
        touched=touched,
    )


@contextmanager
def fresh(options, kind):
    """An uncorrected copy of the detected project, and each of its sequences with its truth."""
    with Project(shutil.copy(options.folder / f"{kind}.facegcn", options.folder / "copy.facegcn")) as project:
        yield (
            project,
            [
                (one, dict(np.load(options.folder / kind / one.label / "truth.npz")))
                for one in project.catalogue.sequences()
            ],
        )


def exported(project, sequence):
    return np.array([marks.points for marks in api.landmarks(project, sequence.label).values()])


def errors(points, truth):
    """(frames, 68); NaN where the point isn't visible or is on the jaw, and infinite where it is missing."""
    distances = np.nan_to_num(np.linalg.norm(points - truth["points"], axis=2), nan=np.inf)
    return np.where(truth["visible"] & (np.arange(68) >= 17), distances, np.nan)


def mean(distances):
    return distances[np.isfinite(distances)].mean()


def propagation(options):
    before, after, peaks, blinks, seconds = [], [], [], [], []
    with fresh(options, "clean") as (project, sequences):
        for sequence, truth in sequences:
            detected = exported(project, sequence)
            before.append(errors(detected, truth)[1:])
            for point in project.settings.scheme("ibug68").points:
                project.history.apply(
                    edits.move_point(project.catalogue.frames(sequence)[0], point, truth["points"][0, point.ibug], "")
                )
            start = perf_counter()
            SequenceAnnotations(project, sequence)
            seconds.append(perf_counter() - start)
            points = exported(project, sequence)
            after.append(errors(points, truth)[1:])
            for a, b in ((48, 54), (51, 57), (19, 36)):
                found, true = (np.linalg.norm(one[:, a] - one[:, b], axis=1) for one in (points, truth["points"]))
                peak = abs(true - true[0]).argmax()
                peaks += [(found[peak] - found[0]) / (true[peak] - true[0])] * int(abs(true[peak] - true[0]) > 3)
            for lid in ibug.UPPER_LIDS:
                *found, true = (
                    (one - one[0])[:, lid] - (one - one[0])[:, 28:31].mean(1)
                    for one in (detected, points, truth["points"])
                )
                shut = np.where(truth["visible"][:, lid], true[:, 1], np.inf).argmin()
                blinks.append([one[shut] @ true[shut] / (true[shut] @ true[shut]) for one in found])
    for title, distances in (("Detection alone", np.array(before)), ("Frame 0 set to the truth", np.array(after))):
        spread = f"95th percentile {np.percentile(distances[np.isfinite(distances)], 95):.2f}"
        row(f"{title}, other frames", f"{mean(distances):.2f} mm, {spread}; {np.isinf(distances).mean():.2%} missing")
    gains = (
        f"{one.name} {mean(a):.2f} to {mean(b):.2f}" for (one, _), a, b in zip(sequences, before, after, strict=True)
    )
    row("By expression", ", ".join(gains))
    seen, kept = np.nanmean(blinks, 0)
    row(
        "Movement kept",
        f"{np.nanmean(peaks):.0%} of peaks; {kept:.0%} of a blink, of which detection alone has {seen:.0%}",
    )
    row("Propagating all 68 points over 100 frames", f"{1000 * np.median(seconds):.0f} ms")


def review(options):
    scores, distances, touched = [], [], []
    with fresh(options, "spoilt") as (project, sequences):
        for sequence, truth in sequences:
            scores.append(np.zeros((FRAMES, 68)))
            for entry in review_sequence(SequenceAnnotations(project, sequence)):
                scores[-1][[frame.number for frame in entry.frames], entry.point.ibug] = entry.score_mm
            distances.append(
                np.where(truth["visible"], np.linalg.norm(exported(project, sequence) - truth["points"], axis=2), 0)
            )
            touched.append(truth["touched"])
    for title, first in (("17-67", 17), ("all 68", 0)):
        ranked, wrong = np.array(scores)[..., first:].ravel(), np.array(distances)[..., first:].ravel() > WRONG_MM
        top = np.argsort(-ranked, kind="stable")[: len(ranked) // 10]
        found = f"{(wrong & (ranked > 0))[top].sum() / wrong.sum():.0%} of {wrong.sum()} errors above 3 mm"
        caused = wrong & np.array(touched)[..., first:].ravel()
        found += f", and {(caused & (ranked > 0))[top].sum() / caused.sum():.0%} of the {caused.sum()} at faults"
        row(f"Top tenth of the queue, {title}, faults on {np.mean(touched):.1%} of points", found)


def annotate(project, sequence, truth, propagates):
    """Clicks and looks until the goal is met or the queue is empty, and the share that is then within 2 mm.

    The annotator takes the top entry and finds its worst frame. They click the true place if it is over 2 mm off, and
    otherwise accept the entry.
    """
    clicks = looks = 0
    surfaces = [load_scan(frame) for frame in SequenceAnnotations(project, sequence).frames]
    distances, changed = np.zeros((FRAMES, 68)), range(FRAMES)
    while True:
        annotated = SequenceAnnotations(project, sequence)
        if changed:
            points = np.array(
                [
                    place_frame(one, annotated.scheme, loaded).core
                    for one, loaded in zip(annotated.frames, surfaces, strict=True)
                ]
            )
            distances = errors(points, truth)
        share = (distances[~np.isnan(distances)] <= NEAR_MM).mean()
        queue = [entry for entry in review_sequence(annotated) if entry.point.ibug in range(17, 68)]
        if share >= GOAL or not queue:
            return clicks, looks, share
        entry, looks = max(queue, key=lambda one: one.score_mm), looks + 1
        frame = max(entry.frames, key=lambda one: np.nan_to_num(distances[one.number, entry.point.ibug]))
        changed = distances[frame.number, entry.point.ibug] > NEAR_MM
        if changed:
            reach = EVERY_FRAME if propagates else (frame.number, frame.number)
            project.history.apply(
                edits.move_point(frame, entry.point, truth["points"][frame.number, entry.point.ibug], "", reach)
            )
            clicks += 1
        else:
            project.history.apply(edits.accept(entry.frames, entry.point, "", frame))


def annotator(options):
    for title, propagates in (("with propagation", True), ("without", False)):
        with fresh(options, "clean") as (project, sequences):
            clicks, looks, shares = np.array([annotate(project, *one, propagates) for one in sequences]).T
        reached = f"{(shares >= GOAL).sum()} of {len(shares)} reach 99%, the least {shares.min():.1%}"
        row(
            f"Annotator {title}, per 100 frames",
            f"{clicks.mean():.0f} clicks (most {clicks.max():.0f}) in {looks.mean():.0f} looks; {reached}",
        )


def main():
    cases = {case.__name__: case for case in (propagation, review, annotator)}
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where the scans are written, about 1.6 GB; use one for each seed")
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    options = parser.parse_args()
    for kind in ("clean", "spoilt"):
        on_all_cores(
            write_sequence, [(options, kind, *take) for take in enumerate(generator(options.cohort).EXPRESSIONS)]
        )
        api.detect(options.folder / kind, options.folder / f"{kind}.facegcn")
    header("Case", "Result")
    for name in options.only:
        cases[name](options)


if __name__ == "__main__":
    main()
