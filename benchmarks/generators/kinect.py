"""Mesh the real depth-camera captures in the data folder's kinect-faces, and lift their 15 labelled pixels.

    python -m benchmarks.generators.kinect OUT --captures 26 24 27 20 33

writes OUT/scans/P01/neutral.obj, OUT/scans/P01/smile-pose5.obj and so on, in millimetres with the infrared as
grey vertex colours, and OUT/points.npz with (15, 3) for each; NaN where the pixel has no depth.
The crops' offsets weren't published, so the optical centre is taken to be each picture's middle.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from PIL import Image

from . import DATA

FOLDER = DATA / "kinect-faces"
FOCAL_PX = 365.0  # Kinect v2's nominal value
EXPRESSIONS = ("wide", "open", "neutral", "smile", "frown", "shut")
FRONTAL = 4  # of nine poses
LONGEST_STEP_MM = 25


def title(capture: int) -> str:
    pose, expression = divmod(capture, len(EXPRESSIONS))
    if pose == FRONTAL:
        return EXPRESSIONS[expression]
    return f"{EXPRESSIONS[expression].replace('neutral', 'rest')}-pose{pose}"


def write_mesh(depth_file: Path, infrared_file: Path, pixels: np.ndarray, out: Path) -> np.ndarray:
    """Returns the (x, y) `pixels` as points on the mesh."""
    depth, infrared = (np.array(Image.open(file), float) for file in (depth_file, infrared_file))
    columns, rows = pixels.T
    depth[abs(depth - np.median(depth[rows, columns])) > 200] = np.nan
    y, x = np.indices(depth.shape) - np.array(depth.shape)[:, None, None] / 2
    points = np.stack([x / FOCAL_PX, -y / FOCAL_PX, -np.ones(depth.shape)], -1) * depth[..., None]
    index = np.arange(depth.size).reshape(depth.shape)
    a, b, c, d = (corner.ravel() for corner in (index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]))
    triangles = np.concatenate([np.stack([a, c, b], 1), np.stack([b, c, d], 1)])
    kept, triangles = np.unique(
        triangles[np.ptp(depth.ravel()[triangles], axis=1) < LONGEST_STEP_MM], return_inverse=True
    )
    grey = np.clip(infrared / np.percentile(infrared, 99.5), 0, 1).reshape(-1, 1) ** 0.6
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("w") as file:
        np.savetxt(file, np.hstack([points.reshape(-1, 3), grey.repeat(3, 1)])[kept], "v %.2f %.2f %.2f %.3f %.3f %.3f")
        np.savetxt(file, triangles.reshape(-1, 3) + 1, "f %d %d %d")
    return points[rows, columns]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--captures", type=int, nargs="+", default=range(54), help="6 x pose + expression")
    args = parser.parse_args(arguments)
    labels: dict[tuple[str, int], list[list[int]]] = {}
    with (FOLDER / "points.csv").open() as file:
        for row in csv.DictReader(file):
            labels.setdefault((row["person"], int(row["capture"])), []).append([int(row["x"]), int(row["y"])])
    lifted = {}
    for (person, capture), pixels in labels.items():
        if capture in args.captures:
            name, stem = f"{person}/{title(capture)}", FOLDER / person / f"{capture:02d}"
            files = Path(f"{stem}_depth.png"), Path(f"{stem}_infrared.png")
            lifted[name] = write_mesh(*files, np.array(pixels), args.out / "scans" / f"{name}.obj")
    np.savez(args.out / "points.npz", **lifted)


if __name__ == "__main__":
    main()
