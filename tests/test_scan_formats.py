"""Each format's ways of writing the same two triangles, and what it can hold that can't be read."""

import importlib.util
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import pyvista
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scan_files import (
    BLUE,
    COLOURS,
    GREY,
    POINTS,
    RED,
    UV,
    base_colour,
    binary_ply,
    draco_glb,
    gltf,
    lines,
    obj,
    off,
    ply,
    usda,
    vrml,
    write_images,
    write_one_of_each,
    write_zip,
)

from facegcn_gui.core.errors import ScanError
from facegcn_gui.core.io.scans import archives
from facegcn_gui.core.io.scans.formats import READERS, read_scan
from facegcn_gui.core.io.scans.listing import is_scan, list_scans
from facegcn_gui.core.io.scans.space import scan_space
from facegcn_gui.core.io.scans.suffixes import SCAN_SUFFIXES

HALVES = "newmtl one\nmap_Kd {0}\nnewmtl two\nmap_Kd {0}\n".format
TEXCOORD = "property list uchar float texcoord\n"
SQUARE_UV = "6 .1 .1 .9 .1 .1 .9"
ARTEC = (
    "element multi_texture_vertex 1\nproperty uchar tx\nproperty float u\nproperty float v\n"
    "element multi_texture_face 2\n"
    "property uchar tx\nproperty uint tn\nproperty list uchar int texture_vertex_indices\n"
)
FACE_COLOURS = "color Color { color [ 0 0 1, 1 0 0 ] } colorPerVertex FALSE colorIndex [ 1 0 ]"


def rgb(kind, start=""):
    return [f"{kind} {start}{name}" for name in ("red", "green", "blue")]


def moved_texture(**change):
    return base_colour(extensions={"KHR_texture_transform": change})


