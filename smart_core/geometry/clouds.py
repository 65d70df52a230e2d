"""Giving a bare point cloud a closed surface."""

import numpy as np
import pyvista as pv
from scipy import ndimage
from scipy.spatial import KDTree

from smart_core.errors import SmartError
from smart_core.geometry.polydata import from_polydata
from smart_core.geometry.shapes import Mesh, bounds_of

LEAST_POINTS = 3000
MOST_POINTS = 300_000
VOXELS_ALONG = 200
NEIGHBOURS = 12
# The wrapped body must fill this share of its bounding box, or the wrap has leaked in.
LEAST_FILL = 0.3


def wrap_cloud(points: np.ndarray) -> Mesh:
    """Roll a ball too large for the gaps over the points, then draw its track tight onto them."""
    points = np.unique(points, axis=0).astype(float)
    if len(points) < LEAST_POINTS:
        raise SmartError(
            f"a point cloud with no faces, and its {len(points):,} points are too few to "
            f"describe a surface ({LEAST_POINTS:,} are needed)"
        )
    points = np.random.default_rng(0).permutation(points)[:MOST_POINTS]
    tree = KDTree(points)
    gap = np.quantile(tree.query(points[:LEAST_POINTS], NEIGHBOURS)[0][:, -1], 0.9)
    for radius in gap * np.array([0.85, 1.3, 2, 3.2, 5]):
        if mesh := _wrapped(points, radius):
            return Mesh(_drawn_onto(tree, _drawn_onto(tree, mesh.vertices)), mesh.faces)
    raise SmartError("a point cloud with gaps too wide to tell its inside; export it as a mesh")


def _wrapped(points: np.ndarray, radius: float) -> Mesh | None:
    low, high = bounds_of(points)
    voxel = max((high - low).max() / VOXELS_ALONG, radius / 20)
    reach = max(radius / voxel, 1.2)
    origin = low - (reach + 3) * voxel
    cells = np.round((points - origin) / voxel).astype(int)
    empty = np.ones(cells.max(axis=0) + int(reach) + 4, dtype=bool)
    empty[tuple(cells.T)] = False
    regions = ndimage.label(ndimage.distance_transform_edt(empty) > reach)[0]
    depth = ndimage.distance_transform_edt(regions != regions[0, 0, 0]) - reach
    if (depth > 1).sum() * voxel**3 < LEAST_FILL * (high - low).prod():
        return None
    image = pv.ImageData(dimensions=depth.shape, spacing=[voxel] * 3, origin=origin)
    smooth = ndimage.gaussian_filter(depth, 0.8).ravel(order="F")
    return from_polydata(image.contour([0], smooth, method="flying_edges"))


def _drawn_onto(tree: KDTree, vertices: np.ndarray) -> np.ndarray:
    """Each vertex moved onto the plane through its nearest points."""
    distances, nearest = tree.query(vertices, 2 * NEIGHBOURS, workers=-1)
    weights = ((1.001 - (distances / distances[:, -1:]) ** 2) ** 2)[..., None]
    centres = (weights * tree.data[nearest]).sum(axis=1) / weights.sum(axis=1)
    offsets = tree.data[nearest] - centres[:, None]
    normals = np.linalg.eigh((weights * offsets).mT @ offsets).eigenvectors[:, :, 0]
    return vertices - ((vertices - centres) * normals).sum(axis=1, keepdims=True) * normals
