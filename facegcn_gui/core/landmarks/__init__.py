"""Landmark schemes, the statistics of faces, and how points behave over a sequence."""
