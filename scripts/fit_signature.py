"""Rebuild resources/signature.npz and impostors.json, from generated people and the Kinect set's first five.

    python scripts/fit_signature.py ICT_MODEL.npz LONDON KINECT.facegcn FOLDER

KINECT.facegcn is a project of the meshed Kinect set. FOLDER keeps what is measured, so a second run is quick.
"""

import argparse
import json
from functools import partial
from pathlib import Path

import numpy as np
from repeat_scans import kinect_scans, scans_of_person
from scipy.linalg import eigh

from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.jobs.workers import all_in_parallel
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.matching.features.heights import height_distances_mm, heights_mm
from facegcn_gui.core.matching.features.regions import REGIONS
from facegcn_gui.core.matching.features.signature import HEIGHTS, LENGTH, observed, project, skin_regions, stacked
from facegcn_gui.core.matching.features.surface_distance import distances_mm, steady_depths
from facegcn_gui.core.matching.methods.best import pattern_parts
from facegcn_gui.core.registration.grid_fit import fit_grid, grid_model

RESOURCES = Path(__file__).parent.parent / "resources"
PEOPLE, STRANGERS = 400, 70  # The last of the people are strangers to the fit, and calibrate it.
FLOORS = (0.12, 0.03)  # in mm and in log RGB: no direction is trusted beyond this
REAL_SHARES = (0.0, 0.4)  # the Kinect set's share of how shape and colour vary within one person
# The weights of shape, colour and broad shape. They aren't fitted, as generated people flatter the first two.
WEIGHTS = {"sharp": [0.55, 0.2, 0.45], "noisy": [0.15, 0.35, 0.7]}
# The degrees of freedom of strangers' scores, for best and for surface. They were set by the rates of generated
# strangers in galleries of 5 to 55. Noise hides look-alikes, so it thins the tail.
FREEDOM = {"sharp": (14, 40), "noisy": (60, 60)}
SHARP_GENUINE = 6.0  # what the true person is taken to score on real sharp scans, in standard units


def measured(scans):
    faces = [(fit_grid(mesh, points), steady_depths(Surface(mesh), points)) for mesh, points in scans]
    return {
        "observed": np.array([observed(face) for face, _ in faces], "f2"),
        "heights": np.array([heights_mm(face) for face, _ in faces]),
        "noise": np.array([face.noise_mm for face, _ in faces]),
        "depths": np.array([depths for _, depths in faces]),
    }


def write_person(ict_path, photographs, folder, seed):
    if not (folder / f"{seed}.npz").exists():
        np.savez(folder / f"{seed}.npz", **measured(scans_of_person(ict_path, photographs, seed)))


def loaded(paths):
    """Each array (people, scans, ...) by name."""
    people = [dict(np.load(path)) for path in paths]
    return {name: np.array([one[name] for one in people], "f4") for name in people[0]}


def with_mirror_images(faces):
    """Doubles the people of some `observed` faces."""
    places = grid_model().mean[: -ibug.COUNT, :2]
    opposite = np.linalg.norm(places[:, None] * [-1, 1] - places, axis=2).argmin(1)
    mirrored = faces[:, :, :, opposite]
    mirrored[:, :, 0, :, 0] *= -1
    return np.concatenate([faces, mirrored])


def scatter_within(values):
    offsets = (values - values.mean(1, keepdims=True)).reshape(-1, values.shape[2])
    return (offsets.T @ offsets).astype(float) / (len(offsets) - len(values))


