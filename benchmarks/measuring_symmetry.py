"""Measure the asymmetry of perfectly symmetric faces, and how steady the head frame is, against the true pose."""

import tempfile
from pathlib import Path

import numpy as np
from common import arguments, header, on_all_cores, row
from generators import cohort
from generators.scanner import BOTTOM, TOP, capture
from generators.writers import write_ply
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from facegcn_gui import api
from facegcn_gui.core.geometry.alignment import fit_similarity
from facegcn_gui.core.registration.regions import REGIONS

VIEWS = [(0, 0, 0), (10, 20, 0), (-12, -25, 8), (5, 35, -10)]  # of the head before the scanner, in degrees


def write_symmetric(task):
    """The scan is then turned at random in its file. Its paint isn't symmetric, and nor are its mesh and its noise."""
    folder, seed, person, view = task
    model, rng = cohort.model(), np.random.default_rng([seed, person])
    face = model["mean"] + np.tensordot(rng.normal(size=100), model["identity"], 1)
    face = (face + face[KDTree(model["mean"]).query(model["mean"] * [-1, 1, 1])[1]] * [-1, 1, 1]) / 2
    points = Rotation.from_euler("xyz", VIEWS[view], degrees=True).apply(face - [0, 0, 60])
    scanner = cohort.ModelScanner(
        points, cohort.paint_albedo(rng), np.full(3, 60), np.array([0.3, 0.1, 0.95]), np.ones(3)
    )
    marks, rng = points[model["ibug68"]], np.random.default_rng([seed, person, view])
    frame = capture(
        scanner, rng, limits=(-70, BOTTOM, TOP), noise=0.15, textured=False, ibug68=marks, skin=marks, intensity=0
    )
    frame.vertices[:] = Rotation.random(random_state=rng).apply(frame.vertices)
    write_ply(frame, _made(folder / f"P{person}/view{view}/0.ply"))


def write_visit(task):
    """Writes the apex of one expression with a palsy, or a still face. Returns the head's true turn."""
    folder, seed, person, expression, is_still = task
    _, frame = cohort.scan(seed, person, expression, 2, textured=False, still=is_still, palsy=True)
    write_ply(frame, _made(folder / f"P{person}/{expression}{'Still' if is_still else ''}/0.ply"))
    return frame.head_pose[:, :3]


def _made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def detected(folder):
    api.detect(folder, folder.with_suffix(".facegcn"), layout="{subject}/{sequence}/{frame}")
    return folder.with_suffix(".facegcn")


def symmetric_faces(folder, seed, people):
    on_all_cores(write_symmetric, [(folder, seed, *one) for one in np.ndindex(people, len(VIEWS))])
    results = api.measure(detected(folder), add=[f"asymmetry:{region}" for region in REGIONS])
    values = np.reshape([one.summary.rest for one in results], (-1, len(REGIONS)))
    header(f"Asymmetry of {len(values)} scans of symmetric faces, mm", *REGIONS)
    for title, summary in (("Mean", np.nanmean), ("Worst", np.nanmax)):
        row(title, *(f"{value:.2f}" for value in summary(values, 0)))


def steadiness(folder, seed, people):
    visits = [("Happy", True), ("Sad", True), ("Happy", False)]
    tasks = [(folder, seed, person, *visit) for person in range(people) for visit in visits]
    turns, project, errors = on_all_cores(write_visit, tasks), detected(folder), []
    for (*_, person, expression, is_still), turn in zip(tasks, turns, strict=True):
        label = f"P{person}/{expression}{'Still' if is_still else ''}"
        [shape], [found] = api.align(project, sequences=label), api.landmarks(project, label).values()
        errors.append(Rotation.from_matrix(fit_similarity(found.points, shape.points).rotation @ turn))
    header(f"Change of the head frame in {people} people, degrees: mean, worst", "Pitch", "Yaw", "Roll")
    for title, other in (("From one visit to another", 1), ("From rest to a smile with a palsy", 2)):
        pairs = zip(errors[::3], errors[other::3], strict=True)
        angles = abs(np.degrees([(second * first.inv()).as_rotvec() for first, second in pairs]))
        row(title, *(f"{one.mean():.2f}, {one.max():.2f}" for one in angles.T))


def main():
    parser = arguments(__doc__)
    parser.add_argument("--people", type=int, default=6)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        symmetric_faces(Path(folder, "symmetric"), options.seed, options.people)
        print()
        steadiness(Path(folder, "visits"), options.seed, options.people)


if __name__ == "__main__":
    main()
