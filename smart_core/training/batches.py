"""The batch for each step. It depends on the seed and the step alone, so a run can resume."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from smart_core.conditions import mirrored
from smart_core.data.case import CHANNEL_MIRROR, SURFACE
from smart_core.data.case_file import CaseFile
from smart_core.model.features import input_mirror
from smart_core.model.trained import TrainedModel
from smart_core.training.examples import Counts, Example
from smart_core.training.processes import Processes
from smart_core.training.recipes import Recipe

CPU_MEMORY = 4 * 2**30  # for prepared cases; any more are prepared again for each draw


class Batch(NamedTuple):
    geometry: Tensor
    parameters: Tensor
    queries: Tensor  # those on the surface, then those in the air
    surface_targets: Tensor
    drag_weights: Tensor
    volume_targets: Tensor


class Batches:
    """Draws fresh points, mirror images, stretches and moves of the training cases."""

    def __init__(
        self,
        cases: Sequence[CaseFile],
        model: TrainedModel,
        recipe: Recipe,
        seed: int,
        processes: Processes,
    ) -> None:
        self._model, self._recipe, self._seed, self._processes = model, recipe, seed, processes
        device, scaling = model.network.box.device, model.normalisation
        self._cases = list(cases)
        self._size = -(-recipe.batch_size // processes.count) * processes.count
        has_air = "velocity" in model.scope.fields or "air_pressure" in model.scope.fields
        # More points than a case has would only repeat them.
        self._counts = Counts(
            min(model.network.config.geometry_points, max(c.sample_count for c in cases)),
            min(recipe.surface_queries, max(c.surface_count for c in cases)),
            min(recipe.volume_queries, max(c.volume_count for c in cases)) * has_air,
        )
        self._parameters = {
            case: [
                scaling.scale_parameters(p) for p in (case.parameters, mirrored(case.parameters))
            ]
            for case in cases
        }
        self._jitter = [recipe.jitter.get(name, 0) for name in scaling.inputs]
        self._signs = np.concatenate([input_mirror(model.network.config), CHANNEL_MIRROR[SURFACE]])
        self._examples: dict[CaseFile, Example] = {}
        self._room = (
            torch.cuda.mem_get_info(device)[0] // 2 if device.type == "cuda" else CPU_MEMORY
        )

    @property
    def steps_per_epoch(self) -> float:
        return len(self._cases) / self._size

    def prepare(self) -> Iterator[float]:
        """Do now what each case's first draw would, while memory lasts. Yields the share done."""
        wanted = dict.fromkeys(self._cases)
        for number, case in enumerate(wanted, 1):
            self._example(case)
            if case not in self._examples:
                return
            yield number / len(wanted)

    def cases_at(self, step: int) -> list[CaseFile]:
        places = (divmod(step * self._size + i, len(self._cases)) for i in range(self._size))
        return [self._cases[_order(self._seed, epoch, len(self._cases))[i]] for epoch, i in places]

    def draw(self, step: int) -> Batch:
        """This process's share of a step's batch."""
        recipe, size, mine = self._recipe, self._size, self._processes.share
        random = np.random.default_rng([self._seed, 0, step])
        starts = random.random((size, 3))[mine]
        mirrors = random.integers(1 + self._model.scope.mirrored, size=size)[mine]
        factors = np.where(mirrors[:, None], self._signs, 1)
        factors[:, :3] *= 1 + recipe.stretch * random.uniform(-1, 1, (size, 3))[mine]
        noise = random.normal(0, self._jitter, (size, len(self._jitter)))[mine]
        moves = random.normal(0, recipe.shift, (size, 3))[mine]
        cases = self.cases_at(step)[mine]
        scaled = noise + [self._parameters[c][m] for c, m in zip(cases, mirrors, strict=True)]
        drawn = [self._example(case).draw(at) for case, at in zip(cases, starts, strict=True)]
        geometry, surface, volume = map(torch.stack, zip(*drawn, strict=True))

        device, inputs = geometry.device, geometry.shape[-1]
        sent = torch.tensor(np.hstack([factors, moves, scaled]), dtype=torch.float32)
        sent = (sent.pin_memory() if geometry.is_cuda else sent).to(device, non_blocking=True)
        of_inputs, of_targets, moved, parameters = sent[:, None].split(
            [inputs, 4, 3, len(self._jitter)], dim=2
        )
        points = torch.cat([geometry, surface[..., :inputs], volume[..., :inputs]], dim=1)
        points.mul_(of_inputs)[..., :3] += moved
        return Batch(
            points[:, : geometry.shape[1]],
            parameters[:, 0],
            points[:, geometry.shape[1] :],
            surface[..., inputs:-1] * of_targets,
            surface[..., -1],
            volume[..., inputs:] * of_targets,
        )

    def _example(self, case: CaseFile) -> Example:
        if case in self._examples:
            return self._examples[case]
        example = Example(case, self._model, self._counts)
        if example.bytes < self._room:
            self._examples[case] = example
            self._room -= example.bytes
        return example


def repeated(cases: Sequence[CaseFile], model: TrainedModel, recipe: Recipe) -> list[CaseFile]:
    """An epoch of the cases that `model` was fitted to.

    Predictions are made at the higher fidelity and for real cars, and such cases are the fewer.
    """
    has_fidelities, intricacies = "fidelity" in model.normalisation.inputs, model.atlas.intricacies
    is_fine = [has_fidelities and case.parameters["fidelity"] for case in cases]
    is_intricate = intricacies > np.quantile(intricacies, 0.9)
    repeats = np.maximum(
        np.where(is_fine, recipe.fine_repeats, 1),
        np.where(is_intricate, recipe.intricate_repeats, 1),
    )
    return [case for case, count in zip(cases, repeats, strict=True) for _ in range(count)]


@lru_cache(maxsize=8)
def _order(seed: int, epoch: int, count: int) -> np.ndarray:
    return np.random.default_rng([seed, 1, epoch]).permutation(count)
