"""Importing the heavy libraries behind a window that stays responsive."""

import ctypes
import gc
import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.abc import MetaPathFinder
from pathlib import Path

# None may load Qt's classes: made on another thread, they can crash the GUI thread.
MODULES = (
    *("smart_viewer.engine", "smart_viewer.sorting"),
    *("pyvista.plotting", "vtkmodules.vtkViewsContext2D", "vtkmodules.vtkFiltersModeling"),
)
# What torch loads as each of these modules is imported, in its own order.
TORCH_LIBRARIES = {"torch._utils_internal": "libtorch_global_deps.so", "torch._C": "libtorch.so"}


class _TorchLoader(MetaPathFinder):
    """Finds nothing. Python holds every thread while it loads a library, and this call does not."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        if path and name in TORCH_LIBRARIES and sys.platform == "linux":
            file = Path(path[0], "lib", TORCH_LIBRARIES[name])
            ctypes.CDLL(None).dlopen(os.fsencode(file), sys.getdlopenflags())


@cache
def import_libraries() -> None:
    sys.meta_path.insert(0, loader := _TorchLoader())
    try:
        for module in MODULES:
            import_module(module)
    finally:
        sys.meta_path.remove(loader)
    # The collector would otherwise pause the window to go through them all.
    gc.freeze()
