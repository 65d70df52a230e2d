"""The model, or the tunnel, against results that this project did not make.

python tests/benchmarks/validate.py SAMPLES [--model FILE | --tunnel RESOLUTION]

docs/model.md lists what the SAMPLES folder holds.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
import pyvista as pv
from scipy.stats import spearmanr

from smart_core import Surrogate
from smart_core.analysis.interpolation import Interpolator
from smart_core.analysis.metrics import relative_l2
from smart_core.conditions import Conditions
from smart_core.geometry.body import Geometry
from smart_core.geometry.placement import Placement, PlacementOptions
from smart_core.truth import solved_flow
from smart_core.tunnel.solver import solve
from smart_core.vehicles.bluff import BluffDesign, build_bluff

AHMEDML_AREA = 0.112032
# Air at this speed has the Reynolds number of AhmedML's 1 m/s and 3.75e-7 m²/s.
AHMEDML_WIND = Conditions(speed=1 / 3.75e-7 / Conditions(speed=1).reynolds(1))
AS_SAVED = PlacementOptions()


def table(path):
    with path.open(encoding="utf-8") as file:
        rows = csv.DictReader(file, skipinitialspace=True)
        return {int(row["run"]): {key: float(row[key]) for key in row} for row in rows}


def cp_at(flow, points):
    sample = flow.geometry.sample
    return Interpolator(sample.points, flow.surface)(flow.geometry.placement.to_body(points))[:, 0]


def ahmedml_cd(flow):
    return flow.cd * flow.geometry.frontal_area / AHMEDML_AREA


def ahmedml_surfaces(folder, surrogate, flow_of):
    forces = table(folder / "force_mom_all.csv")
    for run in (1, 2, 3):
        geometry = surrogate.prepare(folder / f"run_{run}" / f"ahmed_{run}.stl", AS_SAVED)
        flow = flow_of(geometry, AHMEDML_WIND)
        des = pv.read(folder / f"run_{run}" / f"boundary_{run}.vtp").point_data_to_cell_data()
        predicted = cp_at(flow, des.cell_centers().points)
        error = relative_l2(predicted, 2 * des["pMean"], des.compute_cell_sizes()["Area"])
        peak = flow.surface[:, 0].argmax()
        heights = np.linspace(*geometry.mesh.bounds[:, 2], 20)
        wake = flow.volume(np.array([(1.08, 0, z) for z in heights]))
        print(
            f"AhmedML run {run}: area-weighted Cp error {error:.1%}; "
            f"Cd {ahmedml_cd(flow):.3f}, DES {forces[run]['cd']:.3f}; "
            f"peak Cp {flow.surface[peak, 0]:.2f} at x/L {geometry.sample.points[peak, 0]:z.3f}; "
            f"lowest u/U in the wake {wake[:, 1].min():.2f}"
        )


def ahmedml_table(folder, flow_of):
    forces, predicted = table(folder / "force_mom_all.csv"), {}
    for run, row in table(folder / "geo_parameters_all.csv").items():
        sizes = ("body-length", "body-height", "body-width")
        slant = ("slant-angle-length", "slant-angle-height")
        millimetres = [*map(row.get, sizes), row["front-arc-diameter"] / 2, *map(row.get, slant)]
        mesh = build_bluff(BluffDesign(*np.divide(millimetres, 1000)))
        geometry = Geometry.prepare(
            str(run), mesh, Placement.fit(mesh.bounds, "m", "+x", "+z", None)
        )
        predicted[run] = ahmedml_cd(flow_of(geometry, AHMEDML_WIND))
    ours, des = np.array([(cd, forces[run]["cd"]) for run, cd in predicted.items()]).T
    print(
        f"AhmedML's {len(ours)} bodies: Cd Spearman {spearmanr(ours, des).statistic:.2f}, "
        f"mean error {np.abs(ours / des - 1).mean():.1%}"
    )


def measured_wake(folder, surrogate, flow_of):
    geometry = surrogate.prepare(folder / "ahmed_25deg.stl", AS_SAVED)
    flow = flow_of(geometry, Conditions(speed=40))
    for name, label, nearest in (("xp080-yz", "at 80 mm", 80), ("y000-whole", "from 200 mm", 200)):
        lines = (folder / f"ahmed-25-{name}.dat").read_text(encoding="latin-1").splitlines()
        rows = np.array([line.split()[:6] for line in lines if _is_row(line)], dtype=float)
        rows = rows[rows[:, 0] >= nearest]
        error = flow.velocity(rows[:, :3] + [944, 0, 0]) - rows[:, 3:]
        rms = np.sqrt((error**2).sum(axis=1).mean()) / 40
        print(f"Measured Ahmed wake {label}: RMS velocity error {rms:.1%} of the free stream")


def _is_row(line):
    words = line.split()
    return len(words) >= 6 and words[0].lstrip("-")[:1].isdigit()


def shapenet_pressure(folder, surrogate, flow_of):
    geometry = surrogate.prepare(folder / "shapenet_car.stl", AS_SAVED)
    published = pv.read(folder / "shapenet_car.vtp")
    if "p" in published.cell_data:
        published = published.cell_centers()
    predicted = cp_at(flow_of(geometry, Conditions(speed=20)), published.points)
    print(f"ShapeNet car: pressure correlation {np.corrcoef(predicted, published['p'])[0, 1]:.2f}")


def vehicles_against_tunnel(folder, surrogate):
    for name in ("saloon.stl", "shapenet_car.stl", "CesiumMilkTruck.glb"):
        flow = surrogate.predict(folder / name)
        truth = tunnel("standard")(flow.geometry, flow.conditions)
        print(
            f"{name}: Cp error {relative_l2(flow.surface[:, 0], truth.surface[:, 0]):.1%}; "
            f"Cd {flow.cd:.3f}, tunnel {truth.cd:.3f}; Cl {flow.cl:.2f}, tunnel {truth.cl:.2f}"
        )


def tunnel(resolution):
    def flow_of(geometry, conditions):
        reynolds = conditions.reynolds(geometry.placement.length)
        case = solve(geometry, conditions.yaw, reynolds, resolution)
        return solved_flow(case, geometry, conditions)

    return flow_of


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--tunnel", choices=["coarse", "standard"], help="judge the solver instead")
    parser.add_argument("--vehicles", action="store_true", help="also solve the sample vehicles")
    arguments = parser.parse_args()
    samples, surrogate = arguments.samples, Surrogate.load(arguments.model)
    flow_of = tunnel(arguments.tunnel) if arguments.tunnel else surrogate.flow
    ahmedml_surfaces(samples / "ahmedml", surrogate, flow_of)
    measured_wake(samples / "ahmed-experiment", surrogate, flow_of)
    if not arguments.tunnel:
        shapenet_pressure(samples / "vehicles", surrogate, flow_of)
        ahmedml_table(samples / "ahmedml", flow_of)
    if arguments.vehicles:
        vehicles_against_tunnel(samples / "vehicles", surrogate)


if __name__ == "__main__":
    main()
