"""Print the tables for the review queue.

python benchmarks/review.py FOLDER
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import REAL_SCANS, SCANS, arguments, header, on_all_cores, row
from generators import kinect
from review_cases import PEOPLE, write_case

from facegcn_gui import api
from facegcn_gui.core.detection.mouth_corners import grooves_beyond_corners_mm
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.landmarks.face_model import head_pose
from facegcn_gui.core.project.annotations import SequenceAnnotations
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.project.records import DETECTED
from facegcn_gui.core.workflows.review import review_sequence
from facegcn_gui.core.workflows.review_inputs import project_peers

NEAR_MM, WRONG_MM = 2.0, 3.0
MANY = 6  # An entry about a whole frame is right if this many of its points are over 2 mm off.
INNER = np.arange(ibug.COUNT) >= len(ibug.JAW)
PAST_BROWS = np.arange(ibug.COUNT) > ibug.BROWS[-1]
TITLES = {
    "spoilt": "Takes of 60 frames with planted faults",
    "palsy": "Sound takes of 8 to 20 frames, with palsy",
    "patched": "Stills and short takes with an eye patch",
    "stills": "Sound stills",
    "bare": "Smoothed stills without colour, most with shut eyes",
    "grins": "Stills of very broad smiles",
}
KINECT_CAPTURES = (2, 9, 12, 19, 23, 24, 25, 26, 27, 28, 29, 30, 33, 40, 44, 51)  # every pose and every expression


def share(hits, total):
    return f"{hits / total:.0%} of {total:,}" if total else "none"


def measure(path, folder):
    """Count entries, flags that are right, and errors that are flagged, against the truth."""
    counts = Counter()
    with Project(path) as project:
        entries = api.review(project)
        for sequence in project.catalogue.sequences():
            truth, frames = (
                np.load(folder / sequence.label / "truth.npz"),
                SequenceAnnotations(project, sequence).frames,
            )
            errors = np.linalg.norm([frame.core_points() for frame in frames] - truth["points"], axis=2)
            flagged, own = np.zeros(errors.shape, bool), [one for one in entries if one.sequence == sequence]
            for entry in (one for one in own if one.is_flag):
                numbers, index = [frame.number for frame in entry.frames], entry.point.ibug
                is_off = errors[entry.frame.number] > NEAR_MM
                flagged[numbers, slice(None) if index is None else index] = True
                counts.update(flags=1, right=int((is_off & INNER).sum() >= MANY if index is None else is_off[index]))
            wrong = (errors > WRONG_MM) & truth["visible"]
            kinds = {
                "inner": INNER,
                "at faults": INNER & truth["touched"],
                "nose, eyes and lips": PAST_BROWS,
                "jaw": ~INNER,
            }
            for kind, points in kinds.items():
                counts.update({kind: (wrong & points).sum(), (kind, "flagged"): (wrong & points & flagged).sum()})
            counts.update(entries=len(own), sequences=1)
    return counts


def cohort_table(options):
    titles = (
        "Entries each",
        "Flags over 2 mm off",
        "Errors over 3 mm flagged",
        "Those at faults",
        "Those of points 27-67",
        "The jaw's",
    )
    header("Synthetic case", *titles)
    for name, title in TITLES.items():
        counts = measure(options.folder / f"{name}.facegcn", options.folder / name)
        covered = (
            share(counts[kind, "flagged"], counts[kind])
            for kind in ("inner", "at faults", "nose, eyes and lips", "jaw")
        )
        row(title, f"{counts['entries'] / counts['sequences']:.1f}", share(counts["right"], counts["flags"]), *covered)


def caught(path, choose, rounds):
    """Move points on every frame of some sequences, and count those sequences in which one of the points is flagged.

    `choose(rng)` gives the points and their shifts in the head frame. The detector's own estimates are left as they
    were, so only the face's shape and surface can give the fault away. A sixth of the sequences are spoilt at a time.
    """
    hits, total, rng = 0, 0, np.random.default_rng(0)
    for turn in range(rounds):
        with Project(path, in_memory=True) as project:
            moved = {sequence: choose(rng) for sequence in project.catalogue.sequences()[turn % 6 :: 6]}
            for sequence, (indices, shifts) in moved.items():
                with project.history.together():
                    move_points(project, sequence, indices, shifts)
            peers = project_peers(project)
            for sequence, (indices, _) in moved.items():
                entries = review_sequence(SequenceAnnotations(project, sequence), peers)
                hits += any(one.is_flag and one.point.ibug in indices for one in entries)
        total += len(moved)
    return share(hits, total)


def move_points(project, sequence, indices, shifts):
    stored, scheme = project.sets.points(sequence), project.sets.scheme(DETECTED)
    surfaces = project.scans.surfaces(sequence.id)
    for frame in (one for one in project.catalogue.frames(sequence) if one.id in stored):
        found = stored[frame.id].findings
        points, pose = found.points.copy(), head_pose(found.points)
        points[indices] += shifts @ pose.rotation
        moved = replace(stored[frame.id], findings=replace(found, points=points))
        project.history.write(project.sets.storing(frame, DETECTED, scheme, moved))
        if np.isin(indices, ibug.MOUTH_CORNERS).any():
            grooves = grooves_beyond_corners_mm(read_scan(frame.path), points, pose)
            project.history.write(
                [project.scans.noting_surface(frame, replace(surfaces[frame.id], grooves_mm=grooves))]
            )


def one_point(distance):
    def choose(rng):
        angle = rng.uniform(0, 2 * np.pi)
        return [int(rng.integers(17, 68))], distance * np.array([[np.cos(angle), np.sin(angle), 0]])

    return choose


def corners_inside(distance):
    """Both corners of the mouth slide in along the lips, and take their neighbours half as far."""
    right = distance * np.outer([1, 1, 0.5, 0.5], [0.9, -0.2, 0.4])
    return lambda rng: ([48, 60, 49, 59, 54, 64, 53, 55], np.concatenate([right, right * [-1, 1, 1]]))


def lasting_table(options):
    header("Moved on every frame", "Flagged at 4 mm", "At 6 mm", "At 10 mm")
    for title, name, fault in (
        ("One point, in sound short takes", "palsy", one_point),
        ("One point, in sound stills", "stills", one_point),
        ("One point, in Kinect captures", f"kinect-{options.kinect}", one_point),
        ("Both corners of a broad smile, inwards", "grins", corners_inside),
        ("Both corners, in Kinect captures", f"kinect-{options.kinect}", corners_inside),
    ):
        rounds = 12 if name == "palsy" else 6
        row(title, *(caught(options.folder / f"{name}.facegcn", fault(distance), rounds) for distance in (4, 6, 10)))


def real_table(options):
    header("Real scans", "Entries each", "The most", "Flags each", "Listed as a whole")
    for title, name in (("Kinect captures", f"kinect-{options.kinect}"), ("The four scans", "real")):
        if name == "real" and options.kinect == "development":
            continue
        with Project(options.folder / f"{name}.facegcn") as project:
            entries, scans = api.review(project), len(project.catalogue.frames())
        most = max(Counter(entry.frame for entry in entries).values(), default=0)
        flags, whole = sum(one.is_flag for one in entries), sum(one.point.ibug is None for one in entries)
        row(f"{title} ({scans})", f"{len(entries) / scans:.1f}", str(most), f"{flags / scans:.1f}", str(whole))


def write_kinect(options, folder):
    people = range(1, 6) if options.kinect == "development" else range(6, 12)
    with TemporaryDirectory(dir=options.folder) as meshed:
        kinect.main([meshed, "--captures", *map(str, KINECT_CAPTURES)])
        folder.mkdir()
        for person in people:
            Path(meshed, "scans", f"P{person:02d}").rename(folder / f"P{person:02d}")


def main():
    tables = {"cohort": cohort_table, "lasting": lasting_table, "real": real_table}
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where the scans are written, about 1.5 GB; use one for each seed")
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--kinect", choices=("test", "development"), default="test", help="P06-P11 or P01-P05")
    parser.add_argument("--again", action="store_true", help="detect again, as after a change to the detector")
    options = parser.parse_args()
    on_all_cores(write_case, [(options, case, person) for case, people in PEOPLE.items() for person in range(people)])
    for name in TITLES:
        folder = options.folder / name
        api.detect(folder, f"{folder}.facegcn", layout="{subject}/{sequence}/{frame}", again=options.again)
    if not (folder := options.folder / f"kinect-{options.kinect}").exists():
        write_kinect(options, folder)
    api.detect(folder, f"{folder}.facegcn", again=options.again)
    for path, _ in REAL_SCANS.values() if options.kinect == "test" else ():
        api.detect(SCANS / path, options.folder / "real.facegcn", again=options.again)
    for name in options.only:
        tables[name](options)
        print()


if __name__ == "__main__":
    main()
