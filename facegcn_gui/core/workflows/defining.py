"""Define a landmark of one of the project's own schemes by a click on a scan."""

from dataclasses import replace

import numpy as np

from ..errors import FaceGCNError
from ..landmarks.scheme_editing import unused_name, with_changed, with_free_key, with_points
from ..landmarks.schemes import Point, anchor_point
from ..project.edits import move_point
from ..project.history import Edit, joined
from ..project.placement import frame_skin
from ..project.project import Project
from ..project.scan_loading import Scan
from ..project.scheme_edits import save_scheme, used_keys
from .scene import Scene


def anchor_click(scene: Scene, place_mm: np.ndarray) -> Point:
    """Returns a nameless point that lies at this place on the scene's scan, and at the same spot on any other."""
    skin = frame_skin(scene.request.annotations, Scan(scene.surface, scene.mm_per_unit))
    if skin is None:
        raise FaceGCNError("a new landmark needs a scan whose face has been found")
    return anchor_point("", "", place_mm, skin)


def adding_point(project: Project, name: str, point: Point, scene: Scene, place_mm: np.ndarray, author: str) -> Edit:
    """Adds an anchored click to the scheme of that name, as its last landmark. The click is its first correction."""
    scheme, frame = project.settings.scheme(name), scene.request.annotations
    point = with_free_key(replace(point, name=unused_name(scheme, "point")), used_keys(project))
    place = place_mm / scene.mm_per_unit
    parts = (
        save_scheme(project, "", with_points(scheme, [point]), scheme),
        move_point(frame.frame, point, place, author, landmark_set=frame.landmark_set),
    )
    return joined("add a landmark", parts)


def redefining_point(project: Project, name: str, key: str, anchored: Point) -> Edit:
    """Gives a landmark another anchor."""
    scheme = project.settings.scheme(name)
    if key not in scheme.index_of_key:
        return Edit("", [])
    point = scheme.points[scheme.index_of_key[key]]
    changed = replace(anchored, name=point.name, definition=point.definition, aliases=point.aliases)
    return save_scheme(project, f"move {point.title} on every scan", with_changed(scheme, point, changed), scheme)
