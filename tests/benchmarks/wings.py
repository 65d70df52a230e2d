"""A small free-air wing set from OpenFOAM, saved as a team might: STL, VTP, VTU and a TOML file.

python tests/benchmarks/wings.py FOLDER, then smart-train FOLDER
"""

import json
import sys
from pathlib import Path

import numpy as np
import pyvista as pv
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from smart_core.analysis.interpolation import Interpolator
from smart_core.conditions import Conditions
from smart_core.geometry.body import Geometry
from smart_core.geometry.placement import Placement
from smart_core.geometry.polydata import to_polydata
from smart_core.geometry.shapes import Mesh, oriented
from smart_core.tunnel.solver import solve

ANGLES = np.linspace(-2, 9, 12)
SPEED = 40.0
HEIGHT = 1.3  # chords above the tunnel's floor, which is then all but free air
DESCRIPTION = f"""name = "Low-aspect wings"
solver = "OpenFOAM simpleFoam"
surface = "{{case}}/surface.vtp"
geometry = "{{case}}/wing.stl"
volume = "{{case}}/volume.vtu"
parameters_file = "{{case}}/flow.json"
pressure_unit = "kinematic"
speed = {SPEED}
alpha = "angle"
units = "m"
free_air = true
"""


def wing(thickness, span, taper):
    """Of NACA's symmetric sections, with a root chord of 1 m."""
    x = (1 - np.cos(np.linspace(0, np.pi, 40))) / 2
    half = 5 * thickness * (0.2969 * x**0.5 + np.polyval([-0.1015, 0.2843, -0.3516, -0.126, 0], x))
    root = np.concatenate([np.column_stack([x, 0 * x, side * half]) for side in (1, -1)])
    tips = [root * taper + [1 - taper, side * span / 2, 0] for side in (1, -1)]
    vertices = np.concatenate([root, *tips])
    return to_polydata(Mesh(vertices, ConvexHull(vertices).simplices)).clean()


def solve_wing(shape, angle, folder):
    """The tunnel's wind is level, so the wing is pitched, and the result is turned back."""
    pitch = Rotation.from_euler("y", angle, degrees=True).as_matrix()
    lift = np.array([0, 0, HEIGHT])
    shape = shape.compute_normals(auto_orient_normals=True, point_normals=False)
    mesh = Mesh(shape.points @ pitch.T + lift, np.array(shape.regular_faces))
    placement = Placement.fit(mesh.bounds, "m", "+x", "+z", None)
    case = solve(Geometry.prepare("wing", mesh, placement), Conditions(SPEED), "coarse")
    surface = shape.subdivide_adaptive(max_edge_len=0.02, max_tri_area=1.0)
    centres = placement.to_body(surface.cell_centers().points @ pitch.T + lift)
    known = Interpolator(oriented(case.wall.points, case.wall.normals), case.surface)
    values = known(oriented(centres, surface.cell_data.pop("Normals") @ pitch.T)) * SPEED**2 / 2
    surface.cell_data.update({"p": values[:, 0], "wallShearStress": -values[:, 1:] @ pitch})
    air = pv.PolyData((placement.to_file(case.volume_points) - lift) @ pitch)
    air.point_data.update(
        {"p": case.volume[:, 0] * SPEED**2 / 2, "U": case.volume[:, 1:] @ pitch * SPEED}
    )
    folder.mkdir(parents=True, exist_ok=True)
    shape.save(folder / "wing.stl")
    air.cast_to_unstructured_grid().save(folder / "volume.vtu")
    (folder / "flow.json").write_text(json.dumps({"angle": angle}))
    surface.save(folder / "surface.vtp")


def main(target):
    random = np.random.default_rng(0)
    for number, angle in enumerate(random.permutation(ANGLES)):
        shape = wing(*random.uniform([0.12, 1.0, 0.6], [0.18, 1.4, 0.9]))
        if not (Path(target) / f"wing-{number}" / "surface.vtp").exists():
            solve_wing(shape, float(angle), Path(target) / f"wing-{number}")
    (Path(target) / "dataset.toml").write_text(DESCRIPTION)


if __name__ == "__main__":
    main(*sys.argv[1:])