RED_AND_BLUE = {
    "map offset": {"a.obj": obj(UV - (0.5, 0)), "a.mtl": HALVES("-o 0.5 0 0 halves.png")},
    "map scale": {"a.obj": obj(UV / 4), "a.mtl": HALVES("-bm 1.0 -s 4 4 halves.png")},
    "map clamped": {"a.obj": obj((UV - 0.5) * 3 + 0.5), "a.mtl": HALVES("-clamp on halves.png")},
    "one triangle on the next tile": {
        "a.obj": obj(UV + np.repeat([(1, 0), (0, 0)], 3, 0)),
        "a.mtl": HALVES("halves.png"),
    },
    "two libraries": {
        "a.obj": obj(libraries="my one.mtl two.mtl"),
        "my one.mtl": "newmtl one\nmap_Kd red.png",
        "two.mtl": "newmtl two\nmap_Ka blue.png",
    },
    "a material without an image": {"a.obj": obj(), "a.mtl": "newmtl one\nmap_Kd red.png\nnewmtl two\nKd 0 0 1"},
    "no images": {"a.obj": obj(), "a.mtl": "newmtl one\nKd 1 0 0\nnewmtl two\nKd 0 0 1"},
    "WebP": {"a.obj": obj(), "a.mtl": HALVES("halves.webp")},
    "continued lines": {"a.obj": obj().replace(" 3/3", " \\\r\n 3/3"), "a.mtl": HALVES("halves.png")},
    "polypaint": {"a.obj": f"# ZBrush\n{lines(POINTS, 'v ')}#MRGB {'ffff0000' * 3}{'ff0000ff' * 3}\nf 1 2 3\nf 4 5 6"},
    "diffuse_red": {"a.ply": ply(columns=rgb("uchar", "diffuse_"), values=COLOURS)},
    "16-bit colour": {"a.ply": ply(columns=rgb("ushort"), values=COLOURS.astype(int) * 257)},
    "fractions": {"a.ply": ply(columns=rgb("float"), values=COLOURS / 255)},
    "vertex uv": {"a.ply": ply(columns=["float s", "float t"], values=UV, comments="comment TextureFile halves.png\n")},
    "two textures": {
        "a.ply": ply(
            f"3 0 1 2 {SQUARE_UV} 1\n3 3 4 5 {SQUARE_UV} 0\n",
            f"{TEXCOORD}property int texnumber\n",
            comments="comment TextureFile blue.png\ncomment TextureFile red.png\n",
        )
    },
    "Artec": {"a.ply": ply("3 0 1 2\n3 3 4 5\n0 .5 .5\n1 1 3 0 0 0\n0 0 3 0 0 0\n", ARTEC)},
    "little-endian": {"a.ply": binary_ply([(0, 1, 2), (3, 4, 5)])},
    "big-endian": {"a.ply": binary_ply([(0, 1, 2), (3, 4, 5)], ">")},
    "VRML face colours": {"a.wrl": vrml("", FACE_COLOURS, uv=None)},
    "Switch": {"a.wrl": vrml(around="Switch { whichChoice 1 choice [ Shape { geometry Box { } } {} ] }")},
    "LOD": {"a.wrl": vrml(around="LOD { level [ {} Shape { geometry Box { } } ] }")},
    "unused PROTO": {"a.wrl": vrml(around="PROTO Ball [ field SFFloat r 1 ] { Shape { geometry Sphere { } } } {}")},
    "TextureTransform": {
        "a.wrl": vrml(
            'texture ImageTexture { url "halves.png" } '
            "textureTransform TextureTransform { scale 2 1 translation .2 0 }",
            uv=UV / (2, 1) - (0.2, 0),
        )
    },
    "glTF colours with a material": {"a.gltf": gltf({"pbrMetallicRoughness": {}}, COLOR_0=COLOURS)},
    "emissive": {"a.gltf": gltf({"emissiveTexture": {"index": 0}, "emissiveFactor": [1, 1, 1]}, TEXCOORD_0=UV)},
    "second uv": {"a.gltf": gltf(base_colour(texCoord=1), TEXCOORD_0=UV[::-1], TEXCOORD_1=UV)},
    "v runs down": {"a.gltf": gltf(base_colour(), "rows.png", TEXCOORD_0=1 - UV[:, ::-1])},
    "scaled texture": {"a.gltf": gltf(moved_texture(scale=[16, 16]), TEXCOORD_0=UV / 16)},
    "turned texture": {"a.gltf": gltf(moved_texture(rotation=np.pi / 2), "rows.png", TEXCOORD_0=UV)},
    "quantised": {
        "a.gltf": gltf(
            base_colour(),
            node={"scale": [4, 4, 4]},
            POSITION=(POINTS * 32767 / 4).round().astype("<i2"),
            TEXCOORD_0=(UV * 65535).astype("<u2"),
        )
    },
    "matrix": {
        "a.gltf": gltf(
            node={"matrix": [*np.eye(4)[:3].ravel(), 5, 0, 0, 1]},
            POSITION=POINTS - np.float32((5, 0, 0)),
            COLOR_0=COLOURS,
        )
    },
    "Draco": {"a.glb": draco_glb()},
    "OFF": {"a.off": off()},
    "COFF": {"a.off": f"COFF 6 2 0\n{lines(np.hstack([POINTS, COLOURS, np.ones((6, 1))]))}3 0 1 2\n3 3 4 5\n"},
}


