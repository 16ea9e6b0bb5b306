import csv
import json

import numpy as np
import pytest
import pyvista
from scipy.spatial.transform import Rotation

from facegcn_gui import api
from facegcn_gui.cli.main import main
from facegcn_gui.core.difference.difference import measure_difference
from facegcn_gui.core.difference.faces import Face
from facegcn_gui.core.difference.section import Plane
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.geometry.mesh import Mesh
from facegcn_gui.core.geometry.normals import triangle_normals
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.landmarks.template import template
from facegcn_gui.core.registration.register import register

CHEEK, OUTWARDS = np.array([46.0, -8.0, 2.0]), np.array([0.6, 0, 0.8])


def scanned(seed, volume_mm3=0.0, hole_mm=0.0, lowest_mm=-np.inf):
    """The average face with a mound on its left cheek, meshed afresh, noised and turned."""
    rng, whole = np.random.default_rng(seed), template()
    fine = pyvista.PolyData.from_regular_faces(whole.vertices, whole.triangles).subdivide(1, "linear")
    vertices, triangles = np.array(fine.points, float), fine.regular_faces
    distances = np.linalg.norm(vertices - whole.surface.closest(CHEEK[None])[0], axis=1)
    heights = np.exp(-((distances / 12) ** 2) / 2)
    heights *= 2 * volume_mm3 / (heights[triangles].mean(1) @ triangle_normals(vertices[triangles]) @ OUTWARDS)
    triangles = triangles[((distances >= hole_mm) & (vertices[:, 1] > lowest_mm))[triangles].all(1)]
    vertices += heights[:, None] * OUTWARDS + rng.normal(0, 0.1, vertices.shape)
    turn, shift = Rotation.from_rotvec(rng.normal(0, 0.5, 3)), rng.normal(0, 100, 3)
    surface = Surface(Mesh((turn.apply(vertices) + shift).astype("f4"), triangles.astype("i4")))
    points = turn.apply(whole.landmarks(whole.vertices) + rng.normal(0, 1, (68, 3))) + shift
    return Face(f"scan {seed}", surface, register(surface, points))


@pytest.fixture(scope="module")
def before():
    return scanned(0)


@pytest.mark.parametrize("volume_mm3", [0, 2000, -2000])
def test_a_mound_has_its_volume_in_any_pose(before, volume_mm3):
    found = measure_difference(before, scanned(1, volume_mm3))
    assert found.volume_mm3 == pytest.approx(volume_mm3, abs=100)
    assert abs(found.regions["cheek_right"].volume_mm3) < 50
    assert found.notes == []


def test_a_hole_in_the_mound_is_bridged_and_a_crop_is_reported(before):
    found = measure_difference(before, scanned(2, 2000, hole_mm=10, lowest_mm=-40))
    assert found.volume_mm3 == pytest.approx(2000, rel=0.1)
    assert "chin" not in found.regions and "Most of the chin" in found.notes[0]


def test_the_chosen_region_is_what_is_aligned(before):
    after = scanned(3, 4000)
    on_it, beside = (measure_difference(before, after, name) for name in ("cheek_left", "forehead,cheek_right,chin"))
    assert beside.volume_mm3 == pytest.approx(4000, rel=0.1)
    assert abs(on_it.regions["cheek_left"].volume_mm3) < beside.regions["cheek_left"].volume_mm3 / 2
    with pytest.raises(FaceGCNError, match="too little skin"):
        measure_difference(before, scanned(4, lowest_mm=-30), "chin")


def test_a_section_lies_in_its_plane_and_shows_the_mound(before):
    found = measure_difference(before, scanned(1, 2000))
    for plane, axis in ((Plane(False, 46), 0), (Plane(True, -8), 1)):
        assert plane.cut(found.meshes[1])[..., axis] == pytest.approx(plane.offset_mm, abs=1e-3)
    first, second = (Plane(False, 46).cut(mesh).reshape(-1, 3) for mesh in found.meshes)
    assert found.telling_plane().horizontal and abs(found.telling_plane().offset_mm + 8) < 5
    gap = second[abs(second[:, 1] + 8) < 3, 2].max() - first[abs(first[:, 1] + 8) < 3, 2].max()
    assert 1.5 < gap < 4


def test_the_command_prints_json_and_writes_a_table_and_a_figure(project_path, tmp_path, capsys):
    files = ["-o", str(tmp_path / "change.csv"), "--figure", str(tmp_path / "change.svg")]
    arguments = ["Demo01/Neutral", "Demo01/Happy", "--after-frame", "6", "--json", *files]
    assert main(["difference", str(project_path), *arguments]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["regions"]["mouth"]["rms_mm"] > found["rms_mm"] > 3 * found["regions"]["forehead"]["rms_mm"]
    with (tmp_path / "change.csv").open(encoding="utf-8-sig") as file:
        rows = {row["region"]: float(row["volume_mm3"]) for row in csv.DictReader(file)}
    assert rows["face"] == pytest.approx(found["volume_mm3"], rel=1e-4)
    assert "Demo01/Happy, frame 6" in (tmp_path / "change.svg").read_text()


def test_a_scan_is_closer_to_a_mean_that_it_is_part_of(project):
    own, others = (api.difference(project, f"mean:subject={one}", "Demo02/Neutral") for one in ("Demo02", "Demo03"))
    assert own.before.title == "Mean of subject=Demo02"
    assert own.rms_mm < others.rms_mm / 2
    assert "the volume is uncertain" in others.notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"align_on": "elbow"}, "no region 'elbow'"), ({"after_frame": 99}, "has no frame 99: they run from 0 to 11")],
)
def test_bad_choices_are_named(project, options, message):
    with pytest.raises(FaceGCNError, match=message):
        api.difference(project, "Demo01/Neutral", "Demo01/Happy", **options)
