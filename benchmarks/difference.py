"""Measure a 2 cm³ swelling on one cheek, and no swelling, between two scans in different poses and meshes.

Synthetic heads are scanned twice from the front. A real scan is compared with a copy that is meshed afresh, noised and
turned, and which may also be cropped and holed. The true volume is that which the swelling's outer triangles sweep.

python benchmarks/difference.py FOLDER
"""

from pathlib import Path

import numpy as np
import pyvista
from cohorts import write_frames
from common import REAL_SCANS, SCANS, arguments, header, row
from generators import cohort, scanner
from scipy.spatial.transform import Rotation

from facegcn_gui import api
from facegcn_gui.core.geometry.alignment import looking_from
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.geometry.render import Camera, rasterise
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.landmarks.face_model import completed, head_pose
from facegcn_gui.core.project.project import Project

VOLUME_MM3 = 2000.0
CAMERA = Camera(pixels=700, span=140.0)
CHEEKS = [2, 41, 48, 31], [14, 46, 54, 35]


def swollen(vertices, triangles, landmarks, rng):
    """Raises a Gaussian mound, 9 to 16 mm in spread, on the middle of either cheek."""
    side = rng.integers(2)
    outwards = np.array([(-0.6, 0.6)[side], 0, 0.8]) @ head_pose(landmarks).rotation
    distances = np.linalg.norm(vertices - landmarks[CHEEKS[side]].mean(0) - 12 * outwards, axis=1)
    heights = np.exp(
        -(np.linalg.norm(vertices - vertices[distances.argmin()], axis=1) ** 2) / 2 / rng.uniform(9, 16) ** 2
    )
    # The move is in one direction, so the skin sweeps the sum of its heights as seen from there.
    seen = (vertices - vertices[distances.argmin()]) @ looking_from(outwards, head_pose(landmarks).rotation[1]).T
    _, nearest, weights = rasterise(seen, triangles, CAMERA)
    swept = (heights[triangles[nearest[nearest >= 0]]] * weights[nearest >= 0]).sum() * CAMERA.pitch**2
    return vertices + (VOLUME_MM3 / swept * heights)[:, None] * outwards


def synthetic_scans(seed, person):
    """Yields a head before, the same again, and the same with a swelling."""
    rng, model = np.random.default_rng([seed, person]), cohort.model()
    head = model["mean"] + np.tensordot(rng.normal(size=100), model["identity"], 1)
    albedo, light = cohort.paint_albedo(rng), np.array([0, 0, 1.0])
    for shape in (head, head, swollen(head, model["triangles"], head[model["ibug68"]], rng)):
        turn = Rotation.from_euler("xyz", rng.normal(0, [6, 8, 4]), degrees=True)
        points = turn.apply(shape - [0, 0, 60]).astype("f4")
        looking = cohort.ModelScanner(points, albedo, np.array([70, 44, 26]), light, np.ones(3))
        limits, truth = (-70, scanner.BOTTOM, scanner.TOP), points[model["ibug68"]]
        yield scanner.capture(
            looking, rng, limits=limits, noise=0.15, textured=False, ibug68=truth, skin=truth, intensity=0
        )


def real_scans(mesh, landmarks, damaged, rng):
    """As `synthetic_scans`. Damage is a crop to a ball round the nose, and three holes of 10 to 16 mm across."""
    shape = pyvista.PolyData.from_regular_faces(mesh.vertices, mesh.triangles).clean().triangulate()
    yield Mesh(mesh.vertices, mesh.triangles)
    fine = shape.subdivide(2 if shape.n_points < 8000 else 1, "linear")
    for swelling in (False, True):
        vertices, triangles = np.array(fine.points, float), fine.regular_faces
        if swelling:
            vertices = swollen(vertices, triangles, landmarks, rng)
        vertices += rng.normal(0, 0.1, vertices.shape)
        copy = pyvista.PolyData.from_regular_faces(vertices, triangles).decimate(rng.uniform(0.2, 0.5))
        kept = np.ones(copy.n_points, bool)
        if damaged:
            kept = np.linalg.norm(copy.points - landmarks[29], axis=1) < rng.uniform(90, 105)
            for centre in (*(landmarks[cheek].mean(0) for cheek in CHEEKS), landmarks[rng.integers(17, 55)]):
                centre = copy.points[copy.find_closest_point(centre + rng.normal(0, 5, 3))]
                kept &= np.linalg.norm(copy.points - centre, axis=1) > rng.uniform(5, 8)
        turned = Rotation.from_rotvec(rng.normal(0, 0.3, 3)).apply(copy.points) + rng.normal(0, 50, 3)
        yield Mesh(turned, copy.regular_faces[kept[copy.regular_faces].all(1)])


def volumes(folder, scans):
    """The volumes that are found without the swelling and with it."""
    paths = [folder / name / "000.ply" for name in ("before", "same", "swollen")]
    if not paths[-1].exists():
        for path, scan in zip(paths, scans, strict=True):
            write_frames([scan], path.parent)
    with Project(folder / "study.facegcn", create=True) as project:
        for path in paths:
            api.detect(path.parent, project, unit="mm")
        return [api.difference(project, paths[0], after).volume_mm3 for after in paths[1:]]


def report(title, found):
    none, swelling = np.array(found).T / 1000
    spread = f"{swelling.min():.2f} to {swelling.max():.2f}"
    row(title, str(len(found)), f"{swelling.mean():.2f}", spread, f"{abs(none).mean():.2f}", f"{abs(none).max():.2f}")


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where the scans are written; use one for each seed")
    parser.add_argument("--people", type=int, default=10, help="synthetic heads")
    parser.add_argument("--copies", type=int, default=2, help="of each real scan")
    options = parser.parse_args()
    header("Scans", "Pairs", "Swelling: mean, cm³", "Range", "None: mean size, cm³", "Largest")
    if people := range(options.people):
        found = [volumes(options.folder / f"head{one}", synthetic_scans(options.seed, one)) for one in people]
        report("Synthetic", found)
    for damaged in (False, True) if options.copies else ():
        rng, found = np.random.default_rng([options.seed, damaged]), []
        for name, (path, mm_per_unit) in REAL_SCANS.items():
            api.detect(SCANS / path, project := options.folder / f"{name}.facegcn")
            landmarks = completed(api.landmarks(project, *api.gallery(project))[0].points) * mm_per_unit
            for copy in range(options.copies):
                scans = real_scans(read_scan(SCANS / path).scaled(mm_per_unit), landmarks, damaged, rng)
                found.append(volumes(options.folder / f"{name}-{damaged:d}-{copy}", scans))
        report("Real, cropped and holed" if damaged else "Real, whole", found)


if __name__ == "__main__":
    main()
