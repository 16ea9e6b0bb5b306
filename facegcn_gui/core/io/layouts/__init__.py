"""Group the scans under a folder into subjects, sessions, sequences and frames, by their names."""

from .files import Listing, list_files
from .grouping import find_recordings, find_scans, group_files
from .recordings import FoundScans, Recording
from .stills import name_stills

__all__ = [
    "FoundScans",
    "Listing",
    "Recording",
    "find_recordings",
    "find_scans",
    "group_files",
    "list_files",
    "name_stills",
]
