"""Ten cases of a family that the bundled model never saw: fine-tuned, against from scratch.

python tests/benchmarks/fine_tuning.py FOLDER [--solve-only]
"""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from smart_core.conditions import Conditions
from smart_core.data.store import CaseStore
from smart_core.geometry.body import Geometry
from smart_core.geometry.placement import Placement
from smart_core.geometry.shapes import Mesh
from smart_core.tunnel.campaign import HELD_OUT_THINNED
from smart_core.tunnel.solver import solve
from smart_core.vehicles.solids import Grid, unite

SPLITS = ["train"] * 10 + ["validation"] * 2 + ["test"] * 5
STEPS = 600


def tractor_and_trailer(random):
    """A cab, a gap and a tall box on a chassis: no training shape has two bodies in line."""
    side, top, cab, gap, roof, radius = random.uniform(
        [0.1, 0.27, 0.15, 0.05, 0.19, 0.015], [0.14, 0.35, 0.22, 0.13, 0.27, 0.045]
    )
    grid = Grid(0.18, 0.4, 0.004)

    def box(x, half_width, z, rounding):
        halves = np.ptp(x) / 2, half_width, np.ptp(z) / 2
        return grid.box((np.mean(x), 0, np.mean(z)), halves, rounding)

    solid = unite(
        box((0, cab), 0.95 * side, (0.03, roof), radius),
        box((cab + gap, 1), side, (0.085, top), radius / 3),
    )
    solid = unite(solid, box((0.1, 0.95), 0.55 * side, (0.04, 0.1), 0.01))
    mesh = grid.surface(solid)
    return Mesh(mesh.vertices * 12, mesh.faces)


def main(folder, solve_only=None):
    store = CaseStore(Path(folder) / "cases")
    for number, split in enumerate(SPLITS):
        if (name := f"lorry-{number:02}") not in store:
            mesh = tractor_and_trailer(np.random.default_rng(number))
            geometry = Geometry.prepare(
                name, mesh, Placement.fit(mesh.bounds, "m", "+x", "+z", None)
            )
            case = solve(geometry, Conditions(25), "coarse").thinned(*HELD_OUT_THINNED)
            store.add(replace(case, split=split, mesh=None), compact=True)
    if solve_only:
        return
    commands = Path(sys.executable).parent
    print("The bundled model as it is:", flush=True)
    subprocess.run([commands / "smart-eval", store.folder, "--protocol", "full"], check=True)
    for name, options in (("fine-tuned", ["--from", "bundled"]), ("from-scratch", [])):
        print(f"\n{name}:", flush=True)
        options += ["--steps", str(STEPS), "--out", Path(folder) / name, "--resume"]
        subprocess.run([commands / "smart-train", store.folder, *options], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
