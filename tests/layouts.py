"""A made-up flow with known values, written in the layouts of the published datasets."""

import json
from dataclasses import dataclass, field

import numpy as np
import pyvista as pv
import trimesh

from smart_core.conditions import wind_direction
from smart_core.geometry.placement import Placement
from smart_core.geometry.polydata import to_polydata
from smart_core.vehicles.bluff import BluffDesign, build_bluff
from tests.helpers import as_mesh

FRICTION = 0.003


def ahmed(slant_height=0.09):
    mesh = to_polydata(build_bluff(BluffDesign(slant_height=slant_height))).clean()
    return mesh.subdivide_adaptive(max_edge_len=0.05, max_tri_area=1.0)


def wing(span=1.5):
    return to_polydata(as_mesh(trimesh.creation.icosphere(3))).scale((0.5, span / 2, 0.09))


def known_surface(normals, wind):
    """Cp, and Cf as force on the body."""
    facing = normals @ wind
    cp = np.where(facing < 0, 1.3 * facing**2 - 0.3, -0.3) - 2 * wind[2] * normals[:, 2]
    return cp, FRICTION * (wind - facing[:, None] * normals)


def known_air(points, wind):
    """Cp and velocity."""
    speed = 1 - 0.6 * np.exp(-((points - [0.5, 0, 0.2]) ** 2).sum(axis=1))
    return 1 - speed**2, speed[:, None] * wind


@dataclass
class Solved:
    """In some solver's own axes, units and signs."""

    speed: float
    density: float = 1.0  # 1 gives kinematic values
    ambient: float = 0.0
    shear_sign: int = -1
    axes: tuple = ("+x", "+z")
    yaw: float = 0.0
    alpha: float = 0.0
    body: pv.PolyData = field(default_factory=ahmed)

    @property
    def q(self):
        return self.density * self.speed**2 / 2

    def turned(self, vectors):
        return vectors @ Placement("m", *self.axes).rotation

    def cad(self):
        return pv.PolyData(self.turned(self.body.points), self.body.faces)

    def surface(self, pressure, shear=None, on_cells=True, q=None):
        normals = self.body.compute_normals(auto_orient_normals=True)
        normals = (normals.cell_data if on_cells else normals.point_data)["Normals"]
        cp, cf = known_surface(normals, wind_direction(self.yaw, self.alpha))
        # Solvers' faces point into the body.
        mesh = self.cad().flip_faces()
        data = mesh.cell_data if on_cells else mesh.point_data
        data[pressure] = cp * q if q else self.ambient + self.q * cp
        _put(data, shear, self.shear_sign * (q or self.q) * self.turned(cf))
        return mesh

    def volume(self, velocity, pressure=None, on_cells=True):
        grid = pv.ImageData(dimensions=(21, 9, 9), spacing=(0.4, 0.5, 0.3), origin=(-3, -2, 0.1))
        grid = grid.cast_to_unstructured_grid()
        points = (grid.cell_centers() if on_cells else grid).points
        cp, u = known_air(np.array(points), wind_direction(self.yaw, self.alpha))
        grid.points = self.turned(grid.points)
        data = grid.cell_data if on_cells else grid.point_data
        _put(data, velocity, self.speed * self.turned(u))
        _put(data, pressure, self.ambient + self.q * cp)
        return grid


def _put(data, name, values):
    if isinstance(name, tuple):
        data.update(dict(zip(name, values.T, strict=True)))
    elif name:
        data[name] = values


def write(folder, files):
    for name, dataset in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        dataset.save(folder / name)


def ahmedml(root, n=2, body=None):
    flow = Solved(1, body=body or ahmed())
    files = {
        f"ahmed_{n}.stl": flow.cad(),
        f"boundary_{n}.vtp": flow.surface("pMean", "wallShearStressMean"),
        f"volume_{n}.vtu": flow.volume("UMean", "pMean"),
    }
    write(root / f"run_{n}", files)
    return flow


