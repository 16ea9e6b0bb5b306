"""Group the scans under a folder into subjects, sessions, sequences and frames, by their names."""
