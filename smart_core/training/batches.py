"""Cases as tensors, and random batches of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from smart_core.conditions import free_stream
from smart_core.data.case import CHANNEL_MIRROR, Case
from smart_core.model.features import INPUT_MIRROR, input_maker
from smart_core.model.trained import SURFACE, VOLUME, Normalisation, TrainedModel
from smart_core.training.recipes import Recipe

MOST_POINTS = 16384  # of each kind, from one case
FEATURE_CHUNK = 2048


class Example(NamedTuple):
    """One case, or with a leading dimension a batch. Targets are standardised."""

    geometry: Tensor
    parameters: Tensor
    surface_queries: Tensor
    surface_targets: Tensor
    drag_weights: Tensor  # their mean product with a Cp target is its share of the case's drag
    volume_queries: Tensor
    volume_targets: Tensor


def fit_normalisation(cases: Sequence[Case]) -> Normalisation:
    """Statistics of the cases together with their mirror images."""
    moments = np.array(
        [
            np.hstack([[part.mean(axis=0), (part**2).mean(axis=0)] for part in _targets(case)])
            for case in cases
        ],
        dtype=float,
    ).mean(axis=0)
    mean = moments[0] * (np.tile(CHANNEL_MIRROR, 2) > 0)
    std = np.sqrt(np.maximum(moments[1] - mean**2, 1e-12))
    seen = [both for case in cases for both in (case.parameters, _mirrored(case.parameters))]
    ranges = {name: [min(p[name] for p in seen), max(p[name] for p in seen)] for name in seen[0]}
    return Normalisation(mean.tolist(), std.tolist(), ranges)


class Batches:
    """Draws fresh points, mirror images and small stretches of the training cases."""

    def __init__(self, model: TrainedModel, recipe: Recipe, seed: int) -> None:
        self._model, self._recipe = model, recipe
        self._device = model.network.box.device
        self._random = np.random.default_rng(seed)
        self._examples: list[Example] = []
        self._queue: list[int] = []
        self._input_mirror = INPUT_MIRROR[: 3 + model.network.config.features].to(self._device)
        self._target_mirror = self._tensor(CHANNEL_MIRROR)
        self._jitter = [recipe.jitter.get(name, 0) for name in model.normalisation.parameter_ranges]

    def add(self, case: Case) -> None:
        config, scaling = self._model.network.config, self._model.normalisation
        make_inputs = input_maker(config, case.sample, case.parameters["yaw"], self._device)

        def inputs(points: np.ndarray, normals: np.ndarray | None = None) -> Tensor:
            chunks = self._tensor(points).split(FEATURE_CHUNK)
            if normals is None:
                return torch.cat([make_inputs(chunk, None) for chunk in chunks])
            return torch.cat(
                [*map(make_inputs, chunks, self._tensor(normals).split(FEATURE_CHUNK))]
            )

        def standardised(values: np.ndarray, part: slice) -> Tensor:
            return self._tensor((values - scaling.mean[part]) / scaling.std[part])

        surface, volume = _targets(case)
        sample = case.sample.first(max(len(surface), config.geometry_points))
        geometry = inputs(sample.points, sample.normals)
        drag_scale = scaling.std[0] * sample.wetted_area / sample.frontal_area / case.forces.cd
        both_ways = [case.parameters, _mirrored(case.parameters)]
        example = Example(
            geometry,
            self._tensor(np.array([scaling.scale_parameters(p) for p in both_ways])),
            geometry[: len(surface)],
            standardised(surface, SURFACE),
            self._tensor(-sample.normals[: len(surface), 0] * drag_scale),
            inputs(case.volume_points[: len(volume)]),
            standardised(volume, VOLUME),
        )
        # Predictions are made at the higher fidelity, whose cases are the fewer.
        self._examples += [example] * (2 if case.parameters.get("fidelity") else 1)

    def draw(self) -> Example:
        examples = [self._draw_one() for _ in range(self._recipe.batch_size)]
        return Example(*map(torch.stack, zip(*examples, strict=True)))

    def _draw_one(self) -> Example:
        recipe = self._recipe
        if not self._queue:
            self._queue = self._random.permutation(len(self._examples)).tolist()
        whole = self._examples[self._queue.pop()]
        geometry = self._run(len(whole.geometry), self._model.network.config.geometry_points)
        surface = self._run(len(whole.surface_queries), recipe.surface_queries)
        volume = self._run(len(whole.volume_queries), recipe.volume_queries)
        mirror = int(self._random.integers(2))
        input_factors, target_factors = self._input_mirror**mirror, self._target_mirror**mirror
        input_factors = input_factors.float()
        input_factors[:3] *= self._tensor(1 + recipe.stretch * self._random.uniform(-1, 1, 3))
        return Example(
            whole.geometry[geometry] * input_factors,
            whole.parameters[mirror] + self._tensor(self._random.normal(0, self._jitter)),
            whole.surface_queries[surface] * input_factors,
            whole.surface_targets[surface] * target_factors,
            whole.drag_weights[surface],
            whole.volume_queries[volume] * input_factors,
            whole.volume_targets[volume] * target_factors,
        )

    def _run(self, available: int, count: int) -> Tensor:
        """Consecutive points from a random start, which are as even as the whole sample."""
        start = int(self._random.integers(available))
        return torch.arange(start, start + count, device=self._device) % available

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, dtype=torch.float32, device=self._device)


def _targets(case: Case) -> tuple[np.ndarray, np.ndarray]:
    disturbance = case.volume[:MOST_POINTS] - free_stream(case.parameters["yaw"])
    return case.surface[:MOST_POINTS], disturbance


def _mirrored(parameters: dict[str, float]) -> dict[str, float]:
    return parameters | {"yaw": -parameters["yaw"]}
