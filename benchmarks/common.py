"""What the benchmarks share: the real scans, the seed and a table."""

import argparse
import subprocess
import sys
import time

import numpy as np
from generators import DATA

from facegcn_gui.core.geometry.mesh import Mesh, Texture
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.jobs.workers import all_in_parallel

SCANS = DATA / "scans"
REAL_SCANS = {
    "james": ("james/james.obj", 1),
    "lee-perry-smith": ("lee-perry-smith/head_triangulated.obj", 1000),
    "meshmonk": ("meshmonk/DemoFace_10K.obj", 1),
    "fran": ("fran/fran_cut.vtk", 1000),
}  # path within SCANS, and millimetres per unit


def arguments(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=2027)
    return parser


def as_mesh(frame, coloured=True):
    triangles = frame.triangles.astype(np.int32)
    if frame.texture is None:
        return Mesh(frame.vertices, triangles, frame.colours if coloured else None)
    texture = Texture(np.asarray(frame.texture), frame.uv.astype(np.float32), triangles)
    return Mesh(frame.vertices, triangles, texture=texture)


def on_all_cores(function, tasks):
    return all_in_parallel(function, tasks, Job())


def peak_gigabytes(arguments, folder):
    """The most that a Python program and its workers held at once, and the seconds that it took."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, start_new_session=True, stdout=sys.stderr
    ) as process:
        while process.poll() is None:
            sizes = subprocess.run(["ps", "-o", "rss=", "-s", str(process.pid)], capture_output=True).stdout.split()
            peak = max(peak, sum(map(int, sizes)))
            time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return peak / 1e6, time.perf_counter() - start


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def header(*titles):
    row(*titles)
    row(*["---"] * len(titles))
