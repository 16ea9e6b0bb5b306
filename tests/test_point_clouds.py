"""Point clouds and depth images become the surface that they sample."""

import json

import numpy as np
import pytest
import scipy
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scan_files import cloud_ply, dome, gltf, lines, pcd, write_depth_frame

from facegcn_gui.core.errors import ScanError
from facegcn_gui.core.geometry.delaunay import delaunay
from facegcn_gui.core.geometry.point_clouds import surface_points
from facegcn_gui.core.geometry.topology import connect, rim_edges
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.io.scans.listing import is_scan, list_scans

POINTS, COLOURS = dome()
NORMALS = POINTS / np.linalg.norm(POINTS, axis=1, keepdims=True)
ROWS = np.hstack([POINTS, COLOURS])
COUNTING = np.arange(len(POINTS))[:, None]
COLOURED = {
    "a.ply": cloud_ply(POINTS, COLOURS),
    "with holes.ply": cloud_ply(
        np.vstack([POINTS, POINTS[:9], POINTS[:8] * np.nan, [[-999999] * 3]]), np.vstack([COLOURS] * 2)[:1314]
    ),
    "text.pcd": pcd(POINTS, COLOURS, "ascii"),
    "whole.pcd": pcd(POINTS, COLOURS, "ascii", "U"),
    "binary.pcd": pcd(POINTS, COLOURS, "binary"),
    "compressed.pcd": pcd(POINTS, COLOURS, "binary_compressed"),
    "a.xyz": lines(ROWS),
    "a.xyzrgb": lines(np.hstack([POINTS, COLOURS / 255])),
    "a.asc": "//Z,Y,X,B,G,R\n" + lines(np.hstack([POINTS[:, ::-1], COLOURS[:, ::-1]]), gap=","),
    "a.pts": "1296\n" + lines(np.hstack([POINTS, COUNTING % 7 - 9, COLOURS])),
    "spreadsheet.xyz": "\ufeffScan 1\r\n\r\n" + lines(ROWS, gap=";").replace(".", ",").replace("\n", "\r\n"),
    "normals first.xyz": lines(np.hstack([POINTS, NORMALS, COLOURS]), gap="\t"),
    "normals last.xyz": lines(np.hstack([COUNTING, ROWS, NORMALS])),
    "a.obj": lines(ROWS, "v "),
}
PLAIN = {
    "a.xyz": lines(POINTS, gap=", "),
    "normals.xyz": lines(np.hstack([POINTS, NORMALS])),
    "a.xyzn": lines(np.hstack([POINTS, abs(NORMALS) / 2])),
    "a.off": f"OFF\n1296 0 0\n{lines(POINTS)}",
    "a.gltf": gltf(primitive={"mode": 0}, POSITION=POINTS),
    "a.wrl": f"#VRML V2.0 utf8\nShape {{ geometry PointSet {{ coord Coordinate {{ point [ {lines(POINTS)} ] }} }} }}",
}


@pytest.mark.parametrize(
    ("files", "name"),
    [(files, name) for files in (COLOURED, PLAIN) for name in files],
    ids=lambda one: one if isinstance(one, str) else "",
)
def test_a_cloud_reads_the_same_however_it_is_written(tmp_path, files, name):
    (tmp_path / name).write_bytes(files[name].encode() if isinstance(files[name], str) else files[name])
    mesh = read_scan(tmp_path / name)
    np.testing.assert_allclose(mesh.vertices, POINTS, atol=1e-5)
    np.testing.assert_array_equal(mesh.colours, COLOURS if files is COLOURED else None)
    assert len(mesh.triangles) == 2 * 35 * 35
    assert is_scan(tmp_path / name)


def area_vectors(mesh):
    a, b, c = mesh.vertices[mesh.triangles].astype(float).transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


def volume(mesh):
    return (area_vectors(mesh) * (mesh.vertices[mesh.triangles[:, 0]] - mesh.vertices.mean(0))).sum() / 3


