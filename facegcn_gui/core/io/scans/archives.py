"""Find the one scan in a zip, and unpack a zip within limits."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath

from ...errors import ScanError
from .companions import listing_companions
from .limits import MAX_FILE_MB, MAX_ZIPPED_FILES
from .suffixes import LANDMARK_NAME, POINT_LISTS, SCAN_SUFFIXES, UNSUPPORTED, why_unsupported

ENCRYPTED = 1  # a bit of a file's flags


def scan_in_zip(path: Path) -> str:
    """The name of the only scan in a zip. Raises `ScanError`, without the zip's name, unless there is just one."""
    with _opened(path) as archive:
        names = [PurePosixPath(name) for name in _files(archive)]
    scans = [name for name in names if name.suffix.lower() in SCAN_SUFFIXES and name.suffix.lower() != ".zip"]
    scans = [name for name in scans if not LANDMARK_NAME.search(name.name)] or scans
    scans = [name for name in scans if name.suffix.lower() not in POINT_LISTS] or scans
    if not scans:
        unread = next((name for name in names if name.suffix.lower() in UNSUPPORTED), None)
        raise ScanError(
            f"in this zip, {why_unsupported(unread.suffix.lower())}" if unread else "this zip holds no scan"
        )
    # One scan may be there in several formats.
    if len({name.stem for name in scans}) > 1 or len({name.suffix.lower() for name in scans}) < len(scans):
        raise ScanError(f"this zip holds {len(scans)} scans; unpack it first")
    return str(min(scans, key=lambda name: SCAN_SUFFIXES.index(name.suffix.lower())))


def zipped_header(path: Path, size: int) -> bytes:
    """The first bytes of the scan in a zip."""
    name = scan_in_zip(path)
    with _opened(path) as archive, archive.open(_files(archive)[name]) as file:
        return file.read(size)


@contextmanager
def unpacked(path: Path) -> Iterator[dict[str, Path]]:
    """A zip's files in a temporary folder, by their names and in its order. None counts as a companion."""
    with tempfile.TemporaryDirectory(prefix="facegcn-") as folder, listing_companions():
        with _opened(path) as archive:
            files = _files(archive)
            for name, entry in files.items():
                entry.filename = name
                archive.extract(entry, folder)  # it stops at the size that the zip declares
        yield {name: Path(folder, name).resolve() for name in files}


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise ScanError(f"not a valid {path.suffix} file ({error})") from None


def _files(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """The entries that aren't folders or hidden, by their paths, once all have been checked against the limits."""
    entries = archive.infolist()
    if len(entries) > MAX_ZIPPED_FILES:
        raise ScanError(f"this zip holds more than {MAX_ZIPPED_FILES:,} files; unpack it first")
    if sum(entry.file_size for entry in entries) > MAX_FILE_MB * 1e6:
        raise ScanError(f"this zip unpacks to more than the limit of {MAX_FILE_MB} MB")
    files = {}
    for entry in entries:
        name = PureWindowsPath(entry.filename)
        if name.anchor or ".." in name.parts:
            raise ScanError(f"this zip holds the path {entry.filename[:60]!r}, which leads outside it")
        if entry.flag_bits & ENCRYPTED:
            raise ScanError("this zip needs a password; unpack it first")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others can't be stopped at a size
            raise ScanError("this zip isn't compressed with the usual Deflate; unpack it first")
        is_hidden = any(part.startswith(".") or part == "__MACOSX" for part in name.parts)
        if name.parts and not is_hidden and not entry.filename.endswith(("/", "\\")):
            files[name.as_posix()] = entry
    return files
