"""Landmarks to and from other programs."""
