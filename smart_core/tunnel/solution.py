"""Reading a solved OpenFOAM case into the body frame."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv
from scipy.spatial import KDTree

from smart_core.analysis.interpolation import Interpolator
from smart_core.data.case import CHANNEL_MIRROR, SURFACE, VOLUME
from smart_core.geometry.shapes import MIRROR, SurfaceSample, oriented, paired, unit

# In cells, from a point to its face. A face that looks the other way counts as two cells further.
MESHED_REACH = 1.5


@dataclass(frozen=True, eq=False)
class Solution:
    """Averaged fields on the solver's own faces and cells."""

    face_centres: np.ndarray
    face_areas: np.ndarray  # vectors that point into the air
    surface: np.ndarray  # (faces, 4): Cp, Cf
    cell_centres: np.ndarray
    cell_volumes: np.ndarray
    volume: np.ndarray  # (cells, 4): Cp, velocity

    def scaled(self, factor: float) -> "Solution":
        return replace(
            self,
            face_centres=self.face_centres * factor,
            face_areas=self.face_areas * factor**2,
            cell_centres=self.cell_centres * factor,
            cell_volumes=self.cell_volumes * factor**3,
        )

    def on_sample(self, sample: SurfaceSample, cell: float) -> np.ndarray:
        """Cp and Cf; NaN on a part that the mesh, with cells of that size, lost or sealed off."""
        faces, asked = (self.face_centres, unit(self.face_areas)), (sample.points, sample.normals)
        values = Interpolator(oriented(*faces), self.surface)(oriented(*asked))
        gaps = KDTree(oriented(*faces, cell)).query(oriented(*asked, cell))[0]
        values[gaps > MESHED_REACH * cell] = np.nan
        return values

    def with_mirror_image(self) -> "Solution":
        return Solution(
            paired(self.face_centres, MIRROR),
            paired(self.face_areas, MIRROR),
            paired(self.surface, CHANNEL_MIRROR[SURFACE]),
            paired(self.cell_centres, MIRROR),
            paired(self.cell_volumes),
            paired(self.volume, CHANNEL_MIRROR[VOLUME]),
        )


def meshed_area(case: Path) -> float:
    """Of the body's wall, which a mesh can have lost altogether."""
    reader = _reader(case)
    reader.disable_patch_array("internalMesh")
    reader.disable_all_cell_arrays()
    blocks: Any = reader.read()
    body = blocks["boundary"].get("body")
    return 0.0 if body is None else body.area


def read_solution(case: Path, iterations: list[int]) -> Solution:
    """Average the windows that end at `iterations`."""
    reader = _reader(case)
    surfaces, volumes = [], []
    for iteration in iterations:
        reader.set_active_time_value(iteration)
        blocks: Any = reader.read()
        cells, body = blocks["internalMesh"], blocks["boundary"]["body"]
        # Pressure and shear are kinematic, and the shear is the wall's pull on the air.
        surfaces.append(2 * np.column_stack([body["pMean"], -body["wallShearStressMean"]]))
        volumes.append(np.column_stack([2 * cells["pMean"], cells["UMean"]]))
    inward = body.compute_normals(point_normals=False, consistent_normals=False)["Normals"]
    areas = body.compute_cell_sizes(length=False, volume=False)["Area"]
    return Solution(
        np.array(body.cell_centers().points),
        np.array(-inward * areas[:, None]),
        np.mean(surfaces, axis=0),
        np.array(cells.cell_centers().points),
        np.abs(np.array(cells.compute_cell_sizes(length=False, area=False)["Volume"])),
        np.mean(volumes, axis=0),
    )


def _reader(case: Path) -> pv.POpenFOAMReader:
    marker = case / "case.foam"
    marker.touch()
    reader = pv.POpenFOAMReader(marker)
    reader.cell_to_point_creation = False
    reader.enable_all_patch_arrays()
    return reader
