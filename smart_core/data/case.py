"""One solved flow, in the body frame and free of units."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from smart_core.analysis.forces import Coefficients
from smart_core.conditions import Conditions
from smart_core.geometry.placement import Placement
from smart_core.geometry.shapes import MIRROR, Mesh, SurfaceSample, paired

PREDICTED = "SMART prediction"  # the origin of every field that is not CFD
# Four channels on the surface, Cp and Cf, then four in the air, Cp and velocity.
SURFACE, VOLUME = slice(0, 4), slice(4, 8)
FIELDS = {"pressure": [0], "shear": [1, 2, 3], "air_pressure": [4], "velocity": [5, 6, 7]}
# What each channel is multiplied by when the body and the wind are mirrored in y.
CHANNEL_MIRROR = np.array([1, 1, -1, 1] * 2, dtype=np.float32)


def channels_of(fields: Iterable[str]) -> list[int]:
    return sorted(channel for name in fields for channel in FIELDS[name])


@dataclass(frozen=True, eq=False)
class Wall:
    """Where a solver gives surface values. Every run of its points is a fair subsample."""

    points: np.ndarray
    area_vectors: np.ndarray  # into the air; together they stand for the whole surface

    @property
    def areas(self) -> np.ndarray:
        return np.linalg.norm(self.area_vectors, axis=1)

    @property
    def normals(self) -> np.ndarray:
        return self.area_vectors / self.areas[:, None]


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    sample: SurfaceSample
    surface: np.ndarray  # at the points of `wall`
    volume_points: np.ndarray  # every run of them is a fair subsample
    volume: np.ndarray
    parameters: dict[str, float]  # see `Conditions.parameters`
    forces: Coefficients  # from the solver's whole mesh
    placement: Placement
    conditions: Conditions
    source: dict[str, Any]  # how it was solved, and what the shape is
    split: str = "train"  # train, validation or test
    mesh: Mesh | None = None
    solver_wall: Wall | None = None  # without it, values are at the sample's leading points
    fields: tuple[str, ...] = tuple(FIELDS)  # the channels of any other are zero
    ambient: float = 0.0  # what the source counts the free stream's pressure as, in units of Cp
    drag_areas: np.ndarray | None = None  # of the whole sample; see `Geometry.drag_areas`
    unmeshed: Wall | None = None  # what the solver's mesh lost or sealed off, which has no values

    @property
    def wall(self) -> Wall:
        leading = self.sample.first(len(self.surface))
        return self.solver_wall or Wall(leading.points, leading.area_vectors)

    def thinned(self, sample_points: int, surface_points: int, volume_points: int) -> "Case":
        wall, surface = self.solver_wall, self.surface[:surface_points]
        if wall:
            gain = len(self.surface) / len(surface)
            wall = Wall(wall.points[:surface_points], wall.area_vectors[:surface_points] * gain)
        return replace(
            self,
            sample=self.sample.first(sample_points),
            drag_areas=self.drag_areas if sample_points >= len(self.sample) else None,
            solver_wall=wall,
            surface=surface,
            volume_points=self.volume_points[:volume_points],
            volume=self.volume[:volume_points],
        )

    def as_meshed(self) -> "Case":
        """Of a tunnel's case, with the sample cut down to the points that have values."""
        wall = self.wall
        area = float(wall.areas.sum())
        sample = replace(self.sample, points=wall.points, normals=wall.normals, wetted_area=area)
        return replace(self, sample=sample, solver_wall=None, unmeshed=None, drag_areas=None)

    def in_mirror_pairs(self) -> "Case":
        """A symmetric flow's surface from its right side alone, which stores in half the room."""
        wall = self.sample.first(len(self.surface))
        right = wall.points[:, 1] > 0
        points, normals = (paired(rows[right], MIRROR) for rows in (wall.points, wall.normals))
        return replace(
            self,
            sample=replace(wall, points=points, normals=normals),
            surface=paired(self.surface[right], CHANNEL_MIRROR[SURFACE]),
            drag_areas=None,
        )
