"""Colour-blind-safe scales: one for amounts, and one for amounts with a sign."""

import numpy as np

NO_AMOUNT = (150, 150, 150)


def coloured(shares: np.ndarray, scale: str = "viridis") -> np.ndarray:
    """(..., 3) uint8 for amounts from 0 to 1; grey for NaN."""
    from matplotlib import colormaps

    colours = colormaps[scale](np.nan_to_num(shares).clip(0, 1).astype(float), bytes=True)[..., :3]
    return np.where(np.isnan(shares)[..., None], NO_AMOUNT, colours).astype(np.uint8)


def coloured_by_sign(shares: np.ndarray) -> np.ndarray:
    """Blue at -1, white at 0 and red at 1."""
    return coloured((1 + shares) / 2, "RdBu_r")
