"""One training step: the loss, the optimisers and the learning-rate schedule."""

import math

import torch
from lion_pytorch import Lion
from torch import Tensor

from smart_core.errors import SmartError
from smart_core.model.hardware import autocast, fast_precision
from smart_core.model.network import Smart
from smart_core.model.trained import SURFACE, VOLUME
from smart_core.training.batches import Example
from smart_core.training.recipes import Recipe


class Optimiser:
    def __init__(self, network: Smart, recipe: Recipe) -> None:
        self._network, self._recipe = network, recipe
        self._device = network.box.device
        self._precision = (
            fast_precision(self._device) if recipe.reduced_precision else torch.float32
        )
        self._weights = torch.tensor(recipe.channel_weights, device=self._device)
        self._optimisers = _optimisers(network, recipe)

    def step(self, batch: Example, done: float) -> float:
        """Learn from a batch when a share `done` of the run is over, and return the loss."""
        recipe = self._recipe
        loss = self._loss(batch)
        if not loss.isfinite():
            raise SmartError("training diverged: the loss is not finite")
        loss.backward()
        if recipe.gradient_clip:
            torch.nn.utils.clip_grad_norm_(self._network.parameters(), recipe.gradient_clip)
        warmed = min(1, (done + 1e-3) / recipe.warm_up) if recipe.warm_up else 1
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = recipe.learning_rate * warmed * (1 + math.cos(math.pi * done)) / 2
            optimiser.step()
            optimiser.zero_grad()
        return loss.item()

    def _loss(self, batch: Example) -> Tensor:
        queries = torch.cat([batch.surface_queries, batch.volume_queries], dim=1)
        with autocast(self._device, self._precision):
            outputs = self._network(batch.geometry, batch.parameters, queries)
        split = batch.surface_queries.shape[1]
        errors = [
            _relative_l2(outputs[:, :split, SURFACE], batch.surface_targets),
            _relative_l2(outputs[:, split:, VOLUME], batch.volume_targets),
        ]
        cp_error = outputs[:, :split, SURFACE.start] - batch.surface_targets[..., 0]
        drag_error = (cp_error * batch.drag_weights).mean(1).abs().mean()
        return (
            torch.cat(errors, dim=1).mean(0) @ self._weights + self._recipe.drag_weight * drag_error
        )


def _relative_l2(predicted: Tensor, truth: Tensor) -> Tensor:
    return (predicted - truth).norm(dim=1) / truth.norm(dim=1).clamp(min=1e-3)


def _optimisers(network: Smart, recipe: Recipe) -> list[torch.optim.Optimizer]:
    if recipe.optimiser == "lion":
        return [Lion(network.parameters(), weight_decay=recipe.weight_decay)]
    # Muon is for hidden matrices; biases, norms and the narrow first and last layers get AdamW.
    matrices: list[Tensor] = []
    others: list[Tensor] = []
    for parameter in network.parameters():
        is_hidden = parameter.ndim == 2 and min(parameter.shape) >= 32
        (matrices if is_hidden else others).append(parameter)
    return [
        torch.optim.Muon(
            matrices, weight_decay=recipe.weight_decay, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True),
    ]
