"""Print how far landmarks on point clouds and depth images are from those on meshes, and how much longer they take.

python benchmarks/point_clouds.py
"""

import csv
import json
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import scipy
import trimesh
from common import REAL_SCANS, SCANS, arguments, header, row
from generators import cohort, kinect
from PIL import Image

from facegcn_gui.core.detection.detector import detect_landmarks
from facegcn_gui.core.errors import NoFaceError
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.jobs.tuning import one_thread

TURN = scipy.spatial.transform.Rotation.from_euler("xyz", (20, 35, 10), degrees=True)
KINECT_PEOPLE = ("P01", "P02", "P03", "P04", "P05")
KINECT_CAPTURES = (26, 24, 20)  # neutral, mouth wide, and turned


def detected(path):
    """The landmarks, which are NaN where no face is found, and the processor time to read and detect."""
    start = time.process_time()
    try:
        points = detect_landmarks(read_scan(path)).points
    except NoFaceError:
        points = np.full((68, 3), np.nan)
    return points, time.process_time() - start


def written(folder, mesh):
    """The mesh and its bare points, as two PLY files."""
    trimesh.Trimesh(mesh.vertices, mesh.triangles, vertex_colors=mesh.colours, process=False).export(folder / "a.ply")
    trimesh.PointCloud(mesh.vertices, mesh.colours).export(folder / "b.ply")
    return folder / "a.ply", folder / "b.ply"


def compare(title, pairs, mm=1):
    """Each pair is a mesh's file and another file of the same scan."""
    distances, seconds, found = [], [], []
    for number, paths in enumerate(pairs):
        for _ in range(1 if number else 2):  # the first round loads and compiles
            points, times = zip(*map(detected, paths), strict=True)
        distances.append(np.linalg.norm(points[0] - points[1], axis=1) * mm)
        found.append([np.isfinite(one).any() for one in points])
        seconds.append(times)
    distances, (on_mesh, on_other) = np.concatenate(distances), np.mean(seconds, axis=0)
    distances = distances[np.isfinite(distances)]
    spread = (distances.mean(), *np.percentile(distances, [50, 95])) if len(distances) else [np.nan] * 3
    counts = f"{np.sum(found, 0)[0]} and {np.sum(found, 0)[1]} of {len(found)}"
    row(title, counts, *(f"{one:.2f}" for one in spread), f"{on_other / on_mesh:.2f}")


def cohort_frames(folder, options):
    takes = (
        cohort.scan(options.seed, person, name, 4, textured=False) for person, name in enumerate(cohort.EXPRESSIONS)
    )
    frames = [frame for take in takes for frame in list(take)[: options.frames]]
    cases = {
        "Cohort, with colour": lambda frame: Mesh(frame.vertices, frame.triangles, frame.colours),
        "Cohort, no colour": lambda frame: Mesh(frame.vertices, frame.triangles),
        "Cohort, with colour, turned": lambda frame: Mesh(TURN.apply(frame.vertices), frame.triangles, frame.colours),
    }
    for title, as_mesh in cases.items():
        compare(title, (written(folder, as_mesh(frame)) for frame in frames))


def real_scans(folder):
    for name, (path, mm) in REAL_SCANS.items():
        compare(f"{name}, no colour", [written(folder, read_scan(SCANS / path).without_colour())], mm)


def kinect_captures(folder):
    with (kinect.FOLDER / "points.csv").open() as file:
        labels = list(csv.DictReader(file))
    frames = {}
    for person, capture in ((person, capture) for person in KINECT_PEOPLE for capture in KINECT_CAPTURES):
        own = [one for one in labels if (one["person"], int(one["capture"])) == (person, capture)]
        images = {kind: kinect.FOLDER / person / f"{capture:02d}_{kind}.png" for kind in ("depth", "infrared")}
        take = folder / f"{person}-{capture}"
        kinect.write_mesh(*images.values(), np.array([(one["x"], one["y"]) for one in own], int), take / "mesh.obj")
        for kind, image in images.items():
            (take / kind).mkdir()
            shutil.copy(image, take / kind / "00000.png")
        width, height = Image.open(images["depth"]).size
        camera = {"fx": kinect.FOCAL_PX, "fy": kinect.FOCAL_PX, "cx": width / 2, "cy": height / 2}
        (take / "intrinsic.json").write_text(json.dumps(camera))
        frames[take / "mesh.obj"] = take / "depth/00000.png"
    compare("Kinect set, as clouds", (written(folder, read_scan(mesh)) for mesh in frames))
    compare("Kinect set, as depth images", frames.items())


def main():
    parser = arguments(__doc__)
    parser.add_argument("--frames", type=int, default=4, choices=range(1, 5), help="of each of six takes")
    options = parser.parse_args()
    header(
        "Scans",
        "Faces found on meshes and on points",
        "Mean, mm",
        "Median",
        "95th percentile",
        "Time, times the mesh's",
    )
    with tempfile.TemporaryDirectory() as folder, one_thread():
        cohort_frames(Path(folder), options)
        real_scans(Path(folder))
        kinect_captures(Path(folder))


if __name__ == "__main__":
    main()
