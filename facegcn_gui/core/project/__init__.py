"""The project file, reversible edits and the cache."""
