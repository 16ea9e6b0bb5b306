import struct
from contextlib import suppress

import numpy as np
import pytest
import pyvista
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from facegcn_gui.core.errors import ScanError
from facegcn_gui.core.io.scans import limits, obj
from facegcn_gui.core.io.scans.formats import read_scan
from facegcn_gui.core.io.scans.numbers import as_codes, read_number

SQUARE = [(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0)]
RED, BLUE = [250, 0, 0], [0, 0, 250]
POINTS = "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\n"
UV = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
OBJ = f"mtllib a.mtl\n{POINTS}{UV}usemtl skin\nf 1/1 2/2 3/3\nf 1/1 3/3 4/4\n"
VRML = """#VRML V2.0 utf8
Group { children [ Shape {
  geometry IndexedFaceSet {
    coordIndex [ 0, 1, 2, 3, -1, ] # a quad ] {
    texCoord TextureCoordinate { point [ 0 0, 1 0, 1 1, 0 1 ] } solid FALSE
    coord DEF points Coordinate { point [ 0 0 0, 2 0 0, # one ]
      2 2 0, 0 2e0 0 ] } }
  appearance Appearance { texture ImageTexture { url [ "skin.png" ] } } } ] }
"""
PLY = """ply
format ascii 1.0
element vertex 4
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face 2
property list uchar int vertex_indices
end_header
0 0 0 0 0 250
2 0 0 0 0 250
2 2 0 250 0 0
0 2 0 250 0 0
3 0 1 2
3 0 2 3
"""
VTK_THAT_CRASHES_ITS_READER = "# vtk DataFile Version 5.1\nx\nASCII\nDATASET POLYDATA\nFIELD F 2\na 1 1 s4\n5 7tring\n"
MESHLAB_PLY = (
    PLY.replace("ascii 1.0\n", "ascii 1.0\ncomment TextureFile skin.png\n")
    .replace("end_header", "property list uchar float texcoord\nend_header")
    .replace(" 250", " 9")
    .replace("3 0 1 2\n3 0 2 3", "3 0 1 2 6 0 0 1 0 1 1\n3 0 2 3 6 0 0 1 1 0 1")
)


def save(folder, name, text, image="skin.png"):
    Image.fromarray(np.array([[RED], [BLUE]], np.uint8)).save(folder / "skin.png")
    (folder / "a.mtl").write_text(f"newmtl skin\nmap_Kd {image}\n")
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.obj", OBJ),
        ("a.OBJ", "\ufeff" + OBJ.replace("\n", " \r\n").replace(" ", "\t")),
        ("a.obj", OBJ.replace("\n", "\r")),
        ("a.obj", f"mtllib a.mtl\n{POINTS}{UV}vn 0 0 1\nf -4/-4/1 -3/-3/1 -2/-2/1 -1/-1/1 # quad"),
        ("a.obj", "v 0 0 0 0 0 .98\nv 2 0 0 0 0 .98\nv 2 2 0 .98 0 0\nv 0 2 0 .98 0 0\nf 1//1 2//1 3//1 4//1"),
        ("a.wrl", VRML),
        ("a.ply", PLY),
        ("a.ply", MESHLAB_PLY),
    ],
)
def test_a_coloured_square_reads_the_same_however_it_is_written(tmp_path, name, text):
    mesh = read_scan(save(tmp_path, name, text))
    np.testing.assert_array_equal(mesh.vertices, SQUARE)
    assert mesh.triangles.tolist() == [[0, 1, 2], [0, 2, 3]]
    assert mesh.vertex_colours().tolist() == [BLUE, BLUE, RED, RED]
    assert mesh.warning == ""


@pytest.mark.parametrize("suffix", [".stl", ".glb", ".ply", ".vtk", ".vtp"])
def test_files_that_libraries_write(tmp_path, suffix):
    box, path = trimesh.creation.box((1, 2, 3)), tmp_path / f"box{suffix}"
    pyvista.PolyData.from_regular_faces(box.vertices, box.faces).save(path) if "vt" in suffix else box.export(path)
    mesh = read_scan(path)
    np.testing.assert_array_equal(mesh.vertices[mesh.triangles], box.triangles)
    assert not mesh.has_colour


@pytest.mark.parametrize("image", ["SKIN.PNG", r"C:\Scans\my faces\skin.png", "-s 1 1 1 -clamp on skin.png"])
def test_a_texture_is_found_however_it_is_named(tmp_path, image):
    assert read_scan(save(tmp_path, "a.obj", OBJ, image)).vertex_colours()[2].tolist() == RED


def test_a_texture_outside_the_scans_folder_is_not_opened_and_the_user_is_told(tmp_path):
    (tmp_path / "scan").mkdir()
    Image.new("RGB", (2, 2)).save(tmp_path / "private.png")
    mesh = read_scan(save(tmp_path / "scan", "a.obj", OBJ, "../private.png"))
    assert mesh.texture is None
    assert mesh.warning.endswith("a.obj: the texture ../private.png is missing")


def test_each_material_keeps_its_own_image(tmp_path):
    path = save(
        tmp_path, "a.obj", OBJ.replace("f 1/1 3/3", "usemtl hair\nf 1/1 3/3"), "skin.png\nnewmtl hair\nmap_Kd hair.png"
    )
    Image.new("RGB", (5, 3), (0, 200, 0)).save(tmp_path / "hair.png")
    assert read_scan(path).vertex_colours()[[1, 3]].tolist() == [BLUE, [0, 200, 0]]


