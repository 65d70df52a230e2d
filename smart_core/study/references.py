"""The coefficients that designs are compared by, and what those are referred to."""

import math
from dataclasses import dataclass

from smart_core.errors import SmartError

# Each column's heading and format.
COLUMNS = {
    "rank": ("Rank", "d"),
    "name": ("Design", "s"),
    "origin": ("From", "s"),
    "cd": ("Cd", "z.3f"),
    "delta_cd": ("ΔCd (counts)", "+z.0f"),
    "verdict": ("Drag", "s"),
    "cda": ("CdA (m²)", "z.3f"),
    "cl": ("Cl", "z.3f"),
    "delta_cl": ("ΔCl (counts)", "+z.0f"),
    "cl_front": ("Cl front", "z.3f"),
    "cl_rear": ("Cl rear", "z.3f"),
    "cs": ("Cs", "z.3f"),
    "c_roll": ("Roll", "z.3f"),
    "c_pitch": ("Pitch", "z.3f"),
    "c_yaw": ("Yaw", "z.3f"),
    "trust": ("Trust", "s"),
}


@dataclass(frozen=True)
class References:
    """In m², and in m from the nose. What is None is the baseline's own."""

    area: float | None = None
    front_axle: float | None = None
    rear_axle: float | None = None

    def settled(self, *own: float) -> tuple[float, float, float]:
        area, front, rear = (
            usual if given is None else given
            for given, usual in zip(vars(self).values(), own, strict=True)
        )
        if not (0 < area < math.inf and 0 < rear - front < math.inf):
            raise SmartError(
                "the reference area must be positive, and the rear axle behind the front"
            )
        return area, front, rear
