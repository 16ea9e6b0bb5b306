"""Read another matcher's scores or embeddings, and write an evaluation's scores, as CSV, .xlsx or .npz."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..io.atomic import replacing, require_suffix
from ..io.landmark_files.arrays import opened_npz
from ..io.tables import NO_VALUE, TABLE_SUFFIXES, explained, read_number, read_table, write_table
from .result import Evaluation

SCORE_SUFFIXES = (*TABLE_SUFFIXES, ".npz")
PROBES, GALLERY = ("probe", "probes", "query"), ("gallery", "reference", "candidate")
NAMES = ("name", "names", "label", "labels", "scan", "file", "filename", "path", "sequence", "id")
SCORES = {"score": None, "scores": None, "similarity": False, "distance": True, "distances": True}  # Is it a distance?
LABEL_PARTS = ("subject", "session", "sequence")


class Name(NamedTuple):
    """How a file names a scan, a sequence or a person."""

    text: str
    frame: int | None = None
    split: int = 0


@dataclass(frozen=True)
class ScoreMatrix:
    probes: list[Name]
    gallery: list[Name]
    values: np.ndarray  # (probes, gallery); NaN where the file has none
    is_distance: bool | None  # None if the file doesn't say


def read_scores(path: Path) -> ScoreMatrix:
    """Reads a matrix with a row for each probe, or a table with a row for each pair."""
    if require_suffix(path, *SCORE_SUFFIXES) == ".npz":
        with explained(path), opened_npz(path) as arrays:
            kind, values = _array(arrays, *SCORES)
            probe_names, gallery_names = (_array(arrays, *own, *NAMES)[1] for own in (PROBES, GALLERY))
            probes, gallery = _names(probe_names, arrays), _names(gallery_names, {})
            return ScoreMatrix(probes, gallery, _numbers(values, len(probes), len(gallery)), SCORES[kind])
    table = read_table(path, _is_header, "a first column called 'probe', or left empty, and then the gallery's names")
    probe, *others = _columns(table.header, PROBES)
    gallery_column, kind = (next((name for name in own if name in others), "") for own in (GALLERY, SCORES))
    found: dict[Name, dict[str, float]] = {}
    with explained(path):
        rows = list(table)
        columns = _columns_of_numbers(others, rows)
        for line, row in rows:
            scores = found.setdefault(_name(row.get(probe, ""), row, line), {})
            if gallery_column and kind:
                cells = {row.get(gallery_column, ""): row.get(kind, "")}
            else:
                cells = {table.spelling[name]: row.get(name, "") for name in columns}
            if repeated := scores.keys() & cells:
                raise ValueError(f"line {line} repeats the score of '{row[probe]}' against '{min(repeated)}'")
            scores |= {name: _number(cell, line) for name, cell in cells.items()}
        names = list(dict.fromkeys(name for scores in found.values() for name in scores))
        values = np.array([[scores.get(name, np.nan) for name in names] for scores in found.values()])
        values = _numbers(values, len(found), len(names))
    return ScoreMatrix(list(found), [Name(name) for name in names], values, SCORES.get(kind))


def read_embeddings(path: Path) -> tuple[list[Name], np.ndarray]:
    """Returns the names, and a vector (names, length) for each."""
    if require_suffix(path, *SCORE_SUFFIXES) == ".npz":
        with explained(path), opened_npz(path) as arrays:
            if "embeddings" in arrays or set(NAMES) & set(arrays):
                names, vectors = _names(_array(arrays, *NAMES)[1], arrays), _array(arrays, "embeddings")[1]
            else:
                names, vectors = [Name(key) for key in arrays], np.array([arrays[key].ravel() for key in arrays])
            return names, _numbers(vectors, len(names))
    table = read_table(path, _is_header, "a first column called 'name', or left empty, and then the numbers' columns")
    first, *others = _columns(table.header, NAMES)
    label = [name for name in LABEL_PARTS if name in (first, *others)] if first == "sequence" else [first]
    with explained(path):
        rows = list(table)
        columns = _columns_of_numbers(others, rows)
        names = [_name("/".join(filter(None, map(row.get, label))), row, line) for line, row in rows]
        vectors = np.array([[_number(row.get(name, ""), line) for name in columns] for line, row in rows])
        return names, _numbers(vectors, len(names))


def write_scores(evaluation: Evaluation, path: Path) -> Path:
    """Writes every probe's score against every person in its gallery, in a form that `read_scores` reads back."""
    suffix, attempts = require_suffix(path, *SCORE_SUFFIXES), evaluation.attempts
    labels = [evaluation.sequences[one.probe.sequence][1] for one in attempts]
    frames = [one.probe.frames if isinstance(one.probe.frames, int) else None for one in attempts]
    if suffix == ".npz":
        column = {name: at for at, name in enumerate(sorted({name for one in attempts for name in one.gallery}))}
        values = np.full((len(attempts), len(column)), np.nan)
        for row, one in zip(values, attempts, strict=True):
            row[[column[name] for name in one.gallery]] = np.nan if one.scores is None else one.scores
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.savez_compressed(
                file,
                similarity=values,
                probes=labels,
                gallery=list(column),
                subjects=[one.subject for one in attempts],
                frames=[-1 if frame is None else frame for frame in frames],
                splits=[one.split for one in attempts],
            )
        return path

    def rows() -> Iterator[list[object]]:
        for label, frame, one in zip(labels, frames, attempts, strict=True):
            scores = [math.nan] * len(one.gallery) if one.scores is None else one.scores.tolist()
            for name, score in zip(one.gallery, scores, strict=True):
                yield [label, frame, one.split, name, score, name == one.subject]

    write_table(path, ["probe", "frame", "split", "gallery", "similarity", "genuine"], rows())
    return path


