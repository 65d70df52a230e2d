"""Reading a user's OpenFOAM case at its last time, without writing to its folder."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv

from smart_core.datasets.vtk_files import reading
from smart_core.errors import SmartError

# A patch that spans this share of the domain's longest side is a wall of the tunnel.
TUNNEL_SPAN = 0.9
_COMMENT = re.compile(r"//.*?$|/\*.*?\*/", re.DOTALL | re.MULTILINE)
_VISCOSITY = re.compile(
    r"^\s*nu\s+(?:nu\s+)?(?:\[[^\]]*\]\s*)?(\d*\.?\d+(?:e[-+]?\d+)?)\s*;", re.M | re.I
)


def read_openfoam(control_dict: Path) -> tuple[Any, Any, dict[str, Any]]:
    """The body's patches, the cells, and the keys of a description that the case settles."""
    folder = control_dict.parents[1]
    last, is_decomposed = max(
        (_last_time(folder), False), (_last_time(folder / "processor0"), True)
    )
    if last <= 0:
        raise SmartError(f"{folder}: holds no results, only a starting state")
    with reading(folder):
        reader = pv.POpenFOAMReader(control_dict)
        if is_decomposed and last > _last_time(folder):
            reader.case_type = "decomposed"
        reader.cell_to_point_creation = False
        reader.enable_all_patch_arrays()
        reader.set_active_time_value(reader.time_values[-1])
        blocks: Any = reader.read()
    cells = blocks["internalMesh"]
    domain = np.reshape(cells.bounds, (3, 2)).T
    boundary = blocks["boundary"]
    body = [
        patch
        for name, patch in zip(boundary.keys(), boundary, strict=True)
        if isinstance(patch, pv.PolyData) and not name.startswith("procBoundary")
        if patch.n_cells and not _is_of_the_tunnel(patch.points, domain)
    ]
    if not body:
        raise SmartError(f"{folder}: has no patch but the tunnel's own walls")
    return pv.merge(body), cells, _stated(folder / "constant")


def _last_time(folder: Path) -> float:
    names = [path.name for path in folder.glob("[0-9]*") if path.is_dir()]
    return max((float(n) for n in names if re.fullmatch(r"\d+\.?\d*(e[-+]\d+)?", n)), default=0)


def _is_of_the_tunnel(points: np.ndarray, domain: np.ndarray) -> bool:
    size = np.ptp(domain, axis=0).max()
    gaps = np.minimum(points - domain[0], domain[1] - points).min(axis=1)
    return bool(gaps.max() < 1e-5 * size or np.ptp(points, axis=0).max() > TUNNEL_SPAN * size)


def _stated(constant: Path) -> dict[str, Any]:
    stated: dict[str, Any] = {"units": "m", "pressure_unit": "pascal"}
    for name in ("transportProperties", "physicalProperties"):
        if (constant / name).is_file():
            text = _COMMENT.sub("", (constant / name).read_text(encoding="latin-1"))
            # Only the incompressible solvers take nu, and their pressure is over the density.
            if match := _VISCOSITY.search(text):
                stated |= {"kinematic_viscosity": float(match[1]), "pressure_unit": "kinematic"}
    if "kinematic_viscosity" not in stated and not (constant / "thermophysicalProperties").exists():
        del stated["pressure_unit"]
    return stated
