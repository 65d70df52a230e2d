import numpy as np
import trimesh

from smart_core import assets
from smart_core.geometry.body import Geometry
from smart_core.geometry.placement import Placement
from smart_core.geometry.shapes import Mesh

SALOON = assets.EXAMPLES / "saloon.ply"


def as_mesh(shape):
    return Mesh(np.array(shape.vertices), np.array(shape.faces))


def brick(low=(0, -0.2, 0.05), high=(1, 0.2, 0.35)):
    return as_mesh(trimesh.creation.box(bounds=[low, high]))


def as_trimesh(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


def save(mesh, path):
    as_trimesh(mesh).export(path)
    return path


def prepared(mesh):
    """For a mesh in metres that already stands in the tunnel."""
    return Geometry.prepare("body", mesh, Placement.fit(mesh.bounds, "m", "+x", "+z", None))


def wing():
    foil = trimesh.creation.icosphere(3)
    return Mesh(foil.vertices * [0.5, 2.5, 0.06], np.array(foil.faces))


TINY = {
    **{"dim": 48, "heads": 2, "blocks": 2, "latent_points": 32, "sampled_points": 32},
    **{"batch_size": 2, "surface_queries": 128, "volume_queries": 128},
}
TINY_FLAGS = [word for name, value in TINY.items() for word in ("--set", f"{name}={value}")]
