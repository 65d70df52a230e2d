"""A mesh of the wetted surface that is fit to carry a field: not too coarse, not too heavy."""

import numpy as np
import pyvista as pv
from scipy import sparse
from scipy.special import softmax

from smart_core.analysis.interpolation import mean_of_known
from smart_core.geometry.body import Geometry
from smart_core.geometry.polydata import lightened, to_polydata
from smart_core.geometry.shapes import Mesh, SurfaceSample, compacted

# In body lengths.
LONGEST_EDGE = 0.018
# A light skin is for while the camera moves.
LIGHT_TRIANGLES, LIGHT_CELL, LIGHT_EDGE = 12_000, 0.016, 0.05
SHEET_THICKNESS = 4e-4  # as drawn, so that each side can have its own colour
NEIGHBOURS = 6
# In spacings of the sample: the blur, and how far from every point a vertex is still wetted.
BLUR = 0.5
WETTED_REACH = 3.0
# In spacings too: how far off a point's tangent plane a vertex still shares its wall.
SAME_WALL = 0.1
# A point that faces the other way has the weight exp(-2 * FACING).
FACING = 5.0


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
        faces: np.ndarray = mesh.regular_faces
        faces = faces[(distances[:, 0] < WETTED_REACH * spacing)[faces].any(axis=1)]
        wetted, used = compacted(Mesh(mesh.points, faces))
        split = to_polydata(wetted).compute_normals(
            cell_normals=False, split_vertices=True, feature_angle=35
        )
        nearest = nearest[used[split["pyvistaOriginalPointIds"]]]
        self.mesh, origins, on_sheet = _with_two_sides(split, sample.on_sheets[nearest[:, 0]])
        weights = _weights(self.mesh, on_sheet, sample, nearest[origins], spacing)
        rows = np.arange(0, weights.size + 1, NEIGHBOURS)
        self._weights = sparse.csr_array(
            (weights.astype(np.float32).ravel(), nearest[origins].ravel(), rows),
            shape=(len(origins), len(sample)),
        )

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From the sample's points to the mesh's."""
        return mean_of_known(self._weights.dot, values)


def _with_two_sides(
    mesh: pv.PolyData, on_sheet: np.ndarray
) -> tuple[pv.PolyData, np.ndarray, np.ndarray]:
    """The triangles of a sheet become two, a little apart.

    With them come each vertex's number in `mesh`, and whether it is on a sheet.
    """
    faces: np.ndarray = mesh.regular_faces
    count, is_sheet = mesh.n_points, on_sheet[faces].any(axis=1)
    sheet = faces[is_sheet]
    faces = np.concatenate([faces[~is_sheet], sheet + count, sheet[:, ::-1] + 2 * count])
    doubled, used = compacted(Mesh(np.tile(mesh.points, (3, 1)), faces))
    copies, origins = np.divmod(used, count)
    normals = np.asarray(mesh.point_data["Normals"])[origins]
    normals[copies == 2] *= -1
    points = doubled.vertices + SHEET_THICKNESS / 2 * normals * (copies > 0)[:, None]
    both = to_polydata(Mesh(points, doubled.faces))
    both.point_data.active_normals = normals
    return both, origins, copies > 0


def _weights(
    mesh: pv.PolyData,
    on_sheet: np.ndarray,
    sample: SurfaceSample,
    nearest: np.ndarray,
    spacing: float,
) -> np.ndarray:
    """Of each vertex's `nearest` points. Those behind a thin part or round an edge count little."""
    offsets = sample.points.take(nearest, axis=0) - np.asarray(mesh.points)[:, None]
    normals = sample.normals.take(nearest, axis=0)
    apart = np.einsum("vni,vni->vn", offsets, offsets) / np.float32(2 * (BLUR * spacing) ** 2)
    facing = np.einsum("vni,vi->vn", normals, mesh.point_data["Normals"])
    # A file's winding may be inside out, so the points of a vertex's own wall say where the air is.
    off_wall = np.einsum("vni,vni->vn", offsets, normals) / np.float32(SAME_WALL * spacing)
    is_outward = on_sheet | ((softmax(-apart - off_wall**2, axis=1) * facing**3).sum(axis=1) > 0)
    return softmax(FACING * np.where(is_outward[:, None], facing, -facing) - apart, axis=1)
