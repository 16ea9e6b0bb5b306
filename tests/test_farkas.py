"""Farkas points against their definitions, and people's work against the rules that finish them."""

import csv
import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import trimesh
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation
from shapes import apart, head, read_rows, sheet

from facegcn_gui import api
from facegcn_gui.core.descriptors.lengths import distances
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.geometry.smoothing import fit_local_cubics, roughness
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.landmarks.face_model import face_model, head_pose
from facegcn_gui.core.landmarks.placing import automatic_points
from facegcn_gui.core.landmarks.points import Correction, State
from facegcn_gui.core.landmarks.schemes import Scheme, built_in_scheme, read_scheme
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.annotations import annotations
from facegcn_gui.core.project.placement import place_frame
from facegcn_gui.demo.heads import SKIN, makehuman

FARKAS = built_in_scheme("farkas")
AS_RELEASED = Scheme("farkas", FARKAS.without_rules().points[:34])
RULED = [point.name for point in FARKAS.points if point.rule]
TAKE, NEUTRAL = "Demo01/Happy", "Demo01/Neutral"
LEFT_TRAGION = 4002


@cache
def upright(person=0, expression="Neutral"):
    """The skin of a head, in the head frame."""
    mesh, truth = head(person, expression)
    pose, skin = head_pose(truth), (makehuman().part[mesh.triangles] == SKIN).all(1)
    return Mesh(pose(mesh.vertices).astype(np.float32), mesh.triangles[skin]), pose(truth)


def placed(mesh, core, scheme=FARKAS):
    """Returns the points and their expected errors, each by name."""
    found = automatic_points(scheme, core, np.ones(68), Surface(mesh))
    return [dict(zip(scheme.names, values, strict=True)) for values in found]


def cropped(mesh, kept):
    return replace(mesh, triangles=mesh.triangles[kept[mesh.triangles].all(1)])


def section(mesh, normal, through):
    whole = trimesh.Trimesh(mesh.vertices, mesh.triangles, process=False)
    return np.concatenate(np.linspace(*trimesh.intersections.mesh_plane(whole, normal, through).swapaxes(0, 1), 20))


def sculpted(profile):
    """A mask with the given depth at each height, and the average face's points."""
    mask = sheet(180, lambda x, y: profile(y) - x**2 / 200)
    return mask, face_model().template


@pytest.mark.parametrize("person", range(3))
def test_midline_points_are_the_extremes_of_the_profile(person):
    mesh, truth = upright(person)
    points, _ = placed(mesh, truth)
    cut = section(mesh, [1, 0, 0], [0.01, 0, 0])
    for name, sign, low, high in (
        ("glabella", 1, points["nasion"][1], truth[21, 1] + 12),
        ("sellion", -1, truth[28, 1], points["glabella"][1]),
        ("pronasale", 1, truth[33, 1], truth[28, 1]),
    ):
        near = cut[(low < cut[:, 1]) & (cut[:, 1] < high) & (cut[:, 2] > 0)]
        assert apart(points[name][1:], near[np.argmax(sign * near[:, 2]), 1:]) < 1, name
    chin = cut[(abs(cut[:, 1] - truth[8, 1]) < 12) & (cut[:, 2] > points["pogonion"][2] - 19)]
    assert points["gnathion"][1] == pytest.approx(chin[:, 1].min(), abs=1)
    assert points["glabella"][1] > points["nasion"][1] > points["sellion"][1] + 3


def test_the_chins_bump_and_hollow_are_found_away_from_their_anchors():
    points, errors = placed(*sculpted(lambda y: 19 + 1.5 * np.cos((y + 63) * np.pi / 12)))
    assert [points[name][1] for name in ("pogonion", "sublabiale")] == pytest.approx([-63, -51], abs=0.3)
    assert max(errors["pogonion"], errors["sublabiale"]) < 1


def test_subnasale_is_in_the_corner_under_the_nose():
    points, _ = placed(*sculpted(lambda y: 26 + 2 * (y + 14).clip(0, 8)))
    assert apart(points["subnasale"], [0, -14, 26]) < 0.7


def test_a_receding_chin_keeps_its_points_near_their_anchors_and_lowers_the_confidence():
    points, errors = placed(*sculpted(lambda y: 19 + (y + 62) / 4))
    for name in ("pogonion", "sublabiale"):
        assert abs(points[name][1] - FARKAS.average[FARKAS.index_of[name], 1]) < 6
        assert errors[name] > 3


