"""One colour-blind-safe scale for amounts."""

import numpy as np

NO_AMOUNT = (150, 150, 150)


def coloured(shares: np.ndarray) -> np.ndarray:
    """(..., 3) uint8 for amounts from 0 to 1; grey for NaN."""
    from matplotlib import colormaps

    colours = colormaps["viridis"](np.nan_to_num(shares).clip(0, 1).astype(float), bytes=True)[..., :3]
    return np.where(np.isnan(shares)[..., None], NO_AMOUNT, colours).astype(np.uint8)