def test_vrml_transforms_nest(tmp_path):
    inner = VRML.replace(
        "Group {", "Transform { translation 10 0 0 children Transform { rotation 0 0 1 1.5707963 scale 3 3 3"
    )
    np.testing.assert_allclose(read_scan(save(tmp_path, "a.wrl", inner + "}")).vertices[1], (10, 6, 0), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.obj", "", "empty"),
        ("a.obj", POINTS, "no triangles"),
        ("a.obj", POINTS + "f 1 2 9", "a vertex that the file doesn't have"),
        ("a.obj", POINTS + "f 1 2", "line 5 is incomplete"),
        ("a.obj", "v 0 nan 0\n" + OBJ, "line 1"),
        ("a.obj", "v 0,5 1,5 0\n" + OBJ, "line 1"),
        ("a.wrl", VRML[:200], "ends in the middle"),
        ("a.wrl", OBJ, "#VRML V2.0"),
        ("a.ply", PLY[:-9], "ends before"),
        ("a.ply", PLY.replace("2 0 0 0", "nan 0 0 0"), "vertex 2"),
        ("a.ply", OBJ, "not a valid .ply"),
        ("a.vtk", OBJ, "not a valid .vtk"),
        ("a.ply", PLY.replace("vertex 4", "vertex 4000000000"), "the limit is 10,000,000"),
        (
            "a.vtk",
            "# vtk DataFile Version 5.1\nx\nASCII\nDATASET POLYDATA\nFIELD F 2\na 1 1 s4\n5 7tring\n",
            "not a valid .vtk",
        ),
        ("a.stl", OBJ, "isn't STL"),
        ("a.bnt", OBJ, "ends before"),
        ("a.glb", OBJ, "not a valid .glb"),
        ("a.txt", OBJ, "not a scan format"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(tmp_path, name, text, cause):
    with pytest.raises(ScanError, match=rf"^\S+{name}: .*{cause}.*$"):
        read_scan(save(tmp_path, name, text))


@given(st.floats(-1e12, 1e12), st.sampled_from(["%f", "%.9e", "%+.3E", "%g"]))
def test_numbers_read_as_python_reads_them(value, style):
    text = style % value
    assert read_number(as_codes(text.encode()), 0) == (pytest.approx(float(text), rel=1e-12, abs=1e-40), len(text))


@pytest.mark.parametrize(("name", "text"), [("a.obj", OBJ), ("a.wrl", VRML)])
def test_a_damaged_file_is_refused_or_is_a_sound_mesh(tmp_path, name, text):
    @given(st.integers(0, len(text)), st.integers(0, 8), st.text("0123456789-.e/ \n\0#[]{}fv", max_size=8))
    def check(start, length, noise):
        with suppress(ScanError):
            mesh = read_scan(save(tmp_path, name, text[:start] + noise + text[start + length :]))
            assert mesh.triangles.min() >= 0
            assert np.isfinite(mesh.vertices[mesh.triangles]).all()

    check()


def as_bnt(v_rises):
    x, y = np.meshgrid([0.0, 2, 4], [0.0, 2])
    z = np.where(x == 4, -1e9, 0)
    planes = np.stack([x, y, z, x / 2, y / 2 if v_rises else 1 - y / 2])
    return struct.pack("<HHdH8sI", 2, 3, -1e9, 8, b"skin.png", planes.size) + planes.astype("<f8").tobytes()


@pytest.mark.parametrize("v_rises", [True, False])
def test_a_bosphorus_range_image_loses_its_background_and_keeps_its_texture_upright(tmp_path, v_rises):
    path = save(tmp_path, "a.bnt", "")
    path.write_bytes(as_bnt(v_rises))
    mesh = read_scan(path)
    assert mesh.vertices.tolist() == [[0, 0, 0], [2, 0, 0], [0, 2, 0], [2, 2, 0]]
    assert (len(mesh.triangles), mesh.vertex_colours().tolist()) == (2, [BLUE, BLUE, RED, RED])


def test_a_gltf_reads_its_own_files_and_no_others(tmp_path):
    (tmp_path / "scan").mkdir()
    trimesh.creation.box().export(tmp_path / "scan/a.gltf")
    assert len(read_scan(tmp_path / "scan/a.gltf").triangles) == 12
    for buffer in (tmp_path / "scan").glob("*.bin"):
        buffer.rename(tmp_path / buffer.name)
    (tmp_path / "scan/a.gltf").write_text(
        (tmp_path / "scan/a.gltf").read_text().replace("gltf_buffer", "../gltf_buffer")
    )
    with pytest.raises(ScanError, match="is missing"):
        read_scan(tmp_path / "scan/a.gltf")


@pytest.mark.parametrize("suffix", [".bmp", ".tif"])
def test_a_texture_is_found_by_its_stem_in_a_folder_with_any_name(tmp_path, suffix):
    folder = tmp_path / "Müller 顔"
    folder.mkdir()
    path = save(folder, "a.obj", OBJ.replace("usemtl skin\n", ""), "/home/someone/else.jpg")
    Image.open(folder / "skin.png").save(path.with_suffix(suffix))
    assert read_scan(path).vertex_colours()[2].tolist() == RED


def test_a_texture_past_the_limit_is_left_out_and_named(tmp_path):
    path = save(tmp_path, "a.obj", OBJ)
    Image.new("RGB", (20_000, 1)).save(tmp_path / "skin.png")
    assert "the limit is 16,384" in read_scan(path).warning


@pytest.mark.parametrize("faces", ["f 1 2 3\n" * 6, "f " + "1 2 3 " * 9])
def test_an_obj_with_too_many_triangles_is_refused_however_they_are_written(tmp_path, monkeypatch, faces):
    for module in (obj, limits):
        monkeypatch.setattr(module, "MAX_FACES", 5)
    (tmp_path / "a.obj").write_text(f"v 0 0 0\nv 1 0 0\nv 0 1 0\n{faces}")
    with pytest.raises(ScanError, match="faces, and the limit is 5"):
        read_scan(tmp_path / "a.obj")
