"""Mesh readers, data set layouts and landmark files."""
