"""pyvistaqt's bare OpenGL widget, without its plotters.

Importing the package in the usual way also loads pyvista's plotting and matplotlib's pyplot. The window uses neither,
and they would take a third of its start-up.
"""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import TYPE_CHECKING


def _widget_class() -> type:
    if "pyvistaqt" in sys.modules or (spec := find_spec("pyvistaqt")) is None:
        return import_module("pyvistaqt.rwi").QVTKRenderWindowInteractor
    sys.modules["pyvistaqt"] = module_from_spec(spec)  # This is the package with its `__init__` not run.
    try:
        return _widget_class()
    finally:
        del sys.modules["pyvistaqt"]  # A program that imports it later gets all of it.


if TYPE_CHECKING:
    from pyvistaqt.rwi import QVTKRenderWindowInteractor as VtkWidget
else:
    VtkWidget = _widget_class()

__all__ = ["VtkWidget"]
