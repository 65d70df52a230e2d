"""What a handful of dropped files are: one body's parts, several designs, or CFD."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from smart_core.datasets.arrays import recognise
from smart_core.datasets.vtk_files import array_names, is_prediction
from smart_core.errors import SmartError
from smart_core.geometry.reading import read_mesh
from smart_viewer.library import cases_in
from smart_viewer.session import Design, Incoming, Truth

CFD_SUFFIXES = (".h5", ".vtu", ".vti", ".foam", ".toml")
# A file of this share of the largest one's size, each way, is a whole body by itself.
WHOLE_BODY = 0.6
HALVES_OVERLAP = (-0.05, 0.3)  # of their size


@dataclass(frozen=True)
class Sorted:
    incoming: Incoming
    designs: tuple[Design, ...]
    dataset: Path | None = None  # with more cases to browse


def sort_files(incoming: Incoming) -> Sorted:
    cfd = incoming.truth or tuple(filter(_holds_cfd, incoming.paths))
    shapes = tuple(path for path in incoming.paths if path not in cfd)
    designs = [Design((path,)) for path in shapes] if _are_designs(shapes) else [Design(shapes)]
    if not cfd:
        return Sorted(incoming, tuple(designs))
    if not shapes and all(path.suffix.lower() == ".h5" for path in cfd):
        return Sorted(incoming, tuple(Design(truth=Truth((path,))) for path in cfd))
    is_dataset = cfd[0].is_dir() or cfd[0].suffix.lower() == ".toml"
    cases = cases_in(cfd[0]) if is_dataset else [Truth(cfd)]
    designs[0] = Design(designs[0].files, cases[0])
    return Sorted(incoming, tuple(designs), cfd[0] if len(cases) > 1 else None)


def _holds_cfd(path: Path) -> bool:
    if path.is_dir() or path.suffix.lower() in CFD_SUFFIXES:
        return True
    if path.suffix.lower() not in (".vtp", ".vtk"):
        return False
    names = array_names(path)
    has_flow = any(recognise(kind, names) for kind in ("pressure", "cp", "velocity"))
    return ("point_scalars" in names or has_flow) and not is_prediction(path)


def _are_designs(paths: tuple[Path, ...]) -> bool:
    """Whole bodies are of much the same size, and overlap or else stand well apart."""
    found = []
    for path in paths if len(paths) > 1 else ():
        # A file that cannot be read is reported later, with its design.
        with suppress(SmartError):
            found.append(read_mesh(path).mesh.bounds)
    if len(found) < 2:
        return False
    lows, highs = np.moveaxis(np.array(found), 1, 0)
    sizes = np.sort(highs - lows, axis=1)
    overlap = (highs.min(axis=0) - lows.max(axis=0)) / (highs - lows).max(axis=0).clip(min=1e-30)
    are_halves = HALVES_OVERLAP[0] < overlap.min() < HALVES_OVERLAP[1]
    return bool((sizes > WHOLE_BODY * sizes.max(axis=0)).all() and not are_halves)
