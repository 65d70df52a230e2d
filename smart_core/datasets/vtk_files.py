"""Reading VTK files without taking a cut-off one for an empty one."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import pyvista as pv

from smart_core.data.case import PREDICTED
from smart_core.errors import SmartError, naming
from smart_core.geometry.polydata import strict_reading

SUFFIXES = (".vtp", ".vtu", ".vtk", ".vti")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    if not path.exists():
        raise SmartError(f"{path}: no such file")
    with naming(path), strict_reading():
        yield


def read_dataset(path: Path, choose: Callable[[list[str]], Sequence[str]] | None = None) -> Any:
    """`choose` picks from the arrays' names, which spares memory where the format allows it."""
    if path.suffix.lower() not in SUFFIXES:
        raise SmartError(f"{path}: not a kind of file that holds a flow ({', '.join(SUFFIXES)})")
    with reading(path):
        _check_fits(path.stat().st_size)
        reader: Any = pv.get_reader(path)
        if choose and hasattr(reader, "cell_array_names"):
            wanted = choose([*reader.cell_array_names, *reader.point_array_names])
            for name in set(reader.cell_array_names).difference(wanted):
                reader.disable_cell_array(name)
            for name in set(reader.point_array_names).difference(wanted):
                reader.disable_point_array(name)
        dataset = reader.read()
    if not dataset.n_points:
        raise SmartError(f"{path}: holds no points")
    return dataset


def _check_fits(size: int) -> None:
    if size > (memory := psutil.virtual_memory().total):
        raise SmartError(f"its {size / 1e9:.0f} GB exceed the memory, {memory / 1e9:.0f} GB")


def array_names(path: Path) -> list[str]:
    with reading(path):
        reader: Any = pv.get_reader(path)
        if hasattr(reader, "cell_array_names"):
            return [*reader.cell_array_names, *reader.point_array_names]
    return list(read_dataset(path).array_names)


def is_prediction(path: Path) -> bool:
    stated = read_dataset(path, lambda names: ()).field_data
    return "origin" in stated and bool(stated["origin"][0] == PREDICTED)


def holds_volume(path: Path) -> bool:
    if path.suffix.lower() == ".vtp":
        return False
    dataset = read_dataset(path, lambda names: ())
    return not dataset.n_cells or dataset.get_cell(0).dimension in (0, 3)


@contextmanager
def joined_parts(parts: Sequence[Path]) -> Iterator[Path]:
    """A file that was split as NAME.00.part, NAME.01.part and so on."""
    if parts[0].suffix != ".part":
        yield parts[0]
        return
    with naming(parts[0]):
        _check_fits(sum(part.stat().st_size for part in parts))
    with TemporaryDirectory(prefix="smart-data-") as folder:
        whole = Path(folder) / parts[0].with_suffix("").stem
        with whole.open("wb") as target:
            for part in parts:
                with part.open("rb") as source:
                    shutil.copyfileobj(source, target)
        yield whole
