"""3D formats and archives that can't be read, so that they are named and never passed over in silence."""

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
    ".off": "OFF",
    ".pcd": "PCD",
    ".ptx": "PTX",
    ".step": "STEP",
    ".stp": "STEP",
    ".tom": "Vectra",
    ".tsb": "3dMD",
    ".u3d": "U3D",
    ".usd": "USD",
    ".usda": "USD",
    ".usdc": "USD",
    ".usdz": "USDZ",
    ".vtu": "VTK grid",
    ".wrz": "compressed VRML",
    ".x3d": "X3D",
    ".x3db": "X3D",
    ".x3dv": "X3D",
}
_ARCHIVES = (".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz", ".zip", ".zst")
_RECORDINGS = (".bag", ".oni", ".r3d", ".svo", ".xef")
UNSUPPORTED = frozenset((*_MESHES, *_ARCHIVES, *_RECORDINGS))


def why_unsupported(suffix: str) -> str:
    if suffix in _ARCHIVES:
        return f"a {suffix} archive can't be read; unpack it first"
    if suffix in _RECORDINGS:
        return f"a depth camera's {suffix} recording can't be read; export its frames as images"
    return f"{_MESHES[suffix]} files can't be read; export it as OBJ, PLY or GLB"
