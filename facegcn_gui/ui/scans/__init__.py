"""The Scans dialog, where the user sees and changes how scans are grouped."""
