"""A placed and sampled body: what the tunnel, training and prediction all start from."""

from dataclasses import dataclass

from smart_core.geometry.placement import Placement
from smart_core.geometry.rays import RayCaster
from smart_core.geometry.sampling import sample_surface
from smart_core.geometry.shapes import Mesh, SurfaceSample

SYMMETRY_TOLERANCE = 1e-3  # body lengths


@dataclass(frozen=True, eq=False)
class Geometry:
    name: str
    placement: Placement
    mesh: Mesh  # in the body frame
    caster: RayCaster
    sample: SurfaceSample

    @classmethod
    def prepare(
        cls, name: str, mesh: Mesh, placement: Placement, allow_open: bool = False
    ) -> "Geometry":
        """Place a mesh that is in its file's coordinates, and sample its wetted surface."""
        placed = placement.place(mesh)
        caster = RayCaster(placed)
        sample = sample_surface(caster, placed.bounds, allow_open=allow_open)
        return cls(name, placement, placed, caster, sample)

    @property
    def frontal_area(self) -> float:
        """In m²."""
        return self.sample.frontal_area * self.placement.length**2

    def is_symmetric(self) -> bool:
        image = self.sample.mirrored()
        reach = SYMMETRY_TOLERANCE * image.normals
        return bool(self.caster.crosses(image.points + reach, image.points - reach).mean() > 0.998)
