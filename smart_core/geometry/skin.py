"""A mesh of the wetted surface that is fit to carry a field: not too coarse, not too heavy."""

import numpy as np
import pyvista as pv
from scipy import sparse
from scipy.spatial import KDTree
from vtkmodules.vtkFiltersCore import vtkQuadricClustering

from smart_core.geometry.body import Geometry
from smart_core.geometry.polydata import to_polydata
from smart_core.geometry.shapes import Mesh

# In body lengths.
LONGEST_EDGE = 0.018
CLUSTER_SIZE = 0.004
MOST_TRIANGLES = 200_000
NEIGHBOURS = 6
# In spacings of the sample: the blur, and how far from every point a vertex is still wetted.
BLUR = 0.5
WETTED_REACH = 3.0


class Skin:
    """`mesh` is in the body frame and has point normals."""

    def __init__(self, geometry: Geometry) -> None:
        sample = geometry.sample
        spacing = np.sqrt(sample.wetted_area / len(sample))
        mesh = _evened(to_polydata(geometry.mesh))
        distances, nearest = KDTree(sample.points).query(mesh.points, NEIGHBOURS, workers=-1)
        distances /= spacing
        faces: np.ndarray = mesh.regular_faces
        faces = faces[(distances[faces, 0] < WETTED_REACH).any(axis=1)]
        used, corners = np.unique(faces, return_inverse=True)
        wetted = to_polydata(Mesh(mesh.points[used], corners.reshape(-1, 3)))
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
        """From the sample's points to the mesh's."""
        return self._weights @ values


def _evened(mesh: pv.PolyData) -> pv.PolyData:
    if mesh.n_cells > MOST_TRIANGLES:
        clustering = vtkQuadricClustering()
        clustering.SetInputData(mesh)
        clustering.AutoAdjustNumberOfDivisionsOff()
        extent = np.ptp(np.reshape(mesh.bounds, (3, 2)), axis=1)
        clustering.SetNumberOfDivisions(*np.ceil(extent / CLUSTER_SIZE).astype(int))
        clustering.Update()
        mesh = pv.wrap(clustering.GetOutput())
    mesh = mesh.clean(lines_to_points=False, polys_to_lines=False)
    return mesh.subdivide_adaptive(max_edge_len=LONGEST_EDGE, max_tri_area=1.0)
