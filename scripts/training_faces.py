"""Write random faces as random scanners would record them, for fitting the detector's shipped parameters.

Shapes come from ICT-FaceKit and MakeHuman, and real skin from the London photographs. No real scan is used, and
nothing from the benchmark cohort's generator.

    python scripts/training_faces.py ICT_MODEL.npz LONDON_FOLDER FACES_FOLDER
"""

import argparse
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from generated import damage, details, heads, scanners
from generated.images import SIDE
from generated.lighting import infrared, photograph
from generated.skins import london_photographs, photographed_skin, skin

from facegcn_gui.core.detection.close_ups import FACE_CAMERA
from facegcn_gui.core.geometry.alignment import UNMOVED, Similarity, fit_similarity
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.geometry.render import render
from facegcn_gui.core.landmarks import ibug

FACES_PER_SKIN = 10


class Scanner(IntEnum):
    STUDIO = 0
    HAND_HELD = 1
    DEPTH_CAMERA = 2


SCANNERS = [Scanner(number) for number in (0, 1, 2, 0, 2, 0, 1, 2, 0, 0)]  # Faces take these in turn.


def scanner_of(seed):
    return SCANNERS[seed % len(SCANNERS)]


@lru_cache(1)
def random_skin(ict_path, photographs_folder, seed, held_out):
    """Return a head model, whether the skin is real, and what `skin` returns."""
    rng = np.random.default_rng([seed, 2])
    which, is_real = int(rng.random() < 0.25), held_out or rng.random() < 0.6
    photographs = london_photographs(photographs_folder, held_out)
    chosen = photographs[rng.integers(len(photographs))]
    made = photographed_skin(ict_path, which, chosen, rng) if is_real else skin(ict_path, which, seed)
    return heads.head_models(ict_path)[which], is_real, *made


def random_scan(ict_path, photographs_folder, seed, held_out=False):
    """Return a scan, its true landmarks (68, 3), and the whole head. `held_out` uses the photographs kept back."""
    rng, scanner = np.random.default_rng(seed), scanner_of(seed)
    model, is_real, texture, corners, weights = random_skin(
        ict_path, photographs_folder, seed // FACES_PER_SKIN, held_out
    )
    hand_held = scanner == Scanner.HAND_HELD
    is_extreme, has_beard, eyes_shut = rng.random(3) < ((0.35, 0.4, 0.65) if hand_held else (0.2, 0.1, 0.08))
    strengths = (heads.extreme_expression if is_extreme else heads.random_expression)(model, rng)
    shape = heads.random_shape(model, rng, heads.with_eyes_shut(model, strengths, rng) if eyes_shut else strengths)
    for wanted, offsets in (
        (rng.random() < 0.6, heads.soft_tissue),
        (rng.random() < 0.5, heads.scalp_hair),
        (has_beard, heads.beard),
    ):
        if wanted:
            shape += offsets(model, rng)
    marks = np.einsum("pk,pkc->pc", weights, shape[corners])

    is_askew = scanner == Scanner.DEPTH_CAMERA or rng.random() < 0.1
    to_scanner = fit_similarity(marks, heads.template(ict_path), ibug.STEADINESS)
    to_scanner = to_scanner.then(Similarity(heads.turned(rng, [14, 20, 5] if is_askew else [6, 6, 4]), 1, np.zeros(3)))
    head, marks = Mesh(to_scanner(shape).astype(np.float32), model.triangles, texture=texture), to_scanner(marks)
    distance = rng.uniform(500, 1200) if is_askew else np.inf
    view = render(replace(head, vertices=in_perspective(head.vertices, distance)), UNMOVED, FACE_CAMERA)
    seen = in_perspective(marks, distance)

    if is_real and rng.random() < 0.5:
        details.emboss(view, rng)
    if rng.random() < 0.6:
        details.add_folds(view, seen, strengths @ model.strengths({"mouthSmile": 1}) > 1, rng)
    if has_beard:
        details.roughen_beard(view, seen, rng)
    if rng.random() < (0.75 if hand_held else 0.15):
        details.blur_eyes(view, seen, rng)
    if rng.random() < (0.6 if hand_held else 0.2):
        details.cover_mouth(view, seen, rng)
    if rng.random() < 0.08:
        damage.add_fringe(view, seen, rng)
    if scanner == Scanner.DEPTH_CAMERA and rng.random() < 0.7:
        view = replace(view, colour=infrared(view, rng))
    else:
        view = replace(view, colour=photograph(view, seen, rng, shadows=0.6 if is_real else 1))

    if scanner == Scanner.STUDIO:
        scan = scanners.rescan(view, seen, rng)
    else:
        scan = (scanners.hand_held_scan if hand_held else scanners.depth_camera_scan)(view, rng)
    return replace(scan, vertices=in_perspective(scan.vertices, distance, undo=True)), marks, head


