"""Find the files that a scan names, such as its materials and images, and keep a list of them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path, PureWindowsPath

_sought: ContextVar[dict[str, None]] = ContextVar("sought")


@contextmanager
def listing_companions() -> Iterator[dict[str, None]]:
    """Collects, as keys, the name of each file that `find_beside` finds or looks for in vain."""
    token = _sought.set({})
    try:
        yield _sought.get()
    finally:
        _sought.reset(token)


def find_beside(scan: Path, names: Sequence[str]) -> Path | None:
    """The first of `names` in the scan's folder, in any letter case.

    A name may be another machine's path. Nothing outside the folder is ever opened, whatever a scan says.
    """
    written = [PureWindowsPath(name.strip().strip('"')) for name in names]
    inside = [name for name in written if not name.anchor and ".." not in name.parts]
    nested = (scan.parent.joinpath(*name.parts) for name in inside)
    found = next(filter(os.path.isfile, nested), None) or _in_any_case(scan.parent, written)
    absent = [*(name.as_posix() for name in inside), *(name.name for name in written if name.name != "..")]
    note_companions([found.relative_to(scan.parent).as_posix()] if found else absent)
    return found


def note_companions(names: Iterable[str]) -> None:
    """List files that affect the mesh, or would if they were there, by their paths from the scan's folder."""
    _sought.get({}).update(dict.fromkeys(names))


def _in_any_case(folder: Path, names: list[PureWindowsPath]) -> Path | None:
    present = {name.casefold(): name for name in sorted(os.listdir(folder))}  # noqa: PTH208 (path objects are slower)
    found = (folder / present[key] for name in names if (key := name.name.casefold()) in present)
    return next((path for path in found if path.is_file()), None)
