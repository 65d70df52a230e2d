"""A mesh of the wetted surface that is fit to carry a field: not too coarse, not too heavy."""

import numpy as np
from scipy import sparse

from smart_core.geometry.body import Geometry
from smart_core.geometry.polydata import lightened, to_polydata
from smart_core.geometry.shapes import Mesh

# In body lengths.
LONGEST_EDGE = 0.018
# A light skin is for while the camera moves.
LIGHT_TRIANGLES, LIGHT_CELL, LIGHT_EDGE = 12_000, 0.016, 0.05
NEIGHBOURS = 6
# In spacings of the sample: the blur, and how far from every point a vertex is still wetted.
BLUR = 0.5
WETTED_REACH = 3.0


class Skin:
    """`mesh` is in the body frame and has point normals."""

    def __init__(self, geometry: Geometry, light: bool = False) -> None:
        sample = geometry.sample
        spacing = np.sqrt(sample.wetted_area / len(sample))
        shape = lightened(geometry.mesh, *((LIGHT_TRIANGLES, LIGHT_CELL) if light else ()))
        mesh = to_polydata(shape).clean(lines_to_points=False, polys_to_lines=False)
        longest = max(LIGHT_EDGE if light else LONGEST_EDGE, 1.5 * spacing)
        mesh = mesh.subdivide_adaptive(max_edge_len=longest, max_tri_area=1.0)
        distances, nearest = geometry.sample_tree.query(mesh.points, NEIGHBOURS, workers=-1)
        distances /= spacing
        faces: np.ndarray = mesh.regular_faces
        faces = faces[(distances[:, 0] < WETTED_REACH)[faces].any(axis=1)]
        is_used = np.bincount(faces.ravel(), minlength=len(distances)) > 0
        used = np.flatnonzero(is_used)
        wetted = to_polydata(Mesh(mesh.points[used], (is_used.cumsum() - 1)[faces]))
        self.mesh = wetted.compute_normals(
            cell_normals=False, split_vertices=True, feature_angle=35
        )
        origins = used[self.mesh.point_data.pop("pyvistaOriginalPointIds")]
        squared = distances[origins] ** 2
        weights = np.exp((squared[:, :1] - squared) / (2 * BLUR**2))
        weights /= weights.sum(axis=1, keepdims=True)
        rows = np.arange(0, weights.size + 1, NEIGHBOURS)
        self._weights = sparse.csr_array(
            (weights.astype(np.float32).ravel(), nearest[origins].ravel(), rows),
            shape=(len(origins), len(sample)),
        )

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From the sample's points to the mesh's. NaN stays where most of the weight is NaN."""
        known = self._weights @ np.isfinite(values).astype(np.float32)
        return self._weights @ np.nan_to_num(values) / np.where(known > 0.5, known, np.nan)
