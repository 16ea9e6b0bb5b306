"""Schemes, detection, refinement and augmentation."""