def drivaerml(root):
    flow, folder = Solved(38.889), root / "run_2"
    files = {
        "drivaer_2.stl": flow.cad(),
        "boundary_2.vtp": flow.surface("pMeanTrim", "wallShearStressMeanTrim"),
        "whole.vtu": flow.volume("UMeanTrim", "pMeanTrim"),
    }
    write(folder, files)
    whole = (folder / "whole.vtu").read_bytes()
    (folder / "whole.vtu").unlink()
    (folder / "volume_2.vtu.00.part").write_bytes(whole[:5000])
    (folder / "volume_2.vtu.01.part").write_bytes(whole[5000:])
    return flow


def windsorml(root):
    flow = Solved(40, 1.31, 37330.4, shear_sign=1, axes=("+x", "+y"), yaw=2.5)
    surface = flow.surface("cpavg", ("cfxavg", "cfyavg", "cfzavg"), on_cells=False, q=1)
    files = {
        "windsor_0.stl": flow.cad(),
        "boundary_0.vtu": surface.cast_to_unstructured_grid(),
        "volume_0.vtu": flow.volume(tuple(f"velocity{axis}avg" for axis in "xyz"), "pressureavg"),
    }
    write(root / "run_0", files)
    return flow


def shapenetcar(root):
    flow = Solved(20, axes=("+z", "+y"))
    surface = flow.surface("point_scalars", on_cells=False).cast_to_unstructured_grid()
    # Some of its points belong to no cell.
    grid = pv.UnstructuredGrid(
        surface.cells, surface.celltypes, np.vstack([surface.points, np.full((5, 3), 9.0)])
    )
    grid["point_scalars"] = [*surface["point_scalars"], *[0] * 5]
    files = {
        "quadpress_smpl.vtk": grid,
        "hexvelo_smpl.vtk": flow.volume("point_vectors", on_cells=False),
    }
    write(root / "mlcfd_data/training_data/param0/1a2b", files)
    return flow


def shift_suv(root):
    flow = Solved(31.2928, 1.225, 101325, shear_sign=1)
    surface = flow.surface("pressure_average", "wall_shear_stress_average")
    surface["pressure"] = 0 * surface["pressure_average"]
    files = {
        "merged_surfaces.stl": flow.cad(),
        "merged_surfaces.vtp": surface,
        "merged_volumes.vtu": flow.volume("velocity_average", "pressure_average", on_cells=False),
    }
    write(root / "AeroSUV_full_scale_estate_transient/run_00003", files)
    return flow


def shift_wing(root, n=1, alpha=3.0, in_radians=False, span=1.5):
    flow = Solved(250, 0.38, 23800, alpha=alpha, body=wing(span))
    folder = root / f"OnShape_luminary_crm_version001/sample_{n:06}"
    files = {
        "merged_surfaces.stl": flow.cad(),
        "merged_surfaces.vtp": flow.surface("Pressure (Pa)", "Wall Shear Stress (N/m²)"),
        "merged_volumes.vtu": flow.volume("Velocity (m/s)", "Pressure (Pa)", on_cells=False),
    }
    write(folder, files)
    stated = {"mach": 0.85, "stream_velocity": 250, "air_density": 0.38, "pressure": 23800}
    stated["alpha"] = np.radians(alpha) if in_radians else alpha
    (folder / "params.json").write_text(json.dumps(stated))
    return flow


def drivaernet(root):
    flow, name = Solved(30), "DrivAer_E_S_WW_WM_075.vtk"
    shear = flow.surface("p", "wallShearStress", on_cells=False)
    order = np.random.default_rng(0).permutation(shear.n_points)
    shuffled = pv.PolyData(shear.points[order])
    shuffled["wallShearStress"] = shear["wallShearStress"][order]
    pressure = flow.surface("p", on_cells=False)
    mixed = np.array(pressure.regular_faces)
    mixed[::3] = mixed[::3, ::-1]
    pressure.regular_faces = mixed
    files = {
        f"PressureVTK/E_S_WW_WM/{name}": pressure,
        f"WallShearStressVTK_Updated/E_S_WW_WM/{name}": shuffled,
        f"CFD/E_S_WW_WM_part1/{name}": flow.volume("U", "p", on_cells=False),
    }
    write(root, files)
    return flow
