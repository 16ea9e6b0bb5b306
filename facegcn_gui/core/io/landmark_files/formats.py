"""The table of landmark formats. A file is read by its suffix and its content, and written by a format's name."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...errors import FaceGCNError
from ..atomic import replacing, require_suffix
from ..tables import TABLE_SUFFIXES, explained, find_table, table_text
from .arrays import read_npy, read_npz, write_npy, write_npz
from .ljson import read_ljson, write_ljson
from .meshlab import read_picked, write_picked
from .morphometrics import (
    is_morphologika,
    read_morphologika,
    read_nts,
    read_pts,
    read_tps,
    write_morphologika,
    write_nts,
    write_pts,
    write_tps,
)
from .plain import read_bare, read_bnd, read_lm3, write_bare, write_bnd
from .point_tables import axis_columns, read_point_table, write_slicer_table
from .slicer import read_fcsv, read_markups, write_fcsv, write_markups
from .specimen import Specimen
from .specimen_tables import point_columns, read_specimen_table, write_specimen_table

MAX_FILE_MB = 500
LANDMARK_TABLE = "table"  # the project's own, which `landmark_csv.py` reads and writes

Reader = Callable[[Path], list[Specimen]]
Writer = Callable[[Path, list[Specimen]], None]


@dataclass(frozen=True)
class Format:
    title: str
    suffixes: tuple[str, ...]
    read: Reader
    write: Writer | None = None
    holds_many: bool = False  # frames in one file
    has_space: bool = False  # says whether it is LPS or RAS
    sides_vary: bool = False  # sources disagree on whose left it means, so the points themselves decide


def _reading(parse: Callable[[str], list[Specimen]]) -> Reader:
    return lambda path: parse(landmark_text(path))


def _writing(compose: Callable[[list[Specimen]], str]) -> Writer:
    def write(path: Path, specimens: list[Specimen]) -> None:
        path.write_text(compose(specimens), "utf-8", errors="replace")

    return write


def landmark_text(path: Path) -> str:
    """Returns a file's text or, for a workbook, the sheet whose header names coordinates."""
    return table_text(
        path, lambda text: bool(find_table(text, lambda row: bool(axis_columns(row) or point_columns(row))))
    )


@_reading
def _read_any_table(text: str) -> list[Specimen]:
    """Several formats share .csv, .txt and .xlsx, so the content decides."""
    if is_morphologika(text):
        return read_morphologika(text)
    return read_point_table(text) or read_specimen_table(text) or read_bare(text)


# Where formats share a suffix, the first is the one that is written by default.
FORMATS = {
    LANDMARK_TABLE: Format("Landmark table", TABLE_SUFFIXES, _read_any_table, holds_many=True),
    "xyz": Format("Plain x y z", (".txt", ".xyz"), _read_any_table, _writing(write_bare)),
    "wide": Format(
        "A row for each specimen, for MorphoJ and geomorph",
        TABLE_SUFFIXES,
        _read_any_table,
        write_specimen_table,
        holds_many=True,
    ),
    "tps": Format("TPS", (".tps",), _reading(read_tps), _writing(write_tps), holds_many=True),
    "nts": Format("NTS", (".nts", ".dta"), _reading(read_nts), _writing(write_nts), holds_many=True),
    "morphologika": Format("Morphologika", (".txt",), _read_any_table, _writing(write_morphologika), holds_many=True),
    "pts": Format("IDAV Landmark and Checkpoint", (".pts",), _reading(read_pts), _writing(write_pts)),
    "markups": Format(
        "3D Slicer markups", (".mrk.json",), _reading(read_markups), _writing(write_markups), has_space=True
    ),
    "fcsv": Format("3D Slicer fiducials", (".fcsv",), _reading(read_fcsv), _writing(write_fcsv), has_space=True),
    "slicer-table": Format(
        "3D Slicer control-point table", (".csv",), _read_any_table, write_slicer_table, has_space=True
    ),
    "pp": Format("MeshLab picked points", (".pp",), _reading(read_picked), _writing(write_picked)),
    "ljson": Format("landmarker.io", (".ljson",), _reading(read_ljson), _writing(write_ljson)),
    "npz": Format("NumPy arrays", (".npz",), read_npz, write_npz, holds_many=True),
    "npy": Format("NumPy array", (".npy",), read_npy, write_npy),
    "bnd": Format("BU-3DFE and BU-4DFE", (".bnd",), _reading(read_bnd), _writing(write_bnd), sides_vary=True),
    "lm3": Format("Bosphorus", (".lm3",), _reading(read_lm3), sides_vary=True),
    "tsv": Format("Tab-separated table", (".tsv",), _read_any_table),
}
WRITABLE = {name: format for name, format in FORMATS.items() if format.write or name == LANDMARK_TABLE}
FORMAT_OF_SUFFIX = {suffix: format for format in reversed(FORMATS.values()) for suffix in format.suffixes}
SUFFIXES = tuple(sorted(FORMAT_OF_SUFFIX))


def suffix_of(path: Path) -> str:
    """Returns the suffix in lower case, or nothing if it isn't a landmark file's."""
    return next((suffix for suffix in SUFFIXES if path.name.lower().endswith(suffix)), "")


def stem_of(path: Path) -> str:
    return path.name[: len(path.name) - len(suffix_of(path))]


def format_to_write(path: Path, name: str = "") -> Format:
    """Returns the format with this name, or else the usual one for the path's suffix. The two must agree."""
    if name and name not in WRITABLE:
        raise FaceGCNError(f"'{name}' isn't a format that can be written: use {', '.join(WRITABLE)}")
    formats = [WRITABLE[name]] if name else list(WRITABLE.values())
    suffix = require_suffix(path, *dict.fromkeys(suffix for format in formats for suffix in format.suffixes))
    return next(format for format in formats if suffix in format.suffixes)


def read_specimens(path: Path) -> list[Specimen]:
    """Reads any landmark file but the project's own table. Raises FaceGCNError with the file's name and the cause."""
    suffix = suffix_of(path)
    with explained(path):
        if path.stat().st_size > MAX_FILE_MB * 1e6:
            raise ValueError(f"it is larger than the limit of {MAX_FILE_MB} MB")
        if not path.stat().st_size:
            raise ValueError("it is empty")
        if not suffix:
            raise ValueError(f"not a landmark format that can be read ({', '.join(SUFFIXES)})")
        try:
            return FORMAT_OF_SUFFIX[suffix].read(path)
        except KeyError as error:
            raise ValueError(f"not a valid {suffix} file (it lacks {error})") from error
        except (TypeError, AttributeError, IndexError, SyntaxError, OverflowError, RecursionError) as error:
            raise ValueError(f"not a valid {suffix} file ({error})") from error


def write_specimens(path: Path, specimens: list[Specimen], format_name: str = "") -> None:
    write = format_to_write(path, format_name).write
    assert write, "the landmark table is written by write_landmarks"
    with replacing(path) as temporary:
        write(temporary, specimens)
