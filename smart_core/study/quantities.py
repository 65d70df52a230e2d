"""What can be coloured on the surface and in the air. Values and limits are free of units."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from smart_core.conditions import Conditions

Limits = tuple[float, float]
DIFFERENCE_MAP = "PuOr_r"


class Scale(NamedTuple):
    colour_map: str
    limits: Limits
    title: str
    factor: float  # from a value to the title's unit

    @property
    def shown_limits(self) -> Limits:
        return self.limits[0] * self.factor, self.limits[1] * self.factor


@dataclass(frozen=True)
class Quantity:
    name: str
    symbol: str  # of its coefficient
    kind: Literal["stress", "speed"]
    needs: tuple[str, ...]
    colour_map: str
    limits: Limits  # fixed, so that any two pictures can be compared
    difference: float  # the usual end of a difference's scale
    of: Callable[[np.ndarray, np.ndarray], np.ndarray]  # a case's four channels, and normals

    def scale(
        self,
        conditions: Conditions,
        in_pascals: bool = False,
        limits: Limits | None = None,
        is_difference: bool = False,
    ) -> Scale:
        factor, unit = 1.0, ""
        if self.kind == "speed":
            factor, unit = conditions.speed, "m/s"
        elif in_pascals:
            factor, unit = conditions.dynamic_pressure, "Pa"
        title = f"{self.name} ({unit or self.symbol})"
        if is_difference:
            usual = -self.difference, self.difference
            return Scale(DIFFERENCE_MAP, limits or usual, f"Δ {title}", factor)
        return Scale(self.colour_map, limits or self.limits, title, factor)


def _size(values: np.ndarray, normals: np.ndarray) -> np.ndarray:
    return np.linalg.norm(values[:, 1:], axis=1)


def _column(index: int) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    return lambda values, normals: values[:, index]


def _local_drag(values: np.ndarray, normals: np.ndarray) -> np.ndarray:
    return values[:, 1] - values[:, 0] * normals[:, 0]


def _total_pressure(values: np.ndarray, normals: np.ndarray) -> np.ndarray:
    return values[:, 0] + _size(values, normals) ** 2


def _by_name(*quantities: Quantity) -> dict[str, Quantity]:
    return {quantity.name: quantity for quantity in quantities}


_VELOCITY, _BOTH = ("velocity",), ("velocity", "air_pressure")
ON_SURFACE = _by_name(
    Quantity("Pressure", "Cp", "stress", ("pressure",), "RdBu_r", (-1, 1), 0.2, _column(0)),
    Quantity("Skin friction", "Cf", "stress", ("shear",), "magma", (0, 0.008), 0.002, _size),
    Quantity(
        "Local drag", "over q", "stress", ("pressure",), "RdBu_r", (-0.5, 0.5), 0.1, _local_drag
    ),
)
IN_AIR = _by_name(
    Quantity("Speed", "", "speed", _VELOCITY, "viridis", (0, 1.4), 0.25, _size),
    Quantity("Velocity x", "", "speed", _VELOCITY, "viridis", (-0.4, 1.4), 0.25, _column(1)),
    Quantity("Velocity y", "", "speed", _VELOCITY, "coolwarm", (-0.5, 0.5), 0.15, _column(2)),
    Quantity("Velocity z", "", "speed", _VELOCITY, "coolwarm", (-0.5, 0.5), 0.15, _column(3)),
    Quantity("Air pressure", "Cp", "stress", _BOTH, "RdBu_r", (-1, 1), 0.2, _column(0)),
    Quantity("Total pressure", "Cpt", "stress", _BOTH, "cividis", (-0.3, 1), 0.3, _total_pressure),
)
QUANTITIES = ON_SURFACE | IN_AIR


def available(quantities: dict[str, Quantity], fields: tuple[str, ...]) -> list[str]:
    return [name for name, quantity in quantities.items() if {*quantity.needs} <= {*fields}]


def in_air(quantity: Quantity, values: np.ndarray) -> np.ndarray:
    """For what `Flow.volume` gives; NaN where there is no air."""
    return np.where(np.isnan(values[:, 0]), np.nan, quantity.of(values, values))
