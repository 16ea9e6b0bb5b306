"""Turn the scans at a path into recordings, by a pattern or by reading their names."""

from pathlib import Path

from ...errors import ScanError
from .files import Listing, describe_left_out, list_files
from .labels import label_by_names
from .patterns import Pattern, label_by_pattern
from .recordings import FoundScans, finish


def find_scans(path: str | Path, layout: str | None = None) -> FoundScans:
    """Everything at a path: one scan, a folder of frames or a whole study. Raises `ScanError` if there is nothing."""
    if layout:
        Pattern(layout)  # a mistake in the pattern is reported before a large study is listed
    listing = list_files(path)
    found = group_files(listing, layout)
    if not found.recordings:
        raise ScanError(f"{path}: no scan fits the layout {layout}. {describe_left_out(found.left_out, listing.root)}")
    return found


def group_files(listing: Listing, layout: str | None = None) -> FoundScans:
    """Groups listed files without reading the disk. Raises `ScanError` if `layout` is not a valid pattern."""
    found = label_by_pattern(listing, Pattern(layout)) if layout else FoundScans(label_by_names(listing), [])
    left_out = sorted(found.left_out, key=lambda one: str(one[0])) + listing.left_out
    return FoundScans(finish(found.recordings), left_out)
