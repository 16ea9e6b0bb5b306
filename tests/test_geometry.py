import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pygeodesic.geodesic import PyGeodesicAlgorithmExact
from scipy.spatial.transform import Rotation
from shapes import apart, sheet

from facegcn_gui.core.geometry.alignment import UNMOVED, Similarity, fit_similarity
from facegcn_gui.core.geometry.geodesics import geodesics
from facegcn_gui.core.geometry.mesh import Mesh, Texture
from facegcn_gui.core.geometry.render import Camera, cast_ray, render
from facegcn_gui.core.geometry.rings import rings
from facegcn_gui.core.geometry.surface import Surface

places = st.tuples(*[st.floats(-19, 19)] * 2)


def path(mesh, start, end):
    return geodesics(Surface(mesh), np.array([start, end], float), np.array([[0, 1]]))[0]


@given(places, places)
@example((0, 0), (1, 10))
def test_a_geodesic_on_a_plane_is_as_long_as_the_straight_line(start, end):
    assert path(sheet(), (*start, 0), (*end, 0)).length_mm == pytest.approx(apart(start, end), rel=0.01, abs=0.02)


def test_a_geodesic_over_a_fold_is_straight_when_unfolded():
    found = path(sheet(height=lambda x, y: -abs(x)), (-10, -8, -10), (10, 8, -10))
    assert found.length_mm == pytest.approx(np.hypot(20 * np.sqrt(2), 16), rel=0.005)
    assert apart(found.midpoint, (0, 0, 0)) < 0.5


def test_geodesics_on_a_noisy_dome_are_within_one_percent_of_exact():
    rng = np.random.default_rng(0)
    mesh = sheet(60, lambda x, y: -(x**2) / 60 - y**2 / 120 + rng.normal(0, 0.15, x.shape))
    exact = PyGeodesicAlgorithmExact(mesh.vertices.astype(float), mesh.triangles)
    pairs = rng.choice(len(mesh.vertices), (20, 2), replace=False)
    found = geodesics(Surface(mesh), mesh.vertices, pairs)
    ratios = np.array(
        [one.length_mm / exact.geodesicDistance(*pair)[0] for one, pair in zip(found, pairs, strict=True)]
    )
    assert ratios.min() > 0.99999
    assert ratios.max() < 1.01


def test_a_very_dense_mesh_gives_the_same_length():
    dome = sheet(500, lambda x, y: np.sqrt(400**2 - x**2 - y**2)).scaled(0.1)
    found = path(dome, (-20, 0, np.sqrt(1200)), (20, 0, np.sqrt(1200)))
    assert found.length_mm == pytest.approx(40 * np.pi / 3, rel=0.01)


def test_a_path_crosses_a_small_hole():
    found = path(sheet(hole=lambda x, y: np.hypot(x, y) < 6), (-8, 0, 0), (8, 0, 0))
    assert (found.flag, found.length_mm) == ("", pytest.approx(16, rel=0.005))


def test_a_path_forced_round_a_large_hole_is_flagged():
    found = path(sheet(hole=lambda x, y: np.hypot(x, y) < 13), (-15, 0, 0), (15, 0, 0))
    assert found.flag == "forced round a hole"
    assert np.linalg.norm(found.points, axis=1).min() > 12


def test_separate_pieces_have_no_path():
    found = path(sheet(hole=lambda x, y: abs(x) < 2), (-8, 0, 0), (8, 0, 0))
    assert found.flag == "a hole cuts the path"
    assert np.isnan(found.midpoint).all()


def test_a_path_from_a_crumb_starts_on_the_nearest_shore():
    found = path(sheet(hole=lambda x, y: (x > 15) & ((x < 18) | (abs(y) > 2))), (19, 0, 0), (0, 0, 0))
    assert found.length_mm == pytest.approx(15, abs=0.1)


def test_repeated_vertices_and_bad_triangles_do_not_cut_a_surface():
    mesh = sheet()
    corners = np.concatenate([mesh.triangles, [[5, 5, 6], [840, 841, 0]]])[:, ::-1]
    soup = Mesh(mesh.vertices[corners].reshape(-1, 3), np.arange(corners.size, dtype=np.int32).reshape(-1, 3))
    assert path(soup, (-15, 3.3, 0), (15, 7.1, 0)).length_mm == pytest.approx(np.hypot(30, 3.8), rel=0.01)


def test_rings_keep_their_distance_over_a_fold():
    x, y, _ = (
        rings(Surface(sheet(height=lambda x, y: -abs(x))), np.array([3.3, 0.4, -3.3]), np.array([15.0]))
        .reshape(-1, 3)
        .T
    )
    np.testing.assert_allclose(np.hypot((x - 3.3) * np.sqrt(2), y - 0.4), 15, rtol=0.015)
    assert x.min() < -7


def test_the_closest_point_lies_between_vertices_and_missing_stays_missing():
    closest, triangles = Surface(sheet()).closest(np.array([(0.3, 0.4, 5), (30, 0.5, 0), (np.nan,) * 3]))
    np.testing.assert_allclose(closest, [(0.3, 0.4, 0), (20, 0.5, 0), (np.nan,) * 3], atol=1e-9)
    assert triangles[2] == -1


def test_a_rendering_has_the_nearest_depth_and_the_texture_upright():
    mesh = sheet(height=lambda x, y: x / 2)
    image = np.array([[(255, 0, 0)], [(0, 0, 255)]], np.uint8)
    texture = Texture(image, mesh.vertices[:, :2] / 40 + 0.5, mesh.triangles)
    view = render(Mesh(mesh.vertices, mesh.triangles, texture=texture), UNMOVED, Camera(60, 60))
    np.testing.assert_allclose(view.lift(np.array([(10.5, 0.5), (25, 0)]))[:, 2], [5.25, np.nan])
    assert (view.colour[12, 30].tolist(), view.colour[48, 30].tolist()) == ([255, 0, 0], [0, 0, 255])


def test_a_ray_stops_at_the_first_surface():
    roof, from_the_left = sheet(height=lambda x, y: -abs(x)), Rotation.from_euler("y", 90, degrees=True).as_matrix()
    np.testing.assert_allclose(cast_ray(roof, np.array([0, 2.5, -7.5]), from_the_left), (-7.5, 2.5, -7.5), atol=1e-5)
    assert cast_ray(roof, np.array([0, 0, 5.0]), from_the_left) is None


@given(st.integers(0, 10**6))
def test_a_similarity_is_recovered_and_inverted(seed):
    rng = np.random.default_rng(seed)
    move = Similarity(Rotation.random(random_state=rng).as_matrix(), rng.uniform(0.1, 10), rng.normal(0, 50, 3))
    points = rng.normal(0, 30, (6, 3))
    np.testing.assert_allclose(fit_similarity(points, move(points)).then(move.inverse())(points), points, atol=1e-7)
