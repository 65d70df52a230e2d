"""A solver's results as its files give them: in their own coordinates, units and signs."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from smart_core.analysis.interpolation import Interpolator
from smart_core.data.case import PREDICTED
from smart_core.datasets.arrays import components, recognise, values_of
from smart_core.datasets.description import Description, UnclearError, Value
from smart_core.datasets.discovery import RawCase
from smart_core.datasets.openfoam_case import read_openfoam
from smart_core.datasets.vtk_files import joined_parts, read_dataset
from smart_core.errors import SmartError, naming
from smart_core.geometry.shapes import Mesh


@dataclass(frozen=True, eq=False)
class RawSurface:
    mesh: Mesh
    points: np.ndarray  # where the values are
    owners: np.ndarray  # for each triangle, the index of its value, or those of its corners
    pressure: np.ndarray
    shear: np.ndarray | None
    cp: np.ndarray | None  # beside the pressure, which gives away its scale


@dataclass(frozen=True, eq=False)
class RawVolume:
    points: np.ndarray
    velocity: np.ndarray
    pressure: np.ndarray | None


@dataclass(frozen=True, eq=False)
class RawFlow:
    description: Description  # with what the files themselves state
    surface: RawSurface
    volume: RawVolume | None
    table: dict[str, Any] = field(default_factory=dict)  # the parameters file
    domain: np.ndarray | None = None  # the tunnel's bounds, where they are known

    def number(self, value: Value) -> float:
        found = self.table.get(value) if isinstance(value, str) else value
        if isinstance(found, bool) or not isinstance(found, int | float):
            raise SmartError(f"its parameters file has no number called {value!r}")
        return float(found)


def read_raw(case: RawCase) -> RawFlow:
    description, volume, domain = case.description, None, None
    if case.lacks:
        kind = case.lacks.removesuffix("_file")
        raise SmartError(f"{case.surface}: has no {kind} file, though the other cases do")
    if description.reader == "openfoam":
        wall, air, stated = read_openfoam(case.surface)
        domain = np.reshape(air.bounds, (3, 2)).T
    else:
        wall, air = read_dataset(case.surface), None
        stated = _stated_by_an_export(wall, case.surface)
    unset = {k: v for k, v in stated.items() if getattr(description, k) == getattr(Description, k)}
    description = replace(description, **unset)
    with naming(case.surface):
        surface, description = _surface(wall, description)
    if case.shear_file:
        other = read_dataset(case.shear_file)
        with naming(case.shear_file):
            surface = replace(surface, shear=_shear_from(other, surface, description))
    if case.volume:
        with joined_parts(case.volume) as path:
            air = read_dataset(path, lambda names: _volume_arrays(names, description))
    if air is not None:
        with naming(case.volume[0] if case.volume else case.surface):
            volume = _volume(air, description)
    return RawFlow(description, surface, volume, _table(case.parameters_file), domain)


def _stated_by_an_export(dataset: Any, path: Path) -> dict[str, Any]:
    """What `smart_core.export` wrote beside the fields."""
    stated = dataset.field_data
    if "origin" in stated and stated["origin"][0] == PREDICTED:
        raise SmartError(f"{path}: holds a prediction, which cannot stand as ground truth")
    keys = ("speed", "yaw", "density", "units", "flow_axis", "up_axis")
    return {key: stated[key][0].item() for key in keys if "origin" in stated and key in stated}


def _surface(dataset: Any, description: Description) -> tuple[RawSurface, Description]:
    names = list(dataset.array_names)
    cp = recognise("cp", names)
    pressure = description.pressure or recognise("pressure", names) or cp
    if pressure is None:
        raise UnclearError("none of its arrays has a usual name for pressure", tuple(names))
    if pressure == cp:
        description = replace(description, pressure_unit="coefficient")
    is_coefficient = description.pressure_unit == "coefficient"
    shear = None if description.shear_file else description.shear
    if description.shear is None:
        shear = recognise("cf" if is_coefficient else "shear", names)
    values, on_cells = values_of(dataset, pressure, 1)

    outline = dataset.copy(deep=False)
    outline.clear_data()
    outline.cell_data["owner"] = np.arange(dataset.n_cells)
    outline.point_data["corner"] = np.arange(dataset.n_points)
    triangles = outline.extract_surface(algorithm=None).triangulate()
    if not triangles.n_faces:
        raise SmartError("it has no faces")
    triangles = triangles.remove_unused_points()
    faces = np.array(triangles.regular_faces)
    owners = triangles["owner"][-len(faces) :, None] if on_cells else triangles["corner"][faces]
    surface = RawSurface(
        Mesh(np.array(triangles.points), faces),
        _places(dataset, on_cells),
        np.array(owners),
        values[:, 0],
        values_of(dataset, shear, 3, on_cells).array if shear else None,
        values_of(dataset, cp, 1, on_cells).array[:, 0] if cp else None,
    )
    return surface, description


def _shear_from(dataset: Any, surface: RawSurface, description: Description) -> np.ndarray:
    """From a file of its own, whose points may be others or in another order."""
    name = description.shear or recognise("shear", dataset.array_names) or "wallShearStress"
    values, on_cells = values_of(dataset, name, 3)
    return Interpolator(_places(dataset, on_cells), values)(surface.points)


def _volume_arrays(names: list[str], description: Description) -> list[str]:
    velocity = description.velocity or recognise("velocity", names)
    if not velocity or not set(components(velocity)) <= set(names):
        return names
    pressure = description.volume_pressure or recognise("pressure", names)
    return [*components(velocity), *components(pressure), "air"]


def _volume(dataset: Any, description: Description) -> RawVolume:
    names = list(dataset.array_names)
    name = description.velocity or recognise("velocity", names)
    if name is None:
        raise UnclearError("none of its arrays has a usual name for velocity", tuple(names))
    velocity, on_cells = values_of(dataset, name, 3)
    name = description.volume_pressure or recognise("pressure", names)
    pressure = values_of(dataset, name, 1, on_cells).array[:, 0] if name else None
    air = values_of(dataset, "air", 1, on_cells).array[:, 0] > 0 if "air" in names else slice(None)
    points = _places(dataset, on_cells)
    return RawVolume(points[air], velocity[air], None if pressure is None else pressure[air])


def _places(dataset: Any, on_cells: bool) -> np.ndarray:
    centres = dataset.cell_centers(vertex=False, pass_cell_data=False) if on_cells else dataset
    return np.array(centres.points)


def _table(path: Path | None) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path else {}
    except (OSError, ValueError, TypeError) as error:
        raise SmartError(f"{path}: not a readable JSON object ({error})") from error
