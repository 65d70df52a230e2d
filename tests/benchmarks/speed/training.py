"""The time of a training step."""

from dataclasses import replace
from itertools import count as count_up
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from smart_core import assets
from smart_core.analysis.metrics import describe_errors
from smart_core.data.case_file import CaseFile
from smart_core.data.store import CaseStore
from smart_core.model.trained import TrainedModel
from smart_core.training.batches import Batch, Batches
from smart_core.training.optimiser import Optimiser
from smart_core.training.options import Options
from smart_core.training.processes import Processes
from smart_core.training.recipes import PRESETS
from smart_core.training.run import RunFolder
from smart_core.training.splits import split_cases
from smart_core.training.trainer import Trainer
from tests.benchmarks.speed.decoding import paper_model
from tests.benchmarks.speed.timing import DEVICE, medians

ON_GPU = DEVICE.type == "cuda"
STEPS = 10 if ON_GPU else 1


def random_batch(config, surface, volume):
    sizes = (
        (config.geometry_points, 3),
        (config.parameters,),
        (surface + volume, 3),
        *((surface, 4), (surface,), (volume, 4)),
    )
    return Batch(*(torch.rand(1, *size, device=DEVICE) for size in sizes))


def step_times(baseline, presets=("paper-car", "paper-ahmed")):
    for name in presets if ON_GPU else presets[:1]:
        recipe = PRESETS[name]
        peer = baseline(recipe.model)
        batch = random_batch(recipe.model, recipe.surface_queries, recipe.volume_queries)
        steppers = {peer.name: peer.stepper(recipe)}
        for label, compiled in (("ours", False), ("ours, compiled into a CUDA graph", True))[
            : 1 + ON_GPU
        ]:
            model = paper_model(recipe.model, peer.weights())
            optimiser = Optimiser(model, recipe, Processes(), compiled)
            steppers[label] = lambda batch, optimiser=optimiser: optimiser.step(batch, 0.5)
        work = {
            label: lambda step=step, batch=batch: [step(batch) for _ in range(STEPS)]
            for label, step in steppers.items()
        }
        seconds = medians(work, 3 if ON_GPU else 1)
        for label, taken in seconds.items():
            ratio = seconds[peer.name] / taken
            print(f"A step of {name}, {label}: {1000 * taken / STEPS:.1f} ms ({ratio:.2f} times)")


def time_to_error(minutes):
    """The paper's car model and recipe on the corpus, then ours in the same time and in less."""
    minutes = minutes or (10 if ON_GPU else 60)
    splits = split_cases(CaseStore(assets.CORPUS).files())
    # The paper's model takes seconds to judge one case on a CPU, so a few of them must do.
    splits = {"train": splits["train"], "test": splits["test"][: None if ON_GPU else 12]}
    for preset, share in (("paper-car", 1), ("fast", 1 / 5), ("fast", 1 / 25)):
        with TemporaryDirectory() as folder:
            options = Options(preset=preset, minutes=minutes * share)
            model = Trainer(splits, options, RunFolder(Path(folder))).train()
        print(
            f"{preset}, {options.minutes:.3g} min, {model.training['steps']} steps: "
            f"test error {describe_errors(model.errors['test'])}"
        )


def draw_times(baseline):
    """From a case of 50 million points, beside one of 100,000. Needs 2 GB of disk."""
    model, small = TrainedModel.load(assets.MODEL), CaseStore(assets.CORPUS).read("case-0027")
    model.network.to(DEVICE)
    with TemporaryDirectory() as folder:
        store, work = CaseStore(Path(folder)), {}
        for count in (100_000, 50_000_000):
            points, values = (
                np.resize(a, (count, a.shape[1])) for a in (small.volume_points, small.volume)
            )
            store.add(replace(small, name=str(count), volume_points=points, volume=values))
            cases = [CaseFile(store.path(str(count)))]
            batches, steps = Batches(cases, model, PRESETS["fast"], 0, Processes()), count_up()
            work[count] = lambda batches=batches, steps=steps: batches.draw(next(steps))
        for count, seconds in medians(work, 25).items():
            print(f"A batch from a case of {count:,} points: {1000 * seconds:.1f} ms")
