"""Measure peak displacement, speed and onset against the truth, on the cohort with a palsy and on animated scans."""

from pathlib import Path

import numpy as np
from common import SCANS, arguments, header, on_all_cores, row
from generators import cohort
from generators.animate import animate
from generators.writers import write_sequence

from facegcn_gui import api
from facegcn_gui.core.landmarks.schemes import Scheme, anchor_point
from facegcn_gui.core.project.annotations import annotations
from facegcn_gui.core.project.edits import move_point
from facegcn_gui.core.project.placement import frame_skin
from facegcn_gui.core.project.scheme_edits import save_scheme

FPS, SCHEME, CLICKED = 30, "benchmark", "clicked_"
CORNERS = {"left_mouth_corner": 54, "right_mouth_corner": 48}
CHEEKS = {"upper": (45, 0), "lower": (42, -28)}  # sideways and up from the nose's tip, in millimetres
ANIMATED = {
    "james": ("james/james.obj", "james/ibug68.csv"),
    "lee": ("lee-perry-smith/head_triangulated.obj", "lee-perry-smith/ibug8.csv"),
}
MOVES_MM = 3.0  # Speed and onset are judged on points that truly move this far.


def write_take(task):
    folder, seed, frames, subject, name = task
    if (folder / "truth" / subject / f"{name}.npz").exists():
        return
    if subject in ANIMATED:
        scan, points = (SCANS / path for path in ANIMATED[subject])
        scanned = animate(scan, points, name, 45, frames, seed=seed, noise=0.15, textured=False)
    else:
        scanned = cohort.scan(seed, int(subject[1:]), name, frames, textured=False, palsy=True)
    write_sequence(scanned, folder, subject, name, "ply")


def true_paths(folder, sequence):
    """By name, each point's places (frames, 3) in the scans, and with the head held still."""
    truth, model = np.load(folder / "truth" / sequence.subject / f"{sequence.name}.npz"), cohort.model()
    spots = (model["mean"][cohort.skin_vertices()] - model["mean"][model["ibug68"][30]])[:, :2]
    paths = {name: truth["ibug68"][:, index] for name, index in CORNERS.items()}
    for name, (x, y) in CHEEKS.items():
        for side, sign in (("left", 1), ("right", -1)):
            paths[f"{name}_cheek_{side}"] = truth["skin"][:, np.linalg.norm(spots - (sign * x, y), axis=1).argmin()]
    turns, shifts = truth["head_pose"][..., :3], truth["head_pose"][..., 3]
    return {name: (path, np.einsum("fji,fj->fi", turns, path - shifts)) for name, path in paths.items()}


def click_first_frames(project, folder):
    """Makes a scheme of the points, and puts each at its true place on every first frame, as a person would."""
    sequences = project.catalogue.sequences()
    skin = frame_skin(annotations(project, sequences[0])[0])
    paths = true_paths(folder, sequences[0])
    points = [anchor_point(f"{CLICKED}{name}", "", path[0], skin) for name, (path, _) in paths.items()]
    project.history.apply(save_scheme(project, "", Scheme(SCHEME, tuple(points))))
    for sequence in sequences:
        first = project.catalogue.frames(sequence)[0]
        for point, (path, _) in zip(points, true_paths(folder, sequence).values(), strict=True):
            project.history.apply(move_point(first, point, path[0], ""))


def errors(result, still_path):
    """The errors of the peak in millimetres, of the speed as a share, and of the onset in frames."""
    moved = np.linalg.norm(still_path - still_path[0], axis=1)
    summary, peak = result.summary, int(moved.argmax())
    if moved[peak] < MOVES_MM:
        return summary.peak - moved[peak], np.nan, np.nan
    last_below = np.flatnonzero(moved[:peak] < moved[peak] / 10)[-1]
    onset = last_below + np.interp(moved[peak] / 10, moved[last_below : last_below + 2], [0, 1])
    speed = abs(np.gradient(moved)).max() * FPS
    # An empty cell counts as a miss.
    timing = np.nan_to_num([summary.peak_speed / speed - 1, summary.onset_s * FPS - onset], nan=np.inf)
    return summary.peak - moved[peak], *timing


def report(title, results, folder):
    names = [one.measurement.points[0].name.removeprefix(CLICKED) for one in results]
    found = [errors(one, true_paths(folder, one.sequence)[name][1]) for one, name in zip(results, names, strict=True)]
    peaks, speeds, onsets = abs(np.array(found)).T
    row(
        title,
        f"{len(peaks)} ({(~np.isnan(speeds)).sum()})",
        f"{peaks.mean():.2f}, {peaks.max():.2f}",
        f"{np.nanmean(speeds):.0%}, {np.nanmax(speeds):.0%}",
        f"{np.nanmean(onsets):.2f}, {np.nanmax(onsets):.2f}",
    )


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where the scans are written, and kept for the next run")
    parser.add_argument("--people", type=int, default=6)
    parser.add_argument("--frames", type=int, default=40)
    parser.add_argument("--takes", nargs="+", default=["Cheeks", "Nose"], help="the motion capture to animate by")
    options = parser.parse_args()
    folder, others = options.folder, [name for name in cohort.EXPRESSIONS if name != "Happy"]
    # Half of the people smile, and the rest make each of the other expressions in turn.
    takes = [(f"P{at}", others[at // 2 % len(others)] if at % 2 else "Happy") for at in range(options.people)]
    takes += [(subject, take) for subject in ANIMATED for take in options.takes]
    on_all_cores(write_take, [(folder, options.seed, options.frames, *take) for take in takes])
    api.detect(folder / "scans", folder / "study.facegcn", fps=FPS)
    with api.Project(folder / "study.facegcn") as project:
        if SCHEME not in project.settings.schemes():
            click_first_frames(project, folder)
        names = [*CORNERS, *project.settings.scheme(SCHEME).names]
        results = api.measure(project, add=[f"displacement:{name}" for name in names])
    clicked = [one for one in results if CLICKED in one.measurement.name]
    detected = [one for one in results if one not in clicked]
    header("Points", "Curves (moving)", "Peak, mm: mean, worst", "Peak speed", "Onset, frames")
    report("Cohort: detected mouth corners", [one for one in detected if one.sequence.subject not in ANIMATED], folder)
    for title, is_animated in (("Cohort", False), ("Animated scans", True)):
        own = [one for one in clicked if (one.sequence.subject in ANIMATED) == is_animated]
        report(f"{title}: mouth corners and cheek points, placed on the first frame", own, folder)


if __name__ == "__main__":
    main()
