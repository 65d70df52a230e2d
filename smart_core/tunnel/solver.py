"""One run of the tunnel: mesh a body, solve until its forces settle, and return the case."""

import re
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np

from smart_core.analysis.forces import integrate_forces
from smart_core.conditions import Conditions
from smart_core.data.case import Case, Wall
from smart_core.geometry.body import Geometry
from smart_core.geometry.polydata import write_mesh
from smart_core.geometry.shapes import Mesh
from smart_core.tunnel import meshing, physics
from smart_core.tunnel.convergence import ForceHistory
from smart_core.tunnel.openfoam import TunnelError, find_openfoam, run_program, write_dictionary
from smart_core.tunnel.sealing import places_inside
from smart_core.tunnel.solution import Solution, meshed_area, read_solution

# Raise this whenever the mesh, the physics or the numerics change the results.
TUNNEL_VERSION = 3
# Meshed area over wetted area. Beyond this the mesh has lost the body, or leaked into it. Still air
# in a real car's pillars and over its roof lining can add 0.3.
AREA_RATIO_RANGE = (0.75, 1.4)
LARGEST_SECTION = 0.75  # width, and height above the ground
CP_RANGE = (-25.0, 3.0)

_FORCE_LINE = re.compile(r"\s*(Cd|Cl):\s+(\S+)")


@dataclass(frozen=True)
class Progress:
    stage: str
    forces: ForceHistory


def solve(
    geometry: Geometry,
    conditions: Conditions,
    resolution: str = "standard",
    on_progress: Callable[[Progress], None] = lambda progress: None,
    cancel: Event | None = None,
) -> Case:
    """Solve the flow around a body with OpenFOAM.

    Raises TunnelError when there is no trustworthy solution, and CancelledError once `cancel`
    is set.
    """
    find_openfoam()
    if resolution not in meshing.RESOLUTIONS:
        raise TunnelError(f"resolution must be coarse or standard, not {resolution!r}")
    if geometry.placement.free_air:
        raise TunnelError("the tunnel has a ground, so it cannot solve a body in free air")
    yaw, reynolds = conditions.yaw, conditions.reynolds(geometry.placement.length)
    half = yaw == 0 and geometry.is_symmetric()
    # A body that is wide or tall for its length goes into the tunnel smaller.
    low, high = geometry.mesh.bounds
    size = max(1.0, float(high[1] - low[1]) / LARGEST_SECTION, float(high[2]) / LARGEST_SECTION)
    mesh = Mesh(geometry.mesh.vertices / size, geometry.mesh.faces)
    area, inside = geometry.sample.frontal_area / size**2, places_inside(geometry, half) / size
    with TemporaryDirectory(prefix="smart-cfd-") as folder:
        run = _Run(Path(folder), on_progress, cancel or Event())
        run.set_up(mesh, inside, area, yaw, reynolds * size, meshing.RESOLUTIONS[resolution], half)
        _check_mesh(meshed_area(run.folder) * (1 + half) * size**2 / geometry.sample.wetted_area)
        solution = run.iterate().scaled(size)
    source = {
        "solver": "OpenFOAM simpleFoam",
        "tunnel_version": TUNNEL_VERSION,
        "resolution": resolution,
        "cells": len(solution.cell_centres),
        "half_model": half,
        **run.forces.summary(),
    }
    if half:
        solution = solution.with_mirror_image()
    _check_pressure(solution)
    cell = meshing.RESOLUTIONS[resolution].surface_cell * size
    return _as_case(solution, geometry, conditions, source, cell)


