"""One case as an HDF5 file, of which any run of points can be read at a fixed cost."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

from smart_core.analysis.forces import Coefficients
from smart_core.conditions import Conditions
from smart_core.data.case import CHANNEL_MIRROR, FIELDS, SURFACE, Case, Wall
from smart_core.errors import SmartError
from smart_core.geometry.placement import Placement
from smart_core.geometry.shapes import MIRROR, Mesh, SurfaceSample, paired, unit
from smart_core.settings import checked

FORMAT = "smart-case"
VERSION = 3
CHUNK_POINTS = 8192

# What a compact file rounds to. Positions are in body lengths.
STEPS: dict[str, float | tuple[float, ...]] = {
    "points": 2.0**-11,
    "normals": 2.0**-6,
    "surface": (4e-3, 8e-5, 8e-5, 8e-5),
    "volume_points": 2.0**-11,
    "volume": 4e-3,
    "vertices": 2.0**-16,
    "faces": 1,
}
# Of rows that come in mirror pairs, it keeps the first of each.
MIRRORS = {"points": MIRROR, "normals": MIRROR, "surface": CHANNEL_MIRROR[SURFACE]}


class Run(NamedTuple):
    """Consecutive points, going on from the first after the last. None is read twice."""

    start: int = 0
    length: int = 2**62


ALL, NONE = Run(), Run(0, 0)


class CaseFile:
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.stem
        with self._opened() as file:
            self._header = header = json.loads(file.attrs["header"])
            self.sample_count, self.surface_count, self.volume_count = (
                file[key].shape[1] * (2 if "mirror" in file[key].attrs else 1)
                for key in ("points", "surface", "volume")
            )
            self.split: str = header["split"]
            self.source: dict[str, Any] = header["source"]
            self.parameters: dict[str, float] = header["parameters"]
            self.fields: tuple[str, ...] = tuple(header.get("fields", FIELDS))
            self.forces = Coefficients(**header["forces"])
            self.placement, self.conditions = _setting(header)

    def read(self, surface: Run = ALL, volume: Run = ALL, with_mesh: bool = True) -> Case:
        header, wall, mesh, unmeshed = self._header, None, None, None
        with self._opened() as file:
            points, normals = _values(file["points"]), unit(_values(file["normals"]))
            values = _values(file["surface"], surface)
            gain = self.surface_count / max(len(values), 1)
            if "wall_points" in file:
                areas = _values(file["wall_areas"], surface) * gain
                wall = Wall(_values(file["wall_points"], surface), areas)
            elif surface.start:
                rows = np.arange(surface.start, surface.start + len(values)) % self.surface_count
                wall = Wall(
                    points[rows], normals[rows] * header["areas"]["wetted_area"] / len(rows)
                )
            if "unmeshed_points" in file:
                unmeshed = Wall(_values(file["unmeshed_points"]), _values(file["unmeshed_areas"]))
            if with_mesh and "faces" in file:
                mesh = Mesh(_values(file["vertices"]), _values(file["faces"], kind=np.int32))
            return Case(
                name=self.name,
                sample=SurfaceSample(points, normals, **header["areas"]),
                surface=values,
                volume_points=_values(file["volume_points"], volume),
                volume=_values(file["volume"], volume),
                parameters=self.parameters,
                forces=self.forces,
                placement=self.placement,
                conditions=self.conditions,
                source=self.source,
                split=self.split,
                mesh=mesh,
                solver_wall=wall,
                fields=self.fields,
                ambient=header.get("ambient", 0.0),
                drag_areas=_values(file["drag_areas"])[:, 0] if "drag_areas" in file else None,
                unmeshed=unmeshed,
            )

    def leading(self, count: int) -> Case:
        return self.read(Run(0, count), Run(0, count), with_mesh=False)

    @contextmanager
    def _opened(self) -> Iterator[h5py.File]:
        try:
            with h5py.File(self.path, "r") as file:
                if file.attrs.get("format") != FORMAT.encode():
                    raise SmartError(f"{self.path}: not a SMART case")
                if file.attrs["version"] > VERSION:
                    raise SmartError(f"{self.path}: written by a newer release of SMART Viewer")
                yield file
        except (OSError, KeyError, ValueError) as error:
            raise SmartError(f"{self.path}: not a readable SMART case ({error})") from error


def _setting(header: dict[str, Any]) -> tuple[Placement, Conditions]:
    if "placement" in header:
        return (
            Placement(**checked(header["placement"], Placement)),
            Conditions(**checked(header["conditions"], Conditions)),
        )
    # Version 1 holds only the length and the parameters.
    length, parameters = header["length"], header["parameters"]
    reynolds = 10 ** parameters["log_reynolds"]
    return Placement(size=length), Conditions.at_reynolds(reynolds, length, parameters["yaw"])


def _values(dataset: h5py.Dataset, run: Run = ALL, kind: type = np.float32) -> np.ndarray:
    if "mirror" not in dataset.attrs:
        return _stored(dataset, run, kind)
    rows = paired(_stored(dataset, ALL, kind), dataset.attrs["mirror"])
    return np.roll(rows, -run.start, axis=0)[: run.length]


def _stored(dataset: h5py.Dataset, run: Run, kind: type) -> np.ndarray:
    total = dataset.shape[1]
    stop = run.start + min(run.length, total)
    stored = dataset[:, run.start : stop]
    if stop > total:
        stored = np.hstack([stored, dataset[:, : stop - total]])
    if "step" in dataset.attrs:
        stored = (stored + dataset.attrs["lowest"][:, None]).T * dataset.attrs["step"]
        return np.ascontiguousarray(stored, dtype=kind)
    return np.ascontiguousarray(stored.T, dtype=kind)


def write_case(case: Case, path: Path, compact: bool) -> None:
    sample = case.sample
    arrays = {
        "points": sample.points,
        "normals": sample.normals,
        "surface": case.surface,
        "volume_points": case.volume_points,
        "volume": case.volume,
    }
    for name, wall in (("wall", case.solver_wall), ("unmeshed", case.unmeshed)):
        if wall:
            arrays |= {f"{name}_points": wall.points, f"{name}_areas": wall.area_vectors}
    if case.drag_areas is not None:
        arrays["drag_areas"] = case.drag_areas[:, None]
    if case.mesh:
        arrays |= {"vertices": case.mesh.vertices, "faces": case.mesh.faces}
    header = {
        "areas": {"wetted_area": sample.wetted_area, "frontal_area": sample.frontal_area},
        **{name: asdict(getattr(case, name)) for name in ("forces", "placement", "conditions")},
        **{n: getattr(case, n) for n in ("parameters", "source", "split", "fields", "ambient")},
    }
    with h5py.File(path, "w", libver=("v110", "v110")) as file:
        file.attrs.update(format=np.bytes_(FORMAT), version=VERSION)
        file.attrs["header"] = np.bytes_(json.dumps(header))
        for key, values in arrays.items():
            if compact and key in STEPS:
                _write_rounded(file, key, values)
            else:
                chunks = (values.shape[1], CHUNK_POINTS) if len(values) > CHUNK_POINTS else None
                kind = np.int32 if key == "faces" else np.float32
                file.create_dataset(key, data=values.T, dtype=kind, chunks=chunks)


def _write_rounded(file: h5py.File, key: str, values: np.ndarray) -> None:
    is_paired = key in MIRRORS and np.array_equal(values, paired(values[::2], MIRRORS[key]))
    values = values[::2] if is_paired else values
    counts = np.round(values / np.asarray(STEPS[key])).astype(np.int64)
    lowest = counts.min(axis=0)
    # Unsigned counts, channel by channel, compress best.
    counts = (counts - lowest).T
    dataset = file.create_dataset(
        key,
        data=counts.astype(np.min_scalar_type(counts.max())),
        chunks=(len(counts), min(len(values), CHUNK_POINTS)),
        shuffle=True,
        compression=9,
    )
    dataset.attrs.update(step=STEPS[key], lowest=lowest)
    if is_paired:
        dataset.attrs["mirror"] = MIRRORS[key]
