"""A model's flow about one body in one wind: encoded once, then queried in chunks."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from smart_core.conditions import free_stream, mirrored
from smart_core.data.case import CHANNEL_MIRROR, PREDICTED, SURFACE, VOLUME, channels_of
from smart_core.geometry.shapes import SurfaceSample
from smart_core.model.features import input_maker, input_mirror
from smart_core.model.hardware import (
    autocast,
    chunk_size,
    decoding_precision,
    for_many_points,
    keep_scratch_memory,
    one_thread,
)
from smart_core.model.network import Latent, Smart, layer_precision
from smart_core.model.trained import TrainedModel
from smart_core.threads import in_parts

CHUNKS_AT_ONCE = 8
# An anchored encoder reads more points than in training, so that their luck moves the drag less.
ANCHORED_POINTS = 3072
# Beyond the air of the training cases the disturbance fades out, over this share of the way
# there, so that far away there is only the free stream.
FADE = 0.5
# Within this many body lengths of the centre plane, the two sides' answers are blended.
SEAM = 0.015
# So few queries cost little more than the call itself. The two sides share one, in float32, which
# keeps rounding from adding up along a streamline.
FEW_QUERIES = 192


class PredictedField:
    """Points and answers are in the body frame; see `smart_core.data.case` for the channels.

    A model that was trained on mirror images answers for y < 0 from the mirrored body in the
    mirrored wind. Mirroring then mirrors the flow exactly, for one pass a query.
    """

    origin = PREDICTED

    @torch.inference_mode()
    def __init__(
        self,
        model: TrainedModel,
        sample: SurfaceSample,
        parameters: dict[str, float],
        precision: torch.dtype | None = None,
        compiled: bool = False,
    ) -> None:
        keep_scratch_memory()
        self._network, scaling, scope = model.network, model.normalisation, model.scope
        config, self._device = self._network.config, self._network.box.device
        self._compiled = compiled = compiled and self._device.type == "cuda"
        self.fields, self.chunk_size = scope.fields, chunk_size(self._device, compiled)
        precision = precision or decoding_precision(self._device)
        self._extent = self._tensor(scope.extent)
        self._free_stream = self._tensor(free_stream(parameters))
        # Outputs times this matrix, plus the mean, are a case's channels.
        known = np.isin(np.arange(VOLUME.stop), channels_of(scope.fields))
        self._scale = self._tensor(np.diag(known * scaling.std)[scaling.channels])
        self._mean = self._tensor(known * scaling.mean)
        self._input_mirror = input_mirror(config).to(self._device)
        self._output_mirror = self._tensor(CHANNEL_MIRROR[scaling.channels])

        maker = input_maker(config, sample, self._free_stream[1:], scope.free_air, compiled)
        self._sample, self._inputs, of_sample = sample, maker.inputs, maker.of_sample()
        self._sample_inputs = of_sample.numpy(force=True)
        read = max(config.geometry_points, config.anchored * ANCHORED_POINTS)
        geometry = of_sample[None, maker.skin_rows[:read]]
        sides = [parameters]
        if scope.mirrored:
            geometry = torch.cat([geometry, geometry * self._input_mirror])
            sides.append(mirrored(parameters))
        scaled = self._tensor([scaling.scale_parameters(side) for side in sides])
        # Rounding in the encoder would shift every answer the same way, and with them the drag.
        self._latents = self._network.encode(geometry, scaled)
        self._sides = [
            self._network.rounded([latent.of(side) for latent in self._latents], precision)
            for side in range(len(sides))
        ]

    def surface(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        if points is self._sample.points and normals is self._sample.normals:
            return self._answered(partial(self._channels, part=SURFACE), self._sample_inputs)
        if self._device.type != "cpu":
            return self._answered(self._on_surface, points, normals)
        # Each core's slab of the body needs only the sample points near it.
        order, answers = points[:, 0].argsort(), np.empty((len(points), 4), dtype=np.float32)
        answers[order] = self._answered(self._on_surface, points[order], normals[order])
        return answers

    def volume(self, points: np.ndarray) -> np.ndarray:
        return self._answered(self._in_air, points)

    def _answered(self, answer: Callable[..., Tensor], *arrays: np.ndarray) -> np.ndarray:
        @torch.inference_mode()
        def in_blocks(*part: np.ndarray) -> np.ndarray:
            # A GPU fills pinned memory many times as fast as any other.
            pinned = self._device.type == "cuda"
            answers = torch.empty(len(part[0]), 4, dtype=torch.float32, pin_memory=pinned)
            for rows in self._blocks(len(answers)):
                answers[rows] = answer(*(self._tensor(array[rows]) for array in part))
            return answers.numpy()

        if self._device.type != "cpu":
            return in_blocks(*arrays)
        # A part to each core is quicker than all the cores on each small operation.
        with one_thread() as threads:
            return in_parts(in_blocks, *arrays, threads=threads)

    def _on_surface(self, points: Tensor, normals: Tensor) -> Tensor:
        return self._channels(self._inputs(points, normals), SURFACE)

    def _in_air(self, points: Tensor) -> Tensor:
        within = points.clamp(*self._extent)
        beyond = (points - within).abs() / (FADE * within.abs().clamp(min=1))
        kept = (1 - beyond.amax(dim=1, keepdim=True)).clamp(min=0)
        return self._free_stream + kept * self._channels(self._inputs(within, None), VOLUME)

    def _channels(self, queries: Tensor, part: slice) -> Tensor:
        return torch.addmm(self._mean[part], self._outputs(queries), self._scale[:, part])

    def _outputs(self, queries: Tensor) -> Tensor:
        are_few = len(queries) <= FEW_QUERIES
        if len(self._sides) == 1:
            return self._decode(self._latents if are_few else self._sides[0], queries[None])[0]
        share = (0.5 + queries[:, 1:2] / (2 * SEAM)).clamp(0, 1)
        on_right, on_left = (near.nonzero()[:, 0] for near in (share > 0, share < 1))
        asked = [queries[on_right], queries[on_left] * self._input_mirror]
        if are_few:
            answers = [*self._decode(self._latents, pad_sequence(asked, batch_first=True))]
        else:
            pairs = zip(self._sides, asked, strict=True)
            answers = [self._decode(side, each[None])[0] for side, each in pairs]
        right, left = queries.new_zeros(2, len(queries), len(self._output_mirror))
        right[on_right], left[on_left] = answers[0][: len(on_right)], answers[1][: len(on_left)]
        return torch.lerp(left * self._output_mirror, right, share)

    def _decode(self, latents: list[Latent], queries: Tensor) -> Tensor:
        # Each new shape costs the CPU's matrix library time and memory, so there are few of them.
        count = queries.shape[1]
        grain = 16 if count <= FEW_QUERIES else 256
        chunks = F.pad(queries, (0, 0, 0, -count % grain)).split(self.chunk_size, dim=1)
        decode = for_many_points(Smart.decode, count, self._compiled)
        keys = latents[0].memory.keys
        with autocast(self._device, layer_precision(keys, keys.dtype)):
            answers = [decode(self._network, latents, chunk) for chunk in chunks]
        return torch.cat(answers, dim=1)[:, :count]

    def _blocks(self, count: int) -> list[slice]:
        size = CHUNKS_AT_ONCE * self.chunk_size
        return [slice(start, start + size) for start in range(0, count, size)]

    def _tensor(self, values: np.ndarray | list | tuple) -> Tensor:
        return torch.tensor(np.ascontiguousarray(values), dtype=torch.float32, device=self._device)
