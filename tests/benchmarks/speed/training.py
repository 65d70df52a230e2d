"""The time of a training step."""

import torch

from smart_core.training.batches import Batch
from smart_core.training.optimiser import Optimiser
from smart_core.training.processes import Processes
from smart_core.training.recipes import PRESETS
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
        for label, compiled in (("ours", False), ("ours, compiled", True))[: 1 + ON_GPU]:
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
