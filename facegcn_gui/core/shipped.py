"""Read the files in `resources/`."""

import json
from importlib.resources import files
from typing import Any

import numpy as np


def shipped_bytes(name: str) -> bytes:
    return files("facegcn_gui.resources").joinpath(name).read_bytes()


def shipped_json(name: str) -> Any:
    return json.loads(shipped_bytes(name))


def shipped_arrays(name: str) -> dict[str, np.ndarray]:
    with files("facegcn_gui.resources").joinpath(name).open("rb") as file, np.load(file) as arrays:
        return dict(arrays)
