"""SMART, a mesh-free surrogate for vehicle aerodynamics: model, training, readers and tunnel."""

from typing import TYPE_CHECKING, Any

from smart_core.errors import SmartError

if TYPE_CHECKING:
    from smart_core.surrogate import Surrogate

__all__ = ["SmartError", "Surrogate"]


def __getattr__(name: str) -> Any:
    # Imported on first use: the window opens before torch loads, and clusters lack Embree.
    if name == "Surrogate":
        from smart_core.surrogate import Surrogate

        return Surrogate
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
