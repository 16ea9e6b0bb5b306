"""Plant faults among the Kinect set's own 15 points, and count those that the review and the contact sheet find.

The points of the frontal captures are made a scheme of the project's own, as a lab's hand-placed points would be.
"""

import shutil
import warnings
from pathlib import Path

import numpy as np
from common import arguments, header, row
from real_landmarks import DEVELOPMENT, TEST, kinect_scans

from facegcn_gui import api
from facegcn_gui.core.io.tables import write_table
from facegcn_gui.core.landmarks.review import Reason
from facegcn_gui.core.project.edits import move_point
from facegcn_gui.core.project.history import joined
from facegcn_gui.core.project.records import DETECTED
from facegcn_gui.core.workflows.contact_sheet import list_tiles
from facegcn_gui.core.workflows.review import Reviewer

STRAYS_MM = (6, 10, 15)
TRIALS = 40


def labelled_project(folder, people):
    labels = {name: own for name, own in kinect_scans(folder).items() if name[:3] in people and "pose" not in name}
    study = folder / f"own-review-{people[0]}"
    for name in labels:
        (study / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / f"kinect/scans/{name}.obj", study / f"{name}.obj")
    project = api.Project(study / "study.facegcn", create=True)
    api.detect(study, project)
    if "kinect" not in api.schemes(project):
        rows = (
            [*name.split("/"), 0, at, f"k{at}x", *place] for name in labels for at, place in enumerate(labels[name])
        )
        write_table(table := folder / "own-review.csv", ("subject", "sequence", "frame", "index", "name", *"xyz"), rows)
        api.add_scheme(project, table, name="kinect")
    return project


def planted(project, scheme, rng, fault):
    """Plants one fault on one scan, and returns whether it is flagged, its reason, and its place on the sheet."""
    sequence = project.catalogue.sequences()[rng.integers(len(project.catalogue.sequences()))]
    [frame], points = (
        project.catalogue.frames(sequence),
        api.landmarks(project, sequence.label, scheme="kinect")[0].points,
    )
    first, second = rng.choice(np.flatnonzero(np.isfinite(points[:, 0])), 2, replace=False)
    if fault == "swap":
        moves = {first: points[second], second: points[first]}
    else:
        angle = rng.uniform(0, 2 * np.pi)
        moves = {first: points[first] + fault * np.array([np.cos(angle), np.sin(angle), 0])}
    project.history.apply(joined("", (move_point(frame, scheme.points[at], place, "") for at, place in moves.items())))
    reviewer, wrong = Reviewer(project, DETECTED, scheme), [scheme.points[at] for at in moves]
    entries = [entry for entry in reviewer.entries(sequence) if entry.is_flag and entry.point in wrong]
    rank = [tile.sequence.id for tile in list_tiles(reviewer, first)].index(sequence.id)
    project.history.undo()
    return bool(entries), any(entry.code == Reason.SWAPPED for entry in entries), rank


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--development", action="store_true", help="use P01 to P05, and not P06 to P11")
    options, rng = parser.parse_args(), np.random.default_rng(0)
    warnings.simplefilter("ignore")
    with labelled_project(options.folder, sorted(DEVELOPMENT if options.development else TEST)) as project:
        scheme, scans = api.schemes(project)["kinect"], len(project.catalogue.sequences())
        flags = [entry for entry in api.review(project, scheme="kinect") if entry.is_flag and entry.is_about_point]
        header("Fault", "Flagged", "Called a swap", "Among the first three close-ups")
        swaps = sum(entry.code == Reason.SWAPPED for entry in flags)
        row("None planted", f"{len(flags)} of {scans * len(scheme.points)} points", str(swaps), "")
        for fault in (*STRAYS_MM, "swap"):
            flagged, swapped, ranks = np.array([planted(project, scheme, rng, fault) for _ in range(TRIALS)]).T
            title = "Two points swapped" if fault == "swap" else f"A point moved {fault} mm"
            row(title, *(f"{count} of {TRIALS}" for count in (flagged.sum(), swapped.sum(), (ranks < 3).sum())))


if __name__ == "__main__":
    main()
