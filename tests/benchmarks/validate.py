"""The model card's table: a model against held-out cases and other people's results.

python tests/benchmarks/validate.py SAMPLES [--model FILE | --tunnel RESOLUTION]

docs/model-card.md lists what the SAMPLES folder holds.
"""

import argparse
import csv
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pyvista as pv
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import imsave
from scipy.stats import spearmanr

from smart_core import Surrogate, assets
from smart_core.analysis.interpolation import Interpolator
from smart_core.analysis.metrics import describe_errors, relative_l2
from smart_core.conditions import Conditions
from smart_core.data.store import CaseStore
from smart_core.geometry import sampling
from smart_core.geometry.body import Geometry
from smart_core.geometry.placement import Placement, PlacementOptions
from smart_core.geometry.polydata import symmetrised
from smart_core.geometry.shapes import Mesh
from smart_core.model.trained import REAL_VEHICLES
from smart_core.study.differences import field_errors
from smart_core.study.pictures import flow_figure
from smart_core.study.table import SOLVER_NOISE
from smart_core.training.evaluation import POINTS, score, summarise
from smart_core.truth import solved_flow
from smart_core.tunnel.campaign import fully_sampled, plan
from smart_core.tunnel.solver import solve
from smart_core.vehicles.bluff import BluffDesign, build_bluff
from smart_core.vehicles.catalogue import vehicle

AHMEDML_AREA = 0.112032
AHMEDML_WIND = Conditions(speed=1, density=1, viscosity=3.75e-7)
AS_SAVED = PlacementOptions()
VEHICLES = ("saloon.stl", "shapenet_car.stl", "CesiumMilkTruck.glb")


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
        f"AhmedML's {len(ours)} bodies: Cd Spearman {spearmanr(ours, des).statistic:.3f}, "
        f"mean error {np.abs(ours / des - 1).mean():.1%}, bias {(ours / des - 1).mean():+.1%}"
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
    print(f"ShapeNet car: pressure correlation {np.corrcoef(predicted, published['p'])[0, 1]:.3f}")


def symmetric_vehicle(path, surrogate):
    """One side and its image, which solve in a third of the time. A folder is a vehicle's parts."""
    whole = surrogate.prepare(sorted(path.iterdir()) if path.is_dir() else path, AS_SAVED)
    mesh = symmetrised(Mesh(whole.mesh.vertices * whole.placement.length, whole.mesh.faces))
    return Geometry.prepare(path.name, mesh, Placement.fit(mesh.bounds, "m", "+x", "+z", None))


def vehicles_against_tunnel(vehicles, surrogate, store):
    """Returns their mean errors."""
    rows = []
    for geometry in vehicles:
        flow, name = surrogate.flow(geometry, Conditions()), Path(geometry.name).stem
        if name not in store:
            store.add(replace(solve(flow.geometry, flow.conditions), name=name))
        truth = solved_flow(store.read(name))
        errors, (low, high) = field_errors(flow, truth), flow.interval("cd")
        print(
            f"{name}: Cp error {errors['cp']:.1%}, velocity {errors['velocity']:.1%}; "
            f"Cd {flow.cd:.3f} ({low:.3f} to {high:.3f}), tunnel {truth.cd:.3f}; "
            f"Cl {flow.cl:.2f}, tunnel {truth.cl:.2f}; {flow.trust.level}"
        )
        rows.append((errors["cp"], errors["velocity"], abs(flow.cd / truth.cd - 1)))
    means = zip(("cp", "velocity", "cd"), np.mean(rows, axis=0).tolist(), strict=True)
    return {"cases": len(rows), **dict(means)}


def sampling_noise(surrogate, paths):
    def cd(path, skipped):
        with patch.object(sampling, "_r2", lambda order, r2=sampling._r2: r2(order + skipped)):
            return surrogate.predict(path).cd

    for path in paths:
        spread = np.std([cd(path, 100_003 * draw) for draw in range(8)], ddof=1)
        print(f"{path.name}: over eight samples of its surface, Cd deviates by {spread:.4f}")


def held_out(surrogate, cases):
    model = surrogate.model
    scores = [score(model, fully_sampled(case.leading(POINTS))) for case in cases]
    for title, some in (
        ("", scores),
        (" at standard resolution", [s for s in scores if s.is_fine]),
    ):
        errors = summarise(some, model.margins)
        print(
            f"{len(some)} test cases{title}: {describe_errors(errors)}, R² {errors['cd_r2']:.3f}; "
            f"intervals hold {errors['cd_covered']:.0%} of Cd and {errors['cl_covered']:.0%} of Cl"
        )


