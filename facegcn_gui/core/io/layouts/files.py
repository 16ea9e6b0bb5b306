"""List the scans at a path. This is the only part of grouping that reads the disk."""

import os
from dataclasses import dataclass
from pathlib import Path

from ...errors import ScanError
from ..scans.formats import READERS
from ..scans.listing import list_scans

NOT_SCANS = ("__MACOSX", "BU_WrlViewer_V2", "$RECYCLE.BIN", "System Volume Information", "@eaDir")
MAX_NAMED = 3  # how many left-out files an error names


@dataclass(frozen=True)
class Listing:
    """The scans at a path, before they are grouped."""

    root: Path  # the folder that was opened, or that holds the file that was
    folders: dict[Path, dict[str, Path]]  # each folder's scans, by their names without the suffix
    left_out: list[tuple[Path, str]]


def list_files(path: str | Path) -> Listing:
    """The scans in a folder and below it, or the one scan that `path` is. Raises `ScanError` if there are none."""
    try:
        root = Path(os.path.realpath(path, strict=True))
    except FileNotFoundError:
        raise ScanError(f"{path}: no such file or folder") from None
    except OSError as error:
        raise ScanError(f"{path}: {error.strerror}") from None
    if not root.is_dir():
        scans, left_out = list_scans(root.parent, [root.name])
        if not scans:
            reason = left_out[0][1] if left_out else f"not a scan format that can be read ({', '.join(READERS)})"
            raise ScanError(f"{path}: {reason}")
        return Listing(root.parent, {root.parent: {root.stem: root}}, [])
    listing = _walk(root)
    if not listing.folders and listing.left_out:
        raise ScanError(f"{path}: no scans in this folder can be read. {describe_left_out(listing.left_out, root)}")
    if not listing.folders:
        raise ScanError(f"{path}: no scans in this folder ({', '.join(READERS)})")
    return listing


def describe_left_out(left_out: list[tuple[Path, str]], root: Path) -> str:
    """One line that names the first few files with their reasons, and counts the rest."""
    named = [f"{os.path.relpath(path, root)} ({reason})" for path, reason in left_out[:MAX_NAMED]]
    if len(left_out) > MAX_NAMED:
        named.append(f"and {len(left_out) - MAX_NAMED} more")
    return f"Left out: {'; '.join(named)}"


def _walk(root: Path) -> Listing:
    """Links are followed last, so that a folder is known by its own name where it has one below the root."""
    listing = Listing(root, {}, [])
    seen: dict[str, Path] = {}
    starts = [root]

    def unreadable(error: OSError) -> None:
        listing.left_out.append((Path(error.filename), f"the folder can't be read: {error.strerror}"))

    for start in starts:
        for found, children, names in os.walk(start, onerror=unreadable):
            folder = Path(found)
            if (first := seen.setdefault(os.path.realpath(folder), folder)) != folder:
                listing.left_out.append((folder, f"the same folder as {os.path.relpath(first, root.parent)}"))
                children.clear()
                continue
            children[:] = sorted(child for child in children if not child.startswith(".") and child not in NOT_SCANS)
            starts += [folder / child for child in children if os.path.islink(folder / child)]  # noqa: PTH114 (never raises)
            scans, left_out = list_scans(folder, names)
            listing.left_out.extend(left_out)
            for scan in scans:
                if (kept := listing.folders.setdefault(folder, {}).setdefault(scan.stem, scan)) is not scan:
                    listing.left_out.append((scan, f"the same scan as {kept.name}"))
    return listing
