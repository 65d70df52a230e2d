"""What a handful of dropped files are: one body's parts, several designs, or CFD."""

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
# A file that fills this share of all the files' bounds, each way, is a whole body by itself.
WHOLE_BODY = 0.65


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
    """A file that cannot be read is left to be reported with its design."""
    sizes, bounds = [], []
    for path in paths if len(paths) > 1 else ():
        try:
            bounds.append(read_mesh(path).mesh.bounds)
            sizes.append(np.sort(np.ptp(bounds[-1], axis=0)))
        except SmartError:
            continue
    if len(sizes) < 2:
        return False
    # Exports in other units or axes share only their proportions.
    proportions = np.array(sizes) / np.maximum(np.array(sizes)[:, -1:], 1e-30)
    lengths = np.array(sizes)[:, -1]
    scale_gap = lengths.max() / lengths
    is_whole = (scale_gap < 1 / WHOLE_BODY) | (scale_gap > 25)
    centres = np.mean(bounds, axis=1)
    side_by_side = np.ptp(centres, axis=0).max() > 0.1 * lengths.max() and _touch(bounds)
    alike = (proportions > WHOLE_BODY * proportions.max(axis=0)).all()
    return bool(is_whole.all() and alike and not side_by_side)


def _touch(bounds: list[np.ndarray]) -> bool:
    """Whether they meet but hardly overlap, as a body's two halves do."""
    lows, highs = np.moveaxis(np.array(bounds), 1, 0)
    shared = (highs.min(axis=0) - lows.max(axis=0)) / (highs - lows).max(axis=0)
    return bool(-0.05 < shared.min() < 0.3)
