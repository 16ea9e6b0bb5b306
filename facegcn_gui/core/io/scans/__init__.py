"""Scan readers: a module for each format, and one table of them in `formats.py`."""
