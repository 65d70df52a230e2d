"""A flow as files for ParaView, in the CAD file's own coordinates and in SI units."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv

from smart_core.analysis.box import WHOLE_CAR, Box, preset_boxes
from smart_core.errors import SmartError
from smart_core.files import atomic_path
from smart_core.flow import Flow
from smart_core.geometry.skin import Skin

BOX_POINTS = 150_000


def summary(flow: Flow) -> dict[str, Any]:
    geometry, conditions = flow.geometry, flow.conditions
    placement = geometry.placement
    trust = {"trust": flow.trust.level, "trust_reasons": flow.trust.reasons} if flow.trust else {}
    return {
        "file": geometry.name,
        "origin": flow.field.origin,
        "cd": flow.cd,
        "cl": flow.cl,
        "cs": flow.forces.cs,
        "drag": flow.cd * flow.force_scale,
        "lift": flow.cl * flow.force_scale,
        "frontal_area": geometry.frontal_area,
        "length": placement.length,
        "units": placement.units,
        "flow_axis": placement.flow_axis,
        "up_axis": placement.up_axis,
        "ride_height": geometry.ride_height,
        "assumptions": geometry.assumptions,
        "speed": conditions.speed,
        "yaw": conditions.yaw,
        "density": conditions.density,
        "reynolds": flow.reynolds,
        **trust,
    }


def result_paths(source: Path, folder: Path, inputs: Sequence[Path]) -> tuple[Path, Path]:
    """Where the surface and the box of a CAD file go. Neither may be one of `inputs`."""
    stem = (source.with_suffix("") if source.suffix.lower() == ".gz" else source).stem
    paths = folder / f"{stem}.vtp", folder / f"{stem}.vti"
    for path in paths:
        if path.exists() and any(given.exists() and path.samefile(given) for given in inputs):
            raise SmartError(f"{path}: is an input, so it is not overwritten; choose another --out")
    return paths


def write_surface(flow: Flow, path: Path) -> None:
    placement, dynamic_pressure = flow.geometry.placement, flow.conditions.dynamic_pressure
    skin = Skin(flow.geometry)
    values = skin.spread(flow.surface)
    points = placement.to_file(skin.mesh.points)
    surface = pv.PolyData.from_regular_faces(points, skin.mesh.regular_faces)
    surface["Cp"] = values[:, 0]
    surface["p"] = dynamic_pressure * values[:, 0]
    surface["Cf"] = placement.vectors_to_file(values[:, 1:])
    surface["wall_shear"] = dynamic_pressure * surface["Cf"]
    _save(flow, surface, path)


def write_box(flow: Flow, path: Path, box: Box | None = None) -> None:
    placement = flow.geometry.placement
    box = box or preset_boxes(flow.geometry.mesh.bounds)[WHOLE_CAR]
    low, high = np.sort(placement.to_file(box.corners), axis=0)
    counts = (box.lattice(BOX_POINTS).shape[:3] @ np.abs(placement.rotation)).astype(int)
    image = pv.ImageData(dimensions=counts, origin=low, spacing=(high - low) / (counts - 1))
    values = flow.volume(placement.to_body(image.points))
    image["U"] = flow.conditions.speed * placement.vectors_to_file(values[:, 1:])
    image["air"] = np.isfinite(values[:, 0]).astype(np.uint8)
    image["Cp"] = np.nan_to_num(values[:, 0])
    image["p"] = flow.conditions.dynamic_pressure * image["Cp"]
    _save(flow, image, path)


def _save(flow: Flow, dataset: pv.DataSet, path: Path) -> None:
    dataset.field_data["origin"] = [flow.field.origin]
    if flow.trust:
        dataset.field_data["trust"] = [flow.trust.level]
    with atomic_path(path) as draft:
        dataset.save(draft)
