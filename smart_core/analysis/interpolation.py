"""Values between scattered points."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial import KDTree


def mean_of_known(mean: Callable[[np.ndarray], np.ndarray], values: np.ndarray) -> np.ndarray:
    """A weighted mean that leaves out NaN, and is NaN where that has most of the weight."""
    if (is_known := np.isfinite(values)).all():
        return mean(values)
    known = mean(is_known.astype(np.float32))
    return mean(np.nan_to_num(values)) / np.where(known > 0.5, known, np.nan)


class Interpolator:
    """Inverse-distance weighting over the nearest few points."""

    def __init__(self, points: np.ndarray, values: np.ndarray, neighbours: int = 4) -> None:
        self._tree = KDTree(points, balanced_tree=False)
        self._values = values
        self._neighbours = neighbours

    def __call__(self, points: np.ndarray) -> np.ndarray:
        distances, nearest = self._tree.query(points, self._neighbours)
        weights = 1 / (distances**2 + 1e-12)
        weights /= weights.sum(axis=1, keepdims=True)
        mean = partial(np.einsum, "nk,nkc->nc", weights.astype(np.float32))
        return mean_of_known(mean, self._values[nearest])
