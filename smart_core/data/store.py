"""The case store: a folder with one quantised HDF5 file a case. Files are added, never changed."""

import json
from dataclasses import asdict
from pathlib import Path

import h5py
import numpy as np

from smart_core.analysis.forces import Coefficients
from smart_core.data.case import Case
from smart_core.errors import SmartError
from smart_core.files import atomic_path, check_writable
from smart_core.geometry.shapes import Mesh, SurfaceSample, unit

FORMAT = "smart-case"
VERSION = 1

POSITION_STEP = 2.0**-11  # body lengths
VERTEX_STEP = 2.0**-16
NORMAL_STEP = 2.0**-6
SURFACE_STEPS = (4e-3, 8e-5, 8e-5, 8e-5)
VOLUME_STEPS = (4e-3, 4e-3, 4e-3, 4e-3)


class CaseStore:
    def __init__(self, folder: Path) -> None:
        self.folder = Path(folder)

    def names(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("*.h5"))

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.h5"

    def __contains__(self, name: str) -> bool:
        return self.path(name).exists()

    def read(self, name: str) -> Case:
        return read_case(self.path(name))

    def check_can_add(self, name: str) -> None:
        if name in self:
            raise SmartError(f"{self.path(name)}: already exists, and is never overwritten")
        check_writable(self.path(name))

    def add(self, case: Case) -> None:
        self.check_can_add(case.name)
        with atomic_path(self.path(case.name)) as draft:
            _write_case(case, draft)


def read_case(path: Path) -> Case:
    try:
        with h5py.File(path, "r") as file:
            if file.attrs.get("format") != FORMAT.encode():
                raise SmartError(f"{path}: not a SMART case")
            if file.attrs["version"] > VERSION:
                raise SmartError(f"{path}: written by a newer release of SMART Viewer")
            return _case_from(file, path.stem)
    except (OSError, KeyError, ValueError) as error:
        raise SmartError(f"{path}: not a readable SMART case ({error})") from error


def _case_from(file: h5py.File, name: str) -> Case:
    def values(key: str) -> np.ndarray:
        counts = file[key][()].T + file[key].attrs["lowest"]
        return np.ascontiguousarray(counts * file[key].attrs["step"], dtype=np.float32)

    header = json.loads(file.attrs["header"])
    return Case(
        name=name,
        sample=SurfaceSample(values("points"), unit(values("normals")), **header.pop("areas")),
        surface=values("surface"),
        volume_points=values("volume_points"),
        volume=values("volume"),
        forces=Coefficients(**header.pop("forces")),
        mesh=Mesh(values("vertices"), values("faces").astype(np.int32))
        if "faces" in file
        else None,
        **header,
    )


def _write_case(case: Case, path: Path) -> None:
    sample = case.sample
    arrays: dict[str, tuple[np.ndarray, float | tuple[float, ...]]] = {
        "points": (sample.points, POSITION_STEP),
        "normals": (sample.normals, NORMAL_STEP),
        "surface": (case.surface, SURFACE_STEPS),
        "volume_points": (case.volume_points, POSITION_STEP),
        "volume": (case.volume, VOLUME_STEPS),
    }
    if case.mesh is not None:
        arrays |= {"vertices": (case.mesh.vertices, VERTEX_STEP), "faces": (case.mesh.faces, 1)}
    header = {
        "areas": {"wetted_area": sample.wetted_area, "frontal_area": sample.frontal_area},
        "forces": asdict(case.forces),
        "parameters": case.parameters,
        "length": case.length,
        "source": case.source,
        "split": case.split,
    }
    with h5py.File(path, "w", libver=("v110", "v110")) as file:
        file.attrs.update(format=np.bytes_(FORMAT), version=VERSION)
        file.attrs["header"] = np.bytes_(json.dumps(header))
        for key, (values, step) in arrays.items():
            counts = np.round(values / np.asarray(step)).astype(np.int64)
            lowest = counts.min(axis=0)
            # Unsigned counts, channel by channel, compress best.
            counts = (counts - lowest).T
            counts = counts.astype(np.min_scalar_type(counts.max()))
            dataset = file.create_dataset(
                key, data=counts, chunks=counts.shape, shuffle=True, compression=9
            )
            dataset.attrs.update(step=step, lowest=lowest)