def ball(rng, count):
    points = rng.normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


@settings(max_examples=25)
@given(st.integers(0, 1000), st.integers(20, 400))
def test_a_plane_is_triangulated_as_qhull_does_it(seed, count):
    points = np.random.default_rng(seed).random((count, 2))
    ours, qhulls = ({*map(frozenset, one)} for one in (delaunay(points), scipy.spatial.Delaunay(points).simplices))
    assert len(ours ^ qhulls) <= 4  # jitter may turn one near tie the other way


@settings(max_examples=10)
@given(st.integers(0, 1000), st.sampled_from([0.001, 1, 1000]))
def test_a_whole_head_is_closed_and_faces_outwards_in_any_orientation_and_unit(seed, unit):
    rng = np.random.default_rng(seed)
    points = scipy.spatial.transform.Rotation.random(random_state=seed).apply(ball(rng, 4000) * (0.8, 1.2, 1))
    mesh = surface_points((points + 3 * rng.normal(size=3)) * unit)
    assert len(mesh.vertices) == 4000
    assert len(rim_edges(connect(mesh.vertices, mesh.triangles))) < 20
    assert volume(mesh) / unit**3 == pytest.approx(4 / 3 * np.pi * 0.96, rel=0.01)


def test_noise_deeper_than_the_spacing_is_averaged_and_stray_points_are_dropped():
    rng = np.random.default_rng(0)
    mesh = surface_points(
        np.vstack([ball(rng, 40_000) * rng.normal(80, 1.2, (40_000, 1)), rng.normal(0, 200, (200, 3))])
    )
    assert abs(np.linalg.norm(mesh.vertices, axis=1) - 80).mean() < 1.2
    assert volume(mesh) == pytest.approx(4 / 3 * np.pi * 80**3, rel=0.03)


def test_the_same_points_give_the_same_surface():
    points = ball(np.random.default_rng(0), 2000)
    np.testing.assert_array_equal(surface_points(points).triangles, surface_points(points).triangles)


@pytest.mark.parametrize("angles", [(0, 0, 0), (70, 200, 10)])
def test_a_jump_in_depth_is_not_bridged_however_the_view_was_turned(angles):
    turn = scipy.spatial.transform.Rotation.from_euler("xyz", angles, degrees=True)
    mesh = surface_points(turn.apply(POINTS + np.where(POINTS[:, :1] < 0, (0, 0, 40), 0)))
    facing = area_vectors(mesh) @ turn.apply((0, 0, 1))
    assert facing.sum() == pytest.approx(35 * 34 * 2.5**2, rel=0.002)
    assert facing.min() > -0.01


@pytest.mark.parametrize("points", [np.zeros((2000, 3)), COUNTING * np.array([1, 2, 3])], ids=["one place", "a line"])
def test_points_that_are_no_surface_are_refused(tmp_path, points):
    (tmp_path / "a.ply").write_text(cloud_ply(points, np.zeros_like(points)))
    with pytest.raises(ScanError, match="don't lie on a surface"):
        read_scan(tmp_path / "a.ply")


def room():
    """A square at 700 mm, with a wall behind it, a desk in front and one stray pixel."""
    depth = np.full((120, 160), 1050)
    depth[20:70, 50:100], depth[105:], depth[30, 110] = 700, 500, 300
    return depth


def save_picture(take, name, pixels):
    (take / name).parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(take / name)


@pytest.mark.parametrize(
    ("steps_per_mm", "scale"), [(1, {}), (5, {"depth_scale": 5000}), (4, {"depth_scale": 0.00025})]
)
def test_a_depth_image_gives_the_subject_in_millimetres_facing_the_camera(tmp_path, steps_per_mm, scale):
    mesh = read_scan(write_depth_frame(tmp_path, room() * steps_per_mm, focal=350, **scale))
    assert len(mesh.vertices) == 50 * 50
    np.testing.assert_allclose(mesh.vertices[[0, -1]], [(-60, 80, -700), (38, -18, -700)], atol=1e-3)
    assert (area_vectors(mesh)[:, 2] > 0).all()
    assert (mesh.has_colour, mesh.warning) == (False, "")


