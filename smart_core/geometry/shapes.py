"""The two forms that a body takes: a triangle mesh and a sample of its surface."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from smart_core.threads import on_each

MIRROR = np.array([1, -1, 1], dtype=np.float32)
# Turning a normal by a radian counts as moving this many body lengths, which keeps the two
# sides of an edge or a thin part from mixing.
NORMAL_WEIGHT = 0.01
_SCRAMBLE = np.array([1, np.e, np.pi])  # gives each place a number of its own
_WELDED_AT_ONCE = 32768  # triangles, which stay in the cache


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: np.ndarray  # (n, 3)
    faces: np.ndarray  # (m, 3) indices into vertices

    @cached_property
    def bounds(self) -> np.ndarray:
        """(2, 3): the lowest and the highest corner."""
        return bounds_of(self.vertices)

    @property
    def area_vectors(self) -> np.ndarray:
        """Of the triangles, whichever way they are wound."""
        a, b, c = self.vertices.take(self.faces.T, axis=0)
        return np.cross(b - a, c - a) / 2


@dataclass(frozen=True, eq=False)
class SurfaceSample:
    """Evenly spread points on the wetted surface, in the body frame.

    Every point stands for the same area, and every leading part is an even sample too.
    """

    points: np.ndarray  # (n, 3)
    normals: np.ndarray  # (n, 3), unit, pointing into the air
    wetted_area: float
    frontal_area: float

    def __len__(self) -> int:
        return len(self.points)

    @property
    def area_vectors(self) -> np.ndarray:
        return self.normals * (self.wetted_area / len(self))

    @cached_property
    def on_sheets(self) -> np.ndarray:
        """Which points have air on both sides. Those come twice."""
        _, places, counts = np.unique(
            self.points @ _SCRAMBLE, return_inverse=True, return_counts=True
        )
        return counts[places] > 1

    def first(self, count: int) -> "SurfaceSample":
        return SurfaceSample(
            self.points[:count], self.normals[:count], self.wetted_area, self.frontal_area
        )

    def mirrored(self) -> "SurfaceSample":
        return SurfaceSample(
            self.points * MIRROR, self.normals * MIRROR, self.wetted_area, self.frontal_area
        )


def joined(meshes: Sequence[Mesh]) -> Mesh:
    if len(meshes) == 1:
        return meshes[0]
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]),
    )


def compacted(mesh: Mesh) -> tuple[Mesh, np.ndarray]:
    """Without the vertices that no face uses, and the old numbers of the rest."""
    is_used = np.zeros(len(mesh.vertices), dtype=bool)
    is_used[mesh.faces] = True
    if not is_used.all():
        mesh = Mesh(mesh.vertices[is_used], (is_used.cumsum() - 1)[mesh.faces])
    return mesh, np.flatnonzero(is_used)


def welded(triangles: np.ndarray) -> Mesh:
    """From (n, 3, 3) corners. Those that are equal and near in the list become one vertex."""
    blocks = np.array_split(triangles, len(triangles) // _WELDED_AT_ONCE + 1)
    return joined(on_each(_welded, blocks))


def _welded(triangles: np.ndarray) -> Mesh:
    corners = triangles.reshape(-1, 3)
    with np.errstate(all="ignore"):
        order = np.einsum("ij,j", corners, _SCRAMBLE).argsort()
    corners, is_new = corners.take(order, axis=0), np.ones(len(order), dtype=bool)
    x, y, z = (corners[1:] != corners[:-1]).T
    is_new[1:] = x | y | z
    faces = np.empty(len(order), dtype=np.int32)
    faces[order] = is_new.cumsum() - 1
    return Mesh(corners[is_new], faces.reshape(-1, 3))


def paired(rows: np.ndarray, signs: np.ndarray | int = 1) -> np.ndarray:
    """Each row, and then its mirror image."""
    return np.stack([rows, rows * signs], axis=1).reshape(2 * len(rows), *rows.shape[1:])


def bounds_of(points: np.ndarray) -> np.ndarray:
    # Column by column is several times faster than a reduction along the first axis.
    return np.array([[column.min(), column.max()] for column in points.T], dtype=float).T


def oriented(points: np.ndarray, normals: np.ndarray, weight: float = NORMAL_WEIGHT) -> np.ndarray:
    """Coordinates in which surface points are near only if they also face the same way."""
    return np.hstack([points, weight * normals])


def unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-30)[..., None]


def spread_directions(count: int) -> np.ndarray:
    """Unit vectors on a golden spiral about z."""
    height = 1 - (2 * np.arange(count) + 1) / count
    angle = np.pi * (3 - np.sqrt(5)) * np.arange(count) + 1
    radius = np.sqrt(1 - height**2)
    return np.stack([radius * np.cos(angle), radius * np.sin(angle), height], 1).astype(np.float32)
