"""From a CAD file to answers, through the API and the command."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
import trimesh
from scipy.spatial import KDTree

from smart_core import Surrogate
from smart_core.analysis.box import WHOLE_CAR, preset_boxes
from smart_core.analysis.streamlines import FINE, SLOW, Detail, find_seeds, trace
from smart_core.geometry.polydata import decimated, from_polydata, to_polydata, write_mesh
from smart_core.model.config import PAPER_PRESETS
from smart_core.model.field import PredictedField
from smart_core.vehicles.catalogue import vehicle
from tests.benchmarks.speed.decoding import tensor
from tests.benchmarks.speed.timing import medians

ANSWERS = 50_000
_FOLDER = TemporaryDirectory()


@cache
def car(triangles, number=20_012):
    """An STL of a generated car that nothing was trained or tuned on."""
    splits = 2 if triangles > 10**6 else 0
    mesh = decimated(vehicle(number).mesh, triangles // 4**splits)
    if splits:
        mesh = from_polydata(to_polydata(mesh).subdivide(splits))
    path = Path(_FOLDER.name) / f"car-{number}-{len(mesh.faces)}.stl"
    write_mesh(mesh, path)
    return path


def command(*arguments):
    """Seconds, and peak memory in GB."""
    start = time.perf_counter()
    program = Path(sys.executable).with_name("smart-predict")
    # Through a small parent, or the peak would count this process's own memory at the fork.
    script = (
        "import resource, subprocess, sys; subprocess.check_call(sys.argv[1:]); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, program, *map(str, arguments)])
    return time.perf_counter() - start, int(output.split()[-1]) / 1e6


@torch.inference_mode()
def file_times(baseline):
    surrogate, peer = Surrogate.load(), baseline(PAPER_PRESETS["paper-car"])
    for triangles in (10_000, 100_000, 2_500_000):
        path = car(triangles)
        geometry = surrogate.predict(path).geometry
        box = preset_boxes(geometry.mesh.bounds)[WHOLE_CAR]
        air = box.low + box.size * np.random.default_rng(0).random(
            (ANSWERS - len(geometry.sample), 3)
        )
        queries = tensor(np.concatenate([geometry.sample.points, air]))

        def ours(path=path, air=geometry.placement.to_file(air)):  # noqa: B008
            flow = surrogate.predict(path)
            return flow.surface, flow.velocity(air)

        def theirs(path=path, queries=queries):
            vertices = trimesh.load_mesh(path, process=False).vertices
            chosen = np.random.default_rng(0).choice(len(vertices), 65536)
            return peer.decoder(tensor(vertices[chosen]), tensor([]))(queries)

        # The peer's time hardly depends on the mesh, so it is timed less often.
        taken = medians({"ours": ours})["ours"], medians({"theirs": theirs}, 1)["theirs"]
        seconds, memory = command(path)
        print(
            f"{triangles:,} triangles to {ANSWERS:,} answers: {taken[0]:.2f} s, {peer.name} "
            f"{taken[1]:.1f} s ({taken[1] / taken[0]:.1f} times); "
            f"smart-predict {seconds:.1f} s and {memory:.2f} GB"
        )


def streamline_error(baseline):
    """The window's streamlines against ones of eight times as many steps, in float32."""
    surrogate, finest = Surrogate.load(), Detail(8 * FINE.steps_across)
    for number in (20_012, 20_011, 20_014):
        flow = surrogate.predict(car(100_000, number))
        geometry = flow.geometry
        parameters = flow.conditions.parameters(geometry.placement.length)
        field = PredictedField(surrogate.model, geometry.sample, parameters, torch.float32)
        box = preset_boxes(geometry.mesh.bounds)[WHOLE_CAR]
        seeds = find_seeds(flow, box, seeding="rake")
        shown, exact = (
            lines_of(trace(each, box, seeds, steps))
            for each, steps in ((flow, FINE), (replace(flow, field=field), finest))
        )
        # Lines that meet slow air are in the recirculation.
        gaps = [
            KDTree(theirs[:, :3]).query(ours[:, :3])[0].max()
            for ours, theirs in zip(shown, exact, strict=True)
            if theirs[:, 4].min() > SLOW
        ]
        print(
            f"{len(gaps)} streamlines of car {number}: the median strays {np.median(gaps):.2%} of "
            f"its length, and {np.greater(gaps, 0.01).sum()} stray over 1%"
        )


def lines_of(traced):
    return np.split(np.hstack([traced.points, traced.values]), traced.lengths.cumsum()[:-1])


def streaming(baseline):
    for points in (1_000_000, 50_000_000):
        with TemporaryDirectory() as folder:
            seconds, memory = command(car(100_000), "--out", folder, "--points", points)
            size = sum(map(os.path.getsize, Path(folder).glob("*.vti"))) / 1e9
        print(f"{points:,} points to a {size:.2f} GB file: {seconds:.0f} s in {memory:.2f} GB")
