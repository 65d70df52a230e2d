"""A solved case as a flow, so that CFD and predictions share all later code."""

from functools import cached_property

import numpy as np

from smart_core.analysis.interpolation import Interpolator
from smart_core.data.case import Case
from smart_core.errors import SmartError
from smart_core.flow import Flow
from smart_core.geometry.body import Geometry
from smart_core.geometry.rays import RayCaster
from smart_core.geometry.shapes import Mesh, bounds_of, oriented
from smart_core.tunnel.campaign import campaign_mesh

# Between fewer points than this, a picture of the air would show the gaps and not the flow.
LEAST_AIR_POINTS = 20_000


class SolvedField:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.origin = f"CFD ({case.source['solver']})"
        has_air = len(case.volume) >= LEAST_AIR_POINTS
        self.fields = tuple(f for f in case.fields if has_air or f in ("pressure", "shear"))
        walls = [wall for wall in (case.wall, case.unmeshed) if wall]
        places = np.vstack([oriented(wall.points, wall.normals) for wall in walls])
        values = np.full((len(places), 4), np.nan, dtype=np.float32)
        values[: len(case.surface)] = case.surface
        self._surface = Interpolator(places, values)

    def surface(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """NaN where the solver's mesh has no wall."""
        return self._surface(oriented(points, normals))

    def volume(self, points: np.ndarray) -> np.ndarray:
        """NaN beyond the solver's domain."""
        interpolator, (low, high) = self._air
        values = interpolator(points)
        values[((points < low) | (points > high)).any(axis=1)] = np.nan
        return values

    @cached_property
    def _air(self) -> tuple[Interpolator, np.ndarray]:
        points = self.case.volume_points
        # Cell centres stop a little short of the domain's walls.
        bounds = bounds_of(points) + np.array([[-0.02], [0.02]])
        return Interpolator(points, self.case.volume, neighbours=8), bounds


def solved_flow(case: Case, geometry: Geometry | None = None) -> Flow:
    """`geometry` is the case's own, where that is at hand already."""
    if geometry is None:
        mesh = _mesh_of(case)
        geometry = Geometry(case.name, case.placement, mesh, RayCaster(mesh), case.sample)
    return Flow(geometry, case.conditions, SolvedField(case), solved_forces=case.forces)


def case_of(truth: Flow) -> Case:
    assert isinstance(truth.field, SolvedField)
    return truth.field.case


def _mesh_of(case: Case) -> Mesh:
    mesh = case.mesh or campaign_mesh(case)
    if mesh is None:
        raise SmartError(f"{case.name}: stored without its mesh, so it cannot be shown")
    return mesh
