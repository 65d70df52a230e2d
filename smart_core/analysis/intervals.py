"""Intervals for Cd and Cl that should hold nine times in ten.

A model's margins are their half-widths at the usual distance from its training shapes: relative
for Cd, and absolute for Cl.
"""

import math
from collections.abc import Sequence

import numpy as np

# Even a shape from the heart of the training set has some error.
LEAST_DISTANCE = 0.8
LEAST_DRAG = 0.02


def unit_error(name: str, predicted: float, distance: float) -> float:
    """What an error in "cd" or "cl" is measured in."""
    widening = math.hypot(LEAST_DISTANCE, distance) / math.hypot(LEAST_DISTANCE, 1)
    return widening * (max(abs(predicted), LEAST_DRAG) if name == "cd" else 1)


def fit_margin(errors: Sequence[float]) -> float:
    """From held-out errors, each over its `unit_error`. Few cases give a wide margin."""
    count = len(errors)
    # The 95th percentile of Student's t, to within 10%.
    student = 1.645 + 1.5 / count + 3.2 / count**2
    return student * float(np.sqrt(np.mean(np.square(errors))))
