"""Print how well the template is laid on different people, beside MeshMonk where that is installed.

python benchmarks/registration.py
"""

import time
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
from common import REAL_SCANS, SCANS, arguments, as_mesh, header, row
from generators import cohort

from facegcn_gui.core.detection.detector import detect_landmarks
from facegcn_gui.core.geometry.alignment import fit_similarity
from facegcn_gui.core.geometry.anchors import anchors_on
from facegcn_gui.core.geometry.mesh import Mesh, used_vertices
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.landmarks.face_model import completed
from facegcn_gui.core.landmarks.template import template
from facegcn_gui.core.registration.register import register

PEOPLE, START = 6, [39, 42, 30, 48, 54]  # MeshMonk starts from five points.
FLIP = np.float32([-1, 1, 1])


def ours(mesh, core):
    return register(Surface(mesh), core).vertices


def meshmonk(mesh, core):
    """It is given the front of the same template, as it needs the scan to show all that it is given."""
    import meshmonk

    own = template()
    start = fit_similarity(own.landmarks(own.vertices)[START], completed(core)[START])(own.vertices).astype("f4")
    is_front = (own.vertices[:, 2] > -45) & (abs(own.vertices[:, 1]) < 88)
    used, triangles = used_vertices(len(start), own.triangles[is_front[own.triangles].all(1)])
    start[used] = meshmonk.pyramid_register(
        floating_features=meshmonk.features_from_vertices(start[used], triangles),
        target_features=meshmonk.features_from_vertices(mesh.vertices, mesh.triangles),
        floating_faces=triangles,
        target_faces=mesh.triangles,
        rigid_params={},
    ).aligned_vertices
    return start


def on_cohort(seed):
    """Each method's anchors are where the true skin points lie, on average, on the other people's registered meshes."""
    frames = [next(cohort.scan(seed, person, "Happy", 1, textured=False)) for person in range(PEOPLE)]
    scans = [(mesh, detect_landmarks(mesh).points) for mesh in map(as_mesh, frames)]
    ours(*scans[0])
    header("Method", "Error on true skin points", "Time a scan")
    for method in (ours, meshmonk) if find_spec("meshmonk") else (ours,):
        start = time.perf_counter()
        laid = [method(*scan) for scan in scans]
        seconds, errors = (time.perf_counter() - start) / PEOPLE, []
        anchors = (
            anchors_on(Surface(Mesh(one, template().triangles)), frame.skin)
            for one, frame in zip(laid, frames, strict=True)
        )
        places = np.array([one(template().vertices) for one in anchors])
        for person, (vertices, frame) in enumerate(zip(laid, frames, strict=True)):
            found = anchors_on(template().surface, np.delete(places, person, 0).mean(0))(vertices)
            errors.append(np.linalg.norm(found - frame.skin, axis=1)[frame.skin_visible].mean())
        row(method.__name__, f"{np.mean(errors):.2f} mm", f"{seconds:.2f} s")


def on_real_scans():
    header("Scan", "Shown", "Triangles' middles from the surface", "From the mirror image's")
    for name, (path, scale) in REAL_SCANS.items():
        mesh = read_scan(SCANS / path).scaled(scale)
        texture = mesh.texture and replace(mesh.texture, triangles=mesh.texture.triangles[:, ::-1].copy())
        mirrored = replace(
            mesh, vertices=mesh.vertices * FLIP, triangles=mesh.triangles[:, ::-1].copy(), texture=texture
        )
        skin, other = (register(Surface(one), detect_landmarks(one).points) for one in (mesh, mirrored))
        middles = skin.vertices[skin.triangles[skin.shown[skin.triangles].all(1)]].mean(1)
        off = np.linalg.norm(Surface(mesh).closest(middles)[0] - middles, axis=1).mean()
        gaps = np.linalg.norm(other.vertices[template().mirror] * FLIP - skin.vertices, axis=1)[skin.shown]
        row(name, f"{skin.shown.mean():.0%}", f"{off:.2f} mm", f"{gaps.mean():.2f} mm")


if __name__ == "__main__":
    on_cohort(arguments(__doc__).parse_args().seed)
    on_real_scans()
