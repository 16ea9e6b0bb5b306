"""Rebuild resources/refiner.safetensors from the faces that training_faces.py wrote.

python scripts/train_refiner.py FACES_FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from scipy.spatial.transform import Rotation
from training_faces import load_faces

from facegcn_gui.core.detection.close_ups import AXES, FACE_CAMERA, KIND, close_ups
from facegcn_gui.core.detection.refiner import Refiner
from facegcn_gui.core.geometry.render import Rendering
from facegcn_gui.core.landmarks import ibug

HELD_OUT = 160
FACES_PER_BATCH, POINTS_PER_FACE = 24, 8
SHARE = np.where(np.isin(range(ibug.COUNT), ibug.JAW), 0.6, 1.0)
GROUPS = {"jaw": ibug.JAW, "brows": ibug.BROWS, "nose": ibug.NOSE, "eyes": ibug.EYES, "lips": ibug.LIPS}


def batch(faces, chosen, points, coloured, rng):
    """Close-ups round disturbed positions of `points` (faces, points), and the way back in pixels."""
    depth, colour, truth = faces
    count = points.size
    turns = Rotation.from_euler("z", rng.normal(0, 0.06, (count, 1))).as_matrix()
    axes = turns @ AXES[points.ravel()] * np.exp(rng.normal(0, 0.04, (count, 1, 3)))
    on_midline = (ibug.MIRROR[points] == points).ravel()
    axes[on_midline & (rng.random(count) < 0.5), :, 0] *= -1
    # Wide, so that an answer comes from the picture and not from staying near the middle.
    offsets = rng.normal(0, 1, (count, 3)) * rng.choice([1.8, 3.5], (count, 1), p=[0.65, 0.35])
    centres = truth[chosen[:, None], points] - (axes @ offsets[..., None]).reshape(*points.shape, 3)
    pictures = [
        close_ups(Rendering(FACE_CAMERA, depth[face], colour[face] if has_colour else None), own_centres, own_axes)
        for face, has_colour, own_centres, own_axes in zip(
            chosen, coloured, centres, axes.reshape(*points.shape, 3, 3), strict=True
        )
    ]
    return (
        torch.from_numpy(np.concatenate(pictures)),
        torch.from_numpy(KIND[points.ravel()]),
        torch.tensor(offsets).float(),
    )


def report(network, faces):
    network.eval()
    for coloured in (True, False):
        rng, errors = np.random.default_rng(1), []
        for face in range(HELD_OUT):
            pictures, kinds, offsets = batch(faces, np.array([face]), np.arange(ibug.COUNT)[None], [coloured], rng)
            with torch.no_grad():
                errors.append((network(pictures, kinds)[0] - offsets).norm(dim=1).numpy() * AXES[:, 2, 2])
        means = (f"{name} {np.mean(errors, 0)[group].mean():.2f}" for name, group in GROUPS.items())
        print("  held out, mm,", "colour:" if coloured else "shape only:", *means, flush=True)
    network.train()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faces", type=Path)
    parser.add_argument("--steps", type=int, default=16_000)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent.parent / "resources/refiner.safetensors")
    args = parser.parse_args()
    faces = [np.asarray(array) for array in load_faces(args.faces)]
    torch.manual_seed(0)
    rng, network = np.random.default_rng(0), Refiner().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, args.steps, pct_start=0.05, anneal_strategy="linear"
    )
    for step in range(1, args.steps + 1):
        chosen = rng.integers(HELD_OUT, len(faces[0]), FACES_PER_BATCH)
        points = rng.choice(ibug.COUNT, (FACES_PER_BATCH, POINTS_PER_FACE), p=SHARE / SHARE.sum())
        pictures, kinds, offsets = batch(faces, chosen, points, rng.random(FACES_PER_BATCH) < 0.7, rng)
        answers, whitening = network(pictures, kinds)
        whitened = (whitening @ (answers - offsets)[..., None])[..., 0]
        loss = (whitened.norm(dim=1) - whitening.diagonal(dim1=1, dim2=2).log().sum(1)).mean()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
        schedule.step()
        if step % 2000 == 0 or step == args.steps:
            print(f"step {step}: loss {loss.item():.3f}")
            report(network, faces)
            weights = network.state_dict().items()
            save_file({name: (w.half() if w.is_floating_point() else w).contiguous() for name, w in weights}, args.out)


if __name__ == "__main__":
    main()
