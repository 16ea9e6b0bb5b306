"""Move a real textured scan by real facial motion capture, and rescan every frame, with the skin's true paths.

The skin, its texture and the motion are real; the blend of the three, the light and the scanner are simulated.
The motion comes from 41 markers, so it lies in no face model. Lips and lids stretch but never part.

    python -m benchmarks.generators.animate SCAN.obj POINTS.csv OUT --take Cheeks --start 45 --frames 60

POINTS.csv has a header and then rows of iBUG number, x, y, z: five or more, to put the scan in the head frame.
The output is laid out as cohort.py's. In the truth, `skin` is what counts; `ibug68` is only where the average
face's points fall on this one.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trimesh
from scipy.interpolate import RBFInterpolator
from scipy.ndimage import map_coordinates
from scipy.spatial.transform import Rotation

from . import DATA, cohort
from .scanner import BOTTOM, TOP, Frame, Scanner, capture, nearest_hits
from .writers import WRITERS, write_sequence

MARKERS = DATA / "face-motion/markers.npz"
REACH_MM = 24.0  # of one marker's pull on the skin
CAMERA_NOISE = 2.0  # grey levels


class TexturedScanner(Scanner):
    def __init__(self, mesh: trimesh.Trimesh, points: np.ndarray, light: np.ndarray, rng: np.random.Generator):
        self.faces, self.corners, self.rng = np.asarray(mesh.faces), points[mesh.faces], rng
        self.image = np.asarray(mesh.visual.material.image.convert("RGB"))
        normals = trimesh.Trimesh(points, mesh.faces, process=False).vertex_normals
        self.attributes = np.column_stack([mesh.visual.uv, 0.7 + 0.35 * np.abs(normals @ light)])

    def look(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        triangle, weights, depth = nearest_hits(self.corners, np.ascontiguousarray(xy))
        hit = triangle >= 0
        u, v, shade = np.einsum("nk,nkc->cn", weights[hit], self.attributes[self.faces[triangle[hit]]])
        pixels = [(1 - v) * self.image.shape[0] - 0.5, u * self.image.shape[1] - 0.5]
        colours = np.full((len(xy), 3), 24.0)
        for band in range(3):
            colours[hit, band] = shade * map_coordinates(self.image[..., band], pixels, float, 1, "nearest")
        colours += self.rng.normal(0, CAMERA_NOISE, colours.shape)
        return np.where(hit, depth, np.nan), np.clip(colours, 0, 255).astype(np.uint8)


def animate(
    scan: Path, points: Path, take: str, start: int, frames: int, *, seed: int, noise: float, textured: bool
) -> Iterator[Frame]:
    model, rng = cohort.model(), np.random.default_rng(seed)
    mesh = trimesh.load(scan, process=False, force="mesh")
    known = np.loadtxt(points, delimiter=",", skiprows=1)
    known = known[known[:, 0] >= 17]
    average = model["mean"][model["ibug68"]]
    to_head = trimesh.registration.procrustes(known[:, 1:], average[known[:, 0].astype(int)], reflection=False)[0]
    rest = trimesh.transform_points(mesh.vertices, to_head)

    spots = np.concatenate([average, model["mean"][cohort.skin_vertices()]])[:, :2].astype(float)
    under, shares, _ = nearest_hits(rest[mesh.faces], spots)
    with np.load(MARKERS) as file:
        markers, moves = file[f"{take}_rest"].astype(float), file[take][start : start + frames].astype(float)
    markers[:, 2] = rest[np.linalg.norm(rest[None] - markers[:, None], axis=2).argmin(1), 2]
    pulls = RBFInterpolator(
        markers, np.eye(len(markers)), kernel="gaussian", epsilon=1 / REACH_MM, smoothing=0.05, degree=-1
    )(rest)

    pose, sway = rng.normal(0, [4, 5, 3]), rng.normal(0, [4, 4, 2])
    light = np.array([*rng.normal(0, 0.35, 2), 1])
    for number, move in enumerate(moves - moves[0]):
        turn = Rotation.from_euler("xyz", pose + sway * np.sin(2 * np.pi * number / frames), degrees=True)
        posed = turn.apply(rest + pulls @ move - [0, 0, 60])
        tracked = np.where(under[:, None] >= 0, np.einsum("nk,nkc->nc", shares, posed[mesh.faces[under]]), 1e4)
        yield capture(
            TexturedScanner(mesh, posed, light / np.linalg.norm(light), rng),
            rng,
            limits=(-70, BOTTOM, TOP),
            noise=noise,
            textured=textured,
            ibug68=tracked[:68],
            skin=tracked[68:],
            intensity=float(np.linalg.norm(move, axis=1).mean()),
            head_pose=np.column_stack([turn.as_matrix(), np.zeros(3)]),
        )


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scan", type=Path)
    parser.add_argument("points", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--take", choices=["Cheeks", "Eyebrows", "Jaw", "Nose"], default="Cheeks")
    parser.add_argument("--start", type=int, default=45, help="the take's first frame, at 30 a second")
    parser.add_argument("--frames", type=int, default=60)
    parser.add_argument("--format", choices=WRITERS, default="obj")
    parser.add_argument("--noise", type=float, default=0.15, help="depth noise, mm")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(arguments)
    frames = animate(
        args.scan,
        args.points,
        args.take,
        args.start,
        args.frames,
        seed=args.seed,
        noise=args.noise,
        textured=args.format in ("wrl", "obj"),
    )
    write_sequence(frames, args.out, args.scan.stem, args.take, args.format)


if __name__ == "__main__":
    main()
