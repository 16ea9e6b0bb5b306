"""Small scan files of every format. Meshes are two triangles, the first red and the second blue."""

import base64
import json
import struct
import zipfile

import DracoPy
import lzf
import numpy as np
from PIL import Image

POINTS = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (2, 0, 0), (3, 0, 0), (2, 1, 0)], "<f4")
UV = np.array([(0.1, 0.1), (0.3, 0.1), (0.1, 0.3), (0.7, 0.1), (0.9, 0.1), (0.7, 0.3)], "<f4")
RED, BLUE, GREY = [255, 0, 0], [0, 0, 255], [190, 190, 190]
COLOURS = np.array([RED] * 3 + [BLUE] * 3, np.uint8)


def lines(rows, start="", gap=" "):
    return "".join(start + gap.join(f"{value:.9g}" for value in row) + "\n" for row in rows)


def write_images(folder):
    """`halves` is red on the left and blue on the right, and `rows` is red at the bottom and blue at the top."""
    halves = np.array([[RED] * 4 + [BLUE] * 4] * 8, np.uint8)
    Image.fromarray(halves).save(folder / "halves.png")
    Image.fromarray(halves).save(folder / "halves.webp", lossless=True)
    Image.fromarray(np.rot90(halves)).save(folder / "rows.png")
    for name, colour in (("red", RED), ("blue", BLUE), ("a_0", RED), ("a_1", BLUE)):
        Image.new("RGB", (2, 2), tuple(colour)).save(folder / f"{name}.png")


def obj(uv=UV, libraries="a.mtl"):
    faces = "usemtl one\nf 1/1 2/2 3/3\nusemtl two\nf 4/4 5/5 6/6\n"
    return f"mtllib {libraries}\n{lines(POINTS, 'v ')}{lines(uv, 'vt ')}{faces}"


def ply(faces="3 0 1 2\n3 3 4 5\n", face_properties="", columns=(), values=None, comments=""):
    properties = "".join(f"property {one}\n" for one in ("float x", "float y", "float z", *columns))
    return (
        f"ply\nformat ascii 1.0\n{comments}element vertex 6\n{properties}"
        f"element face 2\nproperty list uchar int vertex_indices\n{face_properties}end_header\n"
        f"{lines(POINTS if values is None else np.hstack([POINTS, values]))}{faces}"
    )


def binary_ply(polygons, order="<"):
    """Each face also has a colour, after its list."""
    header = ply("", "property uchar red\nproperty uchar green\nproperty uchar blue\n").partition("end_header")[0]
    header = header.replace("ascii", "binary_little_endian" if order == "<" else "binary_big_endian")
    header = header.replace("face 2", f"face {len(polygons)}").replace("list uchar", "list ushort")
    faces = (struct.pack(f"{order}H{len(one)}i3B", len(one), *one, *COLOURS[one[0]]) for one in polygons)
    return f"{header}end_header\n".encode() + POINTS.astype(f"{order}f4").tobytes() + b"".join(faces)


def vrml(appearance='texture ImageTexture { url "halves.png" }', fields="", uv=UV, around="{}"):
    mapping = "" if uv is None else f"texCoord TextureCoordinate {{ point [ {lines(uv)} ] }}"
    faces = f"coord Coordinate {{ point [ {lines(POINTS)} ] }} coordIndex [ 0 1 2 -1 3 4 5 ] {mapping} {fields}"
    shape = f"Shape {{ appearance Appearance {{ {appearance} }} geometry IndexedFaceSet {{ {faces} }} }}"
    return "#VRML V2.0 utf8\n" + around.replace("{}", shape)


