"""Bring the ways that files store colour to one: sRGB from 0 to 255, on vertices."""

import numpy as np

GREY = 190  # for what has no colour in a scan that has some


def full_range(colours: np.ndarray) -> np.ndarray:
    """From 0 to 255, whether they were stored so, as fractions or in 16 bits."""
    if colours.dtype == np.uint8:
        return colours
    brightest = np.nanmax(colours, initial=0)
    if colours.dtype.kind == "f" and brightest <= 1.001:
        return colours * 255
    return colours / 257 if brightest > 256 else colours


def from_linear(colours: np.ndarray) -> np.ndarray:
    """From 0 to 255 in sRGB, given linear light from 0 to 1, as glTF and USD store it."""
    light = np.clip(colours, 0, 1)
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def from_intensity(intensity: np.ndarray) -> np.ndarray:
    """Greys (..., 3) from an infrared or laser intensity on any scale. A few glints don't darken the rest."""
    light = np.nan_to_num(intensity.astype(np.float32), posinf=0, neginf=0)
    light -= light.min(initial=0)
    light /= np.percentile(light, 99.5) or 1
    return from_linear(light)[..., None].repeat(3, axis=-1)


def on_vertices(colours: np.ndarray, triangles: np.ndarray, vertex_count: int) -> np.ndarray:
    """Each vertex's mean of the colours of triangles (triangles, 3) or of their corners (triangles, 3, 3)."""
    corners = colours.repeat(3, axis=0) if colours.ndim == 2 else colours.reshape(-1, 3)
    owners = triangles.ravel().clip(0, vertex_count - 1)  # a number out of range is reported later
    sums = np.column_stack([np.bincount(owners, channel, vertex_count) for channel in corners.T])
    uses = np.bincount(owners, minlength=vertex_count)[:, None]
    return np.where(uses, sums / np.maximum(uses, 1), corners[0] if len(corners) else GREY)
