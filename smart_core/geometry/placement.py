"""Where a file's coordinates lie in the body frame.

In the body frame the wind blows along +x, up is +z, the ground is z = 0, the body is centred on
y = 0 and it runs from x = 0 to x = 1. In free air there is no ground, and it is centred on z = 0.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from smart_core.errors import SmartError
from smart_core.geometry.shapes import Mesh

_ROWS_AT_ONCE = 16384
METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
AXES = ("+x", "-x", "+y", "-y", "+z", "-z")


@dataclass(frozen=True)
class PlacementOptions:
    """What the user states about a file. What is None is worked out from the file."""

    units: str | None = None
    flow_axis: str | None = None
    up_axis: str | None = None
    ride_height: float | None = None  # metres from the ground to the lowest point
    free_air: bool = False

    def __post_init__(self) -> None:
        for name, value, known in (
            ("units", self.units, tuple(METRES_PER_UNIT)),
            ("flow axis", self.flow_axis, AXES),
            ("up axis", self.up_axis, AXES),
        ):
            if value is not None and value not in known:
                raise SmartError(f"{name} must be one of {', '.join(known)}, not {value!r}")
        if self.flow_axis and self.up_axis and self.flow_axis[1] == self.up_axis[1]:
            raise SmartError("the flow axis and the up axis must be at right angles")
        if self.ride_height is not None and not 0 <= self.ride_height < math.inf:
            raise SmartError(f"ride height must be zero or more, not {self.ride_height}")


@dataclass(frozen=True)
class Placement:
    """The map between a file's coordinates and the body frame."""

    units: str = "m"
    flow_axis: str = "+x"
    up_axis: str = "+z"
    size: float = 1.0  # the body's length in the file's units
    origin: tuple[float, ...] = (0.0, 0.0, 0.0)  # the frame's origin in the file's coordinates
    free_air: bool = False
    clearance: float = field(default=0.0, compare=False)  # of the body that it was fitted to

    @classmethod
    def fit(
        cls, bounds: np.ndarray, units: str, flow_axis: str, up_axis: str, clearance: float | None
    ) -> "Placement":
        """Place a body `clearance` lengths above the ground; None keeps the file's own ground."""
        rotation = cls(units, flow_axis, up_axis).rotation
        low, high = np.sort(bounds @ rotation.T, axis=0)
        size = float(high[0] - low[0])
        ground = 0.0 if clearance is None else low[2] - clearance * size
        origin = np.array([low[0], (low[1] + high[1]) / 2, ground]) @ rotation
        clearance = max(float(low[2] - ground) / size, 0.0)
        return cls(units, flow_axis, up_axis, size, tuple(origin.tolist()), clearance=clearance)

    @classmethod
    def aloft(cls, bounds: np.ndarray, units: str, flow_axis: str, up_axis: str) -> "Placement":
        size, height = (np.ptp(bounds @ axis_vector(axis)) for axis in (flow_axis, up_axis))
        return replace(
            cls.fit(bounds, units, flow_axis, up_axis, -height / 2 / size), free_air=True
        )

    @property
    def floor(self) -> float:
        """The z below which the body frame holds no air."""
        return -math.inf if self.free_air else 0.0

    @property
    def length(self) -> float:
        """The body's length in metres."""
        return self.size * METRES_PER_UNIT[self.units]

    @cached_property
    def rotation(self) -> np.ndarray:
        """Rows are the body frame's axes in the file's coordinates."""
        flow, up = axis_vector(self.flow_axis), axis_vector(self.up_axis)
        return np.array([flow, np.cross(up, flow), up])

    def to_body(self, points: np.ndarray) -> np.ndarray:
        placed = np.empty(points.shape, dtype=np.float32)
        columns = np.abs(self.rotation).argmax(axis=1)
        # A little at a time, so that a large mesh needs no copy in double precision.
        for start in range(0, len(points), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            for axis, column in enumerate(columns):
                offset = np.subtract(points[rows, column], self.origin[column], dtype=float)
                placed[rows, axis] = offset * (self.rotation[axis, column] / self.size)
        return placed

    def to_file(self, points: np.ndarray) -> np.ndarray:
        return points @ (self.rotation * self.size) + np.array(self.origin)

    def vectors_to_file(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.rotation.astype(np.float32)

    def place(self, mesh: Mesh) -> Mesh:
        return Mesh(self.to_body(mesh.vertices), mesh.faces)


def axis_vector(axis: str) -> np.ndarray:
    return np.eye(3)["xyz".index(axis[1])] * (1 if axis[0] == "+" else -1)


def axis_name(vector: np.ndarray) -> str:
    return max(AXES, key=lambda axis: axis_vector(axis) @ vector)
