"""The wind that a body stands in."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from smart_core.errors import SmartError

AIR_VISCOSITY = 1.81e-5  # Pa s, at 15 to 20 °C
# Every flow has these. `fidelity` is 0 for the tunnel's coarse mesh and 1 for anything else.
COMMON_PARAMETERS = ("yaw", "log_reynolds", "fidelity")

Parameters = Mapping[str, float]


@dataclass(frozen=True)
class Conditions:
    """Speed in m/s, yaw in degrees, density in kg/m³ and viscosity in Pa s."""

    speed: float = 30.0
    yaw: float = 0.0
    density: float = 1.225
    viscosity: float = AIR_VISCOSITY
    # Further parameters by name. `alpha` is the angle of attack in degrees, and turns the wind.
    settings: tuple[tuple[str, float], ...] = ()

    def __post_init__(self) -> None:
        for name in ("speed", "density", "viscosity"):
            if not 0 < getattr(self, name) < math.inf:
                raise SmartError(f"{name} must be a positive number, not {getattr(self, name)}")
        for name, value in (("yaw", self.yaw), *self.settings):
            if name in ("yaw", "alpha") and not abs(value) < 90:
                raise SmartError(f"{name} must be between -90 and 90 degrees, not {value}")
            if not math.isfinite(value):
                raise SmartError(f"{name} must be a finite number, not {value}")

    @classmethod
    def at_reynolds(cls, reynolds: float, length: float, yaw: float = 0.0) -> "Conditions":
        """In ordinary air."""
        return cls(reynolds / cls(speed=1).reynolds(length), yaw)

    @property
    def dynamic_pressure(self) -> float:
        return 0.5 * self.density * self.speed**2

    @property
    def alpha(self) -> float:
        return dict(self.settings).get("alpha", 0.0)

    @property
    def direction(self) -> np.ndarray:
        return wind_direction(self.yaw, self.alpha)

    def reynolds(self, length: float) -> float:
        return self.density * self.speed * length / self.viscosity

    def parameters(self, length: float) -> dict[str, float]:
        """What a model is conditioned on, for a body of this length."""
        common = self.yaw, math.log10(self.reynolds(length)), 1.0
        return dict(zip(COMMON_PARAMETERS, common, strict=True)) | dict(self.settings)


def wind_direction(yaw: float, alpha: float = 0.0) -> np.ndarray:
    """The unit free stream in the body frame. Positive yaw blows towards +y, and alpha upwards."""
    yaw, alpha = math.radians(yaw), math.radians(alpha)
    return np.array(
        [math.cos(yaw) * math.cos(alpha), math.sin(yaw), math.cos(yaw) * math.sin(alpha)]
    )


def free_stream(parameters: Parameters) -> np.ndarray:
    """Cp and the three velocity components of undisturbed air."""
    wind = wind_direction(parameters["yaw"], parameters.get("alpha", 0.0))
    return np.array([0, *wind], dtype=np.float32)


def mirrored(parameters: Parameters) -> dict[str, float]:
    return {**parameters, "yaw": -parameters["yaw"]}