def gltf(material=None, image="halves.png", node=(), primitive=(), document=(), **attributes):
    """Attributes that are whole numbers are marked as normalised."""
    kinds = {"float32": 5126, "uint16": 5123, "int16": 5122, "uint8": 5121}
    arrays = {"POSITION": POINTS, **attributes}
    data = [f"data:;base64,{base64.b64encode(array.tobytes()).decode()}" for array in arrays.values()]
    accessors = [
        {
            "bufferView": number,
            "componentType": kinds[array.dtype.name],
            "normalized": array.dtype.kind != "f",
            "count": len(array),
            "type": f"VEC{array.shape[1]}",
        }
        for number, array in enumerate(arrays.values())
    ]
    shape = {"attributes": dict(zip(arrays, range(9), strict=False)), "material": 0, **dict(primitive)}
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0, **dict(node)}],
            "meshes": [{"primitives": [shape]}],
            "materials": [material or {}],
            "textures": [{"source": 0}],
            "images": [{"uri": image}],
            "accessors": accessors,
            "bufferViews": [{"buffer": number, "byteLength": one.nbytes} for number, one in enumerate(arrays.values())],
            "buffers": [{"uri": uri} for uri in data],
            **dict(document),
        }
    )


def base_colour(**texture):
    return {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, **texture}}}


def draco_glb():
    packed = DracoPy.encode(POINTS, np.arange(6).reshape(2, 3), quantization_bits=20, tex_coord=UV.astype(float))
    ids = {one["num_components"]: one["unique_id"] for one in DracoPy.decode(packed).attributes}
    draco = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": ids[3], "TEXCOORD_0": ids[2]}}}
    document = {"buffers": [{}], "bufferViews": [{"buffer": 0, "byteLength": len(packed)}]}
    document |= {"extensionsRequired": list(draco)}
    text = gltf(base_colour(), primitive={"extensions": draco}, document=document, TEXCOORD_0=UV).encode()
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(packed), b"BIN") + packed
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def usda(more=""):
    """A scene as phones write it, with its texture at 0/halves.png."""
    points, uv = (", ".join(str(tuple(row)) for row in rows.tolist()) for rows in (POINTS / 2, UV[::-1]))
    return f"""#usda 1.0
def Xform "scan" {{
  double3 xformOp:scale = (2, 2, 2)
  uniform token[] xformOpOrder = ["xformOp:scale"]
  def Mesh "mesh" {{
    point3f[] points = [{points}]
    int[] faceVertexCounts = [3, 3]
    int[] faceVertexIndices = [0, 1, 2, 3, 4, 5]
    texCoord2f[] primvars:map = [{uv}] (interpolation = "faceVarying")
    int[] primvars:map:indices = [5, 4, 3, 2, 1, 0]
    rel material:binding = </scan/skin>
  }}
  def Material "skin" {{
    token inputs:name = "map"
    token outputs:surface.connect = </scan/skin/surface.outputs:surface>
    def Shader "surface" {{
      uniform token info:id = "UsdPreviewSurface"
      color3f inputs:diffuseColor.connect = </scan/skin/image.outputs:rgb>
      token outputs:surface
    }}
    def Shader "image" {{
      uniform token info:id = "UsdUVTexture"
      asset inputs:file = @0/halves.png@
      float2 inputs:st.connect = </scan/skin/reader.outputs:result>
      float3 outputs:rgb
    }}
    def Shader "reader" {{
      uniform token info:id = "UsdPrimvarReader_float2"
      token inputs:varname.connect = </scan/skin.inputs:name>
      float2 outputs:result
    }}
  }}
  {more}
}}
"""