def _is_header(names: list[str]) -> bool:
    """A header names the scans' column, or leaves its first cell empty as pandas and R do."""
    return sum(map(bool, names)) > 1 and (not names[0] or not set(names).isdisjoint((*PROBES, *NAMES)))


def _columns(header: tuple[str, ...], preferred: tuple[str, ...]) -> list[str]:
    """The columns' lower-case names, beginning with the one that names the scans."""
    names = [name.lower() for name in header]
    first = next((name for name in (*preferred, *NAMES, *PROBES) if name in names), "")
    return [first, *(name for name in names if name != first)]


def _columns_of_numbers(names: list[str], rows: list[tuple[int, dict[str, str]]]) -> list[str]:
    """Leaves out the columns that label or number the rows, and those that hold remarks and no number at all."""

    def holds_remarks(name: str) -> bool:
        text = "".join(row.get(name, "") for _, row in rows if row.get(name, "").lower() not in NO_VALUE)
        return bool(text) and not re.search(r"\d", text)

    names = [name for name in names if name not in ("", "frame", "split", "index", "unnamed: 0", *NAMES, *LABEL_PARTS)]
    return [name for name in names if not holds_remarks(name)] or names


def _name(text: str, row: dict[str, str], line: int) -> Name:
    if not text:
        raise ValueError(f"line {line} has no name")
    frame, split = (re.fullmatch(r"(\d*)([.,]0+)?", row.get(column, "")) for column in ("frame", "split"))
    if not frame or not split:
        raise ValueError(f"line {line}: a frame or a split must be a whole number")
    return Name(text, int(frame[1]) if frame[1] else None, int(split[1] or 0))


def _number(cell: str, line: int) -> float:
    try:
        return read_number(cell, "number")
    except ValueError as error:
        raise ValueError(f"line {line}: {error}") from error


def _array(arrays: dict[str, np.ndarray], *keys: str) -> tuple[str, np.ndarray]:
    key = next((key for key in keys if key in arrays), None)
    if key is None:
        raise ValueError(f"it has no array called '{keys[0]}', only {', '.join(list(arrays)[:6]) or 'none at all'}")
    return key, arrays[key]


def _names(texts: np.ndarray, arrays: dict[str, np.ndarray]) -> list[Name]:
    frames, splits = (arrays.get(key, np.full(texts.size, none)) for key, none in (("frames", -1), ("splits", 0)))
    if texts.ndim != 1 or frames.shape != texts.shape or splits.shape != texts.shape:
        raise ValueError("its names, and any frames and splits, must be lists of one length")
    return [
        Name(text.decode() if isinstance(text, bytes) else str(text), None if frame < 0 else frame, split)
        for text, frame, split in zip(texts.tolist(), map(int, frames), map(int, splits), strict=True)
    ]


def _numbers(values: np.ndarray, rows: int, columns: int | None = None) -> np.ndarray:
    if not values.size or values.dtype.kind not in "fiu":
        raise ValueError("it holds no numbers")
    if values.ndim != 2 or values.shape != (rows, columns or values.shape[1]):
        raise ValueError(f"its numbers have the shape {values.shape}, and its names need ({rows}, {columns or 'any'})")
    return np.where(np.isfinite(values), values, np.nan).astype(float)