def test_the_noses_width_is_between_the_edges_of_its_wings():
    mesh, truth = upright()
    points, _ = placed(mesh, truth)
    cut = section(mesh, [0, 1, 0], points["alare_left"])
    wings = cut[cut[:, 2] > points["alare_left"][2] - 2]
    [width] = (one.value_mm for one in distances(Surface(mesh), truth) if one.name == "B")
    assert width == pytest.approx(np.ptp(wings[:, 0]), abs=1)
    assert width == pytest.approx(apart(points["alare_left"], points["alare_right"]))
    assert width > apart(truth[31], truth[35]) + 4


def test_the_points_ignore_pose_size_and_mesh_density():
    mesh, truth = upright()
    usual, turn = placed(mesh, truth)[0], Rotation.random(random_state=2)
    vertices, triangles = trimesh.remesh.subdivide(mesh.vertices, mesh.triangles)
    other = Mesh((0.8 * turn.apply(vertices) + 300).astype(np.float32), triangles.astype(np.int32))
    moved, _ = placed(other, 0.8 * turn.apply(truth) + 300)
    for name in RULED:
        assert apart(turn.inv().apply(moved[name] - 300) / 0.8, usual[name]) < 0.1, name


def test_noise_barely_moves_the_points():
    mesh, truth = upright()
    usual, rng = placed(mesh, truth)[0], np.random.default_rng(0)
    noisy = replace(mesh, vertices=mesh.vertices + rng.normal(0, 0.1, mesh.vertices.shape).astype(np.float32))
    points, _ = placed(noisy, truth + rng.normal(0, 0.3, truth.shape))
    assert np.mean([apart(points[name], usual[name]) for name in RULED]) < 1


def test_gnathion_keeps_its_place_on_the_chin_when_the_mouth_opens():
    (closed, closed_truth), (opened, opened_truth) = upright(), upright(0, "Surprise")
    [[vertex]] = Surface(closed).nearest_vertices(placed(closed, closed_truth)[0]["gnathion"][None], 1)
    assert closed_truth[8, 1] - opened_truth[8, 1] > 8
    assert apart(placed(opened, opened_truth)[0]["gnathion"], opened.vertices[vertex]) < 3


def test_a_cropped_chin_has_no_gnathion_and_keeps_its_other_points():
    mesh, truth = upright()
    whole, _ = placed(mesh, truth)
    points, _ = placed(cropped(mesh, mesh.vertices[:, 1] > truth[8, 1] - 0.5), truth)
    assert np.isnan(points["gnathion"]).all()
    assert apart(points["pogonion"], whole["pogonion"]) < 1


def test_tragion_is_found_on_an_ear_and_nowhere_else():
    mesh, truth = upright()
    ear = mesh.vertices[LEFT_TRAGION]
    points, _ = placed(mesh, truth)
    assert apart(points["tragion_left"], ear) < 2.5
    assert apart(points["tragion_right"] * [-1, 1, 1], ear) < 3
    assert np.isnan(placed(cropped(mesh, mesh.vertices[:, 2] > ear[2] + 3), truth)[0]["tragion_left"]).all()
    for seed in range(8):
        bumps = gaussian_filter(np.random.default_rng(seed).normal(size=(91, 91)), 4).ravel()
        hair = sheet(90, lambda x, y, bumps=bumps: 3 * bumps / bumps.std())
        assert np.isnan(placed(replace(hair, vertices=hair.vertices[:, ::-1] + ear), truth)[0]["tragion_left"]).all()


def test_a_scheme_file_may_give_rules(tmp_path):
    path, (mesh, truth) = tmp_path / "own.json", upright()
    fields = [{"name": "top", "ibug": 29, "rule": "lowest"}, {"name": "root", "ibug": 27, "rule": "deepest"}]
    path.write_text(json.dumps({"name": "own", "points": fields}))
    path.write_text(read_scheme(path).as_text())
    assert apart(placed(mesh, truth, read_scheme(path))[0]["root"], placed(mesh, truth)[0]["sellion"]) < 1e-6
    path.write_text(path.read_text().replace("deepest", "longest"))
    with pytest.raises(FaceGCNError, match="root: there is no rule 'longest': choose from most forward"):
        read_scheme(path)


def test_a_scheme_file_from_release_0_2_keeps_its_meaning_and_can_be_added(project, tmp_path):
    own_nasion = replace(FARKAS.points[0], name="nasion", rule="")
    (path := tmp_path / "old.json").write_text(Scheme("old", (*AS_RELEASED.points, own_nasion)).as_text())
    old, core, new = (api.landmarks(project, NEUTRAL, scheme=one)[0] for one in (str(path), "ibug68", "farkas"))
    np.testing.assert_array_equal(old.points[[1, 2, 9]], core.points[[27, 30, 8]])
    assert apart(new.points[9], core.points[8]) > 5
    project.history.apply(edits.add_custom_points(project, read_scheme(path).points))
    assert len(project.settings.custom_points()) == 35


