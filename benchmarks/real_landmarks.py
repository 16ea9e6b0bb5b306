"""Print the detector's figures on real scans, and on synthetic stand-ins for those that can't be had.

    python benchmarks/real_landmarks.py FOLDER

Scans and projects are written under FOLDER.
"""

import json
import shutil
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import stand_ins
from common import REAL_SCANS, SCANS, arguments, header, on_all_cores, row
from generators import DATA, cohort, kinect

from facegcn_gui.core.detection.detector import detect_landmarks
from facegcn_gui.core.errors import NoFaceError
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.landmarks.face_model import rigid_head_pose
from facegcn_gui.core.landmarks.points import CONFIDENT_MM, chance_within

DEVELOPMENT, TEST = [f"P{n:02d}" for n in range(1, 6)], [f"P{n:02d}" for n in range(6, 12)]
# The Kinect set's labels that iBUG has too, with their numbers in each.
KINECT_POINTS = {
    "right inner eye corner": (2, 39),
    "left inner eye corner": (4, 42),
    "nose tip": (8, 30),
    "right mouth corner": (11, 48),
    "left mouth corner": (13, 54),
}
RIGID_PAIRS = np.array([(39, 42), (36, 45), (39, 30), (42, 30), (27, 33), (31, 35), (36, 33), (45, 33)])
INNER = slice(len(ibug.JAW), None)
JAMES_REFERENCE_MM = 2.1 / np.sqrt(2)  # His points differ from their own mirror image by 2.1 mm.
BATCH = 50


def detect(mesh):
    """Return the points (68, 3) and their expected errors (68,), which are NaN if no face is found."""
    try:
        found = detect_landmarks(mesh)
    except NoFaceError:
        return np.full((ibug.COUNT, 3), np.nan), np.full(ibug.COUNT, np.nan)
    return found.points, found.expected_error_mm


def detect_mirrored(mesh):
    """Return the points that are found on the scan's mirror image, mirrored back."""
    flip = np.float32([-1, 1, 1])
    texture = mesh.texture and replace(mesh.texture, triangles=mesh.texture.triangles[:, ::-1].copy())
    mirrored = replace(mesh, vertices=mesh.vertices * flip, triangles=mesh.triangles[:, ::-1].copy(), texture=texture)
    return detect(mirrored)[0][ibug.MIRROR] * flip


def detect_file(path):
    mesh = read_scan(path)
    return *detect(mesh), detect_mirrored(mesh)


def detect_hand_held(task):
    mesh, truth = stand_ins.hand_held_scan(*task)
    return *detect(mesh), truth


def detect_real_skin(task):
    mesh, truth, _ = stand_ins.unseen_scan(task[0], stand_ins.Scanner.STUDIO, task[1])
    return *detect(mesh), truth


def accepted_non_faces(task):
    return {name: np.isfinite(detect(mesh)[1]).any() for name, mesh in stand_ins.non_faces(*task).items()}


def columns(function, tasks):
    return [np.array(column) for column in zip(*on_all_cores(function, tasks), strict=True)]


def apart(a, b):
    return np.linalg.norm(a - b, axis=-1)


def found_count(expected):
    return f"{np.isfinite(expected).any(1).sum()} of {len(expected)}"


def calibration(errors, expected, reference_mm=0.0):
    """Compare the stated chance of being within 2 mm of a reference that has its own error with the share that is."""
    known = np.isfinite(errors)
    stated = chance_within(np.hypot(expected[known], reference_mm)).mean()
    return f"{stated:.2f} stated, {(errors[known] <= CONFIDENT_MM).mean():.2f} found"


@cache
def kinect_scans(folder):
    if not (folder / "kinect/points.npz").exists():
        kinect.main([str(folder / "kinect")])
    with np.load(folder / "kinect/points.npz") as labels:
        return dict(labels)


