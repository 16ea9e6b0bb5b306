import runpy
from dataclasses import replace
from itertools import chain
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation
from shapes import apart, head, sheet

from facegcn_gui.core.detection import detector, refinement, refiner
from facegcn_gui.core.detection.close_ups import AXES, FACE_CAMERA, KIND, close_ups
from facegcn_gui.core.detection.detector import detect_from_clicks, detect_landmarks
from facegcn_gui.core.detection.first_guess import Guess
from facegcn_gui.core.detection.photograph import detect_on_photograph
from facegcn_gui.core.detection.refinement import refine_guess
from facegcn_gui.core.errors import NoFaceError
from facegcn_gui.core.geometry.alignment import UNMOVED, Similarity
from facegcn_gui.core.geometry.cropping import crop_near, with_triangles
from facegcn_gui.core.geometry.mesh import Mesh, Texture
from facegcn_gui.core.geometry.render import Camera, rasterise, render
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.io.units import unit_from_face
from facegcn_gui.core.landmarks import ibug
from facegcn_gui.core.landmarks.face_model import face_model, head_pose
from facegcn_gui.core.landmarks.placing import on_surface_or_rim
from facegcn_gui.core.shipped import shipped_bytes


@pytest.mark.parametrize("expression", ["Neutral", "Happy", "Surprise"])
@pytest.mark.parametrize("coloured", [True, False])
def test_points_are_near_the_truth_and_on_the_surface(expression, coloured):
    mesh, truth = head(expression=expression)
    found = detect_landmarks(mesh if coloured else mesh.without_colour())
    errors = apart(found.points, truth)
    assert errors[27:].mean() < 1.5
    assert errors[ibug.LIPS].max() < 4
    assert errors[ibug.JAW].mean() < 6
    assert apart(Surface(mesh).closest(found.points)[0], found.points).max() < 1e-3
    assert found.expected_error_mm[ibug.JAW].mean() > found.expected_error_mm[ibug.EYES].mean()


@pytest.mark.parametrize(("unit", "millimetres"), [("mm", 1), ("cm", 10), ("m", 1000)])
def test_pose_unit_origin_and_stray_pieces_do_not_matter(unit, millimetres):
    mesh, _ = head()
    turn, origin = Rotation.random(random_state=millimetres), np.array([900, -400, 2000])
    vertices = mesh.vertices.copy()
    vertices[vertices[:, 2] < vertices[:, 2].min() + 3] -= 3000
    found = detect_landmarks(replace(mesh, vertices=((turn.apply(vertices) + origin) / millimetres).astype("f4")))
    assert apart(turn.inv().apply(found.points * millimetres - origin), detect_landmarks(mesh).points).mean() < 0.5
    assert unit_from_face(found.pose.scale) == (unit, millimetres)


def test_a_scan_that_is_first_taken_upside_down_gets_the_same_points_as_when_upright():
    mesh, _ = head()
    upright, guesses = detect_landmarks(mesh), detector._guesses
    upside_down = Similarity(np.diag([-1.0, -1, 1]), 1.0, np.zeros(3))
    wrong = Guess(upright.pose.then(upside_down), face_model().template)
    with patch.object(detector, "_guesses", lambda mesh: chain([(mesh, wrong)], guesses(mesh))):
        assert apart(detect_landmarks(mesh).points, upright.points).mean() < 0.2


def test_points_change_gradually_as_the_wide_refiner_joins_in():
    mesh, truth = head()
    guess = Guess(head_pose(truth), head_pose(truth)(truth))
    doubt, (low, high) = refine_guess(mesh, guess).doubt_mm, refinement.WIDE_RANGE_MM
    found = []
    for start in np.arange(doubt + 0.06, doubt - 0.25, -0.03):
        with patch.object(refinement, "WIDE_RANGE_MM", (start, start + high - low)):
            found.append(refine_guess(mesh, guess).points)
    assert apart(found[1:], found[:-1]).mean(1).max() < apart(found[0], found[-1]).mean() / 2


@pytest.mark.parametrize("name", refiner.WEIGHTS)
def test_the_refiners_answer_as_the_networks_that_were_trained(name):
    import torch
    from safetensors.torch import load

    training = runpy.run_path(str(Path(__file__).parent.parent / "scripts/refiner_network.py"))
    network = training["Refiner"](training["OUTPUTS"][name]).eval()
    network.load_state_dict(load(shipped_bytes(refiner.WEIGHTS[name])))
    mesh, truth = head()
    pictures = close_ups(render(mesh, UNMOVED, FACE_CAMERA), truth, AXES[name])
    expected = network(torch.from_numpy(pictures), torch.from_numpy(KIND))
    for found, wanted in zip(refiner._trained(name)(pictures, KIND), expected, strict=True):
        np.testing.assert_allclose(found, wanted.detach(), atol=1e-3)


def test_a_childs_face_keeps_its_unit_and_an_odd_scale_has_none():
    assert unit_from_face(1 / 0.7) == ("mm", 1)
    assert unit_from_face(130) == ("unknown", 130)


