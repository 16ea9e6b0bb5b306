"""Identifying, evaluating, and looking into a match."""
