"""3D Slicer's markups, as .mrk.json and .fcsv. Points are kept as the file has them, beside the name of their space."""

import csv
import io
import json
import re

import numpy as np

from .specimen import MISSING, Specimen, as_points

# An identifier that Slicer requires. It is never fetched.
SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/Schema/"
    "markups-schema-v1.0.3.json#"
)
COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"
SPACES = {"0": "RAS", "1": "LPS", "RAS": "RAS", "LPS": "LPS"}
UNDEFINED, DEFINED = "0", "2"


def read_markups(text: str) -> list[Specimen]:
    markups = json.loads(text)["markups"]
    spaces = {_space(markup.get("coordinateSystem", "LPS")) for markup in markups}
    if len(spaces) > 1:
        raise ValueError("it mixes LPS and RAS")
    controls = [point for markup in markups for point in markup.get("controlPoints", ())]
    places = (one["position"] if _is_defined(one) else MISSING for one in controls)
    return [Specimen(as_points(places), tuple(str(one.get("label") or "") for one in controls), space=spaces.pop())]


def write_markups(specimens: list[Specimen]) -> str:
    [specimen] = specimens
    controls = [
        {"id": str(number), "label": name}
        | (
            {"positionStatus": "undefined"}
            if np.isnan(point[0])
            else {"position": point.tolist(), "positionStatus": "defined"}
        )
        for number, (name, point) in enumerate(zip(specimen.names, specimen.points, strict=True), 1)
    ]
    markup = {
        "type": "Fiducial",
        "coordinateSystem": specimen.space,
        "coordinateUnits": "mm",
        "controlPoints": controls,
    }
    return json.dumps({"@schema": SCHEMA, "markups": [markup]}, indent=2)


def read_fcsv(text: str) -> list[Specimen]:
    lines = [line for line in text.splitlines() if line.strip(", \t")]
    comments = "\n".join(line for line in lines if line.lstrip('" ').startswith("#"))
    rows = list(csv.reader(line for line in lines if not line.lstrip('" ').startswith("#")))
    stated = re.search(r"CoordinateSystem\s*=\s*(\w+)", comments, re.IGNORECASE)
    label, space = 11 if "version" in comments.lower() else 0, _space(stated[1] if stated else "RAS")
    if short := [row for row in rows if len(row) <= max(label, 3)]:
        raise ValueError(f"the row that starts '{short[0][0][:30]}' has too few columns")
    places = (row[1:4] if not label or row[14:15] in ([], [""], [DEFINED]) else MISSING for row in rows)
    return [Specimen(as_points(places), tuple(row[label].strip() for row in rows), space=space)]


def write_fcsv(specimens: list[Specimen]) -> str:
    [specimen], text = specimens, io.StringIO()
    text.write(f"# Markups fiducial file version = 5.0\n# CoordinateSystem = {specimen.space}\n# columns = {COLUMNS}\n")
    for number, (name, point) in enumerate(zip(specimen.names, specimen.points, strict=True), 1):
        status = UNDEFINED if np.isnan(point[0]) else DEFINED
        row = [number, *np.nan_to_num(point).tolist(), 0, 0, 0, 1, 1, 1, 0, name, "", "", status, 0]
        csv.writer(text, lineterminator="\n").writerow(row)
    return text.getvalue()


def _is_defined(control: dict[str, object]) -> bool:
    status = control.get("positionStatus", "defined")
    if status not in ("defined", "undefined", "preview", "missing"):
        raise ValueError(f"'{status}' isn't a positionStatus")
    return status == "defined"


def _space(stated: str) -> str:
    if stated.upper() not in SPACES:
        raise ValueError(f"its coordinate system '{stated}' is neither LPS nor RAS")
    return SPACES[stated.upper()]
