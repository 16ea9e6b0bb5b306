"""Read and write landmark files, by their suffix."""

import csv
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import FaceGCNError
from ..atomic import replacing
from .ljson import read_ljson, write_ljson
from .meshlab import read_picked, write_picked
from .plain import read_bnd, read_lm3, read_tps, read_xyz, write_bnd, write_tps, write_xyz
from .slicer import read_fcsv, read_markups, write_fcsv, write_markups
from .specimen import Specimen, as_points

MAX_FILE_MB = 500


@dataclass(frozen=True)
class Format:
    title: str
    read: Callable[[Path], list[Specimen]]
    write: Callable[[Path, list[Specimen]], None] | None
    holds_many: bool = False  # frames in one file
    has_space: bool = False  # says whether it is LPS or RAS


def _text(
    title: str, read: Callable[[str], list[Specimen]], write: Callable[[list[Specimen]], str] | None, **traits: bool
) -> Format:
    def save(path: Path, specimens: list[Specimen]) -> None:
        assert write
        path.write_text(write(specimens), "utf-8")

    return Format(title, lambda path: read(path.read_text("utf-8-sig")), save if write else None, **traits)


def _read_npz(path: Path) -> list[Specimen]:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > 4 * MAX_FILE_MB * 1e6:
            raise ValueError(f"it unpacks to more than {4 * MAX_FILE_MB} MB")
    with np.load(path, allow_pickle=False) as arrays:
        points = arrays["points"].reshape(-1, *arrays["points"].shape[-2:])
        names = tuple(map(str, arrays.get("names", ())))
        labels = arrays.get("labels", [""] * len(points))
        return [Specimen(as_points(own.tolist()), names, str(label)) for own, label in zip(points, labels, strict=True)]


def _write_npz(path: Path, specimens: list[Specimen]) -> None:
    labels, points = [one.label for one in specimens], [one.points for one in specimens]
    np.savez(path, points=points, names=specimens[0].names, labels=labels)


FORMATS = {
    ".npz": Format("NumPy arrays", _read_npz, _write_npz, holds_many=True),
    ".mrk.json": _text("3D Slicer markups", read_markups, write_markups, has_space=True),
    ".fcsv": _text("3D Slicer fiducials", read_fcsv, write_fcsv, has_space=True),
    ".pp": _text("MeshLab picked points", read_picked, write_picked),
    ".ljson": _text("landmarker.io", read_ljson, write_ljson),
    ".tps": _text("TPS", read_tps, write_tps, holds_many=True),
    ".bnd": _text("BU-3DFE and BU-4DFE", read_bnd, write_bnd),
    ".txt": _text("Plain x y z", read_xyz, write_xyz),
    ".xyz": _text("Plain x y z", read_xyz, write_xyz),
    ".lm3": _text("Bosphorus", read_lm3, None),
}
BARE_CSV = _text("Plain x y z", read_xyz, None)


def suffix_of(path: Path) -> str:
    """Empty for a name that is no landmark file's."""
    return next((suffix for suffix in (*FORMATS, ".csv") if path.name.lower().endswith(suffix)), "")


def read_specimens(path: Path) -> list[Specimen]:
    suffix = suffix_of(path)
    try:
        if path.stat().st_size > MAX_FILE_MB * 1e6:
            raise ValueError(f"it is larger than the limit of {MAX_FILE_MB} MB")
        if not suffix:
            raise ValueError(f"not a landmark format that can be read (.csv, {', '.join(FORMATS)})")
        return FORMATS.get(suffix, BARE_CSV).read(path)
    except OSError as error:
        raise FaceGCNError(f"{path}: {error.strerror or error}") from error
    except UnicodeError as error:
        raise FaceGCNError(f"{path}: not text in UTF-8") from error
    except KeyError as error:
        raise FaceGCNError(f"{path}: not a valid {suffix} file (it lacks {error})") from error
    except ValueError as error:
        raise FaceGCNError(f"{path}: {error}") from error
    except (
        TypeError,
        AttributeError,
        IndexError,
        SyntaxError,
        OverflowError,
        RecursionError,
        zipfile.BadZipFile,
        csv.Error,
    ) as error:
        raise FaceGCNError(f"{path}: not a valid {suffix} file ({error})") from error


def write_specimens(path: Path, specimens: list[Specimen]) -> None:
    write = FORMATS[suffix_of(path)].write
    assert write
    with replacing(path) as temporary:
        write(temporary, specimens)
