"""A training run, from cases to a model with its measured errors."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
import torch

from smart_core.data.case import Case
from smart_core.errors import SmartError
from smart_core.geometry.atlas import Atlas, outline
from smart_core.model.hardware import best_device
from smart_core.model.network import Smart
from smart_core.model.trained import VOLUME, TrainedModel
from smart_core.training.batches import Batches, fit_normalisation
from smart_core.training.evaluation import evaluate
from smart_core.training.optimiser import Optimiser
from smart_core.training.recipes import Recipe

VALIDATIONS = 5
HELD_OUT_EVERY = 10


@dataclass(frozen=True)
class Budget:
    """A number of steps, which gives a repeatable run, or else minutes."""

    minutes: float = 10.0
    steps: int | None = None

    def __post_init__(self) -> None:
        if not 0 < self.minutes < math.inf:
            raise SmartError(f"minutes must be a positive number, not {self.minutes}")
        if self.steps is not None and self.steps < 1:
            raise SmartError(f"steps must be at least 1, not {self.steps}")

    def share_used(self, steps: int, seconds: float) -> float:
        return steps / self.steps if self.steps else seconds / (60 * self.minutes)


@dataclass(frozen=True)
class Status:
    stage: str
    done: float
    loss: float | None = None
    validation: dict[str, float] | None = None


def split_cases(cases: Sequence[Case]) -> dict[str, list[Case]]:
    """By each case's own split. A store that holds nothing out gives every tenth to validation."""
    if len(cases) > 1 and all(case.split == "train" for case in cases):
        cases = [
            replace(case, split="validation") if index % HELD_OUT_EVERY == 1 else case
            for index, case in enumerate(cases)
        ]
    splits: dict[str, list[Case]] = {}
    for case in cases:
        splits.setdefault(case.split, []).append(case)
    if "train" not in splits:
        raise SmartError("there is no case to train on: all are held out")
    return splits


def train(
    cases: Sequence[Case],
    recipe: Recipe,
    budget: Budget,
    seed: int = 0,
    report: Callable[[Status], None] = lambda status: None,
) -> TrainedModel:
    splits = split_cases(cases)
    torch.manual_seed(seed)
    model = _untrained_model(splits["train"], recipe)
    batches = Batches(model, recipe, seed)
    for index, case in enumerate(splits["train"]):
        report(Status("Preparing", index / len(splits["train"])))
        batches.add(case)

    optimiser = Optimiser(model.network, recipe)
    steps, validations, validation, start = 0, 1, None, time.monotonic()
    while (done := budget.share_used(steps, time.monotonic() - start)) < 1:
        loss = optimiser.step(batches.draw(), done)
        steps += 1
        if "validation" in splits and done > validations / VALIDATIONS:
            validation = evaluate(model, splits["validation"])
            validations = int(done * VALIDATIONS) + 1
        report(Status("Training", done, loss, validation))

    report(Status("Evaluating", 1))
    model.errors = {name: evaluate(model, held) for name, held in splits.items() if name != "train"}
    model.training = {
        "recipe": {name: value for name, value in asdict(recipe).items() if name != "model"},
        "steps": steps,
        "seed": seed,
        "solvers": sorted({case.source["solver"] for case in splits["train"]}),
        "cases": {name: [case.name for case in members] for name, members in splits.items()},
    }
    return model


def _untrained_model(cases: Sequence[Case], recipe: Recipe) -> TrainedModel:
    normalisation = fit_normalisation(cases)
    config = replace(
        recipe.model, parameters=len(normalisation.parameter_ranges), channels=VOLUME.stop
    )
    atlas = Atlas(
        np.array([outline(case.sample.points) for case in cases]),
        np.array([case.length for case in cases]),
    )
    return TrainedModel(Smart(config).to(best_device()), normalisation, atlas)
