"""The flow about a body, whether predicted or solved, in the user's own units and coordinates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from smart_core.analysis.forces import Coefficients, coefficients, sample_forces
from smart_core.analysis.interpolation import Interpolator
from smart_core.analysis.trust import Trust
from smart_core.conditions import Conditions
from smart_core.errors import SmartError
from smart_core.geometry.body import Geometry
from smart_core.geometry.shapes import oriented


class Field(Protocol):
    """Answers in the body frame and free of units; see `smart_core.data.case` for the channels."""

    origin: str  # says whether this is a prediction or CFD, wherever the field is shown
    fields: tuple[str, ...]  # those that it knows; the channels of any other mean nothing

    def surface(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray: ...

    def volume(self, points: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Flow:
    geometry: Geometry
    conditions: Conditions
    field: Field
    trust: Trust | None = None  # of a prediction
    solved_forces: Coefficients | None = None  # from the solver's own mesh

    @cached_property
    def surface(self) -> np.ndarray:
        """Cp and Cf at the geometry's sample points, in the body frame; NaN where CFD has none."""
        return self.field.surface(self.geometry.sample.points, self.geometry.sample.normals)

    @cached_property
    def point_forces(self) -> np.ndarray:
        """Each sample point's share of the force coefficients."""
        sample, surface = self.geometry.sample, self.surface
        if not (known := np.isfinite(surface[:, 0])).all():
            # What a mesh seals off stands in for the seal, so it takes the values ahead of it.
            places = oriented(sample.points * (0.1, 1, 1), sample.normals)
            surface = Interpolator(places[known], surface[known])(places)
        return sample_forces(sample, self.geometry.drag_areas, surface)

    @cached_property
    def forces(self) -> Coefficients:
        return self.solved_forces or coefficients(
            self.geometry.sample.points, self.point_forces, self.conditions.alpha
        )

    def interval(self, name: str) -> tuple[float, float] | None:
        """Where CFD would put "cd" or "cl" nine times in ten, if the model's errors are known."""
        value = getattr(self.forces, name)
        margin = self.trust.margin(name, value) if self.trust else None
        return None if margin is None else (value - margin, value + margin)

    @property
    def has_air(self) -> bool:
        return "velocity" in self.field.fields

    @property
    def cd(self) -> float:
        return self.forces.cd

    @property
    def cl(self) -> float:
        return self.forces.cl

    @property
    def force_scale(self) -> float:
        """Newtons for a coefficient of one."""
        return self.conditions.dynamic_pressure * self.geometry.frontal_area

    @property
    def reynolds(self) -> float:
        return self.conditions.reynolds(self.geometry.placement.length)

    @property
    def summary(self) -> dict[str, Any]:
        geometry, conditions = self.geometry, self.conditions
        placement = geometry.placement
        facts = {
            "file": geometry.name,
            "origin": self.field.origin,
            "cd": self.cd,
            "cl": self.cl,
            "cs": self.forces.cs,
            "drag": self.cd * self.force_scale,
            "lift": self.cl * self.force_scale,
            "friction": "shear" in self.field.fields,
            "frontal_area": geometry.frontal_area,
            "length": placement.length,
            "units": placement.units,
            "flow_axis": placement.flow_axis,
            "up_axis": placement.up_axis,
            "ride_height": geometry.ride_height,
            "assumptions": geometry.assumptions,
            "speed": conditions.speed,
            "yaw": conditions.yaw,
            "density": conditions.density,
            "reynolds": self.reynolds,
            "parameters": dict(conditions.settings),
        }
        if self.trust:
            facts |= {"trust": self.trust.level, "trust_reasons": self.trust.reasons}
            facts |= {f"{name}_interval": self.interval(name) for name in ("cd", "cl")}
        return facts

    def velocity(self, points: ArrayLike) -> np.ndarray:
        """(n, 3) in m/s, along the file's axes, at points in the file's coordinates.

        It is zero inside the body and below the ground.
        """
        velocity = self.volume(self._placed(points, "velocity"))[:, 1:]
        return self.conditions.speed * self.geometry.placement.vectors_to_file(velocity)

    def pressure(self, points: ArrayLike) -> np.ndarray:
        """(n,) in Pa above the free stream's; NaN inside the body and below the ground."""
        return (
            self.conditions.dynamic_pressure
            * self.volume(self._placed(points, "air_pressure"))[:, 0]
        )

    def volume(self, points: np.ndarray) -> np.ndarray:
        """Cp and velocity in the body frame. The field is asked only where there is air."""
        values = np.zeros((len(points), 4), dtype=np.float32)
        air = self.geometry.in_air(points)
        values[air], values[~air, 0] = self.field.volume(points[air]), np.nan
        return values

    def _placed(self, points: ArrayLike, wanted: str) -> np.ndarray:
        if wanted not in self.field.fields:
            raise SmartError(f"{self.geometry.name}: this flow has no {wanted.replace('_', ' ')}")
        points = np.atleast_2d(np.asarray(points, dtype=float))
        if points.shape[1:] != (3,) or not np.isfinite(points).all():
            raise SmartError("points must be an (n, 3) array of finite numbers")
        return self.geometry.placement.to_body(points)
