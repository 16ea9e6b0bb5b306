"""Time the study's table on a project as large as BU-4DFE, whose sequences are links to one tracked sequence."""

import os
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from common import arguments, header, row
from speed_inputs import Inputs, shown

from facegcn_gui import api
from facegcn_gui.core.project.annotations import annotations
from facegcn_gui.core.project.cache import cache_folder
from facegcn_gui.core.project.edits import move_point
from facegcn_gui.core.workflows.tracking import track_frames

MEASUREMENTS = [
    "displacement:left_mouth_corner",
    "displacement:right_mouth_corner",
    "ratio:left_mouth_corner",
    "distance:left_mouth_corner,right_mouth_corner",
]


def timed(title, work):
    started, used = time.perf_counter(), sum(os.times()[:4])
    work()
    row(title, shown(time.perf_counter() - started), shown(sum(os.times()[:4]) - used))


def correct(project, sequence):
    frame = annotations(project, sequence)[-1]
    corner, place = project.sets.scheme("detected").points[54], frame.core_points()[54]
    project.history.apply(move_point(frame.frame, corner, place + 0.5, ""))


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where the scans are written, and kept for the next run")
    parser.add_argument("--people", type=int, default=101)
    parser.add_argument("--frames", type=int, default=100)
    options = parser.parse_args()
    inputs, table = Inputs(options.folder, options.seed, None), options.folder / "table.csv"
    path = inputs.multiplied(inputs.detected("ply", options.frames), options.people, 6, options.frames, jitter_mm=0)
    path = shutil.copy(path, options.folder / "timed.facegcn")
    line = [sys.executable, "-m", "facegcn_gui", "measure", path, "-o", table]
    command = partial(subprocess.run, line, check=True, capture_output=True)
    with api.Project(path) as project:
        shutil.rmtree(cache_folder(project.path), ignore_errors=True)
        sequences = project.catalogue.sequences()
        track_frames(annotations(project, sequences[0]), api.Job())
        header(
            f"The table for {len(sequences)} sequences of {options.frames} frames", "Time", "CPU, without the workers"
        )
        timed("For the first time, once tracked", lambda: api.measure(project, table, add=MEASUREMENTS))
        timed("With one more displacement", lambda: api.measure(project, table, add="displacement:chin"))
        timed("Again, from the command line", command)
        correct(project, sequences[0])
        timed("After one correction, in an open project", lambda: api.measure(project, table))
        correct(project, sequences[1])
        timed("After one correction, from the command line", command)


if __name__ == "__main__":
    main()
