"""The paper's loss, the relative L2 error of each standardised channel, and an error in drag."""

import numpy as np
import torch
from torch import Tensor, nn

from smart_core.data.case import SURFACE, VOLUME, channels_of
from smart_core.model.hardware import autocast, fast_precision
from smart_core.model.trained import TrainedModel
from smart_core.training.batches import Batch
from smart_core.training.recipes import Recipe

LEAST_SIZE = 0.1  # standard deviations


class Loss(nn.Module):
    def __init__(self, model: TrainedModel, recipe: Recipe) -> None:
        super().__init__()
        self.network, box = model.network, model.network.box
        self.precision = {
            "fast": fast_precision(box.device),
            "float16": torch.float16 if box.is_cuda else torch.float32,
            "float32": torch.float32,
        }[recipe.precision]
        channels = np.arange(VOLUME.stop)
        known = np.isin(channels, channels_of(model.scope.fields))
        self._weights = box.new_tensor(known * recipe.channel_weights)
        self._to_channels = box.new_tensor(np.equal.outer(model.normalisation.channels, channels))
        self._drag_weight = recipe.drag_weight

    def forward(self, *tensors: Tensor) -> Tensor:
        batch = Batch(*tensors)
        with autocast(batch.queries.device, self.precision):
            outputs = self.network(batch.geometry, batch.parameters, batch.queries)
        outputs, split = outputs @ self._to_channels, batch.surface_targets.shape[1]
        on_wall = outputs[:, :split, SURFACE] - batch.surface_targets
        in_air = outputs[:, split:, VOLUME] - batch.volume_targets
        errors = _relative(on_wall, batch.surface_targets), _relative(in_air, batch.volume_targets)
        drag_error = (on_wall[..., 0] * batch.drag_weights).mean(1).abs().mean()
        return torch.cat(errors, dim=1).mean(0) @ self._weights + self._drag_weight * drag_error


def _relative(errors: Tensor, truth: Tensor) -> Tensor:
    # A channel that is zero throughout a case must not drown the others.
    floor = LEAST_SIZE * max(truth.shape[1], 1) ** 0.5
    return errors.norm(dim=1) / truth.norm(dim=1).clamp(min=floor)
