"""FaceGCN Studio's Python API. Names are imported when first used, so that importing the package is instant."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any


def __getattr__(name: str) -> Any:
    """Offer whatever `facegcn_gui.api` exports."""
    if name == "__all__":
        return __dir__()
    # `from facegcn_gui import core` asks here first, and must not load the whole API.
    if name.startswith("_") or find_spec(f"{__name__}.{name}") or name not in __dir__():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.api"), name)


def __dir__() -> list[str]:
    return list(import_module(f"{__name__}.api").__all__)
