"""Ray queries against a triangle mesh."""

from typing import NamedTuple

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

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
        self._scene = EmbreeScene(robust=True)
        TriangleMesh(self._scene, _packed(mesh.vertices), _packed(mesh.faces, np.int32))

    def first_hits(self, origins: np.ndarray, directions: np.ndarray) -> Hits:
        origins, directions = _packed(origins), _packed(np.broadcast_to(directions, origins.shape))
        found = self._scene.run(origins, directions, output=1)
        rays = np.flatnonzero(found["primID"] >= 0)
        directions = directions[rays]
        normals = unit(found["Ng"][rays])
        normals[np.einsum("ij,ij->i", normals, directions) > 0] *= -1
        return Hits(rays, origins[rays] + directions * found["tfar"][rays, None], normals)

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


def _packed(array: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    return np.ascontiguousarray(array, dtype=dtype)
