"""SMART, a mesh-free surrogate for vehicle aerodynamics: model, training, readers and tunnel."""

import os
from typing import TYPE_CHECKING, Any

from smart_core.errors import SmartError

if TYPE_CHECKING:
    from smart_core.surrogate import Surrogate

__all__ = ["SmartError", "Surrogate"]

# GNU OpenMP reads this as torch loads. Its threads otherwise spin a hundred times as long for each
# other, which is over ten times slower as soon as a solver or another program takes a core.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")


def __getattr__(name: str) -> Any:
    # Imported on first use: the window opens before torch loads, and clusters lack Embree.
    if name == "Surrogate":
        from smart_core.surrogate import Surrogate

        return Surrogate
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