@pytest.fixture
def read(tmp_path):
    """Writes files beside the test images, and reads the first."""
    write_images(tmp_path)

    def write_and_read(files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_scan(tmp_path / next(iter(files)))

    return write_and_read


def assert_red_and_blue(mesh, second=BLUE):
    corners = mesh.triangles.ravel()
    corners = corners[np.lexsort(mesh.vertices[corners].round(2).T)]
    order = np.lexsort(POINTS.T)
    np.testing.assert_allclose(mesh.vertices[corners], POINTS[order], atol=1e-3)
    np.testing.assert_array_equal(mesh.vertex_colours()[corners], np.array([RED] * 3 + [second] * 3)[order])
    assert mesh.warning == ""


@pytest.mark.parametrize("name", RED_AND_BLUE)
def test_two_triangles_keep_their_places_and_colours(read, name):
    assert_red_and_blue(read(RED_AND_BLUE[name]))


def test_a_ply_face_without_coordinates_is_grey(read):
    text = ply(f"3 0 1 2 {SQUARE_UV}\n3 3 4 5 0\n", TEXCOORD, comments="comment TextureFile red.png\n")
    assert_red_and_blue(read({"a.ply": text}), GREY)


def test_gltf_colours_are_linear(read):
    colours = np.repeat(np.float32([(0.5776, 0.305, 0.1878), (0.2159,) * 3]), 3, axis=0)
    assert read({"a.gltf": gltf(COLOR_0=colours)}).colours[[0, 3]].tolist() == [[200, 150, 120], [128, 128, 128]]


def test_strips_and_fans_become_triangles_that_face_one_way(read):
    strips = ply("8 0 1 2 3 -1 3 4 5\n").replace("face 2", "tristrips 1")
    assert read({"a.ply": strips}).triangles.tolist() == [[0, 1, 2], [2, 1, 3], [3, 4, 5]]
    for mode, last in ((5, [4, 3, 5]), (6, [0, 4, 5])):
        assert read({"a.gltf": gltf(primitive={"mode": mode})}).triangles[3].tolist() == last


def test_any_mix_of_polygons_reads_the_same_as_text_or_binary(read):
    @settings(max_examples=30)
    @given(st.lists(st.lists(st.integers(0, 5), min_size=3, max_size=6), min_size=1, max_size=6))
    def check(polygons):
        fans = [[one[0], *one[turn : turn + 2]] for one in polygons for turn in range(1, len(one) - 1)]
        faces = lines([len(one), *one] for one in polygons)
        text = ply(faces).replace("face 2", f"face {len(polygons)}")
        for content in (text, binary_ply(polygons), binary_ply(polygons, ">")):
            assert read({"a.ply": content}).triangles.tolist() == fans
        assert read({"a.off": f"OFF\n6 {len(polygons)} 0\n{lines(POINTS)}{faces}"}).triangles.tolist() == fans

    check()


def test_a_glb_that_trimesh_wrote_reads_as_trimesh_reads_it(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.creation.box((1, 2, 3)), transform=trimesh.transformations.euler_matrix(1, 2, 3))
    scene.export(tmp_path / "a.glb")
    mesh = read_scan(tmp_path / "a.glb")
    np.testing.assert_allclose(mesh.vertices[mesh.triangles], scene.to_geometry().triangles, atol=1e-6)


@pytest.mark.parametrize("suffix", [".vtk", ".vtu"])
def test_a_vtk_grid_that_is_a_surface_is_read_with_its_cells_colours(tmp_path, suffix):
    grid = pyvista.PolyData.from_regular_faces(POINTS, [(0, 1, 2), (3, 4, 5)]).cast_to_unstructured_grid()
    grid.cell_data["RGB"] = COLOURS[[0, 3]]
    grid.save(tmp_path / f"a{suffix}")
    assert_red_and_blue(read_scan(tmp_path / f"a{suffix}"))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.gltf": gltf(document={"extensionsRequired": ["EXT_meshopt_compression"]})}, "EXT_meshopt_compression"),
        ({"a.gltf": gltf(document={"asset": {"version": "1.0"}})}, "glTF 1.0"),
        ({"a.gltf": gltf(node={"children": [0]})}, "not a valid .gltf"),
        ({"a.wrl": '#VRML V2.0 utf8\nInline { url "b.wrl" }'}, "its Inline node can't be read"),
        ({"a.wrl": "#VRML V2.0 utf8\nShape { geometry ElevationGrid { } }"}, "ElevationGrid"),
        ({"a.obj": "v 0 0 0\ncstype bezier\nsurf 0 1 0 1 1"}, "free-form"),
        ({"a.ply": ply(columns=["float f_dc_0"], values=UV[:, :1])}, "Gaussian splats"),
        ({"a.ply": ply().replace("\n1 0 0", "\n1,5 0 0")}, "line 11 .*1,5"),
        ({"a.ply": ply("3 0 1 2 7\n3 3 4 5 7 7 7 7 7 7\n")}, "more numbers than its header"),
        ({"a.off": "OFF BINARY\n"}, "binary OFF"),
        ({"a.off": off()[:-20]}, "ends before"),
        ({"a.fbx": "x"}, "FBX files can't be read"),
        ({"a.xyz": lines(POINTS)}, "6 points; a point cloud needs 1,000"),
        ({"a.xyz": "1 2 3\r\n\r\n4 5\r\n"}, "line 3 has 2 numbers"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(read, files, cause):
    with pytest.raises(ScanError, match=cause):
        read(files)


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"a.wrl": vrml(around="{} Shape { geometry Sphere { } }")}, "without its Sphere node"),
        ({"a.obj": obj(libraries="gone.mtl")}, "gone.mtl is missing"),
        ({"a.wrl": vrml("texture PixelTexture { }")}, "PixelTexture"),
        ({"a.gltf": gltf(document={"animations": [{}]})}, "without its animation"),
        ({"a.gltf": gltf(base_colour(), "gone.png", TEXCOORD_0=UV)}, "gone.png is missing"),
    ],
)
def test_what_is_left_out_of_a_scan_is_named(read, files, named):
    assert named in read(files).warning


