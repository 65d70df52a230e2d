"""A solved case as a flow, so that CFD and predictions share all later code."""

import numpy as np

from smart_core.analysis.interpolation import Interpolator
from smart_core.conditions import Conditions
from smart_core.data.case import Case
from smart_core.errors import SmartError
from smart_core.flow import Flow
from smart_core.geometry.body import Geometry
from smart_core.geometry.placement import Placement
from smart_core.geometry.rays import RayCaster
from smart_core.geometry.shapes import oriented


class SolvedField:
    def __init__(self, case: Case) -> None:
        self.origin = f"CFD ({case.source['solver']})"
        known = case.sample.first(len(case.surface))
        self._surface = Interpolator(oriented(known.points, known.normals), case.surface)
        self._volume = Interpolator(case.volume_points, case.volume, neighbours=8)

    def surface(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        return self._surface(oriented(points, normals))

    def volume(self, points: np.ndarray) -> np.ndarray:
        return self._volume(points)


def solved_flow(case: Case, geometry: Geometry, conditions: Conditions) -> Flow:
    return Flow(geometry, conditions, SolvedField(case), solved_forces=case.forces)


def stored_flow(case: Case) -> Flow:
    """A case's flow in metres, at the speed that gives its Reynolds number in ordinary air."""
    if case.mesh is None:
        raise SmartError(f"{case.name}: stored without its mesh, so it cannot be shown")
    placement = Placement(size=case.length)
    geometry = Geometry(case.name, placement, case.mesh, RayCaster(case.mesh), case.sample)
    speed = 10 ** case.parameters["log_reynolds"] / Conditions(speed=1).reynolds(case.length)
    return solved_flow(case, geometry, Conditions(speed, case.parameters["yaw"]))