def in_perspective(points, distance_mm, undo=False):
    """Move points sideways so that an orthographic camera sees what a lens at that distance would."""
    shrink = 1 - points[:, 2:] / distance_mm
    return np.hstack([points[:, :2] * (shrink if undo else 1 / shrink), points[:, 2:]]).astype(points.dtype)


def random_face(ict_path, photographs_folder, seed, held_out=False):
    """Return a view of a random scan in a slightly wrong head frame, and the true landmarks (68, 3) in it."""
    rng, scanner = np.random.default_rng([seed, 3]), scanner_of(seed)
    scan, marks, head = random_scan(ict_path, photographs_folder, seed, held_out)
    to_view = fit_similarity(marks, heads.template(ict_path), ibug.STEADINESS)
    to_view = to_view.then(Similarity(heads.turned(rng, [2.5, 2, 1]), rng.normal(1, 0.025), rng.normal(0, 1.5, 3)))
    view, truth = render(scan, to_view, FACE_CAMERA), to_view(marks)

    if scanner != Scanner.DEPTH_CAMERA and rng.random() < 0.4:  # A scan from several sides has no gaps.
        whole = render(head, to_view, FACE_CAMERA)
        gaps = np.isnan(view.depth) & np.isfinite(whole.depth)
        own, other = (one.colour[::4, ::4][np.isfinite(one.depth[::4, ::4])].mean(0) for one in (view, whole))
        view.depth[gaps], view.colour[gaps] = whole.depth[gaps], (0.85 * own / other * whole.colour[gaps]).clip(0, 255)
    damage.lose_surface(view, truth, rng)
    if rng.random() < (0.6 if scanner == Scanner.HAND_HELD else 0.1):
        damage.crop_to_face(view, truth, rng)
    for _ in range(rng.choice([0, 2], p=[0.8, 0.2])):
        damage.obstruct(view, truth[rng.integers(ibug.COUNT)] + rng.normal(0, 6, 3), rng)
    return view, truth


def load_faces(folder, mode="c"):
    """Return the depths, colours and true landmarks. A face that isn't written yet has landmarks of zero."""
    return [np.load(folder / f"{name}.npy", mmap_mode=mode) for name in ("depth", "colour", "truth")]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ict", type=Path)
    parser.add_argument("photographs", type=Path)
    parser.add_argument("folder", type=Path, help="a run that was stopped carries on in the same folder")
    parser.add_argument("--faces", type=int, default=8000)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    if not (args.folder / "truth.npy").exists():
        args.folder.mkdir(parents=True, exist_ok=True)
        for name, kind, shape in (
            ("depth", "f4", (SIDE, SIDE)),
            ("colour", "u1", (SIDE, SIDE, 3)),
            ("truth", "f8", (68, 3)),
        ):
            np.lib.format.open_memmap(args.folder / f"{name}.npy", "w+", kind, (args.faces, *shape))
    depths, colours, truths = load_faces(args.folder, "r+")
    for seed in np.flatnonzero(~truths.any((1, 2))).tolist():
        view, truth = random_face(args.ict, args.photographs, seed)
        depths[seed], colours[seed], truths[seed] = view.depth, view.colour, truth


if __name__ == "__main__":
    main()
