"""What a point can tell of the body around it, from the oriented sample and itself alone.

These inputs let a small corpus teach how pressure follows the shape. They need no mesh and no
other query, and training and prediction both get them from here.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from smart_core.geometry.shapes import SurfaceSample
from smart_core.model.config import ModelConfig
from smart_core.model.distances import SquaredDistances
from smart_core.model.hardware import chunk_size
from smart_core.model.potential import PotentialFlow

SAMPLE_POINTS = 6144
# A Gaussian's width in body lengths, and how many patches of the sample resolve it. Off the
# surface the finest is left out: it would cost more than the rest together.
SCALES = ((0.011, SAMPLE_POINTS), (0.022, 1536), (0.05, 320), (0.12, 80))
# In a Gaussian's widths: on the surface, points further away than this have no weight.
REACH = 4.5
SHADOW_POINTS = 256
SHADOW_WIDTH = 0.035
SHADOW_RAMP = 0.1  # a surface counts as upwind of a point from this far ahead of it

# From a flattened 3 x 3 matrix to the six distinct entries of it plus its transpose.
_SYMMETRISE = torch.eye(9)[[0, 4, 8, 1, 2, 5]] + torch.eye(9)[[0, 4, 8, 3, 6, 7]]
_VECTOR, _SYMMETRIC = [1, -1, 1], [1, 1, 1, -1, 1, -1]
# What each input is multiplied by when the body and the wind are mirrored in y.
INPUT_MIRROR = torch.tensor(
    [*_VECTOR, 1, *_VECTOR, 1, 1]
    + [*_VECTOR, *_VECTOR, *_SYMMETRIC, 1, 1] * len(SCALES)
    + [*_VECTOR, *_VECTOR, 1, 1]
    + [1, 1]
)
FEATURES = len(INPUT_MIRROR) - 3

InputMaker = Callable[[Tensor, Tensor | None], Tensor]


def input_mirror(config: ModelConfig) -> Tensor:
    return INPUT_MIRROR[: 3 + config.features].float()


def input_maker(
    config: ModelConfig, sample: SurfaceSample, wind: Tensor, free_air: bool
) -> InputMaker:
    """A function from points, and their normals if on the surface, to a network's inputs."""
    if not config.features:
        return lambda points, normals: points
    return Surroundings(sample, wind, free_air).inputs


class _Scale(NamedTuple):
    width: float
    keys: Tensor
    moments: Tensor

    def means(self, queries: Tensor, on_surface: bool) -> Tensor:
        """Gaussian weights that sum to one are a softmax, which fused attention does quickly."""
        width, keys, moments = self
        if on_surface and queries.numel():
            along, (first, last) = keys[0, 0, :, 0], queries[..., 0].aminmax()
            gaps = torch.maximum(first - along, along - last).clamp(min=0)
            near = (gaps < gaps.min() + REACH * width).nonzero()[:, 0]
            keys, moments = keys[..., near, :], moments[..., near, :]
        return F.scaled_dot_product_attention(queries, keys, moments, scale=width**-2)[0, 0]


