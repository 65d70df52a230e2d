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
        walls = [oriented(wall.points, wall.normals) for wall in (case.wall, case.unmeshed) if wall]
        self._surface = Interpolator(*_with_gaps(case.surface, *walls))

    def surface(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """NaN where the solver's mesh has no wall."""
        return self._surface(oriented(points, normals))

    def volume(self, points: np.ndarray) -> np.ndarray:
        """NaN beyond the solver's domain, and in a hollow that its mesh sealed off."""
        interpolator, (low, high) = self._air
        values = interpolator(points)
        values[((points < low) | (points > high)).any(axis=1)] = np.nan
        return values

    @cached_property
    def _air(self) -> tuple[Interpolator, np.ndarray]:
        points = self.case.volume_points
        # Cell centres stop a little short of the domain's walls.
        bounds = bounds_of(points) + np.array([[-0.02], [0.02]])
        gaps = [self.case.unmeshed.points] if self.case.unmeshed else []
        return Interpolator(*_with_gaps(self.case.volume, points, *gaps), neighbours=8), bounds


def _with_gaps(
    values: np.ndarray, places: np.ndarray, *gaps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Further places, whose values are NaN."""
    blank = [np.full((len(each), 4), np.nan, dtype=np.float32) for each in gaps]
    return np.vstack([places, *gaps]), np.vstack([values, *blank])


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
