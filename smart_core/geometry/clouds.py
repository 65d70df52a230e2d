"""Giving a bare point cloud a surface."""

import numpy as np
from scipy.spatial import KDTree

from smart_core.errors import SmartError
from smart_core.geometry.shapes import Mesh

LEAST_POINTS = 3000
MOST_POINTS = 100_000
NEIGHBOURS = 14


def triangulate_cloud(points: np.ndarray) -> Mesh:
    """A fan of triangles from each point to its neighbours.

    Fans overlap and face any way, which sampling by rays does not mind.
    """
    points = np.unique(points, axis=0)
    if len(points) < LEAST_POINTS:
        raise SmartError(
            f"a point cloud with no faces, and its {len(points):,} points are too few to "
            f"describe a surface ({LEAST_POINTS:,} are needed)"
        )
    points = np.random.default_rng(0).permutation(points)[:MOST_POINTS]
    around = KDTree(points).query(points, NEIGHBOURS + 1)[1][:, 1:]
    offsets = points[around] - points[:, None]
    tangents = np.linalg.eigh(offsets.mT @ offsets).eigenvectors[:, :, 1:]
    flat = offsets @ tangents
    order = np.arctan2(flat[..., 1], flat[..., 0]).argsort(axis=1)
    ring = np.take_along_axis(around, order, axis=1)
    centres = np.broadcast_to(np.arange(len(points))[:, None], ring.shape)
    return Mesh(points, np.stack([centres, ring, np.roll(ring, 1, axis=1)], axis=-1).reshape(-1, 3))
