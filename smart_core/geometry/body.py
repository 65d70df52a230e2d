"""A placed and sampled body: what the tunnel, training and prediction all start from."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.spatial import KDTree

from smart_core.geometry.placement import Placement
from smart_core.geometry.rays import SKIN, RayCaster
from smart_core.geometry.sampling import Region, drag_areas, sample_surface
from smart_core.geometry.shapes import Mesh, SurfaceSample, oriented
from smart_core.geometry.wetted import DRAG, VOLUME, Search, in_air
from smart_core.threads import in_parts

# In body lengths.
MATCH_TOLERANCE = 1e-3
WALL_TOLERANCE = 1e-4

SIDE_CANDIDATES = 8


@dataclass(frozen=True, eq=False)
class Geometry:
    name: str
    placement: Placement
    mesh: Mesh  # in the body frame
    caster: RayCaster
    sample: SurfaceSample
    two_sided: float = 0.0  # share of the wetted surface with air on both sides
    from_cloud: bool = False  # the mesh was rebuilt from bare points
    assumptions: tuple[str, ...] = ()  # what was inferred and not stated
    doubt: str | None = None  # an inference too close to call, and how to settle it

    @classmethod
    def prepare(
        cls, name: str, mesh: Mesh, placement: Placement, caster: RayCaster | None = None
    ) -> "Geometry":
        """Place a mesh that is in its file's coordinates, and sample its wetted surface."""
        placed = placement.place(mesh)
        caster = caster or RayCaster(placed)
        region = _region(placed, placement)
        return cls(name, placement, placed, caster, *sample_surface(caster, region))

    @cached_property
    def drag_areas(self) -> np.ndarray:
        is_open = partial(self.in_air, search=DRAG)
        return drag_areas(self.caster, _region(self.mesh, self.placement), self.sample, is_open)

    @cached_property
    def sample_tree(self) -> KDTree:
        return KDTree(self.sample.points, balanced_tree=False)

    def nearest_sample_point(self, point: np.ndarray, normal: np.ndarray) -> int:
        """Of those on the same side of a thin part."""
        near = self.sample_tree.query(point, SIDE_CANDIDATES)[1]
        places = oriented(self.sample.points[near], self.sample.normals[near])
        return int(near[np.linalg.norm(places - oriented(point, normal), axis=1).argmin()])

    @property
    def dimensions(self) -> np.ndarray:
        """Length, width and height in metres."""
        return np.ptp(self.mesh.bounds, axis=0) * self.placement.length

    @property
    def ride_height(self) -> float:
        """Metres from the ground to the lowest point."""
        return max(float(self.mesh.bounds[0, 2]), 0.0) * self.placement.length

    @property
    def description(self) -> str:
        """Its size, and what was assumed to get it."""
        size = " x ".join(f"{side:.3g}" for side in self.dimensions) + " m"
        return f"{size}. Assumed: {'; '.join(self.assumptions)}" if self.assumptions else size

    def in_air(self, points: np.ndarray, search: Search = VOLUME) -> np.ndarray:
        """Whether each point of the body frame is above the ground and outside the body."""
        low, high = self.mesh.bounds
        near = ((points > low) & (points < high)).all(axis=1)
        air = points[:, 2] > self.placement.floor - SKIN
        air[near] &= ~in_parts(self._see_the_back_of_the_wall, points[near])
        near &= air
        air[near] = in_air(self.caster, points[near], search)
        return air

    def _see_the_back_of_the_wall(self, points: np.ndarray) -> np.ndarray:
        """Which settles most of the inside with one ray, where `in_air` would spend dozens."""
        distances, nearest = self.sample_tree.query(points, eps=2)
        normals, wall = self.sample.normals[nearest], self.sample.points[nearest]
        depths = np.einsum("ij,ij->i", wall - points, normals)
        behind = (depths > distances / 2) & ~self.sample.on_sheets[nearest]
        inner = wall[behind] - WALL_TOLERANCE * normals[behind]
        behind[behind] = ~self.caster.crosses(points[behind], inner)
        return behind

    @property
    def frontal_area(self) -> float:
        """In m²."""
        return self.sample.frontal_area * self.placement.length**2

    def is_symmetric(self) -> bool:
        return self.share_on_wall(self.sample.mirrored()) > 0.998

    def share_on_wall(self, other: SurfaceSample) -> float:
        """Of another sample's points."""
        reach = MATCH_TOLERANCE * other.normals
        return float(self.caster.crosses(other.points + reach, other.points - reach).mean())


def _region(placed: Mesh, placement: Placement) -> Region:
    return Region(placed.bounds, placement.floor, placement.clearance)