def fit(generated, real):
    """Finds the directions in which people differ most against how much one person's scans do."""
    mean = np.nanmean(generated[:, :, :-1], (0, 1))
    projection = np.zeros((*mean.shape, LENGTH), "f4")
    for pattern, region in np.ndindex(2, len(REGIONS)):
        inside = skin_regions() == region
        made, captured = (
            np.nan_to_num(faces[:, :, pattern, inside] - mean[pattern, inside]).reshape(*faces.shape[:2], -1)
            for faces in (generated, real)
        )
        within = (1 - REAL_SHARES[pattern]) * scatter_within(made) + REAL_SHARES[pattern] * scatter_within(captured)
        ratios, ways = eigh(np.cov(made.mean(1).T), within + FLOORS[pattern] ** 2 * np.eye(len(within)))
        ratios, ways = ratios[-LENGTH:], ways[:, -LENGTH:]
        projection[pattern, inside] = (ways * np.sqrt(ratios) / (ratios + 1)).reshape(-1, 3, LENGTH)
    model = {"mean": mean, "projection": projection}
    patterns = np.array([[project(face, model) for face in person] for person in generated[: len(generated) // 4]])
    resting, moving = patterns[:, ::2], patterns[:, 1::2]
    same, different = ((resting * other).sum(-1) for other in (moving, np.roll(moving, 1, 0)))
    separation = np.nanmean(same - different, (0, 1)) / (np.nanvar(same, (0, 1)) + np.nanvar(different, (0, 1)))
    return model | {"weights": separation / separation.sum(1, keepdims=True)}


def pair_scores(people, model, gallery, probes):
    """Returns the raw scores of genuine pairs and of strangers. Columns: best's three components, then surface's."""
    signatures = np.array(
        [
            [stacked(project(person[0][at], model), person[1][at], person[2][at]) for at in (gallery, *probes)]
            for person in zip(people["observed"], people["heights"], people["noise"], strict=True)
        ]
    )
    genuine, strangers = [], []
    for person, own in enumerate(signatures):
        for at, probe in zip(probes, own[1:], strict=True):
            distances = height_distances_mm(probe[HEIGHTS], signatures[:, 0, HEIGHTS])[0].sum(1)
            surface = distances_mm(people["depths"][person, at], people["depths"][:, gallery]).sum(1)
            patterns = pattern_parts(probe, signatures[:, 0])[0].sum(2)
            rows = np.column_stack([patterns, -np.log(distances + 1e-9), -np.log(surface)])
            genuine.append(rows[person])
            strangers.append(np.delete(rows, person, 0)[np.delete(distances, person) > 0])
    return np.array(genuine), np.concatenate(strangers)


def calibration(kind, noise_mm, strangers, genuine=None, real_strangers=None):
    """The figures of impostors.json for one kind of scan: for best, and for surface."""
    # The upper tail of the scores is what decides a threshold, so it sets the spread where it is the wider.
    means = strangers.mean(0)
    spreads = np.maximum(strangers.std(0), (np.quantile(strangers, 0.998, 0) - means) / 2.88)
    weights, correlations = np.array(WEIGHTS[kind]), np.corrcoef(strangers[:, :3].T)
    best = surface = SHARP_GENUINE
    if genuine is not None:
        # Real people show how alike a depth camera makes everyone. Five are too few to set the spread alone.
        means, spreads = real_strangers.mean(0), np.sqrt(spreads * real_strangers.std(0))
        print("The true person's lead in each column:", ((np.median(genuine, 0) - means) / spreads).round(2))
        *components, surface = (np.median(genuine, 0) - means) / spreads
        best = weights @ components / np.sqrt(weights @ correlations @ weights)
    figures = (
        {"means": means[:3], "spreads": spreads[:3], "weights": weights, "correlations": correlations, "genuine": best},
        {"mean": means[3], "spread": spreads[3], "genuine": surface},
    )
    return [
        {name: np.round(np.float64(value), 3).tolist() for name, value in (own | common).items()}
        for own, common in zip(figures, ({"noise_mm": noise_mm, "freedom": one} for one in FREEDOM[kind]), strict=True)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("ict", "photographs", "kinect", "folder"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    missing = [seed for seed in range(PEOPLE) if not (args.folder / f"{seed}.npz").exists()]
    all_in_parallel(partial(write_person, args.ict, args.photographs, args.folder), missing, Job())
    if not any(args.folder.glob("P*.npz")):
        for person, scans in kinect_scans(args.kinect).items():
            np.savez(args.folder / f"{person}.npz", **measured(scans))
    paths, real = [args.folder / f"{seed}.npz" for seed in range(PEOPLE)], loaded(sorted(args.folder.glob("P*.npz")))
    fitted, others = loaded(paths[:-STRANGERS]), loaded(paths[-STRANGERS:])
    model = fit(with_mirror_images(fitted["observed"]), with_mirror_images(real["observed"]))
    np.savez_compressed(RESOURCES / "signature.npz", **{name: array.astype("f2") for name, array in model.items()})

    sharp = np.concatenate([pair_scores(others, model, gallery, [gallery + 1])[1] for gallery in (0, 2)])
    noisy = pair_scores(others, model, 4, [5])[1]
    genuine, real_strangers = pair_scores(real, model, 0, range(1, real["noise"].shape[1]))
    levels = {
        "sharp": calibration("sharp", np.median(others["noise"][:, :4]), sharp),
        "noisy": calibration("noisy", np.median(real["noise"]), noisy, genuine, real_strangers),
    }
    methods = {name: {kind: own[at] for kind, own in levels.items()} for at, name in enumerate(("best", "surface"))}
    (RESOURCES / "impostors.json").write_text(json.dumps(methods) + "\n")


if __name__ == "__main__":
    from fit_signature import main

    main()
