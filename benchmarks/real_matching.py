"""Enrol the four real scans, and probe with each remeshed, cropped, noised and turned.

python benchmarks/real_matching.py REAL_SCANS FOLDER
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pyvista
from cohorts import write_frames
from common import REAL_SCANS, header, row
from scipy.spatial.transform import Rotation

from facegcn_gui import api
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.landmarks.face_model import completed, head_pose
from facegcn_gui.core.matching.training import train
from facegcn_gui.core.project.project import Project


def spoilt(mesh, landmarks, rng):
    """Subdivided and thinned again, cut to a ball round the nose, with 0.2 to 0.5 mm of noise, and turned any way."""
    shape, colours, mm = (
        pyvista.PolyData.from_regular_faces(mesh.vertices, mesh.triangles),
        mesh.vertex_colours(),
        1 / head_pose(landmarks).scale,
    )
    if colours is not None:
        shape["rgb"] = colours.astype(float)
    shape = shape.clean().triangulate().subdivide(1, "linear").decimate_pro(rng.uniform(0.5, 0.8), splitting=False)
    inside = np.linalg.norm(shape.points - landmarks[29] - rng.normal(0, 6 * mm, 3), axis=1) < rng.uniform(75, 100) * mm
    shape = shape.extract_points(inside, adjacent_cells=False).extract_surface(algorithm=None)
    vertices = Rotation.random(random_state=rng).apply(
        shape.points + rng.normal(0, rng.uniform(0.2, 0.5) * mm, shape.points.shape)
    )
    return Mesh(
        vertices, shape.regular_faces, None if colours is None or rng.random() < 0.3 else shape["rgb"].astype(np.uint8)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scans", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=2028)
    parser.add_argument("--probes", type=int, default=5, help="of each scan")
    options = parser.parse_args()
    rng, probes = np.random.default_rng(options.seed), []
    for name, (path, _) in REAL_SCANS.items():
        api.detect(options.scans / path, options.folder / "gallery.facegcn")
        subject = Path(path).stem
        landmarks = completed(api.landmarks(options.folder / "gallery.facegcn", f"{subject}/{subject}")[0].points)
        for number in range(options.probes):
            probes.append((subject, options.folder / name / f"probe{number}"))
            write_frames([spoilt(read_scan(options.scans / path), landmarks, rng)], probes[-1][1])
    header("Method", "Named rightly", "Unknown without its own scan", "Lowest own score", "Threshold", "Highest other")
    with Project(options.folder / "gallery.facegcn") as project:
        for method in ("surface", "best"):
            named, unknown = [], []
            for subject, probe in probes:
                try:
                    named.append((subject, api.identify(project, probe, method)))
                except FaceGCNError as error:  # counts as a miss
                    print(error, file=sys.stderr)
                    continue
                without = train(
                    project, method, gallery=[one for one in project.catalogue.sequences() if one.subject != subject]
                )
                unknown.append(api.identify(project, probe, model=without))
            row(
                method,
                f"{sum(match.decision == subject for subject, match in named)} of {len(probes)}",
                f"{sum(match.decision is None for match in unknown)} of {len(probes)}",
                f"{min(match.candidates[0].score for _, match in named):.2f}",
                f"{named[0][1].threshold:.2f}",
                f"{max(match.candidates[0].score for match in unknown):.2f}",
            )


if __name__ == "__main__":
    main()
