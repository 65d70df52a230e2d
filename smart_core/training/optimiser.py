"""One training step: the gradients, the optimisers and the learning-rate schedule."""

import math
from collections.abc import Callable

import torch
from lion_pytorch.foreach import Lion
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel

from smart_core.model.trained import TrainedModel
from smart_core.training.batches import Batch
from smart_core.training.loss import Loss
from smart_core.training.muon import Muon
from smart_core.training.processes import Processes
from smart_core.training.recipes import Recipe
from smart_core.training.replay import Replayed


class Optimiser:
    def __init__(
        self, model: TrainedModel, recipe: Recipe, processes: Processes, compiled: bool = False
    ) -> None:
        self._recipe, self._weights = recipe, list(model.network.parameters())
        device, loss = model.network.box.device, Loss(model, recipe)
        self._scaler = torch.amp.GradScaler(device.type, enabled=loss.precision == torch.float16)
        if compiled:
            loss.compile(dynamic=False)
        self._loss = DistributedDataParallel(loss) if processes.count > 1 else loss
        # Lion reads its rate on the host, as the scaler does its verdict on the gradients.
        on_device = recipe.optimiser == "muon" and not self._scaler.is_enabled()
        self._rate = torch.tensor(recipe.learning_rate, device=device if on_device else "cpu")
        self._optimisers = _optimisers(self._weights, recipe, self._rate)
        self._differentiate: Callable[..., Tensor] = self._gradients
        self._update: Callable[[], Tensor] = self._descend
        if device.type == "cuda" and processes.count == 1 and (compiled or on_device):
            self._differentiate = Replayed(self._gradients)
            self._update = Replayed(self._descend) if on_device else self._descend

    def step(self, batch: Batch, done: float) -> Tensor:
        """Learn from a batch when a share `done` of the run is over, and return the loss."""
        self._rate.fill_(self.rate_at(done))
        if self._recipe.optimiser == "lion":
            self._optimisers[0].param_groups[0]["lr"] = self.rate_at(done)
        loss = self._differentiate(*batch).clone()
        self._update()
        return loss

    def rate_at(self, done: float) -> float:
        recipe = self._recipe
        warmed = min(1, (done + 1e-3) / recipe.warm_up) if recipe.warm_up else 1
        return recipe.learning_rate * warmed * (1 + math.cos(math.pi * done)) / 2

    def state(self) -> dict[str, Tensor]:
        return {
            f"{number}.{key}": value
            for number, weights in enumerate(self._weights)
            for optimiser in self._optimisers
            for key, value in optimiser.state.get(weights, {}).items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        owners = {
            id(weights): optimiser
            for optimiser in self._optimisers
            for group in optimiser.param_groups
            for weights in group["params"]
        }
        for name, value in state.items():
            number, _, key = name.partition(".")
            weights = self._weights[int(number)]
            owners[id(weights)].state[weights][key] = value.to(weights.device, copy=True)

    def _gradients(self, *batch: Tensor) -> Tensor:
        self._loss.zero_grad()
        loss = self._loss(*batch)
        self._scaler.scale(loss).backward()
        return loss.detach()

    def _descend(self) -> Tensor:
        for optimiser in self._optimisers:
            self._scaler.unscale_(optimiser)
        if self._recipe.gradient_clip:
            torch.nn.utils.clip_grad_norm_(self._weights, self._recipe.gradient_clip)
        for optimiser in self._optimisers:
            self._scaler.step(optimiser)
        self._scaler.update()
        return self._rate


def _optimisers(
    weights: list[torch.nn.Parameter], recipe: Recipe, rate: Tensor
) -> list[torch.optim.Optimizer]:
    if recipe.optimiser == "lion":
        return [Lion(weights, recipe.learning_rate, weight_decay=recipe.weight_decay)]
    # Muon is for hidden matrices; biases, norms and the narrow first and last layers get AdamW.
    matrices: list[Tensor] = []
    others: list[Tensor] = []
    for each in weights:
        (matrices if each.ndim == 2 and min(each.shape) >= 32 else others).append(each)
    return [
        Muon(matrices, rate, recipe.weight_decay),
        torch.optim.AdamW(
            others, rate, (0.9, 0.98), weight_decay=0, fused=True, capturable=rate.is_cuda
        ),
    ]
