"""Bring a model from an earlier release up to date, so that it gives the answers that it gave then."""

import numpy as np

from ..shipped import shipped_arrays
from .features.signature import PATTERNS, PLANES, unit_length
from .methods.matcher import Model
from .methods.registry import method_named


def migrated(method: str, arrays: Model, format: int) -> tuple[str, Model]:
    """Returns the method and the arrays that stand today for those of a model file in that format."""
    if format == 1 and method == "facegcn":  # It learnt from patches that weren't resampled.
        return "facegcn+own-vertices", arrays
    # Release 0.1.0 kept no values to stand in for unmeasurable descriptors, nor did 0.2.0 add any in saving it again.
    if method == "pls" and "usual" not in arrays:
        arrays = arrays | {"usual": np.zeros(len(arrays["slope"]))}
    if format < 3 and method_named(method).describers[0] in ("ratios", "chords"):
        return method_named(method, ["nostril-width"]).spelling, arrays
    if format < 4 and method == "best":
        return method, {"gallery": _converted_signatures(arrays)}
    return method, arrays


def _converted_signatures(arrays: Model) -> np.ndarray:
    """Earlier signatures came from another face model. A fitted map turns them into today's, but for the heights."""
    earlier = arrays["gallery"]
    if "centre" in arrays:  # They were centred and whitened. That is undone, knowing that each had a length of 1.
        centre = arrays["centre"]
        ways = unit_length(np.einsum("gcrd,crde->gcre", earlier, np.linalg.inv(arrays["whitening"])))
        along = (ways * centre).sum(-1, keepdims=True)
        earlier = centre + ways * (np.sqrt(along**2 + 1 - (centre**2).sum(-1, keepdims=True)) - along)
    patterns = np.einsum("gcrd,crde->gcre", earlier, shipped_arrays("signature_migration.npz")["maps"].astype("f4"))
    signatures = np.full((len(earlier), PLANES, *earlier.shape[2:]), np.nan, "f4")
    signatures[:, PATTERNS] = np.where(arrays["shown"][..., None], unit_length(patterns), np.nan)
    return signatures