@pytest.mark.parametrize("unit", [1, 1000])
def test_a_depth_cameras_cloud_of_a_room_gives_the_person(unit):
    rows, columns = np.indices(room().shape)
    points = np.stack([(columns - 80) / 250, (rows - 60) / 250, np.ones(rows.shape)], -1) * room()[..., None]
    points[:3] = 0  # pixels with no depth
    mesh = surface_points(points.reshape(-1, 3) / unit)
    np.testing.assert_allclose(mesh.vertices * unit, points[20:70, 50:100].reshape(-1, 3), atol=1e-3)


def test_the_depth_scale_may_be_in_open3ds_configuration_and_the_intrinsics_by_name(tmp_path):
    frame = write_depth_frame(tmp_path, room() * 5)
    (tmp_path / "intrinsic.json").write_text(json.dumps({"fx": 350, "fy": 175, "cx": 80, "cy": 60}))
    (tmp_path / "config.json").write_text('{"depth_scale": 5000}')
    np.testing.assert_allclose(read_scan(frame).vertices[0], (-60, 160, -700), atol=1e-3)


def test_a_depth_frame_takes_its_own_picture_and_lists_every_file_that_it_used(tmp_path):
    frames = [write_depth_frame(tmp_path, room(), f"d{number}", depth_scale=1000) for number in (9, 10)]
    for number in (9, 10):
        pixels = np.zeros((120, 160, 3), np.uint8)
        pixels[20, 50] = number
        save_picture(tmp_path, f"color/c{number}.png", pixels)
    mesh = read_scan(frames[1])
    assert mesh.colours[:2, 0].tolist() == [10, 0]
    assert mesh.companions == ("../intrinsic.json", "../color/c10.png")


def test_infrared_stands_in_for_colour_that_is_not_aligned(tmp_path):
    frame = write_depth_frame(tmp_path, room())
    save_picture(tmp_path, "color/00000.jpg", np.zeros((240, 320, 3), np.uint8))
    save_picture(tmp_path, "infrared/00000.png", (np.indices((120, 160))[1] * 40).astype(np.uint16))
    mesh = read_scan(frame)
    assert mesh.colours[[0, 49]].tolist() == [[188] * 3, [255] * 3]  # half as much light, in sRGB
    assert "color can't be used (its size differs" in mesh.warning


def test_a_missing_picture_is_named_and_never_replaced_by_a_neighbours(tmp_path):
    frames = [write_depth_frame(tmp_path, room(), name) for name in ("0", "1")]
    for name in ("1", "2"):
        save_picture(tmp_path, f"color/{name}.png", np.indices((120, 160, 3))[0].astype(np.uint8))
    mesh = read_scan(frames[0])
    assert not mesh.has_colour
    assert "there is none" in mesh.warning
    assert "../color/0.png" in mesh.companions


def test_depth_images_are_scans_only_with_intrinsics_that_fit(tmp_path):
    frame = write_depth_frame(tmp_path, room(), width=640)
    assert list_scans(frame.parent, [frame.name]) == ([frame], [])
    assert list_scans(tmp_path / "color", [frame.name]) == ([], [])
    with pytest.raises(ScanError, match="intrinsics are for another size"):
        read_scan(frame)
    Image.new("RGB", (640, 120)).save(frame)
    with pytest.raises(ScanError, match="must be 16-bit"):
        read_scan(frame)
    (tmp_path / "intrinsic.json").unlink()
    assert list_scans(frame.parent, [frame.name]) == (
        [],
        [(frame, "a depth image with no intrinsic.json beside its folder")],
    )
