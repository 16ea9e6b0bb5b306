"""Measurements of a study: their curves, their summaries, and asymmetry."""
