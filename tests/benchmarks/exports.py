"""How far a body's drag moves when it is exported in another way, with nothing stated.

python -m tests.benchmarks.exports CAD_FILE_OR_VEHICLE_NUMBER...
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import trimesh

from smart_core import Surrogate
from smart_core.geometry.placement import Placement
from smart_core.geometry.shapes import Mesh
from tests.benchmarks.placement import upright
from tests.helpers import as_trimesh, save


def exports(mesh):
    vertices, faces = mesh.vertices, mesh.faces
    solid = as_trimesh(mesh)
    seat = trimesh.creation.box(solid.extents / 10).apply_translation(solid.centroid)
    shuffled = np.random.default_rng(0).permutation(faces)
    return {
        "in mm": Mesh(vertices * 1000, faces),
        "turned": Mesh(vertices @ Placement("m", "-z", "+y").rotation, faces),
        "along the ground": Mesh(np.add(vertices, [3, -2, 0]), faces),
        "subdivided": solid.subdivide(),
        "reversed and reordered": Mesh(vertices, shuffled[:, ::-1]),
        "with an interior": solid + seat,
        "shifted up": Mesh(np.add(vertices, [0, 0, solid.extents[0]]), faces),
    }


def main(*names):
    surrogate = Surrogate.load()
    with TemporaryDirectory() as folder:

        def predict(mesh):
            return surrogate.predict(save(mesh, Path(folder) / "body.ply"))

        for name in names:
            mesh = upright(name, surrogate.model.atlas)
            clean = predict(mesh)
            print(f"{name}: Cd {clean.cd:.4f}, lowest point at {lowest(clean):.1%} of the length")
            for way, exported in exports(mesh).items():
                flow = predict(exported)
                print(f"  {way}: {flow.cd - clean.cd:+z.4f}, at {lowest(flow):.1%}", flush=True)


def lowest(flow):
    return flow.geometry.mesh.bounds[0, 2]


if __name__ == "__main__":
    main(*sys.argv[1:])
