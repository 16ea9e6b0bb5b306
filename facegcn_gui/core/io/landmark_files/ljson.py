"""landmarker.io's and menpo's LJSON, versions 2 and 3."""

import json
import re

import numpy as np

from .specimen import Specimen, as_points

# The parts of iBUG-68 in its own order: what a label for each may contain, and how many points it has.
IBUG_PARTS = (("chin|jaw", 17), ("brow", 5), ("nose", 9), ("eye", 6), ("mouth", 20))


def read_ljson(text: str) -> list[Specimen]:
    document = json.loads(text)
    groups = list(document["groups"].values()) if "groups" in document else [document]
    if len(groups) != 1:
        raise ValueError(f"it has {len(groups)} groups of landmarks, and one is needed")
    points = as_points(groups[0]["landmarks"]["points"])
    masks = {str(label["label"]): [int(index) for index in label["mask"]] for label in groups[0].get("labels", ())}
    if not all(0 <= index < len(points) for mask in masks.values() for index in mask):
        raise ValueError("a label names a point that the file doesn't have")
    if order := _ibug_order(points, masks):
        return [Specimen(points[order])]
    names = {
        index: label if len(mask) == 1 else f"{label}_{place}"
        for label, mask in sorted(masks.items(), key=lambda item: -len(item[1]))
        for place, index in enumerate(mask, 1)
    }
    return [Specimen(points, tuple(names[index] for index in range(len(points))) if len(names) == len(points) else ())]


def write_ljson(specimens: list[Specimen]) -> str:
    [specimen] = specimens
    points = [[None] * 3 if np.isnan(point[0]) else point.tolist() for point in specimen.points]
    labels = [{"label": name, "mask": [index]} for index, name in enumerate(specimen.names)]
    return json.dumps({"version": 2, "landmarks": {"points": points, "connectivity": []}, "labels": labels}, indent=1)


def _ibug_order(points: np.ndarray, masks: dict[str, list[int]]) -> list[int]:
    """Returns nothing unless the labels are iBUG's parts. Tools disagree on whose left is meant, so places decide."""
    parts = [
        [mask for label, mask in masks.items() if re.search(word, label.lower()) and len(mask) == size]
        for word, size in IBUG_PARTS
    ]
    if len(points) != 68 or [len(found) for found in parts] != [1, 2, 1, 2, 1]:
        return []
    filled, [mouth] = np.ma.masked_invalid(points), parts[-1]
    rightwards = filled[[mouth[index] for index in (0, 1, 11)]].mean(0) - filled[mouth[5:8]].mean(0)
    by_side = (sorted(found, key=lambda mask: -(filled[mask].mean(0) * rightwards).sum()) for found in parts)
    return [index for found in by_side for mask in found for index in mask]
