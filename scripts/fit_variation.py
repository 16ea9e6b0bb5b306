"""Rebuild resources/descriptor_variation.npz: how PLS's descriptors vary between people, and within one person.

    python scripts/fit_variation.py ICT_MODEL.npz LONDON KINECT.facegcn

The scans are those of generated people and of the Kinect set's first five, with the detector's own landmarks.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from repeat_scans import TAKES, kinect_scans, scans_of_person
from training_faces import Scanner

from facegcn_gui.core.detection.detector import detect_landmarks
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.jobs.workers import all_in_parallel
from facegcn_gui.core.landmarks.face_model import completed
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.matching.features.describers import DESCRIBERS

OUT = Path(__file__).parent.parent / "resources/descriptor_variation.npz"
NAMES = [name for name, one in DESCRIBERS.items() if one.columns]
PEOPLE = 100
REAL_SHARE = 0.4  # the Kinect set's share of how one person's scans vary


def described(mesh, points):
    surface, features = Surface(mesh), []
    for one in map(DESCRIBERS.get, NAMES):
        more = built_in_scheme(one.scheme).locate(points) if one.scheme else np.empty((0, 3))
        features.append(one.describe(surface, np.vstack([points, more])))
    return np.concatenate(features)


def generated_person(ict_path, photographs, seed):
    """One scan at rest and one with an expression: by turns from a studio scanner, and without colour."""
    scanner = (Scanner.STUDIO, Scanner.HAND_HELD)[seed % 2]
    scans = zip(TAKES, scans_of_person(ict_path, photographs, seed), strict=True)
    meshes = [mesh.without_colour() if seed % 2 else mesh for (own, _), (mesh, _) in scans if own == scanner]
    return [described(mesh, completed(detect_landmarks(mesh).points)) for mesh in meshes]


def factor(offsets):
    """Returns rows whose outer products sum to the offsets' mean outer product. A missing value counts as 0."""
    offsets = np.nan_to_num(offsets)
    return np.linalg.qr(offsets / np.sqrt(len(offsets)), mode="r")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("ict", "photographs", "kinect"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    made = np.array(all_in_parallel(partial(generated_person, args.ict, args.photographs), list(range(PEOPLE)), Job()))
    real = np.array([[described(*scan) for scan in scans[::2]] for scans in kinect_scans(args.kinect).values()])
    real = (real - np.nanmean(real, 1, keepdims=True)).reshape(-1, real.shape[2]) * np.sqrt(2)
    within = np.vstack([np.sqrt(1 - REAL_SHARE) * factor(made[:, 1] - made[:, 0]), np.sqrt(REAL_SHARE) * factor(real)])
    factors = {"between": factor(made[:, 0] - np.nanmean(made[:, 0], 0)), "within": np.linalg.qr(within, mode="r")}
    ends = np.cumsum([len(DESCRIBERS[name].columns) for name in NAMES])[:-1]
    arrays = {
        f"{kind} {name}": columns.astype("f4")
        for kind, rows in factors.items()
        for name, columns in zip(NAMES, np.hsplit(rows, ends), strict=True)
    }
    np.savez_compressed(OUT, **arrays)


if __name__ == "__main__":
    from fit_variation import main

    main()
