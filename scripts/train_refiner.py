"""Train one of the two refiners in resources/ on the faces that training_faces.py wrote.

python scripts/train_refiner.py FACES_FOLDER fine --start EARLIER.safetensors
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from refiner_network import OUTPUTS, Refiner
from safetensors.torch import load_file, save_file
from scipy.spatial.transform import Rotation
from torch.nn.functional import binary_cross_entropy_with_logits
from training_faces import Scanner, load_faces, scanner_of

from facegcn_gui.core.detection.close_ups import AXES, FACE_CAMERA, KIND, close_ups
from facegcn_gui.core.detection.refiner import WEIGHTS
from facegcn_gui.core.geometry.render import Rendering
from facegcn_gui.core.landmarks import ibug

RESOURCES = Path(__file__).parent.parent / "resources"
HELD_OUT = 100
FACES_PER_BATCH, POINTS_PER_FACE = 32, 4
WARM_UP, REPORT_EVERY = 150, 1000  # steps
# These go by scanner: studio, hand-held and depth camera.
SCANNER_WEIGHTS = {"fine": (1.2, 1.3, 0.7), "wide": (0.55, 1.2, 1.6)}
COLOURED_SHARES = np.array([0.75, 0.25, 0.85])
DECOY_SHARES = {"fine": 0, "wide": 0.12}  # Only the wide refiner is asked whether there is a face.
POINT_WEIGHTS = np.ones(ibug.COUNT)
POINT_WEIGHTS[ibug.JAW], POINT_WEIGHTS[[27, 30, 33, 36, 39, 42, 45, 48, 54]] = 0.55, 1.6
GROUPS = {"jaw": ibug.JAW, "brows": ibug.BROWS, "nose": ibug.NOSE, "eyes": ibug.EYES, "lips": ibug.LIPS}


def batch(faces, chosen, points, coloured, name, rng, decoy_share=0):
    """Return close-ups round disturbed positions of `points` (faces, points), their kinds, the way back in pixels,
    and which of them show their landmark.
    """
    depth, colour, truth = faces
    count, places = points.size, truth[chosen[:, None], points].reshape(-1, 3)
    turns = Rotation.from_euler("z", rng.normal(0, 0.06, (count, 1))).as_matrix()
    axes = turns @ AXES[name][points.ravel()] * np.exp(rng.normal(0, 0.04, (count, 1, 3)))
    on_midline = (ibug.MIRROR[points] == points).ravel()
    axes[on_midline & (rng.random(count) < 0.5), :, 0] *= -1
    # The offsets are wide, so that an answer comes from the picture and not from staying near the middle.
    offsets = rng.normal(0, 1, (count, 3)) * rng.choice([1.8, 3.5], (count, 1), p=[0.65, 0.35])
    centres = places - (axes @ offsets[..., None])[..., 0]
    is_decoy = rng.random(count) < decoy_share
    for index in np.flatnonzero(is_decoy):
        view = Rendering(FACE_CAMERA, depth[chosen[index // points.shape[1]]], None)
        centres[index], axes[index] = decoy(view, centres[index], axes[index], rng)
    pictures = [
        close_ups(Rendering(FACE_CAMERA, depth[face], colour[face] if has_colour else None), own_centres, own_axes)
        for face, has_colour, own_centres, own_axes in zip(
            chosen, coloured, centres.reshape(*points.shape, 3), axes.reshape(*points.shape, 3, 3), strict=True
        )
    ]
    arrays = np.concatenate(pictures), KIND[points.ravel()], offsets.astype(np.float32), ~is_decoy
    return [torch.from_numpy(array) for array in arrays]


def decoy(view, centre, axes, rng):
    """Return a centre and axes that show something else: another place, or this one hollow, flat or turned over."""
    way = rng.random()
    if way < 0.15:
        return centre, axes * [1, 1, -1]
    if way < 0.25:
        return centre, axes * [1, 1, rng.uniform(5, 30)]
    if way < 0.4:
        return centre, Rotation.from_euler("z", rng.uniform(50, 310), degrees=True).as_matrix() @ axes
    places = view.lift(rng.uniform((-90, -130), (90, 130), (12, 2)))
    usable = np.isfinite(places[:, 2]) & (
        np.hypot(*(abs(places[:, 0]) - abs(centre[0]), places[:, 1] - centre[1])) > 25
    )
    turn = Rotation.from_euler("z", rng.choice([0, rng.uniform(0, 360)]), degrees=True).as_matrix()
    return np.nan_to_num(places[usable.argmax()]) + rng.normal(0, 3, 3), turn @ axes


def loss_of(network, pictures, kinds, offsets, is_shown):
    answers, whitening, log_odds = network(pictures, kinds)
    whitened = (whitening @ (answers - offsets)[..., None])[..., 0]
    placing = whitened.norm(dim=1) - whitening.diagonal(dim1=1, dim2=2).log().sum(1)
    return placing[is_shown].mean() + 2 * binary_cross_entropy_with_logits(log_odds, is_shown.float())


def report(network, faces, name):
    network.eval()
    for scanner, coloured in zip([Scanner.STUDIO, *Scanner], (False, True, False, True), strict=True):
        rng, errors = np.random.default_rng(1), []
        for face in (face for face in range(HELD_OUT) if scanner_of(face) == scanner):
            pictures, kinds, offsets, _ = batch(faces, np.array([face]), np.arange(68)[None], [coloured], name, rng)
            with torch.no_grad():
                errors.append((network(pictures, kinds)[0] - offsets).norm(dim=1).numpy() * AXES[name][:, 2, 2])
        means = (f"{group} {np.mean(errors, 0)[points].mean():.2f}" for group, points in GROUPS.items())
        print(f"  held out, {scanner.name.lower()}, colour {coloured}, mm:", *means, flush=True)
    network.train()


def start_from(network, path):
    """Load earlier weights. Outputs that they lack keep their random start."""
    own = network.state_dict()
    for key, weights in load_file(path).items():
        own[key][tuple(map(slice, weights.shape))] = weights


def save(network, start, kept_share, path):
    """Write a blend of the starting and the present weights, which keeps what the starting ones were best at."""
    blended = {
        key: weights.lerp(start[key], kept_share).half() if weights.is_floating_point() else weights
        for key, weights in network.state_dict().items()
    }
    save_file({key: weights.contiguous() for key, weights in blended.items()}, path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("faces", type=Path, help="training can begin while this folder is still being written")
    parser.add_argument("name", choices=AXES)
    parser.add_argument("--start", type=Path, help="weights to carry on from")
    parser.add_argument("--steps", type=int, default=40_000)
    parser.add_argument("--minutes", type=float, default=np.inf, help="wind down sooner, to end within this time")
    parser.add_argument("--rate", type=float, default=1.5e-3)
    parser.add_argument("--keep", type=float, default=0, help="the share of the starting weights in the result")
    parser.add_argument("--out", type=Path, default=RESOURCES, help="a folder")
    args = parser.parse_args()
    faces = [np.asarray(array) for array in load_faces(args.faces, "r+")]
    scanners = np.array([scanner_of(face) for face in range(len(faces[0]))])
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    rng, network = np.random.default_rng(0), Refiner(OUTPUTS[args.name]).to(memory_format=torch.channels_last)
    if args.start:
        start_from(network, args.start)
    start = {key: weights.clone() for key, weights in network.state_dict().items()}
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    began, step, progress = time.monotonic(), 0, 0
    while progress < 1:
        weights = np.take(SCANNER_WEIGHTS[args.name], scanners) * (faces[2][:, 0, 0] != 0)
        weights[:HELD_OUT] = 0
        chosen = rng.choice(len(weights), FACES_PER_BATCH, p=weights / weights.sum())
        points = rng.choice(ibug.COUNT, (FACES_PER_BATCH, POINTS_PER_FACE), p=POINT_WEIGHTS / POINT_WEIGHTS.sum())
        coloured = rng.random(FACES_PER_BATCH) < COLOURED_SHARES[scanners[chosen]]
        loss = loss_of(network, *batch(faces, chosen, points, coloured, args.name, rng, DECOY_SHARES[args.name]))
        step += 1
        optimiser.param_groups[0]["lr"] = args.rate * min(step / WARM_UP, 1 - progress)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
        progress = max(step / args.steps, (time.monotonic() - began) / 60 / args.minutes)
        if step % REPORT_EVERY == 0 or progress >= 1:
            print(f"step {step}, {progress:.0%} done, on {np.count_nonzero(weights)} faces")
            report(network, faces, args.name)
            save(network, start, args.keep, args.out / WEIGHTS[args.name])


if __name__ == "__main__":
    main()
