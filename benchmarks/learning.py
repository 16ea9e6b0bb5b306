"""Print how well a lab's own points are learnt from examples, on people who weren't examples.

    python benchmarks/learning.py FOLDER [--develop]

Scans and projects are written under FOLDER. The examples are imported as a landmark file, and then placed.
"""

import csv
import shutil
import time
from pathlib import Path

import numpy as np
from common import arguments, as_mesh, header, on_all_cores, row
from generators import cohort, kinect
from generators.writers import write_ply

from facegcn_gui import api
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.landmarks.face_model import rigid_head_pose

PEOPLE, EXAMPLES = 30, 10
CONVENTION_MM, CLICK_MM = 3.0, 0.5
OF_THE_68 = [19, 24, 27, 30, 31, 35, 36, 45, 48, 54]
KINECT_EXAMPLES, KINECT_TRIED = (26, 27), (26, 24, 27, 20, 33, 7, 46)
KINECT_GROUPS = {
    "outer eye corners": [0, 6],
    "inner": [2, 4],
    "lids": [1, 3, 5, 7],
    "nose": [8, 9, 10],
    "mouth": [11, 12, 13, 14],
}


def rated_scan(task):
    """Writes a person's scan, and returns where a rater with their own conventions means 20 points to be."""
    folder, seed, person = task
    [frame], rater = cohort.scan(seed, person, "Happy", 1, textured=False), np.random.default_rng(seed)
    (folder / f"S{person:02d}").mkdir(parents=True, exist_ok=True)
    write_ply(frame, folder / f"S{person:02d}" / "neutral.ply")
    places = np.vstack([frame.ibug68[OF_THE_68], frame.skin[rater.choice(len(frame.skin), 10, replace=False)]])
    angles = rater.uniform(0, 2 * np.pi, len(places))
    offsets = CONVENTION_MM * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    surface = Surface(as_mesh(frame))
    meant = surface.closest(places + offsets @ rigid_head_pose(frame.ibug68).rotation)[0]
    noise = np.random.default_rng([seed, person]).normal(0, CLICK_MM / np.sqrt(2), meant.shape)
    return meant, surface.closest(meant + noise)[0]


def placed_errors(folder, examples, truth):
    """Each error (scans, points) once `examples` are imported and placed. Both are by subject and sequence."""
    detected, project, table = folder / "detected.facegcn", folder / "placed.facegcn", folder / "examples.csv"
    api.detect(folder / "scans", detected)
    shutil.copy(detected, project)
    with table.open("w", newline="") as file:
        rows = ([*key, 0, at, f"mark {at + 1}", *place] for key in examples for at, place in enumerate(examples[key]))
        csv.writer(file).writerows([["subject", "sequence", "frame", "index", "name", *"xyz"], *rows])
    api.import_landmarks(project, table, name="lab")
    start = time.perf_counter()
    lessons = api.place(project, landmark_set="lab").lessons.values()
    seconds = time.perf_counter() - start
    found = [next(iter(api.landmarks(project, "/".join(key), landmark_set="lab").values())).points for key in truth]
    errors = np.linalg.norm(np.subtract(found, [*truth.values()]), axis=2)
    expected = np.nanmean([one.after_mm for one in lessons]) if len(examples) > 1 else np.nan
    looks = sum(one.convention.pattern is not None for one in lessons)
    missing = np.isnan(found)[..., 0].mean()
    return errors, (
        f"{np.nanmean(errors):.2f} mm",
        f"{expected:.2f} mm",
        str(looks),
        f"{missing:.1%}",
        f"{seconds:.0f} s",
    )


def simulated_rater(folder, seed):
    rated = on_all_cores(rated_scan, [(folder / "scans", seed, person) for person in range(PEOPLE)])
    keys = [(f"S{person:02d}", "neutral") for person in range(PEOPLE)]
    truth = {key: meant for key, (meant, _) in zip(keys[EXAMPLES:], rated[EXAMPLES:], strict=True)}
    clicks = {key: clicked for key, (_, clicked) in zip(keys, rated, strict=True)}
    for count in (1, 3, EXAMPLES):
        row(f"Cohort, {count} examples", *placed_errors(folder, {key: clicks[key] for key in keys[:count]}, truth)[1])
    careless = {key: clicks[key] for key in keys[:EXAMPLES]} | {keys[0]: clicks[keys[0]][::-1]}
    row("The same, one with its points in reverse", *placed_errors(folder, careless, truth)[1])


def kinect_set(folder, meshed, develop):
    """While developing, P01 to P05 are tried in turn with the other four as examples."""
    if not (meshed / "points.npz").exists():
        kinect.main([str(meshed)])
    labels, people = np.load(meshed / "points.npz"), [f"P{number:02d}" for number in range(1, 6 if develop else 12)]
    points = {}
    for person in people:
        (folder / "scans" / person).mkdir(parents=True, exist_ok=True)
        for capture in KINECT_TRIED:
            for path in (meshed / "scans" / person).glob(f"{kinect.title(capture)}.*"):
                shutil.copy2(path, folder / "scans" / person)
            points[person, kinect.title(capture)] = labels[f"{person}/{kinect.title(capture)}"]
    errors, titles = [], [kinect.title(capture) for capture in KINECT_EXAMPLES]
    for tried in [[person] for person in people] if develop else [people[5:]]:
        examples = {key: one for key, one in points.items() if key[0] not in tried and key[1] in titles}
        own, cells = placed_errors(folder, examples, {key: one for key, one in points.items() if key[0] in tried})
        row(f"Kinect set, {', '.join(tried)}", *cells)
        errors.append(own)
    errors = np.concatenate(errors)
    print(f"Kinect set: mean {np.nanmean(errors):.2f} mm, median {np.nanmedian(errors):.2f} mm")
    print(*(f"{name} {np.nanmean(errors[:, own]):.1f}" for name, own in KINECT_GROUPS.items()), sep=", ")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kinect", type=Path, help="where the Kinect set has been meshed; by default under FOLDER")
    parser.add_argument("--develop", action="store_true", help="use only the Kinect set's development people")
    options = parser.parse_args()
    header("Examples", "Mean error", "Expected", "Points found by their look", "Missing", "Time")
    simulated_rater(options.folder / f"rater{options.seed}", options.seed)
    meshed = options.kinect or options.folder / "meshed"
    kinect_set(options.folder / ("develop" if options.develop else "kinect"), meshed, options.develop)