class _Run:
    def __init__(self, folder: Path, report: Callable[[Progress], None], cancel: Event) -> None:
        self.folder, self.report, self.cancel = folder, report, cancel
        self.forces = ForceHistory()

    def set_up(
        self,
        mesh: Mesh,
        inside: np.ndarray,
        area: float,
        yaw: float,
        reynolds: float,
        resolution: meshing.Resolution,
        half: bool,
    ) -> None:
        self._write("constant", physics.fluid(reynolds))
        self._write(
            "system",
            {
                "blockMeshDict": meshing.block_mesh(resolution, half),
                "surfaceFeatureExtractDict": meshing.SHARP_EDGES,
                "snappyHexMeshDict": meshing.snappy_hex_mesh(resolution, mesh.bounds, inside, yaw),
                "controlDict": physics.control(area / 2 if half else area),
                "fvSchemes": physics.SCHEMES,
                "fvSolution": physics.SOLUTION,
            },
        )
        write_mesh(mesh, self.folder / "constant" / "triSurface" / "body.stl")
        self._finish("Meshing", "blockMesh")
        self._finish("Meshing", "surfaceFeatureExtract")
        self._finish("Meshing", "snappyHexMesh", "-overwrite")
        self._finish("Meshing", "renumberMesh", "-overwrite")
        for name, entries in physics.initial_fields(yaw, reynolds).items():
            kind = "volVectorField" if name == "U" else "volScalarField"
            write_dictionary(self.folder / "0" / name, entries, kind)

    def iterate(self) -> Solution:
        self._finish("Starting", "potentialFoam")
        latest: dict[str, float] = {}
        with closing(self._lines("Solving", "simpleFoam")) as lines:
            for line in lines:
                if force := _FORCE_LINE.match(line):
                    latest[force[1]] = float(force[2])
                elif line.startswith(("Time = ", "End")) and latest:
                    self.forces.add(latest["Cd"], latest["Cl"])
                    self.report(Progress("Solving", self.forces))
                    # The next iteration has begun, so the last one's fields are on disk.
                    if self.forces.has_settled():
                        break
        last = len(self.forces)
        windows = range(last, last - self.forces.averaged, -physics.WINDOW)
        return read_solution(self.folder, list(windows))

    def _write(self, subfolder: str, dictionaries: dict[str, dict]) -> None:
        for name, entries in dictionaries.items():
            write_dictionary(self.folder / subfolder / name, entries)

    def _finish(self, stage: str, *command: str) -> None:
        for _ in self._lines(stage, *command):
            pass

    def _lines(self, stage: str, *command: str) -> Generator[str, None, None]:
        self.report(Progress(stage, self.forces))
        with closing(run_program(self.folder, *command, cancel=self.cancel)) as lines:
            yield from lines


def _check_mesh(ratio: float) -> None:
    if not AREA_RATIO_RANGE[0] < ratio < AREA_RATIO_RANGE[1]:
        cause = "leaked in through a hole" if ratio > 1 else "lost parts thinner than its cells"
        raise TunnelError(f"the mesh {cause}: it covers {ratio:.0%} of the wetted area")


def _check_pressure(solution: Solution) -> None:
    pressure = solution.volume[:, 0]
    if not CP_RANGE[0] < pressure.min() <= pressure.max() < CP_RANGE[1]:
        raise TunnelError(
            f"the solution diverged: Cp runs from {pressure.min():.3g} to {pressure.max():.3g}"
        )


def _as_case(
    solution: Solution, geometry: Geometry, conditions: Conditions, source: dict, cell: float
) -> Case:
    sample, wall, unmeshed = geometry.sample, None, None
    surface = solution.on_sample(sample, cell)
    meshed = np.isfinite(surface[:, 0])
    if not meshed.all():
        wall, unmeshed = (Wall(sample.points[r], sample.area_vectors[r]) for r in (meshed, ~meshed))
    # A weighted shuffle, so that a leading part is not mostly the thin cells on the wall.
    draws = np.random.default_rng(0).exponential(size=len(solution.cell_volumes))
    order = np.argsort(-(solution.cell_volumes**0.2) / draws)
    return Case(
        name=geometry.name,
        sample=sample,
        surface=surface[meshed],
        volume_points=solution.cell_centres[order],
        volume=solution.volume[order],
        parameters=conditions.parameters(geometry.placement.length)
        | {"fidelity": float(source["resolution"] == "standard")},
        forces=integrate_forces(
            solution.face_centres, solution.face_areas, solution.surface, sample.frontal_area
        ),
        placement=geometry.placement,
        conditions=conditions,
        source=source,
        mesh=geometry.mesh,
        solver_wall=wall,
        drag_areas=geometry.drag_areas,
        unmeshed=unmeshed,
    )
