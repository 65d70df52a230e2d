"""Values between scattered points."""

import numpy as np
from scipy.spatial import KDTree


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
        return np.einsum("nk,nkc->nc", weights.astype(np.float32), self._values[nearest])
