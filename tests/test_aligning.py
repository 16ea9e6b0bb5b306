import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from shapes import apart, read_rows

from facegcn_gui import api
from facegcn_gui.cli import commands
from facegcn_gui.cli.main import main
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.geometry.surface import Surface
from facegcn_gui.core.io.landmark_files.formats import read_specimens
from facegcn_gui.core.measuring.aligned import procrustes

STILLS = "sequence=Neutral"


def test_procrustes_takes_out_place_turn_and_size_and_bears_missing_points():
    rng = np.random.default_rng(0)
    shape, scales = rng.normal(0, 30, (12, 3)), np.array([1, 0.8, 1.3, 1.1])
    turns = Rotation.from_rotvec(rng.normal(0, 0.2, (4, 3))).as_matrix()
    copies = scales[:, None, None] * shape @ turns + rng.normal(0, 50, (4, 1, 3))
    copies[1, 4] = copies[:, 11] = np.nan
    aligned, sizes = procrustes(copies)
    assert np.nanmax(abs(aligned - aligned[0])) < 1e-6
    assert np.array_equal(np.isnan(aligned), np.isnan(copies))
    assert sizes == pytest.approx(scales * np.linalg.norm(shape[:11] - shape[:11].mean(0)))
    assert np.linalg.norm(aligned[0, :11]) == pytest.approx(1)


def test_coordinates_and_the_mean_face_share_the_head_frame(project, tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "stop_workers", lambda: None)
    table, mesh = tmp_path / "shapes.csv", tmp_path / "mean.ply"
    assert main(["align", str(project.path), "--sequence", STILLS, "-o", str(table), "--mean-face", str(mesh)]) == 0
    rows, points = read_rows(table), np.array([one.points for one in read_specimens(table)])
    assert [(row["subject"], row["unit"]) for row in rows] == [(f"Demo0{number}", "mm") for number in (1, 2, 3)]
    assert abs(points[:, [27, 30, 33, 8], 0]).max() < 2.5
    assert (points[:, 45, 0] > 35).all()
    scanned = api.landmarks(project, "Demo01/Neutral")[0].points
    assert apart(*points[0, [36, 8]]) == pytest.approx(apart(*scanned[[36, 8]]), abs=0.01)
    means = points[:, 17:60].mean(0)
    assert np.median(apart(Surface(api.read_scan(mesh)).closest(means)[0], means)) < 0.5

    shapes = api.align(project, tmp_path / "shapes.tps", procrustes=True, sequences=STILLS)
    assert [one.centroid_size for one in shapes] == pytest.approx([float(row["centroid_size"]) for row in rows])
    assert np.linalg.norm(read_specimens(tmp_path / "shapes.tps")[2].points) == pytest.approx(1, abs=0.01)
    with pytest.raises(FaceGCNError, match="one of the project's scans"):
        api.export_mean_face(project, project.catalogue.frames()[0].path, sequences="Demo01/Neutral")


def test_asymmetry_is_given_by_region_at_rest_and_in_movement(project):
    results = {one.measurement.name: one for one in api.measure(project, add="asymmetry", sequences="Demo02/Happy")}
    assert 0 < results["asymmetry:face"].summary.rest < 1
    assert results["movement-asymmetry:cheek"].summary.rest == pytest.approx(0, abs=1e-3)
    assert 0 < abs(results["movement-asymmetry:cheek"].summary.peak) < 1.5


@pytest.mark.parametrize(
    ("name", "message"), [("ward=3", "no column 'ward'"), ("Subject=X", "there are Demo01, Demo02")]
)
def test_a_group_that_nobody_is_in_is_refused(project, name, message):
    with pytest.raises(FaceGCNError, match=message):
        api.align(project, sequences=name)