def depth_camera(options):
    labels = kinect_scans(options.folder)
    names = [name for name in labels if name[:3] in (DEVELOPMENT if options.development else TEST)][:: options.every]
    found, expected, mirrored = columns(detect_file, [options.folder / f"kinect/scans/{name}.obj" for name in names])
    row("Kinect: faces found", found_count(expected))
    has_face = np.isfinite(expected).any(1)
    found, expected, mirrored, names = (np.array(values)[has_face] for values in (found, expected, mirrored, names))
    labelled, people = np.array([labels[name] for name in names]), np.array([name[:3] for name in names])

    differences = apart(found, mirrored)[:, INNER]
    spread = f"{np.nanmean(differences):.2f} mm, 95th percentile {np.nanpercentile(differences, 95):.2f}"
    row("Kinect: 17-67 against the mirrored scan's", spread)

    def spread_mm(lengths):
        return np.mean([np.nanstd(lengths[people == person], 0, ddof=1) for person in set(people)])

    lengths = apart(found[:, RIGID_PAIRS[:, 0]], found[:, RIGID_PAIRS[:, 1]])
    row("Kinect: standard deviation of rigid distances within a person", f"{spread_mm(lengths):.2f} mm")

    theirs, ours = np.array(list(KINECT_POINTS.values())).T
    turns = np.array([rigid_head_pose(points).rotation for points in found])
    offsets = (found[:, ours] - labelled[:, theirs]) @ turns.transpose(0, 2, 1)
    usual = np.nanmedian(offsets, 0)  # Much of this is a difference in what the point is taken to mean.
    errors, scatter = apart(offsets, 0), apart(offsets, usual)
    for index, name in enumerate(KINECT_POINTS):
        medians = np.nanmedian(errors[:, index]), np.nanmedian(scatter[:, index])
        row(f"Kinect: median error, {name}", "{:.1f} mm; {:.1f} without the usual offset".format(*medians))
    # A length between two labels varies by sqrt(2) times a label's error along one axis.
    reference = np.sqrt(np.pi / 2) * spread_mm(apart(labelled[:, 2], labelled[:, 4])) / np.sqrt(2)
    title = f"Kinect: within 2 mm, without the usual offsets, allowing {reference:.1f} mm for the labels"
    row(title, calibration(scatter, expected[:, ours], reference))


def james(options):
    path = SCANS / REAL_SCANS["james"][0]
    [(found, expected, mirrored)] = on_all_cores(detect_file, [path])
    errors = apart(found, np.loadtxt(path.with_name("ibug68.csv"), delimiter=",", skiprows=1)[:, 1:])[28:]
    row("james: 28-67", f"{np.nanmean(errors):.2f} mm")
    row("james: 17-67 against the mirrored scan's", f"{np.nanmean(apart(found, mirrored)[INNER]):.2f} mm")
    title = f"james: 28-67 within 2 mm, allowing {JAMES_REFERENCE_MM:.1f} mm for the reference"
    row(title, calibration(errors, expected[28:], JAMES_REFERENCE_MM))


def synthetic(options):
    tasks = [(DATA, options.seed + number) for number in range(0, 52, options.every)]
    for title, function in (("hand-held scans", detect_hand_held), ("heads with unseen real skin", detect_real_skin)):
        found, expected, truth = columns(function, tasks)
        errors = apart(found, truth)[:, 27:]
        accuracy = f"27-67: {np.nanmean(errors):.2f} mm; within 2 mm: {calibration(errors, expected[:, 27:])}"
        row(f"Synthetic {title}", f"{found_count(expected)} found; {accuracy}")


def non_faces(options):
    results = on_all_cores(accepted_non_faces, [(DATA, options.seed + n) for n in range(0, 5, options.every)])
    accepted = Counter(name for result in results for name, is_accepted in result.items() if is_accepted)
    count = sum(map(len, results))
    row("Synthetic things that aren't faces", f"{count - accepted.total()} of {count} refused {dict(accepted) or ''}")


def command(*words):
    """Run the command line, and return its output and the seconds that it took."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "facegcn_gui", *words], check=True, stdout=subprocess.PIPE)
    return done.stdout, time.perf_counter() - start


def batches(options):
    folder = options.folder / "batches"
    shutil.rmtree(folder, ignore_errors=True)
    names = [name for name in kinect_scans(options.folder) if name[:3] in TEST]
    for name in np.random.default_rng(options.seed).choice(names, BATCH, replace=False):
        (folder / "real" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(options.folder / f"kinect/scans/{name}.obj", folder / f"real/{name}.obj")
    size = ["--subjects", "1", "--expressions", "Happy", "--frames", str(BATCH), "--seed", str(options.seed)]
    cohort.main([str(folder / "cohort"), *size])
    command("doctor")  # This compiles the detector's loops, so that neither batch pays for that.
    real, generated = (
        command("detect", folder / scans, "-p", folder / f"{name}.facegcn")[1]
        for name, scans in (("real", "real"), ("cohort", "cohort/scans"))
    )
    row(
        f"{BATCH} Kinect scans against {BATCH} cohort frames",
        f"{real:.1f} s and {generated:.1f} s: {real / generated:.1f} times",
    )
    entries = json.loads(command("review", folder / "real.facegcn", "--json")[0])
    row("Kinect: review entries for each scan", f"{len(entries) / BATCH:.1f}")


def main():
    cases = {case.__name__: case for case in (depth_camera, james, synthetic, non_faces, batches)}
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--development", action="store_true", help="use P01 to P05, in place of P06 to P11")
    parser.add_argument(
        "--every", type=int, default=1, help="take one scan in this many; 5 or 7 covers all expressions"
    )
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    options = parser.parse_args()
    header("Case", "Result")
    for name in options.only:
        cases[name](options)


if __name__ == "__main__":
    main()