def test_a_point_in_a_hole_is_missing_and_its_neighbours_are_not():
    mesh, truth = head()
    kept = np.hypot(*(mesh.vertices[mesh.triangles].mean(1) - truth[19])[:, :2].T) > 7
    holed = Mesh(
        mesh.vertices, mesh.triangles[kept], texture=replace(mesh.texture, triangles=mesh.texture.triangles[kept])
    )
    assert np.flatnonzero(np.isnan(detect_landmarks(holed).points[:, 0])).tolist() == [19]


def test_a_black_texture_does_not_hide_the_face():
    mesh, truth = head()
    found = detect_landmarks(replace(mesh, texture=replace(mesh.texture, image=np.zeros((2, 2, 3), np.uint8))))
    assert apart(found.points, truth)[27:].mean() < 2


def test_a_misplaced_texture_does_not_lead_the_points_astray():
    mesh, truth = head()
    picture = render(mesh, UNMOVED, Camera(600, 300)).picture()
    uv = (mesh.vertices[:, :2] + np.array([0, -35])) / 300 + 0.5
    found = detect_landmarks(replace(mesh, texture=Texture(picture, uv, mesh.triangles)))
    assert apart(found.points, truth)[27:].mean() < 2


def test_a_scans_result_does_not_depend_on_what_was_detected_before():
    mesh, _ = head()
    first = detect_landmarks(mesh)
    detect_landmarks(head(person=2, expression="Surprise")[0])
    np.testing.assert_array_equal(detect_landmarks(mesh).points, first.points)


def together(*meshes):
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)], dtype="i4")
    triangles = np.vstack([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)])
    return Mesh(np.vstack([mesh.vertices for mesh in meshes]).astype("f4"), triangles)


@pytest.mark.parametrize(("place", "yaw"), [((220, 0, 0), 0), ((0, -300, 0), 0), ((260, 0, -100), 90)])
def test_a_second_face_is_flagged_and_the_left_or_upper_one_is_kept(place, yaw):
    (mesh, truth), (other, _) = head(), head(person=2)
    other = Mesh(Rotation.from_euler("y", yaw, degrees=True).apply(other.vertices) + place, other.triangles)
    for scan in (together(mesh, other), together(other, mesh)):
        found = detect_landmarks(scan)
        assert found.second_face
        assert apart(found.points, truth)[27:].mean() < 2


def test_shoulders_and_hair_are_not_a_second_face():
    ball = trimesh.creation.icosphere(3)
    shoulders, hair = (
        Mesh(ball.vertices * radii + place, ball.faces.astype("i4"))
        for radii, place in (((230, 130, 110), (0, -250, -80)), ((150, 150, 100), (0, 80, -150)))
    )
    assert not detect_landmarks(together(head()[0], shoulders, hair)).second_face


@pytest.mark.parametrize("loose_triangles", [False, True])
def test_a_crop_keeps_the_closest_points_and_the_rims_of_the_whole(loose_triangles):
    mesh = sheet(60, lambda x, y: 3 * np.sin(x / 4), hole=lambda x, y: np.hypot(x, y) < 9)
    if loose_triangles:
        mesh = Mesh(mesh.vertices[mesh.triangles.ravel()], np.arange(mesh.triangles.size, dtype="i4").reshape(-1, 3))
    points = np.random.default_rng(0).uniform([-33, -33, -2], [33, 33, 2], (20, 3))
    expected, at_rim = on_surface_or_rim(Surface(mesh), points)
    reaches = apart(Surface(mesh).closest(points)[0], points) + 0.1
    crop = crop_near(mesh.vertices, mesh.triangles, points, reaches)
    found, found_at_rim = on_surface_or_rim(Surface(crop), points)
    assert len(crop.triangles) < len(mesh.triangles) / 2
    assert at_rim.any()
    np.testing.assert_allclose(found, expected, atol=1e-6)
    np.testing.assert_array_equal(found_at_rim, at_rim)


def test_a_ball_and_a_flat_photograph_are_not_faces():
    ball, flat = trimesh.creation.icosphere(3, 90), sheet(40).scaled(7)
    photograph = render(head()[0], UNMOVED, Camera(400, 280)).picture()
    poster = replace(flat, texture=Texture(photograph, flat.vertices[:, :2] / 280 + 0.5, flat.triangles))
    for mesh in (Mesh(ball.vertices.astype("f4"), ball.faces.astype("i4")), poster):
        with pytest.raises(NoFaceError):
            detect_landmarks(mesh)


def depth_camera_scan(noise_mm):
    """A head as a coarse, noisy grid of depths without colour, and its true points."""
    (mesh, truth), camera = head(expression="Happy"), Camera(91, 270)
    depth = render(mesh, UNMOVED, camera).depth[::-1].ravel()
    depth = depth + np.random.default_rng(0).normal(0, noise_mm, depth.shape)
    grid = sheet(camera.pixels - 1).scaled(camera.pitch)
    vertices = np.column_stack([grid.vertices[:, :2], np.nan_to_num(depth)]).astype("f4")
    return Mesh(vertices, grid.triangles[np.ptp(depth[grid.triangles], axis=1) < 25]), truth


