"""Descriptors, patches and the matchers."""
