"""Data that ships with the package. README.md says how each file is rebuilt."""
