"""Rebuild resources/signature.npz and impostors.json from generated people, each scanned several times.

python scripts/fit_signature.py ICT_MODEL.npz FOLDER
"""

import argparse
import json
from functools import partial
from pathlib import Path

import numpy as np
from generated.heads import head_models, random_expression, template, turned
from generated.lighting import photograph
from generated.scanners import rescan
from generated.skins import skin
from scipy.linalg import eigh

from facegcn_gui.core.detection.close_ups import FACE_CAMERA
from facegcn_gui.core.geometry.alignment import Similarity, fit_similarity
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.geometry.render import Rendering, render
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.jobs.workers import all_in_parallel
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.matching.features.regions import REGIONS
from facegcn_gui.core.matching.features.signature import COMPONENTS, LENGTH, observed, project, signature, skin_regions
from facegcn_gui.core.matching.features.surface_distance import distances_mm, steady_depths
from facegcn_gui.core.matching.methods.best import likeness
from facegcn_gui.core.matching.methods.calibration import fit_impostors
from facegcn_gui.core.registration.skin import register

OUT = Path(__file__).parent.parent / "resources/signature.npz"
PEOPLE, STRANGERS, TAKES = 400, 100, 4
LANDMARK_NOISE_MM = np.select([np.isin(range(68), ibug.JAW), np.isin(range(68), ibug.BROWS)], [2.5, 1.5], 0.8)[:, None]
FLOOR = {"shape": 0.12, "colour": 0.03}  # in mm and in log RGB: no direction is trusted beyond this
SHARE = {"shape": 0.75, "colour": 0.25}  # not fitted: painted skin is far easier to tell apart than real skin


def bumps(vertices, rng, count, reaches_mm, size_mm):
    moves = np.zeros_like(vertices)
    for centre in vertices[rng.choice(np.flatnonzero(vertices[:, 2] > -40), count)]:
        nearness = np.exp(-((vertices - centre) ** 2).sum(1, keepdims=True) / (2 * rng.uniform(*reaches_mm) ** 2))
        moves += nearness * rng.normal(0, size_mm, 3).astype("f4")
    return moves


def write_person(ict_path, folder, seed):
    """Bumps put each person outside the head model's range, as real people are."""
    if (folder / f"{seed}.npz").exists():
        return
    rng, which = np.random.default_rng([seed, 2]), int(seed % 5 == 4)
    model, (texture, corners, weights) = head_models(ict_path)[which], skin(ict_path, which, 10_000 + seed)
    person = model.person(rng)
    person += bumps(person, rng, 30, (4, 16), 0.9)
    faces = []
    for _ in range(TAKES):
        today = person + 0.08 * (model.person(rng) - model.mean) + bumps(person, rng, 6, (12, 35), 0.5)
        head = Mesh(today + model.movement(random_expression(model, rng)), model.triangles, texture=texture)
        marks = np.einsum("pk,pkc->pc", weights, head.vertices[corners])
        seat = fit_similarity(marks, template(ict_path), ibug.STEADINESS, rigid=True)
        seat = seat.then(Similarity(turned(rng, [7, 7, 4]), 1, np.zeros(3)))
        seen, marks = render(head, seat, FACE_CAMERA), seat(marks)
        scan = rescan(Rendering(FACE_CAMERA, seen.depth, photograph(seen, marks, rng)), marks, rng)
        marks += LANDMARK_NOISE_MM * rng.normal(size=marks.shape)
        faces.append(observed(register(scan, marks)))
    np.savez(folder / f"{seed}.npz", faces=faces)


def discriminants(values, floor):
    """(inputs, LENGTH): the directions in which people differ most against how much one person's scans do."""
    people = values.mean(1)
    within = np.cov((values - people[:, None]).reshape(-1, values.shape[2]).T) * TAKES / (TAKES - 1)
    ratios, ways = eigh(np.cov(people.T), within + floor**2 * np.eye(len(within)))
    ratios, ways = ratios[-LENGTH:], ways[:, -LENGTH:]
    return ways * np.sqrt(ratios) / (ratios + 1)


def fit(faces):
    """From `observed` faces (people, takes, ...)."""
    mean = np.nanmean(faces[:, :, :-1], (0, 1))
    values, projection = np.nan_to_num(faces[:, :, :-1] - mean), np.zeros((*mean.shape, LENGTH), "f4")
    for component, region in np.ndindex(len(COMPONENTS), len(REGIONS)):
        inside = skin_regions() == region
        own = values[:, :, component, inside].reshape(len(faces), TAKES, -1)
        projection[component, inside] = discriminants(own, FLOOR[COMPONENTS[component]]).reshape(-1, 3, LENGTH)
    model = {"mean": mean, "projection": projection}
    first, second = (np.array([project(face, model) for face in faces[:, take]]) for take in (0, 1))
    same, different = ((first * other).sum(-1) for other in (second, np.roll(second, 1, 0)))
    separation = np.nanmean(same - different, 0) / (np.nanvar(same, 0) + np.nanvar(different, 0))
    shares = np.array([[SHARE[name]] for name in COMPONENTS])
    return model | {"weights": shares * separation / separation.sum(1, keepdims=True)}


def impostors(ict_path):
    """On faultless scans of plain heads without colour, as that is where strangers are most alike."""
    ict, rng, signatures, depths = head_models(ict_path)[0], np.random.default_rng(3), [], []
    for person in (ict.person(rng) for _ in range(STRANGERS)):
        heads = [person + ict.movement(random_expression(ict, rng)) * (take > 0) for take in range(TAKES)]
        faces = [(Surface(Mesh(head, ict.triangles)), head[ict.ibug68] + rng.normal(0, 0.5, (68, 3))) for head in heads]
        signatures.append([signature(*face) for face in faces])
        depths.append([steady_depths(*face) for face in faces])
    signatures, depths = np.array(signatures), np.array(depths)
    takes, own = range(1, TAKES), np.tile(range(STRANGERS), TAKES - 1)
    scores = {
        "best": [likeness(probe, signatures[:, 0]) for take in takes for probe in signatures[:, take]],
        "surface": [-distances_mm(probe, depths[:, 0]).sum(1) for take in takes for probe in depths[:, take]],
    }
    return {
        name: fit_impostors(np.array(rows), own, distance=name == "surface").round(4).tolist()
        for name, rows in scores.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ict", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    all_in_parallel(partial(write_person, args.ict, args.folder), list(range(PEOPLE)), Job())
    faces = np.array([np.load(args.folder / f"{seed}.npz")["faces"] for seed in range(PEOPLE)])
    np.savez_compressed(OUT, **{name: array.astype("f2") for name, array in fit(faces).items()})
    OUT.with_name("impostors.json").write_text(json.dumps(impostors(args.ict)) + "\n")


if __name__ == "__main__":
    from fit_signature import main

    main()
