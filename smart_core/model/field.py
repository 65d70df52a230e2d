"""A model's flow about one body in one wind: encoded once, then queried in chunks."""

import numpy as np
import torch
from torch import Tensor

from smart_core.conditions import free_stream
from smart_core.geometry.shapes import SurfaceSample
from smart_core.model.features import input_maker
from smart_core.model.hardware import autocast, fast_precision
from smart_core.model.trained import SURFACE, VOLUME, TrainedModel

# Small chunks stay in a CPU's cache; a GPU wants large ones.
CHUNK_SIZES = {"cpu": 2048, "cuda": 65536}
# Between these shares of the way from the body to the walls of the training box, the
# disturbance fades out, so that far away there is only the free stream.
FADE = (0.6, 1.0)


class PredictedField:
    """Points and answers are in the body frame; see `smart_core.data.case` for the channels."""

    origin = "SMART prediction"

    @torch.inference_mode()
    def __init__(
        self,
        model: TrainedModel,
        sample: SurfaceSample,
        parameters: dict[str, float],
        precision: torch.dtype | None = None,
    ) -> None:
        self._network, scaling = model.network, model.normalisation
        self._device = self._network.box.device
        self._precision = precision or fast_precision(self._device)
        self.chunk_size = CHUNK_SIZES[self._device.type]
        self._mean, self._std = self._tensor(scaling.mean), self._tensor(scaling.std)
        self._free_stream = free_stream(parameters["yaw"])
        self._inputs = input_maker(self._network.config, sample, parameters["yaw"], self._device)
        read = sample.first(self._network.config.geometry_points)
        geometry = self._inputs(self._tensor(read.points), self._tensor(read.normals))
        scaled = self._tensor([scaling.scale_parameters(parameters)])
        # Rounding in the encoder would shift every answer the same way, and with them the drag.
        latents = self._network.encode(geometry[None], scaled)
        self._latents = [latent.to(self._precision) for latent in latents]

    def surface(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        return self._decode(points, normals, SURFACE)

    def volume(self, points: np.ndarray) -> np.ndarray:
        low, high = np.array(self._network.config.box, dtype=np.float32)
        centre = np.array([0.5, 0, 0], dtype=np.float32)
        reach = np.maximum(np.where(points > centre, high - centre, centre - low), 1)
        outwards = (np.abs(points - centre) / reach).max(axis=1, keepdims=True)
        kept = np.interp(outwards, FADE, (1, 0)).astype(np.float32)
        return self._free_stream + kept * self._decode(points.clip(low, high), None, VOLUME)

    @torch.inference_mode()
    def _decode(self, points: np.ndarray, normals: np.ndarray | None, part: slice) -> np.ndarray:
        answers = np.empty((len(points), part.stop - part.start), dtype=np.float32)
        for start in range(0, len(points), self.chunk_size):
            chunk = slice(start, start + self.chunk_size)
            facing = None if normals is None else self._tensor(normals[chunk])
            queries = self._inputs(self._tensor(points[chunk]), facing)
            with autocast(self._device, self._precision):
                outputs = self._network.decode(self._latents, queries[None])[0]
            answers[chunk] = (outputs * self._std + self._mean)[:, part].cpu().numpy()
        return answers

    def _tensor(self, values: np.ndarray | list) -> Tensor:
        return torch.tensor(np.ascontiguousarray(values), dtype=torch.float32, device=self._device)
