"""Find the 68 landmarks on a scan."""
