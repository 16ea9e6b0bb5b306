"""Change scans on disk as users and their tools do, and place points on them."""

import shutil
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from facegcn_gui.core.geometry.alignment import UNMOVED
from facegcn_gui.core.geometry.mesh import Mesh, Texture
from facegcn_gui.core.geometry.render import Camera, rasterise, render
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.landmarks.points import EVERY_FRAME
from facegcn_gui.core.landmarks.schemes import built_in_scheme
from facegcn_gui.core.project import edits
from facegcn_gui.demo.cohort import _as_ply

TURN = Rotation.from_euler("xyz", [20, -130, 75], degrees=True)


def resave(path, move=lambda points: points, change=lambda mesh: mesh):
    """Write a PLY scan again, with its vertices moved and in the opposite order."""
    mesh = change(read_scan(path))
    triangles = len(mesh.vertices) - 1 - mesh.triangles[::-1]
    texture = replace(mesh.texture, uv=mesh.texture.uv[::-1], triangles=triangles)
    path.write_bytes(_as_ply(replace(mesh, vertices=move(mesh.vertices[::-1]), triangles=triangles, texture=texture)))


def copy_of(study, folder, *sequences):
    """Some of the study's sequences, with new dates."""
    for name in sequences:
        shutil.copytree(study / "scans" / name, folder / name, copy_function=shutil.copy)
    return folder


def click_near(project, label, number=0, index=30, reach=EVERY_FRAME, offset_mm=(2, -2, 0)):
    """Correct one of the 68 to a place on the surface beside it, and return that place."""
    sequence = project.catalogue.sequence(label)
    [frame] = [one for one in project.catalogue.frames(sequence) if one.number == number]
    found = project.sets.points(sequence)[frame.id].findings.points[index]
    [place], _ = Surface(read_scan(frame.path)).closest(found[None] + np.divide(offset_mm, sequence.mm_per_unit))
    project.history.apply(edits.move_point(frame, built_in_scheme("ibug68").points[index], place, "rater", reach))
    return place


def photograph(path):
    """Give a PLY scan one frontal photograph as its texture, as BU-3DFE's scans have."""
    mesh = read_scan(path)
    front = mesh.triangles[np.unique(rasterise(mesh.vertices, mesh.triangles, Camera(2000, 300))[1])[1:]]
    picture = render(mesh, UNMOVED, Camera(600, 300)).picture()
    Image.fromarray(picture).save(path.with_name("skin.jpg"))
    path.write_bytes(
        _as_ply(Mesh(mesh.vertices, front, texture=Texture(picture, mesh.vertices[:, :2] / 300 + 0.5, front)))
    )
