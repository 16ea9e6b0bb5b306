"""Print how well points follow the skin, from their true places on a sequence's first frame.

    python benchmarks/tracking.py FOLDER [--frames N] [--develop]

Scans and projects are written under FOLDER. The true places are imported as a landmark file, and then placed.
"""

import csv
import shutil
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from common import SCANS, arguments, header, on_all_cores, row
from generators import cohort
from generators.animate import animate
from generators.writers import write_sequence
from PIL import Image

from facegcn_gui import api
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.cache import cache_folder

ANIMATED = {
    "james": ("james/james.obj", "james/ibug68.csv"),
    "lee": ("lee-perry-smith/head_triangulated.obj", "lee-perry-smith/ibug8.csv"),
}
FEW_FRAMES = 12  # for the harder cases


@dataclass(frozen=True)
class Case:
    title: str
    takes: tuple[tuple[str, str], ...]  # subjects and sequences
    frames: int
    form: str = "obj"
    noise: float = 0.15
    restless: bool = False  # a new exposure and texture atlas on every frame
    step: int = 1  # keeps one frame in this many


def restless(frame, rng):
    """The frame with another exposure, and its texture turned and resized."""
    image = np.asarray(frame.texture) * rng.uniform(0.6, 1.15) * rng.normal(1, 0.04, 3)
    texture, uv = Image.fromarray(image.clip(0, 255).astype(np.uint8)), frame.uv
    for _ in range(rng.integers(4)):
        texture, uv = texture.transpose(Image.Transpose.ROTATE_90), np.column_stack([1 - uv[:, 1], uv[:, 0]])
    return replace(frame, texture=texture.resize([round(side * rng.uniform(0.8, 1.2)) for side in texture.size]), uv=uv)


def write_take(task):
    folder, case, seed, (subject, name) = task
    if (folder / "truth" / subject / f"{name}.npz").exists():
        return
    options, count, rng = (
        {"noise": case.noise, "textured": case.form == "obj"},
        case.frames * case.step,
        np.random.default_rng(seed),
    )
    if subject in ANIMATED:
        frames = animate(*(SCANS / path for path in ANIMATED[subject]), name, 45, count, seed=seed, **options)
    else:
        frames = cohort.scan(seed, int(subject[1:]), name, count, **options)
    kept = (restless(one, rng) if case.restless else one for at, one in enumerate(frames) if at % case.step == 0)
    write_sequence(kept, folder, subject, name, case.form)


def followed(project, truths):
    """Returns the errors of the points that are in view, their expected errors, and the errors on the last frames."""
    table, errors, expected, last = project.with_suffix(".csv"), [], [], []
    with table.open("w", newline="") as file:
        starts = {
            take: np.where(truth["skin_visible"][0, :, None], truth["skin"][0], np.nan)
            for take, truth in truths.items()
        }
        rows = ([*take, 0, at, f"skin {at}", *place] for take in starts for at, place in enumerate(starts[take]))
        csv.writer(file).writerows([["subject", "sequence", "frame", "index", "name", *"xyz"], *rows])
    api.import_landmarks(project, table, name="skin")
    api.place(project, landmark_set="skin")
    for take, truth in truths.items():
        found = list(api.landmarks(project, "/".join(take), landmark_set="skin").values())[1:]
        in_view = truth["skin_visible"][1:] & truth["skin_visible"][0]
        errors.append(np.linalg.norm([one.points for one in found] - truth["skin"][1:], axis=2)[in_view])
        expected.append(np.array([one.expected_error_mm for one in found])[in_view])
        last.append(errors[-1][-in_view[-1].sum() :])
    return map(np.concatenate, (errors, expected, last))


def after_one_correction(project, truths):
    """Returns the errors of the 68, less the jaw's, before and after all are corrected on the first frame."""
    errors = []
    with api.Project(project) as own:
        for take, truth in truths.items():
            sequence = own.catalogue.sequence("/".join(take))
            before, first = api.landmarks(own, sequence.label), own.catalogue.frames(sequence)[0]
            for point, place in zip(built_in_scheme("ibug68").points, truth["ibug68"][0], strict=True):
                own.history.apply(edits.move_point(first, point, place, ""))
            both = [[one.points for one in found.values()] for found in (before, api.landmarks(own, sequence.label))]
            counted = truth["visible"][1:] & ~np.isin(range(ibug.COUNT), ibug.JAW)
            errors.append(np.linalg.norm(both - truth["ibug68"], axis=3)[:, 1:][:, counted])
    return np.nanmean(np.concatenate(errors, 1), 1)


def measure(folder, case, seed, *, timed=False):
    on_all_cores(write_take, [(folder, case, seed, take) for take in case.takes])
    truths = {take: dict(np.load(folder / "truth" / take[0] / f"{take[1]}.npz")) for take in case.takes}
    (project := folder / "study.facegcn").unlink(missing_ok=True)
    shutil.rmtree(cache_folder(project.resolve()), ignore_errors=True)
    api.detect(folder / "scans", project)
    if timed:
        start = time.perf_counter()
        api.detect(folder / "scans", project, again=True)
        middle = time.perf_counter()
        count = sum(len(api.skins(project, "/".join(take))) for take in case.takes)
        detecting, tracking = 1000 * (middle - start) / count, 1000 * (time.perf_counter() - middle) / count
    errors, expected, last = followed(project, truths)
    figures = (np.nanmean(errors), np.nanpercentile(errors, 95), np.nanmean(expected))
    row(case.title, *(f"{one:.2f}" for one in figures), f"{np.isnan(errors).mean():.2%}", f"{np.nanmean(last):.2f}")
    if timed:
        print(f"A frame: {tracking:.0f} ms to track, {detecting:.0f} ms to detect: {tracking / detecting:.2f} times")
        print(
            "The 68 are {:.2f} mm off, and {:.2f} after one corrected frame".format(
                *after_one_correction(project, truths)
            )
        )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--frames", type=int, default=100, help="in each of the cohort's six sequences")
    parser.add_argument("--develop", action="store_true", help="use the motion takes that the tracker was tuned on")
    options = parser.parse_args()
    motions = ("Jaw", "Eyebrows") if options.develop else ("Cheeks", "Nose")
    animated = Case(
        "Animated scans", tuple((scan, take) for scan in ANIMATED for take in motions), min(60, options.frames)
    )
    people = Case("Cohort", tuple((f"S{at:02d}", name) for at, name in enumerate(cohort.EXPRESSIONS)), options.frames)
    few = (
        replace(animated, takes=animated.takes[::3], frames=FEW_FRAMES, step=3),
        replace(people, takes=people.takes[1::2], frames=FEW_FRAMES),
    )
    harder = {
        "every third frame, restless light and atlas, noise of 0.5 mm": {"restless": True, "noise": 0.5},
        "vertex colours only": {"form": "ply"},
        "no colour": {"form": "bare.obj"},
    }
    cases = [
        animated,
        people,
        *(replace(one, title=f"{one.title}, {title}", **how) for title, how in harder.items() for one in few),
    ]
    header("Sequences", "Mean (mm)", "95th percentile", "Expected", "Lost", "Last frame")
    for number, case in enumerate(cases):
        measure(
            options.folder / f"{options.seed}-{motions[0]}-{options.frames}-{number}",
            case,
            options.seed,
            timed=case is people,
        )
