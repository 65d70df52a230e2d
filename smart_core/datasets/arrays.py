"""Which of a file's arrays hold what."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from smart_core.datasets.description import Array, UnclearError
from smart_core.errors import SmartError

# Without case, units or punctuation.
_STEMS = {
    "pressure": ("p", "pressure", "staticpressure"),
    "cp": ("cp", "staticpcoeff", "pressurecoefficient"),
    "shear": ("wallshearstress", "wallshear"),
    "cf": ("cf", "skinfrictioncoefficient"),
    "velocity": ("u", "velocity"),
}
# An average over time comes before an instant.
_FORMS = ("{}meantrim", "{}mean", "{}average", "{}avg", "mean{}", "meanof{}", "{}")
_UNIT = re.compile(r"\s[(\[].*[)\]]$")


class Values(NamedTuple):
    array: np.ndarray
    on_cells: bool


def recognise(kind: str, names: Sequence[str]) -> str | None:
    plain = {re.sub(r"[\W_]", "", _UNIT.sub("", name)).lower(): name for name in names}
    usual = (form.format(stem) for form in _FORMS for stem in _STEMS[kind])
    return next((plain[name] for name in usual if name in plain), None)


def components(array: Array | None) -> tuple[str, ...]:
    return () if not array else (array,) if isinstance(array, str) else array


def values_of(dataset: Any, array: Array, width: int, on_cells: bool | None = None) -> Values:
    """From cell data or point data, whichever is asked for or there. Cells are the solver's own."""
    names = components(array)
    places = [cells for cells in (True, False) if _holds(dataset, names, cells)]
    if not places:
        raise UnclearError(f"it has no array {array!r}", tuple(dataset.array_names))
    if on_cells is not None and on_cells not in places:
        moved = dataset.point_data_to_cell_data() if on_cells else dataset.cell_data_to_point_data()
        return values_of(moved, array, width, on_cells)
    on_cells = places[0] if on_cells is None else on_cells
    data = dataset.cell_data if on_cells else dataset.point_data
    columns = np.column_stack([data[name] for name in names])
    if columns.shape[1] != width or columns.dtype.kind not in "fiu":
        raise SmartError(f"its array {array!r} does not hold {width} number(s) a point")
    return Values(columns, on_cells)


def _holds(dataset: Any, names: tuple[str, ...], on_cells: bool) -> bool:
    data = dataset.cell_data if on_cells else dataset.point_data
    return all(name in data for name in names)
