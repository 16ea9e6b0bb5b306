"""The takes behind grouping.py. Each function runs in a worker, and returns each frame's points and description."""

import csv
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import as_mesh
from generators import cohort, kinect
from generators.animate import animate

from facegcn_gui.core.detection.detector import detect_landmarks
from facegcn_gui.core.detection.face_difference import describe_face
from facegcn_gui.core.errors import NoFaceError
from facegcn_gui.core.io.scans.formats import read_scan


def described(meshes):
    """Leave out the frames on which no face is found."""
    frames = []
    for mesh in meshes:
        with suppress(NoFaceError):
            points = detect_landmarks(mesh).points
            frames.append((points, describe_face(mesh, points)))
    return frames


def cohort_take(task):
    """Every third person is scanned without colour."""
    seed, person, expression, frames = task
    scanned = cohort.scan(seed, person, expression, frames, textured=False)
    return described(as_mesh(frame, coloured=person % 3 > 0) for frame in scanned)


def depth_camera_take(task):
    """The six stills of one pose, each with its own expression, stand in for a take."""
    person, pose = task
    meshes = []
    with (kinect.FOLDER / "points.csv").open() as file, TemporaryDirectory() as folder:
        labels = [label for label in csv.DictReader(file) if label["person"] == person]
        for capture in range(6 * pose, 6 * pose + 6):
            pixels = np.array([[int(one["x"]), int(one["y"])] for one in labels if int(one["capture"]) == capture])
            pictures = (kinect.FOLDER / person / f"{capture:02d}_{kind}.png" for kind in ("depth", "infrared"))
            kinect.write_mesh(*pictures, pixels, scan := Path(folder) / "scan.obj")
            meshes.append(read_scan(scan))
    return described(meshes)


def real_scan(task):
    path, mm_per_unit = task
    return described([read_scan(path).scaled(mm_per_unit)])


def animated_take(task):
    """Keep every third frame of two seconds of motion."""
    scan, points, motion = task
    frames = animate(scan, scan.with_name(points), motion, 45, 60, seed=0, noise=0.15, textured=False)
    return described(as_mesh(frame) for frame in islice(frames, 0, None, 3))
