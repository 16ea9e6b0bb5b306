"""Print the table for propagation and the simulated annotator.

python benchmarks/sequences.py FOLDER
"""

import shutil
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter

import numpy as np
from common import arguments, header, on_all_cores, row
from generators import cohort
from generators.writers import write_ply

from facegcn_gui import api
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.landmarks.points import EVERY_FRAME
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.annotations import SequenceAnnotations
from facegcn_gui.core.project.placement import place_frame
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.project.scan_loading import load_scan
from facegcn_gui.core.workflows.review import review_sequence
from facegcn_gui.core.workflows.review_inputs import project_peers

FRAMES = 100
NEAR_MM = 2.0


def write_sequence(task):
    """One person for each expression, as PLY, with the truth beside the scans."""
    options, person, expression = task
    folder = options.folder / "scans" / f"P{person}" / expression
    if (folder / "truth.npz").exists():
        return
    frames = list(cohort.scan(options.seed, person, expression, FRAMES, textured=False))
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames):
        write_ply(frame, folder / f"{number:03d}.ply")
    np.savez(folder / "truth", points=[one.ibug68 for one in frames], visible=[one.visible for one in frames])


@contextmanager
def fresh(options):
    """An uncorrected copy of the detected project, and each of its sequences with its truth."""
    with Project(shutil.copy(options.folder / "scans.facegcn", options.folder / "copy.facegcn")) as project:
        yield (
            project,
            [
                (one, dict(np.load(options.folder / "scans" / one.label / "truth.npz")))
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
    with fresh(options) as (project, sequences):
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


class Annotator:
    """A flawless person, who sees any error of over 2 mm, clicks the true place, and skips the jaw."""

    def __init__(self, project, sequence, truth, propagates):
        self.project, self.sequence, self.truth, self.propagates = project, sequence, truth, propagates
        self.clicks = self.looks = 0
        self.scans = [load_scan(frame) for frame in SequenceAnnotations(project, sequence).frames]

    def points(self, number):
        annotated = SequenceAnnotations(self.project, self.sequence)
        return place_frame(annotated.frames[number], annotated.scheme, self.scans[number]).core

    def corrects(self, frame, point, points):
        """Look at one point of a frame's `points`, and return whether it needed a click."""
        self.looks += 1
        place = self.truth["points"][frame.number, point.ibug]
        if not self.truth["visible"][frame.number, point.ibug] or np.linalg.norm(points[point.ibug] - place) <= NEAR_MM:
            return False
        reach = EVERY_FRAME if self.propagates else (frame.number, frame.number)
        self.project.history.apply(edits.move_point(frame, point, place, "", reach))
        self.clicks += 1
        return True

    def check_first_frame(self):
        frame, points = self.project.catalogue.frames(self.sequence)[0], self.points(0)
        for point in self.project.settings.scheme("ibug68").points[len(ibug.JAW) :]:
            self.corrects(frame, point, points)

    def work_through_queue(self):
        """Look only at the frame that each entry leads to. Accept the entry unless a click has cleared it."""
        peers, seen = project_peers(self.project), set()
        while True:
            entries = review_sequence(SequenceAnnotations(self.project, self.sequence), peers)
            if not (entries := [one for one in entries if one.point.ibug in range(len(ibug.JAW), ibug.COUNT)]):
                return
            entry = max(entries, key=lambda one: one.score_mm)
            is_new = (entry.frame, entry.point) not in seen
            seen.add((entry.frame, entry.point))
            if not (is_new and self.corrects(entry.frame, entry.point, self.points(entry.frame.number))):
                self.project.history.apply(edits.accept(entry.frames, entry.point, "", entry.frame))

    def result(self):
        """The clicks, the looks, and the shares of visible points that are within 2 mm: 17-67, and the jaw's."""
        annotated = SequenceAnnotations(self.project, self.sequence)
        points = [
            place_frame(one, annotated.scheme, scan).core
            for one, scan in zip(annotated.frames, self.scans, strict=True)
        ]
        near, visible = np.linalg.norm(points - self.truth["points"], axis=2) <= NEAR_MM, self.truth["visible"]
        parts = slice(len(ibug.JAW), None), slice(len(ibug.JAW))
        return self.clicks, self.looks, *(near[:, part][visible[:, part]].mean() for part in parts)


def annotator(options):
    both = Annotator.check_first_frame, Annotator.work_through_queue
    for title, steps, propagates in (
        ("No corrections", (), True),
        ("The review queue alone", both[1:], True),
        ("Every point of the first frame, then the queue", both, True),
        ("The same without propagation", both, False),
    ):
        results = []
        with fresh(options) as (project, sequences):
            for one in sequences:
                person = Annotator(project, *one, propagates)
                for step in steps:
                    step(person)
                results.append(person.result())
        clicks, looks, shares, jaws = np.array(results).T
        near = f"{shares.mean():.1%} within 2 mm (the least {shares.min():.1%}); {jaws.mean():.0%} of the jaw's"
        row(title, f"{clicks.mean():.1f} clicks in {looks.mean():.0f} looks; {near}")


def main():
    cases = {case.__name__: case for case in (propagation, annotator)}
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where the scans are written, about 0.8 GB; use one for each seed")
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    options = parser.parse_args()
    on_all_cores(write_sequence, [(options, *take) for take in enumerate(cohort.EXPRESSIONS)])
    api.detect(options.folder / "scans", options.folder / "scans.facegcn")
    header("Case", "Result")
    for name in options.only:
        cases[name](options)


if __name__ == "__main__":
    main()
