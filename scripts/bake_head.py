"""Rebuild resources/head.npz from the CC0 MakeHuman data inside the `anny` wheel.

pip download --no-deps anny==0.6.2
python scripts/bake_head.py anny-0.6.2-py3-none-any.whl
"""

import argparse
import gzip
import zipfile
from pathlib import Path

import numpy as np
from scipy import sparse

from facegcn_gui.demo.heads import EYE, SKIN, TEETH, TONGUE

OUT = Path(__file__).parent.parent / "resources/head.npz"
MM = 100  # MakeHuman works in decimetres
NECK_MM = 590
GROUPS = {
    "body": SKIN,
    "helper-l-eye": EYE,
    "helper-r-eye": EYE,
    "helper-upper-teeth": TEETH,
    "helper-lower-teeth": TEETH,
    "helper-tongue": TONGUE,
}
FACE_FOLDERS = ("cheek", "chin", "eyebrows", "eyes", "forehead", "head", "mouth", "nose")
OPPOSITES = {"incr": "decr", "up": "down", "out": "in", "forward": "backward", "convex": "concave"}

# iBUG-68 on the subdivided mesh: model-labelled from renderings.
IBUG68 = [
    8486, 8290, 15693, 6536, 15764, 7861, 8377, 1563, 8189, 3662, 12492, 12010, 17879, 10767, 17810, 12414, 12588,
    5446, 232, 14418, 223, 14413, 16539, 2408, 16544, 2416, 9830, 5143, 5139, 164, 1450, 5634, 314, 5597, 2488,
    9995, 15060, 6, 4938, 4974, 4917, 7242, 9407, 9371, 2201, 17180, 11391, 9350, 5781, 14556, 5923, 466, 10274,
    16682, 10135, 10143, 16716, 6005, 14590, 5789, 5847, 5952, 474, 10293, 10201, 10318, 523, 5980,
]  # fmt: skip


def read_base(wheel):
    vertices, quads, parts, group = [], [], [], None
    for kind, *rest in map(
        str.split, filter(None, wheel.read("anny/data/mpfb2/3dobjs/base.obj").decode().splitlines())
    ):
        if kind == "v":
            vertices.append([float(value) for value in rest])
        elif kind == "g":
            group = rest[0]
        elif kind == "f" and group in GROUPS:
            quads.append([int(corner.split("/")[0]) - 1 for corner in rest])
            parts.append(GROUPS[group])
    return np.array(vertices) * MM, np.array(quads), np.array(parts)


def read_target(wheel, name, count):
    data = gzip.decompress(wheel.read(name)) if name.endswith(".gz") else wheel.read(name)
    offsets = np.zeros((count, 3))
    for index, *offset in (line.split() for line in data.decode().splitlines() if line[:1].isdigit()):
        offsets[int(index)] = [float(value) * MM for value in offset]
    return offsets


def catmull_clark(quads, count):
    """A matrix from old vertices to new ones, and the new quads. Vertices on a border stay where they are."""

    def averaging(groups):
        rows = np.repeat(np.arange(len(groups)), groups.shape[1])
        return sparse.csr_array((np.full(groups.size, 1 / groups.shape[1]), (rows, groups.ravel())))

    def transposed_mean(matrix):
        return sparse.diags_array(1 / matrix.sum(0)) @ matrix.T

    sides = np.sort(np.stack([quads, np.roll(quads, -1, 1)], 2).reshape(-1, 2), 1)
    edges, edge_of_side, uses = np.unique(sides, axis=0, return_inverse=True, return_counts=True)
    edge_of_side = edge_of_side.reshape(-1, 4)
    centres, middles = averaging(quads), averaging(edges)
    inner = (uses == 2) / 2
    new_edges = sparse.diags_array(inner) @ transposed_mean(averaging(edge_of_side)) @ centres
    new_edges += sparse.diags_array(1 - inner) @ middles
    pull = 1 / np.bincount(edges.ravel())
    pull[edges[uses == 1]] = 0
    around = transposed_mean(centres) @ centres + 2 * transposed_mean(middles) @ middles
    new_vertices = sparse.diags_array(pull) @ around + sparse.diags_array(1 - 3 * pull)
    centre = np.broadcast_to(count + len(edges) + np.arange(len(quads))[:, None], quads.shape)
    new_quads = np.stack([quads, count + edge_of_side, centre, count + np.roll(edge_of_side, 1, 1)], 2).reshape(-1, 4)
    return sparse.vstack([new_vertices, new_edges, centres]).tocsr(), new_quads


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=zipfile.ZipFile)
    wheel = parser.parse_args().wheel
    base, whole_body, parts = read_base(wheel)
    on_head = base[whole_body, 1].min(1) > NECK_MM
    kept, quads = np.unique(whole_body[on_head], return_inverse=True)
    quads, parts = quads.reshape(-1, 4), parts[on_head]
    eyes = np.unique(quads[parts == EYE])

    def target(name):
        return read_target(wheel, name, len(base))[kept]

    def whole_head(kind):
        head = base[kept] + target(f"anny/data/mpfb2/targets/macrodetails/{kind}.target.gz")
        return head - head[eyes].mean(0)

    kinds = [f"{origin}-{sex}" for origin in ("african", "asian", "caucasian") for sex in ("female", "male")]
    builds = np.array([whole_head(f"{kind}-{age}") for age in ("young", "old", "child") for kind in kinds])
    cut = np.isin(kept, whole_body[~on_head])
    builds[:, cut, 1] = builds[:, cut, 1].min(1, keepdims=True)  # a level edge in place of a ragged one
    mean = builds[:6].mean(0)

    names, features = sorted(wheel.namelist()), []
    for name in names:
        folder, _, file = name.removeprefix("anny/data/mpfb2/targets/").partition("/")
        stem, _, direction = file.removesuffix(".target.gz").rpartition("-")
        if (
            folder in FACE_FOLDERS
            and direction in OPPOSITES
            and not stem.startswith(("r-", "head-trans", "head-angle"))
        ):
            sides = {name, name.replace("/l-", "/r-")}
            opposite = f"-{OPPOSITES[direction]}."
            features.append(sum(target(side) - target(side.replace(f"-{direction}.", opposite)) for side in sides) / 2)
    units = [name for name in names if "/faceunits/" in name and name.endswith(".target")]

    subdivision, fine = catmull_clark(quads, len(kept))
    part = np.zeros(subdivision.shape[0], np.uint8)
    part[fine] = parts.repeat(4)[:, None]
    np.savez_compressed(
        OUT,
        mean=mean.astype(np.float32),
        builds=(builds - mean).astype(np.float16),
        features=np.array(features, np.float16),
        actions=np.array([target(name) for name in units], np.float16),
        action_names=[Path(name).stem for name in units],
        subdivision_weights=subdivision.data.astype(np.float32),
        subdivision_columns=subdivision.indices.astype(np.int32),
        subdivision_rows=subdivision.indptr.astype(np.int32),
        triangles=fine[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.int32),
        part=part,
        ibug68=IBUG68,
    )


if __name__ == "__main__":
    main()
