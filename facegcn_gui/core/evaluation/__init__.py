"""Measure a matcher under a protocol."""
