"""Scan readers: a module for each format, and one table of them in `formats.py`."""

from .space import scan_space

__all__ = ["scan_space"]
