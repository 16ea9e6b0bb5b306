"""Group the scans under a folder into subjects, sessions, sequences and frames."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from natsort import natsorted

from ..errors import ScanError
from .scans.formats import READERS

NUMBERED = re.compile(r"(?P<prefix>.*?)(?P<number>\d{1,9})(?P<tail>\D*)")
NUMBERS_PEOPLE = re.compile(r"([a-z]{1,2}|.*(subject|subj|sub|patient|person|participant|case|(\b|_)id))[\W_]*", re.I)
NUMBERS_SCANS = re.compile(r"(scan|head|face|model)[\W_]*", re.I)
SESSION = re.compile(
    r"(visit|session|ses|day|week|month|t|v)[\W_]*\d+|\d{4}[\W_]?\d\d[\W_]?\d\d|pre|post|baseline", re.I
)
BU3DFE = re.compile(r"(?P<subject>[FM]\d{4})_(?P<expression>[A-Z]{2}\d\d)[A-Z]{2}_(?P<kind>F3D|RAW)")
BOSPHORUS = re.compile(r"(?P<subject>bs\d{3})_(?P<pose>\w+_\d+)")
MESH_FOLDERS = ("meshes", "mesh", "frames", "obj", "ply")  # where exporters put a take's frames
NOT_SCANS = ("__MACOSX", "BU_WrlViewer_V2")


@dataclass(frozen=True)
class Recording:
    """A sequence as it lies on disk."""

    subject: str
    session: str
    name: str
    frames: dict[int, Path]  # by the number in the file's name
    source: Path  # tells recordings apart: the file, or the frames' path with * for their number


def find_recordings(path: str | Path) -> list[Recording]:
    """Everything at a path: one scan, a folder of frames or a whole data set."""
    root = Path(path).resolve()
    if not root.exists():
        raise ScanError(f"{path}: no such file or folder")
    if root.is_file():
        if root.suffix.lower() not in READERS:
            raise ScanError(f"{path}: not a scan format that can be read ({', '.join(READERS)})")
        return [_single(root, root.stem, "")]
    folders = dict(_scan_folders(root))
    if not folders:
        raise ScanError(f"{path}: no scans in this folder ({', '.join(READERS)})")
    top = Path(os.path.commonpath(list(folders)))
    recordings = [recording for folder, files in folders.items() for recording in _group(files, folder, root, top)]
    return natsorted(recordings, key=lambda recording: (recording.subject, recording.session, recording.name))


def _scan_folders(root: Path) -> Iterator[tuple[Path, list[Path]]]:
    preference, seen = {suffix: rank for rank, suffix in enumerate(READERS)}, set()
    for folder, children, names in os.walk(root, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            children.clear()
            continue
        seen.add(real)
        children[:] = sorted(child for child in children if not child.startswith(".") and child not in NOT_SCANS)
        files = [Path(folder, name) for name in names if name.lower().endswith(tuple(READERS)) and name[0] != "."]
        files.sort(key=lambda file: -preference[file.suffix.lower()])
        if files:
            yield Path(folder), list({file.stem: file for file in files}.values())


def _group(files: list[Path], folder: Path, root: Path, top: Path) -> Iterator[Recording]:
    series: dict[tuple[str, str], list[tuple[int, Path]]] = defaultdict(list)
    singles = []
    for file in files:
        match = NUMBERED.fullmatch(file.stem)
        if match and _numbers_frames(match):
            series[match["prefix"], match["tail"]].append((int(match["number"]), file))
        else:
            singles.append(file)
    for (prefix, tail), frames in list(series.items()):
        if (len(frames) == 1 and (prefix or tail)) or len(dict(frames)) < len(frames):
            singles += [file for _, file in series.pop((prefix, tail))]

    home = folder.parent if folder.name.lower() in MESH_FOLDERS else folder
    for (prefix, tail), frames in series.items():
        shares_folder = len(series) > 1
        name = ((prefix + tail).strip("._- ") if shares_folder else "") or home.name
        subject, session = _owner(home if shares_folder else home.parent, top)
        yield Recording(subject, session, name, dict(sorted(frames)), folder / f"{prefix}*{tail}")
    for file in singles:
        yield _single(file, *((file.stem, "") if folder == root else _owner(folder, top)))


def _numbers_frames(name: re.Match[str]) -> bool:
    if BU3DFE.fullmatch(name[0]) or BOSPHORUS.fullmatch(name[0]) or NUMBERS_PEOPLE.fullmatch(name["prefix"]):
        return False
    return not (NUMBERS_SCANS.fullmatch(name["prefix"]) and len(name["number"]) < 3)


def _single(file: Path, subject: str, session: str) -> Recording:
    if match := BU3DFE.fullmatch(file.stem):
        name = match["expression"] + ("_RAW" if match["kind"] == "RAW" else "")
        return Recording(match["subject"], "", name, {0: file}, file)
    if match := BOSPHORUS.fullmatch(file.stem):
        return Recording(match["subject"], "", match["pose"], {0: file}, file)
    return Recording(subject, session, file.stem, {0: file}, file)


def _owner(folder: Path, top: Path) -> tuple[str, str]:
    """Subject and session of the sequences in `folder`. `top` is the deepest folder that holds every scan."""
    if SESSION.fullmatch(folder.name) or top in folder.parent.parents:
        return folder.parent.name, folder.name
    return folder.name, ""
