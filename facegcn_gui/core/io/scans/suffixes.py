"""What a file's name says about it: a scan, perhaps landmarks, or a 3D format that can't be read."""

import re

POINT_LISTS = (".xyzrgb", ".xyzn", ".xyz", ".asc", ".pts")  # a short one holds landmarks, and a long one a cloud
# Where one scan is there in several formats, the first of these is used.
SCAN_SUFFIXES = (
    *(".obj", ".wrl", ".ply", ".bnt", ".glb", ".gltf", ".vtp", ".vtk", ".stl"),
    *(".vtu", ".off", ".usdz", ".pcd", *POINT_LISTS, ".zip"),
)
LANDMARK_NAME = re.compile(r"landmark|ldmk|lmk|points|(?<![a-z])lms?(?![a-z])", re.I)

_MESHES = {
    ".3dm": "Rhino",
    ".3ds": "3DS",
    ".3mf": "3MF",
    ".a3d": "Artec Studio",
    ".abc": "Alembic",
    ".abs": "FRGC range image",
    ".amf": "AMF",
    ".blend": "Blender",
    ".dae": "COLLADA",
    ".dcm": "DICOM",
    ".drc": "bare Draco",
    ".e57": "E57",
    ".fbx": "FBX",
    ".iges": "IGES",
    ".igs": "IGES",
    ".las": "LAS",
    ".laz": "LAZ",
    ".ptx": "PTX",
    ".reality": "Reality",
    ".splat": "Gaussian splat",
    ".spz": "Gaussian splat",
    ".step": "STEP",
    ".stp": "STEP",
    ".tom": "Vectra",
    ".tsb": "3dMD",
    ".u3d": "U3D",
    ".usd": "USD",
    ".usda": "USD",
    ".usdc": "USD",
    ".wrz": "compressed VRML",
    ".x3d": "X3D",
    ".x3db": "X3D",
    ".x3dv": "X3D",
}
_ARCHIVES = (".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz", ".zst")
_RECORDINGS = (".bag", ".oni", ".r3d", ".svo", ".xef")
UNSUPPORTED = frozenset((*_MESHES, *_ARCHIVES, *_RECORDINGS))


def why_unsupported(suffix: str) -> str:
    """Why a file with this suffix, in lower case, can't be read as a scan, and what to do."""
    if suffix not in UNSUPPORTED:
        return f"not a scan format that can be read ({', '.join(SCAN_SUFFIXES)})"
    if suffix in _ARCHIVES:
        return f"a {suffix} archive can't be read; unpack it first"
    if suffix in _RECORDINGS:
        return f"a depth camera's {suffix} recording can't be read; export its frames as images"
    return f"{_MESHES[suffix]} files can't be read; export it as OBJ, PLY or GLB"
