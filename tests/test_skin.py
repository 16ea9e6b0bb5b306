"""The template is laid on a scan and follows its skin. The demo's heads keep their vertices, which gives the truth."""

import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import trimesh
from shapes import apart, head

from facegcn_gui import api
from facegcn_gui.cli.main import main
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.geometry.anchors import anchors_on
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.landmarks.schemes import Point, Scheme, anchor_point, built_in_scheme
from facegcn_gui.core.landmarks.template import template
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.annotations import annotations
from facegcn_gui.core.project.cache import cache_folder
from facegcn_gui.core.project.placement import frame_skin, place_frame
from facegcn_gui.core.project.skins import Tracking
from facegcn_gui.core.registration.register import register
from facegcn_gui.core.registration.tracking import Tracker
from facegcn_gui.demo.cohort import SyntheticSequence, perform
from facegcn_gui.demo.heads import makehuman

FACE = np.any([template().regions[name] for name in ("cheek_left", "cheek_right", "forehead", "chin")], 0)
FLIP = np.float32([-1, 1, 1])


@cache
def resting():
    mesh, marks = head()
    skin = register(Surface(mesh), marks)
    return mesh, marks, skin, anchors_on(Surface(mesh), skin.vertices)


def tracked_errors(moved, *, coloured=True):
    """Returns the skin on a changed copy of the resting head, and how far each vertex is from its own skin."""
    mesh, _, start, on_head = resting()
    first, later = (Surface(one if coloured else one.without_colour()) for one in (mesh, moved))
    marks = moved.vertices[makehuman().ibug68] + np.random.default_rng(0).normal(0, 0.4, (68, 3))
    skin = Tracker(first, start).track(later, marks)
    return skin, apart(skin.vertices, on_head(moved.vertices))


def slid_cheek():
    """The resting head with a cheek slid 6 mm along its own surface, which leaves its shape and the 68 alone."""
    mesh, marks, _, _ = resting()
    [centre], _ = Surface(mesh).closest(marks[[46, 54, 13]].mean(0)[None])
    slides = 6 * np.exp(-(apart(mesh.vertices, centre) ** 2) / (2 * 14**2))
    vertices, near = mesh.vertices.copy(), slides > 0.05
    vertices[near] = Surface(mesh).closest(vertices[near] + slides[near, None] * [0, 1, 0])[0]
    return replace(mesh, vertices=vertices), apart(resting()[2].vertices, centre) < 10