def test_a_poor_scan_gets_its_points_with_large_expected_errors():
    mesh, truth = depth_camera_scan(noise_mm=2.5)
    found = detect_landmarks(mesh)
    assert found.doubt_mm > 2.3
    assert 0.5 < np.nanmean(apart(found.points, truth)[27:] / found.expected_error_mm[27:]) < 2


def test_a_rough_scan_is_found_at_the_first_try_and_agrees_with_its_mirror_image():
    (mesh, _), flip = depth_camera_scan(noise_mm=1), np.float32([-1, 1, 1])
    with patch.object(detector, "refine_guess", wraps=detector.refine_guess) as refinements:
        found = detect_landmarks(mesh)
    assert refinements.call_count == 1
    mirrored = detect_landmarks(Mesh(mesh.vertices * flip, mesh.triangles[:, ::-1].copy()))
    assert np.nanmean(apart(found.points, mirrored.points[ibug.MIRROR] * flip)[17:]) < 0.4


@pytest.mark.parametrize("thing", ["the back of a head", "the inside of a mask", "a painted ball"])
def test_other_shapes_are_unlike_a_face_even_where_one_is_suggested(thing):
    (mesh, truth), ball = head(), trimesh.creation.icosphere(4, 110).apply_translation([0, -20, -75])
    face = replace(mesh, vertices=head_pose(truth)(mesh.vertices).astype("f4"))
    painting = Texture(
        render(face, UNMOVED, Camera(400, 280)).picture(),
        ball.vertices[:, :2].astype("f4") / 280 + 0.5,
        ball.faces.astype("i4"),
    )
    mask = with_triangles(face, face.vertices[face.triangles[:, 0], 2] > -15)
    shape = {
        "the back of a head": replace(face, vertices=face.vertices * np.float32([-1, 1, -1]) - np.float32([0, 0, 140])),
        "the inside of a mask": replace(mask, vertices=mask.vertices * np.float32([1, 1, -1]) + np.float32([0, 0, 25])),
        "a painted ball": Mesh(ball.vertices.astype("f4"), ball.faces.astype("i4"), texture=painting),
    }[thing]
    assert refine_guess(shape, Guess(UNMOVED, face_model().template)).likeness < detector.MIN_LIKENESS


def test_a_face_taken_upside_down_does_not_end_the_search():
    mesh, truth = head()
    turned = replace(mesh, vertices=(head_pose(truth)(mesh.vertices) * [-1, -1, 1]).astype("f4"))
    assert refine_guess(turned, Guess(UNMOVED, face_model().template)).likeness < detector.SURE_LIKENESS


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 0, 2]])
def test_three_rough_clicks_start_the_detector(order):
    mesh, truth = head()
    clicks = np.array([truth[ibug.RIGHT_EYE].mean(0), truth[ibug.LEFT_EYE].mean(0), truth[30]]) + 2 * np.eye(3)
    assert apart(detect_from_clicks(mesh, clicks[order]).points, truth)[17:].mean() < 1.5


@pytest.mark.parametrize("quarter_turns", [0, 1])
def test_points_found_in_the_photograph_are_lifted_through_its_mapping(quarter_turns):
    mesh, truth = head()
    front = mesh.triangles[np.unique(rasterise(mesh.vertices, mesh.triangles, Camera(2000, 300))[1])[1:]]
    picture = np.rot90(render(mesh, UNMOVED, Camera(600, 300)).picture(), quarter_turns)
    uv = Rotation.from_euler("z", 90 * quarter_turns, degrees=True).apply(mesh.vertices)[:, :2] / 300 + 0.5
    found = detect_on_photograph(Mesh(mesh.vertices, front, texture=Texture(picture.copy(), uv, front)))
    assert np.median(apart(found.points, truth)[17:60]) < 3


def test_james_is_close_to_his_raters_points(real_scans):
    truth = np.loadtxt(real_scans / "james/ibug68.csv", delimiter=",", skiprows=1)[:, 1:]
    assert apart(detect_landmarks(read_scan(real_scans / "james/james.obj")).points, truth)[17:].mean() < 3


@pytest.mark.parametrize(
    ("scan", "unit"),
    [("lee-perry-smith/lps.glb", "m"), ("meshmonk/DemoFace_10K.obj", "mm"), ("fran/fran_cut.vtk", "m")],
)
def test_the_other_real_scans_get_every_inner_point_and_their_unit(real_scans, scan, unit):
    found = detect_landmarks(read_scan(real_scans / scan))
    assert np.isfinite(found.points[17:]).all()
    assert not found.second_face
    assert unit_from_face(found.pose.scale)[0] == unit