def test_a_usdz_is_read_with_its_transform_and_texture(read, tmp_path):
    files = {"a.usda": usda(), "0/halves.png": (tmp_path / "halves.png").read_bytes()}
    assert_red_and_blue(read_scan(write_zip(tmp_path / "a.usdz", files)))
    files["a.usda"] = usda('def Sphere "ball" {}')
    assert "without its Sphere" in read_scan(write_zip(tmp_path / "a.usdz", files)).warning


def test_a_usdz_opens_nothing_outside_itself(read, tmp_path):
    (tmp_path / "other.usda").write_text(usda())
    scene = usda().replace("0/halves.png", (tmp_path / "halves.png").as_posix())
    assert read_scan(write_zip(tmp_path / "a.usdz", {"a.usda": scene})).warning.endswith("halves.png is missing")
    scene = usda(f'def "more" (references = @{(tmp_path / "other.usda").as_posix()}@</scan>) {{}}')
    with pytest.raises(ScanError, match="isn't one of the scenes inside it"):
        read_scan(write_zip(tmp_path / "a.usdz", {"a.usda": scene}))


def test_a_usdz_without_its_library_names_the_extra(read, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    with pytest.raises(ScanError, match=r"facegcn-gui\[usdz\]"):
        read({"a.usdz": "x"})


def test_a_zip_gives_its_one_scan_and_needs_no_other_file(read, tmp_path):
    files = {"scan/a.obj": "# SPACE=RAS\n" + obj(), "scan\\a.mtl": HALVES("halves.png"), "__MACOSX/scan/._a.obj": "x"}
    files |= {"scan/a.stl": "x", "scan/a_landmarks.vtk": "x", "scan/halves.png": (tmp_path / "halves.png").read_bytes()}
    mesh = read_scan(write_zip(tmp_path / "a.zip", files))
    assert_red_and_blue(mesh)
    assert (mesh.companions, mesh.space) == ((), "RAS")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.obj": obj(), "b.obj": obj()}, "holds 2 scans"),
        ({"a/m.obj": obj(), "b/m.obj": obj()}, "holds 2 scans"),
        ({"notes.txt": "x", "inner.zip": "x"}, "holds no scan"),
        ({"a.fbx": "x"}, "FBX"),
        ({"a.obj": obj(), "../a.mtl": "x"}, "leads outside"),
        ({"C:\\a.obj": obj()}, "leads outside"),
        ({"a.obj": obj() + " " * 1_000_000}, "more than the limit of 1 MB"),
        ({f"{number}.png": "" for number in range(1001)}, "more than 1,000 files"),
    ],
)
def test_any_other_zip_is_refused_and_listed_with_the_reason(tmp_path, monkeypatch, files, cause):
    monkeypatch.setattr(archives, "MAX_FILE_MB", 1)
    with pytest.raises(ScanError, match=cause):
        read_scan(write_zip(tmp_path / "a.zip", files))
    scans, [(_, reason)] = list_scans(tmp_path, ["a.zip"])
    assert not scans
    assert cause in reason


