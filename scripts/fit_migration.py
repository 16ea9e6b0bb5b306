"""Rebuild resources/signature_migration.npz, which turns the signatures in release 0.2.0's models into today's.

    python scripts/fit_migration.py ICT_MODEL.npz LONDON PYTHON

PYTHON is an interpreter that has release 0.2.0 installed. Run this whenever signature.npz has been rebuilt.
"""

import argparse
import pickle
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from repeat_scans import scans_of_person

from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.matching.features.signature import LENGTH, PATTERNS, signature

OUT = Path(__file__).parent.parent / "resources/signature_migration.npz"
PEOPLE, RIDGE = 200, 0.5
IN_RELEASE = """
import pickle, sys, numpy
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.matching.features.signature import signature
with open("scans", "rb") as file:
    numpy.save("earlier.npy", [signature(Surface(Mesh(*arrays)), points) for arrays, points in pickle.load(file)])
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("ict", "photographs", "python"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    scans, today = [], []
    for seed in range(PEOPLE):
        for mesh, points in list(scans_of_person(args.ict, args.photographs, seed))[:3:2]:
            scans.append(((mesh.vertices, mesh.triangles, mesh.vertex_colours()), points))
            today.append(signature(Surface(mesh), points)[PATTERNS])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scans").write_bytes(pickle.dumps(scans))
        subprocess.run([args.python, "-c", IN_RELEASE], cwd=folder, check=True)
        earlier = np.load(Path(folder, "earlier.npy"))
    shared = np.isfinite(earlier + today)
    inputs, outputs = (np.where(shared, one, 0).transpose(1, 2, 0, 3) for one in (earlier, today))
    products = inputs.swapaxes(2, 3)
    maps = np.linalg.solve(products @ inputs + RIDGE * np.eye(LENGTH), products @ outputs)
    np.savez_compressed(OUT, maps=maps.astype("f2"))


if __name__ == "__main__":
    main()
