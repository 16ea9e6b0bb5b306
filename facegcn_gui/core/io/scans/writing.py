"""Write a bare mesh, as binary PLY or as OBJ."""

from pathlib import Path

import numpy as np

from ..atomic import replacing, require_suffix

SUFFIXES = (".ply", ".obj")


def write_mesh(path: Path, vertices: np.ndarray, triangles: np.ndarray, **per_vertex: np.ndarray) -> None:
    """A PLY file also holds the further numbers `per_vertex` under their names."""
    require_suffix(path, *SUFFIXES)
    with replacing(path) as temporary, temporary.open("wb") as file:
        if path.suffix.lower() == ".obj":
            np.savetxt(file, vertices, "v %.7g %.7g %.7g")
            np.savetxt(file, triangles + 1, "f %d %d %d")
            return
        header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}"]
        header += [f"property float {name}" for name in ("x", "y", "z", *per_vertex)]
        header += [f"element face {len(triangles)}", "property list uchar int vertex_indices", "end_header", ""]
        faces = np.empty(len(triangles), [("count", "u1"), ("corners", "<i4", 3)])
        faces["count"], faces["corners"] = 3, triangles
        file.write("\n".join(header).encode())
        file.write(np.column_stack([vertices, *per_vertex.values()]).astype("<f4").tobytes() + faces.tobytes())
