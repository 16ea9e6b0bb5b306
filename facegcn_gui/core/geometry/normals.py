"""The directions in which a mesh faces."""

import numpy as np

from .compiled import compiled
from .vectors import at, cross, minus, unit


@compiled
def vertex_normals(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Returns unit normals (vertices, 3), in which larger triangles count more. An unused vertex gets zeros."""
    normals = np.zeros((len(vertices), 3))
    for index in range(len(triangles)):
        first = at(vertices, triangles[index, 0])
        normal = cross(minus(at(vertices, triangles[index, 1]), first), minus(at(vertices, triangles[index, 2]), first))
        for corner in range(3):
            for axis in range(3):
                normals[triangles[index, corner], axis] += normal[axis]
    for vertex in range(len(vertices)):
        normals[vertex, 0], normals[vertex, 1], normals[vertex, 2] = unit(at(normals, vertex))
    return normals


def triangle_normals(corners: np.ndarray) -> np.ndarray:
    """Returns the normals (triangles, 3) of triangles (triangles, 3, 3), each as long as twice its triangle's area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