class Surroundings:
    """Turns points in the body frame into the network's inputs: position, then features."""

    def __init__(self, sample: SurfaceSample, wind: Tensor, free_air: bool = False) -> None:
        sample = sample.first(SAMPLE_POINTS)
        points, normals = wind.new_tensor(sample.points), wind.new_tensor(sample.normals)
        self._wind, self._free_air = wind, free_air
        self._potential = PotentialFlow(points, normals, wind, ground=not free_air)
        products = (points[:, :, None] * normals[:, None]).flatten(1)
        moments, weights = (
            torch.cat([points, normals, products], dim=1),
            torch.ones_like(points[:, 0]),
        )
        self._scales = []
        for width, count in SCALES:
            moments, weights = _pooled(moments[:, :3], moments, weights, count)
            centres = moments[:, :3]
            bias = width**2 * weights.log() - centres.square().sum(1) / 2
            keys = torch.cat([centres, bias[:, None]], dim=1)
            self._scales.append(_Scale(width, _padded(keys), _padded(moments)))
        self._symmetrise = _SYMMETRISE.to(wind.device)
        self._widths = wind.new_tensor([width for width, _ in SCALES])[:, None, None]
        share = sample.wetted_area / len(points) / (2 * torch.pi * SHADOW_WIDTH**2)
        facing = share * (-normals @ wind).clamp(min=0)
        windward = facing > 0.02 * share
        casters, self._facing = _pooled(
            points[windward], points[windward], facing[windward], SHADOW_POINTS
        )
        self._across = torch.eye(3, device=wind.device) - wind[:, None] * wind
        self._to_casters = SquaredDistances(casters @ self._across, -0.5 / SHADOW_WIDTH**2)
        self._casters_along = casters @ wind / SHADOW_RAMP

    def inputs(self, points: Tensor, normals: Tensor | None = None) -> Tensor:
        """For points on the surface, given with their normals, or in the air."""
        size = chunk_size(points.device)
        if normals is None:
            return torch.cat([self._chunk(chunk, None) for chunk in points.split(size)])
        # A slab of the body needs only the sample points near it.
        order = points[:, 0].argsort()
        inputs = points.new_empty(len(points), 3 + FEATURES)
        for rows in order.split(size):
            inputs[rows] = self._chunk(points[rows], normals[rows])
        return inputs

    def _chunk(self, points: Tensor, normals: Tensor | None) -> Tensor:
        on_surface = normals is not None
        if normals is None:
            normals = torch.zeros_like(points)
        height = (points[:, 2:].clamp(min=0) + 0.01).log() / 2 + 1
        if self._free_air:
            height = torch.zeros_like(height)
        own = [
            torch.full_like(height, on_surface),
            normals,
            (normals @ self._wind)[:, None],
            height,
        ]
        nearby, flow = (
            self._neighbourhoods(points, on_surface),
            self._potential_flow(points, normals),
        )
        return torch.cat([points, *own, nearby, flow, self._shadows(points)], dim=1)

    def _neighbourhoods(self, points: Tensor, on_surface: bool) -> Tensor:
        """At each scale: where the nearby wall is, which way it faces and how it curves."""
        queries, left_out = _padded(F.pad(points, (0, 1), value=1)), int(not on_surface)
        # With the points last, the arithmetic runs along rows, which a CPU vectorises.
        means = torch.stack([s.means(queries, on_surface).T for s in self._scales[left_out:]])
        centre, normal, widths = means[:, :3], means[:, 3:6], self._widths[left_out:]
        bending = means[:, 6:15].unflatten(1, (3, 3)) - centre[:, :, None] * normal[:, None]
        bending = self._symmetrise @ bending.flatten(1, 2) / widths
        offset = (points.T.contiguous() - centre) / widths
        distance = (offset.square().sum(1, keepdim=True) + 1).sqrt()
        above = (offset * normal).sum(1, keepdim=True)
        parts = offset / distance, normal, _asinh(2 * bending), _asinh(6 * above) / 2
        described = torch.cat([*parts, distance.log() / 2], dim=1)
        return F.pad(described, (0, 0, 0, 0, left_out, 0)).flatten(0, 1).T

    def _potential_flow(self, points: Tensor, normals: Tensor) -> Tensor:
        velocities = self._potential.velocities(points)
        normals = normals[:, None]
        velocities = velocities - (velocities * normals).sum(-1, keepdim=True) * normals
        pressures = 1 - velocities.square().sum(-1)
        return _asinh(3 * torch.cat([(velocities - self._wind).flatten(1), pressures], dim=1))

    def _shadows(self, points: Tensor) -> Tensor:
        """How much windward surface lies straight upwind of each point, and how much downwind."""
        in_line = self._to_casters(points @ self._across).clamp_(min=-20).exp_()
        behind = (points @ self._wind)[:, None] / SHADOW_RAMP - self._casters_along
        upwind = behind.clamp_(0, 1).mul_(in_line) @ self._facing
        return torch.stack([upwind, in_line @ self._facing - upwind], dim=1)


def _pooled(points: Tensor, values: Tensor, weights: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Weighted means of `values`, and total weights, in patches round the leading points.

    The leading points alone would do, but their chance places put 1% of noise on the drag.
    """
    if count >= len(points):
        return values, weights
    to_centres, chunks = SquaredDistances(points[:count]), points.split(chunk_size(points.device))
    patches = torch.cat([to_centres(chunk).min(dim=1).indices for chunk in chunks])
    weighted = torch.cat([values * weights[:, None], weights[:, None]], dim=1)
    sums = weighted.new_zeros(count, weighted.shape[1])
    # Each adds in the same order every time only on its own kind of device.
    if sums.is_cpu:
        sums.index_add_(0, patches, weighted)
    else:
        sums.index_put_((patches,), weighted, accumulate=True)
    totals = sums[:, -1].clamp(min=1e-20)
    return sums[:, :-1] / totals[:, None], totals


def _asinh(values: Tensor) -> Tensor:
    """Several times faster on a CPU than torch's own, which is not vectorised."""
    return values.square().add_(1).sqrt_().add_(values.abs()).log_().copysign_(values)


def _padded(rows: Tensor) -> Tensor:
    """As one attention head. The fused kernel wants queries, keys and values equally wide."""
    return F.pad(rows, (0, 16 - rows.shape[1]))[None, None]