def pairs(surrogate, cases):
    """From the meshes, as in the viewer: a variant takes its baseline's placement."""
    plans = {case: plan(int(case.name.removeprefix("case-"))) for case in cases}
    bases = {p.shape: case for case, p in plans.items() if not p.slot.variant}
    changes = []
    for case, planned in plans.items():
        if planned.slot.variant and planned.shape in bases:
            base = bases[planned.shape]
            if abs(solved := case.forces.cd - base.forces.cd) > SOLVER_NOISE[1]:
                meshes = [vehicle(planned.shape, n).mesh for n in (0, planned.slot.variant)]
                placement = Placement.fit(meshes[0].bounds, "m", "+x", "+z", None)
                bodies = (Geometry.prepare(case.name, mesh, placement) for mesh in meshes)
                first, second = (surrogate.flow(body, base.conditions).cd for body in bodies)
                changes.append((second - first, solved, first))
    predicted, solved, drag = np.array(changes).T
    right = predicted * solved > 0
    called = np.abs(predicted) > surrogate.model.held_out_errors["cd_change"] * drag
    print(
        f"{len(changes)} pairs that differ by over {SOLVER_NOISE[1]} in Cd: the right sign in "
        f"{right.sum()} ({right.mean():.0%}); {right[called].sum()} of the {called.sum()} that are "
        "not too close to call"
    )


def draw(surrogate, corpus, path):
    truth = solved_flow(corpus.read(assets.case_name(0)))
    flow = surrogate.flow(truth.geometry, truth.conditions)
    rows = []
    for title, figure in (
        ("SMART prediction", flow_figure(flow)),
        (f"Ground truth: {truth.field.origin}", flow_figure(truth)),
        ("Prediction less CFD", flow_figure(flow, truth)),
    ):
        figure.suptitle(title, x=0.01, ha="left", fontweight="bold")
        figure.set_dpi(78)
        FigureCanvasAgg(figure).draw()
        rows.append(np.array(figure.canvas.buffer_rgba()))
    imsave(path, np.vstack(rows))


def tunnel(resolution):
    return lambda geometry, wind: solved_flow(solve(geometry, wind, resolution), geometry)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--tunnel", choices=["coarse", "standard"], help="judge the solver instead")
    parser.add_argument("--vehicles", type=Path, nargs="+", default=[], help="solve these too")
    parser.add_argument("--solved", type=Path, help="keep the vehicles' CFD in this store")
    parser.add_argument(
        "--record", type=Path, help="copy the model here, with the vehicles' errors"
    )
    parser.add_argument("--picture", type=Path, help="draw a held-out case to this PNG")
    arguments = parser.parse_args()
    samples, surrogate = arguments.samples, Surrogate.load(arguments.model)
    flow_of = tunnel(arguments.tunnel) if arguments.tunnel else surrogate.flow
    ahmedml_surfaces(samples / "ahmedml", surrogate, flow_of)
    measured_wake(samples / "ahmed-experiment", surrogate, flow_of)
    if arguments.tunnel:
        return
    shapenet_pressure(samples / "vehicles", surrogate, flow_of)
    saloon = surrogate.predict(assets.EXAMPLES / "saloon.ply")
    print(f"A saloon with wheels and a smooth floor: Cd {saloon.cd:.3f}")
    vehicles = [surrogate.prepare(samples / "vehicles" / name, AS_SAVED) for name in VEHICLES]
    with TemporaryDirectory() as scratch:
        solved = CaseStore(arguments.solved or scratch)
        vehicles_against_tunnel(vehicles, surrogate, solved)
        if vehicles := [symmetric_vehicle(path, surrogate) for path in arguments.vehicles]:
            errors = vehicles_against_tunnel(vehicles, surrogate, solved)
            print(f"Those {len(vehicles)} vehicles: {describe_errors(errors)}")
            surrogate.model.errors[REAL_VEHICLES] = errors
    if arguments.record:
        surrogate.model.save(arguments.record)
    sampling_noise(
        surrogate, [*sorted(assets.EXAMPLES.glob("*.ply")), samples / "vehicles" / "saloon.stl"]
    )
    corpus = CaseStore(assets.CORPUS)
    tests = [case for case in corpus.files() if case.split == "test"]
    held_out(surrogate, tests)
    pairs(surrogate, tests)
    ahmedml_table(samples / "ahmedml", flow_of)
    if arguments.picture:
        draw(surrogate, corpus, arguments.picture)


if __name__ == "__main__":
    main()
