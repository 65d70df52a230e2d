"""The wind that a body stands in."""

import math
from dataclasses import dataclass

import numpy as np

from smart_core.errors import SmartError

AIR_VISCOSITY = 1.81e-5  # Pa s, at 15 to 20 °C


@dataclass(frozen=True)
class Conditions:
    """Speed in m/s, yaw in degrees and air density in kg/m³."""

    speed: float = 30.0
    yaw: float = 0.0
    density: float = 1.225

    def __post_init__(self) -> None:
        for name, value in (("speed", self.speed), ("density", self.density)):
            if not 0 < value < math.inf:
                raise SmartError(f"{name} must be a positive number, not {value}")
        if not abs(self.yaw) < 90:
            raise SmartError(f"yaw must be between -90 and 90 degrees, not {self.yaw}")

    @property
    def dynamic_pressure(self) -> float:
        return 0.5 * self.density * self.speed**2

    def reynolds(self, length: float) -> float:
        return self.density * self.speed * length / AIR_VISCOSITY


def wind_direction(yaw: float) -> np.ndarray:
    """The unit free stream in the body frame. Positive yaw blows towards +y."""
    angle = math.radians(yaw)
    return np.array([math.cos(angle), math.sin(angle), 0.0])


def free_stream(yaw: float) -> np.ndarray:
    """Cp and the three velocity components of undisturbed air."""
    return np.array([0, *wind_direction(yaw)], dtype=np.float32)
