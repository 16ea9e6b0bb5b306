import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from shapes import apart, head, sheet

from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.geometry.render import cast_ray
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.landmarks import augmentation, ibug
from facegcn_gui.core.landmarks.face_model import completed, face_model
from facegcn_gui.core.landmarks.schemes import BUILT_IN, Scheme, anchor_point, built_in_scheme, read_scheme
from facegcn_gui.core.registration.register import register


@pytest.mark.parametrize(("name", "count"), list(zip(BUILT_IN, (68, 83, 37, 468), strict=True)))
def test_every_point_has_a_name_a_definition_and_the_subjects_side(name, count):
    scheme = built_in_scheme(name)
    assert len({point.name for point in scheme.points if point.definition}) == count
    for point, (x, _, _) in zip(scheme.points, scheme.locate(face_model().template), strict=True):
        assert x < -1 if "right" in point.name else x > 1 if "left" in point.name else True, point.name


@pytest.mark.parametrize("name", ["bu83", "farkas"])
def test_the_average_face_has_its_points_in_mirror_pairs(name):
    points = built_in_scheme(name).locate(face_model().template)
    assert apart(points[built_in_scheme(name).mirror] * [-1, 1, 1], points).max() < 1
    assert sorted(built_in_scheme(name).mirror) == list(range(len(points)))


def test_one_name_means_one_point_in_every_scheme():
    points = {point for name in BUILT_IN for point in built_in_scheme(name).points}
    assert len({point.name for point in points}) == len(points)


def test_mirrored_points_are_mirror_images():
    np.testing.assert_allclose(face_model().template[ibug.MIRROR] * [-1, 1, 1], face_model().template, atol=0.1)


def test_missing_points_are_estimated_and_known_ones_are_untouched():
    _, truth = head()
    holed = np.where(np.isin(range(68), [19, 50])[:, None], np.nan, truth / 1000)
    errors = apart(completed(holed) * 1000, truth)
    assert errors[[19, 50]].max() < 2.5
    assert np.delete(errors, [19, 50]).max() < 1e-9


def test_a_point_clicked_on_one_person_is_the_same_skin_on_another(tmp_path):
    (first, first_marks), (second, second_marks) = head(0), head(1)
    vertex = Surface(first).nearest_vertices(cast_ray(first, first_marks[[2, 31, 41, 48]].mean(0), np.eye(3))[None], 1)[
        0, 0
    ]
    skins = register(Surface(first), first_marks), register(Surface(second), second_marks)
    point = anchor_point("dimple", "", first.vertices[vertex], skins[0])
    (tmp_path / "own.json").write_text(Scheme("own", (point,)).as_text())
    scheme = read_scheme(tmp_path / "own.json")
    assert apart(scheme.on_skin(skins[0])[0], first.vertices[vertex]) < 0.3
    assert apart(scheme.on_skin(skins[1])[0], second.vertices[vertex]) < 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "Expecting"), ("{}", "lacks 'points'"), ('{"points": [{"name": "a", "dense": {"999": 1}}]}', "0 to 467")],
)
def test_a_bad_scheme_file_names_the_cause(tmp_path, text, cause):
    (tmp_path / "own.json").write_text(text)
    with pytest.raises(FaceGCNError, match=rf"own\.json: .*{cause}"):
        read_scheme(tmp_path / "own.json")


def test_augmented_points_lie_on_the_skin_and_cover_the_cheeks():
    mesh, truth = head(expression="Surprise")
    paths = augmentation.skin_paths(Surface(mesh), truth)
    points = augmentation.augmented_landmarks(paths).points
    assert [path.flag for path in paths] == [""] * len(paths)
    assert apart(Surface(mesh).closest(points)[0], points).max() < 0.01
    cheek = mesh.vertices[apart(mesh.vertices, truth[[2, 31, 41, 48, 4]].mean(0)) < 25]
    cheek = cheek[cheek[:, 2] > np.median(cheek[:, 2])]
    assert (
        apart(cheek[:, None], truth).min(1).max() > 20 > apart(cheek[:, None], np.vstack([truth, points])).min(1).max()
    )


def test_a_missing_jaw_point_flags_its_cheek_points_and_any_other_loses_its_own():
    mesh, truth = head()
    truth[[1, 19]] = np.nan
    paths = dict(zip(augmentation.NAMES, augmentation.skin_paths(Surface(mesh), truth), strict=True))
    assert "jaw point is missing" in paths["right_cheek"].flag
    assert np.isfinite(paths["right_cheek"].midpoint).all()
    assert np.isnan(paths["right_eye_fold"].midpoint).all()


def test_a_path_through_the_open_mouth_is_flagged():
    mask = face_model().template * [1, 1, 0]
    mask[[*range(55, 60), 65, 66, 67], 1] -= 15
    paths = augmentation.skin_paths(Surface(sheet(200)), mask, np.array([(51, 57), (33, 51)]))
    assert [path.flag for path in paths] == ["enters the mouth", ""]


def test_the_graph_joins_every_node():
    edges, nodes = augmentation.graph_edges(), augmentation.NODE_COUNT
    assert connected_components(coo_array((np.ones(len(edges)), edges.T), shape=(nodes, nodes)), directed=False)[0] == 1
