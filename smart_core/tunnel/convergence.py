"""Deciding from the force history when a run may stop."""

import math
from dataclasses import dataclass, field

import numpy as np

from smart_core.tunnel.openfoam import TunnelError
from smart_core.tunnel.physics import WINDOW

LEAST_ITERATIONS = 100
DRAG_TOLERANCE = 0.006  # relative
LIFT_TOLERANCE = 0.012
START_UP = 30  # iterations in which forces may be wild
MOST_PLAUSIBLE = 50.0


@dataclass
class ForceHistory:
    cd: list[float] = field(default_factory=list)
    cl: list[float] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.cd)

    def add(self, cd: float, cl: float) -> None:
        limit = MOST_PLAUSIBLE if len(self) > START_UP else math.inf
        if not (abs(cd) < limit and abs(cl) < limit):
            raise TunnelError(f"the solution diverged at iteration {len(self) + 1}")
        self.cd.append(cd)
        self.cl.append(cl)

    @property
    def averaged(self) -> int:
        """How many of the last iterations make up the result: whole windows, near a third."""
        return max(2, len(self) // WINDOW // 3) * WINDOW

    def has_settled(self) -> bool:
        """Whether both halves of the averaged iterations give the same forces."""
        if len(self) < LEAST_ITERATIONS or len(self) % WINDOW:
            return False
        halves = np.array([self.cd, self.cl])[:, -self.averaged :].reshape(2, 2, -1).mean(axis=2)
        drag_drift, lift_drift = np.abs(halves[:, 1] - halves[:, 0])
        return bool(drag_drift < DRAG_TOLERANCE * abs(halves[0, 1]) and lift_drift < LIFT_TOLERANCE)

    def summary(self) -> dict[str, float]:
        return {
            "iterations": len(self),
            "settled": self.has_settled(),
            "cd_scatter": round(float(np.std(self.cd[-self.averaged :])), 5),
            "cl_scatter": round(float(np.std(self.cl[-self.averaged :])), 5),
        }
