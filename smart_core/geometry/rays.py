"""Ray queries against a triangle mesh."""

from copy import copy
from typing import NamedTuple

import numpy as np

from smart_core.geometry.embree import indexed
from smart_core.geometry.placement import Placement
from smart_core.geometry.shapes import Mesh, unit

# Surfaces closer than this, in body lengths, count as one.
SKIN = 2e-5
MOST_CROSSINGS = 64


class Hits(NamedTuple):
    rays: np.ndarray  # index of the ray behind each hit
    points: np.ndarray
    normals: np.ndarray  # unit, facing the ray's origin whatever the triangle's winding


class RayCaster:
    """Casts rays at a mesh that is about one unit long."""

    def __init__(self, mesh: Mesh) -> None:
        self._scene = indexed(mesh)
        self._matrix, self._offset = np.eye(3, dtype=np.float32), np.zeros(3, dtype=np.float32)

    def reframed(self, old: Placement, new: Placement) -> "RayCaster":
        """For a mesh that `old` placed, the same as if `new` had, without building it again."""
        origin, *tips = old.to_body(new.to_file(np.vstack([np.zeros(3), np.eye(3)])))
        other = copy(self)
        other._matrix = (np.array(tips) - origin) @ self._matrix
        other._offset = origin @ self._matrix + self._offset
        return other

    def first_hits(self, origins: np.ndarray, directions: np.ndarray) -> Hits:
        origins, directions = _packed(origins), _packed(np.broadcast_to(directions, origins.shape))
        found = self._scene.run(
            _turned(origins, self._matrix) + self._offset,
            _turned(directions, self._matrix),
            output=1,
        )
        rays = np.flatnonzero(found["primID"] >= 0)
        origins, directions, normals = (a.take(rays, 0) for a in (origins, directions, found["Ng"]))
        normals = unit(_turned(normals, self._matrix.T))
        normals *= np.copysign(1, -np.einsum("ij,ij->i", normals, directions))[:, None]
        return Hits(rays, origins + directions * found["tfar"][rays, None], normals)

    def all_hits(self, origins: np.ndarray, direction: np.ndarray) -> Hits:
        """Every crossing of parallel rays."""
        layers = [self.first_hits(origins, direction)]
        while len(layers[-1].rays) and len(layers) < MOST_CROSSINGS:
            last = layers[-1]
            behind = self.first_hits(last.points + SKIN * direction, direction)
            layers.append(behind._replace(rays=last.rays[behind.rays]))
        return Hits(*map(np.concatenate, zip(*layers, strict=True)))

    def crosses(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Whether each straight segment meets the mesh."""
        lengths = np.linalg.norm(ends - starts, axis=1)
        hits = self.first_hits(starts, unit(ends - starts))
        crossing = np.zeros(len(starts), dtype=bool)
        reach = np.linalg.norm(hits.points - starts[hits.rays], axis=1)
        crossing[hits.rays] = reach <= lengths[hits.rays] + SKIN
        return crossing


def _turned(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """For a matrix that only swaps and scales axes. BLAS would start threads that outlast it."""
    sources = np.abs(matrix).argmax(axis=0)
    return _packed(rows.take(sources, axis=1) * matrix[sources, [0, 1, 2]])


def _packed(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array, dtype=np.float32)
