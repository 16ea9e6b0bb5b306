"""Other tools' landmark files: a module for each family, and one table of them in `formats.py`."""