def write_zip(path, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def dome(side=36):
    """Points and colours on a grid, as one camera sees the front of a ball."""
    x, y = np.indices((side, side)).reshape(2, -1) * 2.5 - side
    points = np.column_stack([x, y, np.sqrt((3 * side) ** 2 - x**2 - y**2)]).round(2).astype("<f4")
    return points, np.where(x[:, None] < 0, (200, 30, 10), (10, 30, 200)).astype(np.uint8)


def pcd(points, colours, form, packed_as="F"):
    packed = np.pad(colours[:, ::-1], ((0, 0), (0, 1))).view("<f4" if packed_as == "F" else "<u4")
    columns = [*points.T[:, :, None], np.ones((len(points), 3), "<f4"), packed]
    header = (
        f"# .PCD v0.7\nVERSION 0.7\nFIELDS x y z normal rgb\nSIZE 4 4 4 4 4\nTYPE F F F F {packed_as}\n"
        f"COUNT 1 1 1 3 1\nWIDTH {len(points)}\nHEIGHT 1\nPOINTS {len(points)}\nDATA {form}\n"
    )
    if form == "ascii":
        return (header + lines(np.hstack(columns))).encode()
    if form == "binary":
        return header.encode() + np.hstack([column.view("<u4") for column in columns]).tobytes()
    planes = b"".join(column.tobytes() for column in columns)
    return header.encode() + struct.pack("<II", len(lzf.compress(planes)), len(planes)) + lzf.compress(planes)


def cloud_ply(points, colours):
    names = ("float x", "float y", "float z", "uchar red", "uchar green", "uchar blue")
    properties = "".join(f"property {name}\n" for name in names)
    header = f"ply\nformat ascii 1.0\nelement vertex {len(points)}\n{properties}end_header\n"
    return header + lines(np.hstack([points, colours]))


def off():
    return f"OFF\n# a comment\n6 2 0\n{lines(POINTS)}3 0 1 2 255 0 0\n3 3 4 5 0 0 255\n"


def write_depth_frame(take, depth, name="00000", focal=365.0, **intrinsics):
    height, width = depth.shape
    (take / "depth").mkdir(parents=True, exist_ok=True)
    Image.fromarray(depth.astype(np.uint16)).save(take / "depth" / f"{name}.png")
    matrix = [focal, 0, 0, 0, focal, 0, width / 2, height / 2, 1]
    (take / "intrinsic.json").write_text(
        json.dumps({"width": width, "height": height, "intrinsic_matrix": matrix, **intrinsics})
    )
    return take / "depth" / f"{name}.png"


def write_one_of_each(folder):
    """A sound file for each parser. Returns each file that can be damaged, with the scan that reads it."""
    write_images(folder)
    library, halves = (
        "newmtl one\nmap_Kd -o 1 0 0 red.png\nnewmtl two\nKd 0 0 1\n",
        (folder / "halves.png").read_bytes(),
    )
    files = {
        "a.obj": obj(),
        "a.mtl": library,
        "text.ply": ply("3 0 1 2 6 0 0 1 0 1 1\n4 3 4 5 1 0\n", "property list uchar float texcoord\n"),
        "binary.ply": binary_ply([(0, 1, 2), (3, 4, 5, 1)]),
        "a.wrl": vrml(around="Transform { rotation 0 1 0 1 children Switch { whichChoice 0 choice [ {} ] } }"),
        "a.gltf": gltf(base_colour(), TEXCOORD_0=UV, COLOR_0=COLOURS),
        "draco.glb": draco_glb(),
        "a.off": off(),
        "a.bnt": bytes([2, 0, 2, 0]) + bytes(14) + np.arange(1.0, 21).tobytes(),
        "a.xyz": "x y z r g b\n" + lines(np.hstack(dome())),
        "cloud.ply": cloud_ply(*dome()),
        **{f"{form}.pcd": pcd(*dome(), form) for form in ("ascii", "binary", "binary_compressed")},
    }
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    write_zip(folder / "a.zip", {"a.obj": obj(), "a.mtl": library})
    write_zip(folder / "a.usdz", {"a.usda": usda(), "0/halves.png": halves}, zipfile.ZIP_STORED)
    frame = write_depth_frame(folder / "take", np.full((8, 8), 700), depth_scale=1000)
    scans = {folder / name: folder / name for name in (*files, "a.zip", "a.usdz")}
    return scans | {folder / "a.mtl": folder / "a.obj", frame: frame, folder / "take/intrinsic.json": frame}
