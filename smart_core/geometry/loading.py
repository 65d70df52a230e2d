"""The one geometry step: CAD files in, a placed and sampled body out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from smart_core.errors import SmartError, naming
from smart_core.geometry.atlas import Atlas
from smart_core.geometry.body import Geometry
from smart_core.geometry.clouds import triangulated
from smart_core.geometry.clues import with_image
from smart_core.geometry.inference import Inference, infer_placement
from smart_core.geometry.placement import PlacementOptions
from smart_core.geometry.reading import read_assembly
from smart_core.geometry.scenery import without_scenery
from smart_core.geometry.shapes import Mesh

FLATTEST = 1e-4
# In body lengths: how far a variant's bounds may be from its baseline's.
VARIANT_SHIFT, VARIANT_GROWTH = 0.02, 0.1
SHARED_PLACEMENT = "placed as the baseline"


def load_geometry(
    paths: Sequence[Path], options: PlacementOptions, atlas: Atlas, baseline: Geometry | None = None
) -> Geometry:
    """Read one file, or several as an assembly. A variant of `baseline` is placed as that is."""
    mesh, stated_units = read_assembly(paths)
    name = " + ".join(map(str, paths))
    with naming(name):
        is_cloud = not len(mesh.faces)
        _check_not_flat(mesh.vertices)
        if is_cloud:
            mesh = triangulated(mesh.vertices)
        mesh, left_out = (mesh, []) if options.free_air else without_scenery(mesh)
        if left_out:
            _check_not_flat(mesh.vertices)
        if baseline and (whole := _as_variant(mesh, baseline)):
            geometry = Geometry.prepare(name, whole, baseline.placement)
            geometry = replace(geometry, assumptions=(SHARED_PLACEMENT,))
        else:
            options = replace(options, units=options.units or stated_units)
            geometry = placed(name, infer_placement(mesh, options, atlas))
        assumptions = *left_out, *geometry.assumptions
        return replace(geometry, from_cloud=is_cloud, assumptions=assumptions)


def placed(name: str, found: Inference) -> Geometry:
    geometry = Geometry.prepare(name, found.mesh, found.placement, found.caster)
    doubt = "; ".join(found.doubts) or None
    return replace(geometry, assumptions=tuple(found.assumptions), doubt=doubt)


def _as_variant(mesh: Mesh, baseline: Geometry) -> Mesh | None:
    """The whole body, if the file lies in the baseline's coordinates and near its shape."""
    placement = baseline.placement
    across = int(np.abs(placement.rotation[1]).argmax())
    if np.abs(mesh.bounds[:, across] - placement.origin[across]).min() < 1e-3 * placement.size:
        mesh = with_image(mesh, across, placement.origin[across])
    low, high = np.sort(placement.to_body(mesh.bounds), axis=0) - baseline.mesh.bounds
    # The nose, the centre plane and the lowest point pin a design to its coordinates.
    pinned = np.abs([low[0] / 3, low[1] + high[1], low[2]]).max() < VARIANT_SHIFT
    return mesh if pinned and np.abs([*low, *high]).max() < VARIANT_GROWTH else None


def _check_not_flat(vertices: np.ndarray) -> None:
    # A stride that shares no factor with three meets every corner of a triangle soup.
    some = vertices[:: 3 * (len(vertices) // 300_000) + 1].astype(float)
    spreads = np.linalg.svd(some - some.mean(axis=0), compute_uv=False)
    if spreads[-1] <= FLATTEST * spreads[0]:
        raise SmartError("the geometry is flat, so it is not a body")