@pytest.mark.parametrize("name", ["gnathion", "pogonion"])
def test_a_correction_stays_exactly_and_is_carried_without_a_jump(project, name):
    frame, index = project.catalogue.frames(project.catalogue.sequence(TAKE))[0], FARKAS.index_of[name]
    before = api.landmarks(project, TAKE, scheme="farkas")
    [place], _ = Surface(read_scan(frame.path)).closest(before[0].points[[index]] + (2, 2, 2))
    project.history.apply(edits.move_point(frame, AS_RELEASED.points[index], place, "rater"))
    after = api.landmarks(project, TAKE, scheme="farkas")
    np.testing.assert_array_equal(after[0].points[index], place)
    if (shared := FARKAS.points[index].ibug) is not None:
        np.testing.assert_array_equal(api.landmarks(project, TAKE)[0].points[shared], place)
    steps = [one[1].points[index] - one[0].points[index] for one in (before, after)]
    assert after[1].states[index] == "propagated"
    assert apart(*steps) < 2  # A correction that wasn't carried would add nearly 3 mm.


def test_a_point_goes_back_to_its_rule_where_a_correction_has_faded(project):
    [frame], index = annotations(project, project.catalogue.sequence(NEUTRAL)), FARKAS.index_of["gnathion"]
    anchor, ruled = frame.core_points()[8], place_frame(frame, FARKAS).landmarks.points[index]
    for share, wanted in ((1, anchor), (0, ruled)):
        carried = {"ibug68:8": Correction(anchor, state=State.PROPAGATED, carried_share=share)}
        assert apart(place_frame(replace(frame, corrections=carried), FARKAS).landmarks.points[index], wanted) < 0.01


def test_an_unedited_table_from_release_0_2_corrects_nothing(project, tmp_path):
    (scheme := tmp_path / "old.json").write_text(AS_RELEASED.as_text())
    table = api.export(project, tmp_path / "old.csv", scheme=str(scheme))
    rows = [row for row in read_rows(table) if row["sequence"] == "Neutral"]
    with table.open("w", newline="") as file:
        columns = ["subject", "session", "sequence", "frame", "index", "name", "x", "y", "z", "unit", "state"]
        (writer := csv.DictWriter(file, columns, extrasaction="ignore")).writeheader()
        writer.writerows(rows)
    api.import_corrections(project, table)
    assert not any(project.sets.corrections(one) for one in project.catalogue.sequences())


@pytest.mark.filterwarnings("ignore:.*without standing out")
def test_a_few_points_that_release_0_2_put_elsewhere_are_not_taken_for_edits(project, tmp_path):
    found = api.landmarks(project, NEUTRAL, scheme="farkas")[0]
    rows = [[*NEUTRAL.split("/"), 0, at, found.names[at], *(found.points[at] + 0.7), "detected"] for at in (22, 23)]
    with (table := tmp_path / "old.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["subject", "sequence", "frame", "index", "name", *"xyz", "state"], *rows])
    assert api.import_corrections(project, table) == 0


@pytest.mark.filterwarnings("ignore:34 unnamed points")
@pytest.mark.parametrize("scheme", [None, "farkas"])
def test_the_34_unnamed_points_of_release_0_2_are_imported_and_stay_where_they_are(project, tmp_path, scheme):
    (path := tmp_path / "old.json").write_text(AS_RELEASED.as_text())
    folder = api.export(project, tmp_path / "old.pts", scheme=str(path))
    api.import_landmarks(project, folder, name="old", scheme=scheme)
    old = api.landmarks(project, NEUTRAL, scheme=str(path))[0]
    imported = api.landmarks(project, NEUTRAL, scheme="farkas", landmark_set="old")[0]
    np.testing.assert_allclose(imported.points[:34], old.points, atol=1e-3)


def test_a_local_cubic_recovers_a_cubic_and_its_slope_across_a_gap():
    x = np.arange(30.0)
    values = np.where((x > 10) & (x < 14), np.nan, x**3 / 100 - x)
    fitted, slopes, _ = fit_local_cubics(values, 3.0)
    np.testing.assert_allclose([fitted, slopes], [values, 0 * values + 3 * x**2 / 100 - 1], atol=1e-6)


def test_roughness_is_the_noise_and_not_the_shape():
    bowl = np.add.outer(*[np.arange(-30.0, 30) ** 2 / 50] * 2)
    assert roughness(bowl + np.random.default_rng(0).normal(0, 0.2, bowl.shape)) == pytest.approx(0.2, rel=0.1)
