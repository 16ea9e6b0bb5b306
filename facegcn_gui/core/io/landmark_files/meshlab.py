"""MeshLab's picked points."""

from xml.etree import ElementTree

import numpy as np

from .specimen import MISSING, Specimen, as_points


def read_picked(text: str) -> list[Specimen]:
    if "<!ENTITY" in text:
        raise ValueError("it defines XML entities, which MeshLab never does")
    root = ElementTree.fromstring(text.strip())
    picked, scan = list(root.iter("point")), root.find(".//DataFileName")
    places = ([one.attrib[axis] for axis in "xyz"] if one.get("active") != "0" else MISSING for one in picked)
    names = tuple(one.get("name", "") for one in picked)
    return [Specimen(as_points(places), names, "" if scan is None else scan.get("name", ""))]


def write_picked(specimens: list[Specimen]) -> str:
    [specimen], root = specimens, ElementTree.Element("PickedPoints")
    for name, point in zip(specimen.names, specimen.points, strict=True):
        place = {axis: f"{value:.9g}" for axis, value in zip("xyz", np.nan_to_num(point), strict=True)}
        ElementTree.SubElement(root, "point", place, active=str(int(np.isfinite(point[0]))), name=name)
    ElementTree.indent(root)
    return f"<!DOCTYPE PickedPoints>\n{ElementTree.tostring(root, 'unicode')}\n"
