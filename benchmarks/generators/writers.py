"""Write generated frames as scan files, with their true points beside them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .scanner import Frame


def rows(template: str, values: np.ndarray) -> str:
    return (template * len(values)) % tuple(values.ravel().tolist())


def write_obj(frame: Frame, path: Path) -> None:
    path.with_suffix(".mtl").write_text(f"newmtl skin\nKd 1 1 1\nmap_Kd {path.stem}.jpg\n")
    path.write_text(
        f"mtllib {path.stem}.mtl\nusemtl skin\n"
        + rows("v %.4f %.4f %.4f\n", frame.vertices)
        + rows("vt %.6f %.6f\n", frame.uv)
        + rows("f %d/%d %d/%d %d/%d\n", frame.triangles.repeat(2, axis=1) + 1)
    )


def write_wrl(frame: Frame, path: Path) -> None:
    faces = rows("%d, %d, %d, -1,\n", frame.triangles)
    points, uv = rows("%.4f %.4f %.4f,\n", frame.vertices), rows("%.6f %.6f,\n", frame.uv)
    path.write_text(
        "#VRML V2.0 utf8\nTransform {\nchildren [\nShape {\n"
        f'appearance Appearance {{\ntexture ImageTexture {{\nurl "{path.stem}.jpg"\n}}\n}}\n'
        f"geometry IndexedFaceSet {{\ncoord Coordinate {{\npoint [\n{points}]\n}}\n"
        f"texCoord TextureCoordinate {{\npoint [\n{uv}]\n}}\n"
        f"texCoordIndex [\n{faces}]\ncoordIndex [\n{faces}]\n}}\n}}\n]\n}}\n"
    )


def write_ply(frame: Frame, path: Path) -> None:
    vertices = np.empty(len(frame.vertices), [("xyz", "<f4", 3), ("rgb", "u1", 3)])
    vertices["xyz"], vertices["rgb"] = frame.vertices, frame.colours
    faces = np.empty(len(frame.triangles), [("n", "u1"), ("v", "<i4", 3)])
    faces["n"], faces["v"] = 3, frame.triangles
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        "property uchar red\nproperty uchar green\nproperty uchar blue\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    path.write_bytes(header.encode() + vertices.tobytes() + faces.tobytes())


def write_bare_obj(frame: Frame, path: Path) -> None:
    path.write_text(rows("v %.4f %.4f %.4f\n", frame.vertices) + rows("f %d %d %d\n", frame.triangles + 1))


WRITERS = {"bare.obj": write_bare_obj, "wrl": write_wrl, "obj": write_obj, "ply": write_ply}


def write_sequence(frames: Iterator[Frame], out: Path, subject: str, sequence: str, form: str) -> None:
    folder = out / "scans" / subject / sequence
    folder.mkdir(parents=True, exist_ok=True)
    keys = ("ibug68", "visible", "intensity", "skin", "skin_visible", "head_pose")
    truth: dict[str, list] = {key: [] for key in keys}
    for number, frame in enumerate(frames):
        WRITERS[form](frame, folder / f"{number:03d}.{form[-3:]}")
        if frame.texture:
            frame.texture.save(folder / f"{number:03d}.jpg", quality=90)
        for key, values in truth.items():
            values.append(getattr(frame, key))
    (out / "truth" / subject).mkdir(parents=True, exist_ok=True)
    np.savez(out / "truth" / subject / sequence, **truth)