def test_a_zip_that_understates_its_size_is_not_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.obj", obj() + " " * 100_000)
        archive.getinfo("a.obj").file_size = 100
    with pytest.raises(ScanError, match="Bad CRC"):
        read_scan(tmp_path / "a.zip")


def test_a_folders_scans_are_told_from_its_other_files(tmp_path):
    cloud = lines(np.ones((1000, 3)))
    files = dict.fromkeys(("a.obj", "a.STL", "a.mtl", "a.png", "._b.obj", "b.fbx", "c.tar.gz", "notes.txt"), "x")
    files |= {"long.xyz": cloud, "short.xyz": lines(POINTS), "short.pts": lines(POINTS), "points.ply": ply()}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    pyvista.PolyData(POINTS).save(tmp_path / "a_landmarks.vtk")
    pyvista.Cube().save(tmp_path / "cube.vtk")
    scans, left_out = list_scans(tmp_path, [path.name for path in tmp_path.iterdir()])
    assert [path.name for path in scans] == ["a.obj", "cube.vtk", "long.xyz", "points.ply"]
    assert {path.name: reason.split(";")[0] for path, reason in left_out} == {
        "a.STL": "the same scan as a.obj",
        "a_landmarks.vtk": "a landmark file, not a scan",
        "b.fbx": "FBX files can't be read",
        "c.tar.gz": "a .gz archive can't be read",
        "short.pts": "a landmark file, not a scan",
        "short.xyz": "a landmark file, not a scan",
    }
    assert [is_scan(tmp_path / name) for name in ("a.STL", "short.xyz", "a.png")] == [True, False, False]


def test_every_listed_suffix_has_a_reader():
    assert set(SCAN_SUFFIXES) == set(READERS)


def test_the_axes_that_slicer_names_in_a_header_are_read(read, tmp_path):
    assert read({"a.ply": ply(comments="comment SPACE=LPS\n")}).space == "LPS"
    assert read({"a.obj": "# 3D Slicer output. SPACE=RAS\n" + obj()}).space == "RAS"
    assert read({"b.obj": obj()}).space == scan_space(tmp_path / "absent.obj") == ""
    cube = pyvista.Cube()
    cube.field_data["SPACE"] = ["RAS"]
    cube.save(tmp_path / "a.vtp")
    assert scan_space(tmp_path / "a.vtp") == "RAS"


def test_a_damaged_file_of_any_format_is_refused_or_is_a_sound_mesh(tmp_path):
    scans = write_one_of_each(tmp_path)
    for scan in scans.values():
        read_scan(scan)
    noises = st.binary(max_size=3) | st.sampled_from([b"-1", b"99999999", b"9e99", b"\n", b"nan", b"\xff\xff\xff\x7f"])

    @settings(max_examples=300)
    @given(st.sampled_from(list(scans)), st.integers(0, 1500), st.sampled_from([0, 1, 4, 100_000]), noises)
    def check(path, start, length, noise):
        clean = path.read_bytes()
        path.write_bytes(clean[: start % len(clean)] + noise + clean[start % len(clean) + length :])
        with suppress(ScanError):
            mesh = read_scan(scans[path])
            assert mesh.triangles.min() >= 0
            assert np.isfinite(mesh.vertices[mesh.triangles]).all()
            assert mesh.vertex_colours() is None or mesh.vertex_colours().shape == mesh.vertices.shape
        path.write_bytes(clean)

    check()
