"""The one geometry step: CAD files in, a placed and sampled body out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from smart_core.errors import SmartError, naming
from smart_core.geometry.atlas import Atlas
from smart_core.geometry.body import Geometry
from smart_core.geometry.clouds import wrap_cloud
from smart_core.geometry.inference import infer_placement
from smart_core.geometry.placement import PlacementOptions
from smart_core.geometry.reading import read_assembly

FLATTEST = 1e-4


def load_geometry(paths: Sequence[Path], options: PlacementOptions, atlas: Atlas) -> Geometry:
    """Read one file, or several as an assembly."""
    mesh, stated_units = read_assembly(paths)
    name = " + ".join(map(str, paths))
    with naming(name):
        is_cloud = not len(mesh.faces)
        if _is_flat(mesh.vertices):
            raise SmartError("the geometry is flat, so it is not a body")
        if is_cloud:
            mesh = wrap_cloud(mesh.vertices)
        options = replace(options, units=options.units or stated_units)
        found = infer_placement(mesh, options, atlas)
        geometry = Geometry.prepare(name, found.mesh, found.placement, found.caster)
    doubt = "; ".join(found.doubts) or None
    return replace(geometry, from_cloud=is_cloud, assumptions=tuple(found.assumptions), doubt=doubt)


def _is_flat(vertices: np.ndarray) -> bool:
    # A stride that shares no factor with three meets every corner of a triangle soup.
    some = vertices[:: 3 * (len(vertices) // 300_000) + 1].astype(float)
    spreads = np.linalg.svd(some - some.mean(axis=0), compute_uv=False)
    return bool(spreads[-1] <= FLATTEST * spreads[0])
