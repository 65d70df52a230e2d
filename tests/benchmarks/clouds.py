"""How far a body's drag moves when it comes as points drawn at random on its surface.

python -m tests.benchmarks.clouds CAD_FILE_OR_VEHICLE_NUMBER...
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import trimesh

from smart_core import Surrogate
from tests.benchmarks.placement import upright
from tests.helpers import as_trimesh

# Points, and their noise as a share of the body's length.
CLOUDS = ((5000, 0), (30_000, 0), (200_000, 0), (500_000, 3e-4))


def main(*names):
    surrogate, random, changes = Surrogate.load(), np.random.default_rng(0), []
    with TemporaryDirectory() as folder:

        def drag(shape):
            shape.export(path := Path(folder) / "body.ply")
            return surrogate.predict(path, flow_axis="+x", up_axis="+z").cd

        for name in names:
            mesh = as_trimesh(upright(name, surrogate.model.atlas))
            drags = []
            for count, noise in CLOUDS:
                points = trimesh.sample.sample_surface(mesh, count, seed=0)[0]
                points = random.normal(points, noise * mesh.extents[0])
                drags.append(drag(trimesh.PointCloud(points)))
            changes.append(np.divide(drags, drag(mesh)) - 1)
            print(f"{name}:", ", ".join(f"{change:+.1%}" for change in changes[-1]))
    for (count, noise), sizes in zip(CLOUDS, np.abs(changes).T, strict=True):
        print(f"{count:,} points, noise {noise}: mean {sizes.mean():.1%}, most {sizes.max():.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