def test_the_template_is_symmetric_and_open_only_at_the_eyes_and_the_mouth():
    own = template()
    edges = np.unique(np.sort(own.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    assert 5000 <= len(own.vertices) <= 8000
    assert len(own.vertices) - len(edges) + len(own.triangles) == 1 - 3
    assert apart(own.vertices[own.mirror] * FLIP, own.vertices).max() < 0.01
    assert (sum(own.regions.values()) == 1).all()


def test_a_scan_and_its_mirror_image_get_the_same_skin():
    mesh, marks, skin, _ = resting()
    mirrored = replace(mesh.without_colour(), vertices=mesh.vertices * FLIP)
    other = register(Surface(mirrored), marks[ibug.MIRROR] * FLIP)
    assert apart(other.vertices[template().mirror] * FLIP, skin.vertices)[skin.shown].mean() < 0.1
    assert apart(Surface(mesh).closest(skin.vertices)[0], skin.vertices)[skin.shown].max() < 0.05


def test_what_a_scan_lacks_is_marked():
    mesh, marks, whole, _ = resting()
    top = marks[19, 1] + 10
    cropped = replace(mesh.without_colour(), triangles=mesh.triangles[mesh.vertices[mesh.triangles, 1].max(1) < top])
    skin = register(Surface(cropped), marks)
    assert whole.shown[FACE].mean() > 0.99
    assert not skin.shown[skin.vertices[:, 1] > top + 2].any()
    assert skin.shown[FACE & (skin.vertices[:, 1] < top - 8)].all()


def test_a_cheek_that_slides_is_followed_by_its_colour_and_without_colour_is_less_sure():
    moved, cheek = slid_cheek()
    (skin, errors), (bare, _) = tracked_errors(moved), tracked_errors(moved, coloured=False)
    assert apart(skin.vertices, resting()[2].vertices)[cheek].min() > 3
    assert errors[cheek].mean() < 0.5
    assert bare.error_mm[cheek].min() > 1.5 * skin.error_mm[cheek].mean()


def test_an_open_mouth_under_other_light_is_followed():
    mesh = resting()[0]
    vertices = mesh.vertices + makehuman().movement(makehuman().strengths({"jawOpen": 0.6, "browInnerUp": 0.8}))
    light = np.linspace(0.4, 1, mesh.texture.image.shape[1])[:, None]
    texture = replace(mesh.texture, image=(mesh.texture.image * light).astype(np.uint8))
    skin, errors = tracked_errors(replace(mesh, vertices=vertices, texture=texture))
    assert errors[FACE & skin.shown].mean() < 0.3


def test_skin_behind_something_is_hidden_and_the_rest_stays():
    mesh, _, start, _ = resting()
    cheek = slid_cheek()[1]
    raised = apart(mesh.vertices, start.vertices[cheek].mean(0)) < 16
    vertices = mesh.vertices + np.float32([10, 0, 15]) * raised[:, None]
    whole = mesh.triangles[np.ptp(raised[mesh.triangles].astype(int), axis=1) == 0]
    skin, _ = tracked_errors(Mesh(vertices, whole, mesh.vertex_colours()))
    assert not skin.shown[cheek].any()
    assert apart(skin.vertices, start.vertices)[FACE & template().regions["cheek_right"]].mean() < 0.3


def test_a_pupil_stays_where_it_was_clicked_and_a_point_on_the_neck_is_free():
    _, marks, skin, _ = resting()
    pupil = marks[ibug.LEFT_EYE].mean(0) + np.array([0, 0, 1])
    point = anchor_point("pupil", "", pupil, skin)
    assert apart(Scheme("", (point,)).on_skin(skin)[0], pupil) < 1
    assert not point.is_free
    assert anchor_point("neck", "", marks[8] - [0, 50, 50], skin).is_free


def test_an_anchor_on_mediapipes_mesh_converts_to_the_same_point():
    stomion = Point.from_json({"name": "stomion", "dense": {"13": 0.5, "14": 0.5}})
    assert stomion.at == built_in_scheme("farkas").points[5].at
    assert Point.from_json(stomion.as_json()) == stomion


def test_a_correction_rides_on_the_skin_and_pulls_it_whatever_is_cached(project, tmp_path):
    sequence, nose = project.catalogue.sequence("Demo02/Happy"), built_in_scheme("ibug68").points[30]
    first, _, last = annotations(project, sequence)
    truth, before = perform(SyntheticSequence(tmp_path, 1, "Happy", 3))[0], frame_skin(last)
    cheek = anchor_point(
        "cheek", "", frame_skin(first).vertices[template().regions["cheek_left"]].mean(0), frame_skin(first)
    )
    vertex = apart(truth[0], Scheme("", (cheek,)).on_skin(frame_skin(first))[0] + [0, -6, 0]).argmin()
    project.history.apply(edits.add_custom_points(project, [cheek]))
    project.history.apply(edits.move_point(first.frame, cheek, truth[0][vertex], ""))
    project.history.apply(edits.move_point(first.frame, nose, first.core_points()[30] + [3, 0, 0], ""))
    last, scheme = annotations(project, sequence)[2], Scheme("", (cheek,))
    placed = place_frame(last, scheme).landmarks
    assert apart(placed.points[0], truth[2][vertex]) < 0.4 < apart(truth[0][vertex], truth[2][vertex]) / 5
    moves = apart(frame_skin(last).vertices, before.vertices)
    assert moves[template().regions["nose"]].max() > 2 > 20 * moves[template().regions["forehead"]].max()
    shutil.rmtree(cache_folder(project.path))
    assert frame_skin(last, tracking=Tracking.IF_READY) is None
    np.testing.assert_allclose(place_frame(last, scheme).landmarks.points, placed.points, atol=1e-6)


def test_meshes_are_exported_with_one_topology_in_the_scans_own_unit(tmp_path, study, capsys):
    for person in ("Demo01", "Demo02"):
        scan = read_scan(study / "scans" / person / "Neutral/000.ply")
        (tmp_path / "scans" / person).mkdir(parents=True)
        trimesh.Trimesh(scan.vertices / 1000, scan.triangles).export(tmp_path / "scans" / person / "rest.ply")
    api.detect(tmp_path / "scans", project := tmp_path / "study.facegcn")
    main(["export", str(project), "--meshes", "-o", str(tmp_path / "meshes")])
    meshes = [trimesh.load(path, process=False) for path in sorted((tmp_path / "meshes").rglob("*.ply"))]
    assert len(meshes) == 2
    assert all(np.array_equal(mesh.faces, template().triangles) for mesh in meshes)
    vertices = 1000 * meshes[1].vertices[FACE]
    assert apart(Surface(scan).closest(vertices)[0], vertices).mean() < 0.05
    with pytest.raises(FaceGCNError, match="holds the project's scans"):
        api.export_meshes(project, tmp_path / "scans")
