"""What a point can tell of the body around it, from the oriented sample and itself alone.

These inputs let a small corpus teach how pressure follows the shape. They need no mesh and no
other query, and training and prediction both get them from here.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from smart_core.conditions import wind_direction
from smart_core.geometry.shapes import SurfaceSample
from smart_core.model.config import ModelConfig
from smart_core.model.potential import PotentialFlow

SAMPLE_POINTS = 6144
# A Gaussian's width in body lengths, and how many sample points resolve it. Off the surface the
# finest is left out: it would cost more than the rest together.
SCALES = ((0.011, SAMPLE_POINTS), (0.022, 1536), (0.05, 512), (0.12, 256))
SHADOW_POINTS = 512
SHADOW_WIDTH = 0.035

_PAIRS = ([0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2])
_VECTOR, _SYMMETRIC = [1, -1, 1], [1, 1, 1, -1, 1, -1]
# What each input is multiplied by when the body and the wind are mirrored in y.
INPUT_MIRROR = torch.tensor(
    [*_VECTOR, 1, *_VECTOR, 1, 1]
    + [*_VECTOR, *_VECTOR, *_SYMMETRIC, 1, 1] * len(SCALES)
    + [*_VECTOR, *_VECTOR, 1, 1]
    + [1, 1]
)
FEATURES = len(INPUT_MIRROR) - 3


def input_maker(
    config: ModelConfig, sample: SurfaceSample, yaw: float, device: torch.device
) -> Callable[[Tensor, Tensor | None], Tensor]:
    """A function from points, and their normals if on the surface, to a network's inputs."""
    if not config.features:
        return lambda points, normals: points
    return Surroundings(sample, yaw, device).inputs


class Surroundings:
    """Turns points in the body frame into the network's inputs: position, then features."""

    def __init__(self, sample: SurfaceSample, yaw: float, device: torch.device) -> None:
        sample = sample.first(SAMPLE_POINTS)
        points, normals, self._wind = (
            torch.as_tensor(array, dtype=torch.float32, device=device)
            for array in (sample.points, sample.normals, wind_direction(yaw))
        )
        self._potential = PotentialFlow(points, normals, self._wind)
        products = (points[:, :, None] * normals[:, None]).flatten(1)
        self._moments = _padded(torch.cat([points, normals, products], dim=1))
        self._keys = _padded(torch.cat([points, -points.square().sum(1, keepdim=True) / 2], dim=1))
        self._casters = points[:SHADOW_POINTS]
        share = sample.wetted_area / len(self._casters) / (2 * torch.pi * SHADOW_WIDTH**2)
        self._facing = share * (-normals[:SHADOW_POINTS] @ self._wind).clamp(min=0)

    def inputs(self, points: Tensor, normals: Tensor | None = None) -> Tensor:
        """For points on the surface, given with their normals, or in the air."""
        on_surface = normals is not None
        if normals is None:
            normals = torch.zeros_like(points)
        scales = [self._neighbourhood(points, *scale) for scale in SCALES[0 if on_surface else 1 :]]
        if not on_surface:
            scales.insert(0, torch.zeros_like(scales[0]))
        height = (points[:, 2:].clamp(min=0) + 0.01).log() / 2 + 1
        own = [
            torch.full_like(height, on_surface),
            normals,
            (normals @ self._wind)[:, None],
            height,
        ]
        flow = self._potential_flow(points, normals)
        return torch.cat([points, *own, *scales, flow, self._shadows(points)], dim=1)

    def _neighbourhood(self, points: Tensor, width: float, count: int) -> Tensor:
        """Where the nearby wall is, which way it faces and how it curves."""
        # Gaussian weights that sum to one are a softmax, which fused attention does quickly.
        queries = _padded(F.pad(points, (0, 1), value=1))
        keys, moments = self._keys[..., :count, :], self._moments[..., :count, :]
        means = F.scaled_dot_product_attention(queries, keys, moments, scale=width**-2)[0, 0]
        centre, normal = means[:, :3], means[:, 3:6]
        bending = means[:, 6:15].unflatten(1, (3, 3)) - centre[:, :, None] * normal[:, None]
        bending = (bending + bending.mT)[:, _PAIRS[0], _PAIRS[1]] / width
        offset = (points - centre) / width
        distance = (offset.square().sum(1, keepdim=True) + 1).sqrt()
        above = (offset * normal).sum(1, keepdim=True)
        return torch.cat(
            [
                offset / distance,
                normal,
                (2 * bending).asinh(),
                (6 * above).asinh() / 2,
                distance.log() / 2,
            ],
            dim=1,
        )

    def _potential_flow(self, points: Tensor, normals: Tensor) -> Tensor:
        velocities = self._potential.velocities(points)
        normals = normals[:, None]
        velocities = velocities - (velocities * normals).sum(-1, keepdim=True) * normals
        pressures = 1 - velocities.square().sum(-1)
        return (3 * torch.cat([(velocities - self._wind).flatten(1), pressures], dim=1)).asinh()

    def _shadows(self, points: Tensor) -> Tensor:
        """How much windward surface lies straight upwind of each point, and how much downwind."""
        along, casters_along = points @ self._wind, self._casters @ self._wind
        across = points - along[:, None] * self._wind
        casters_across = self._casters - casters_along[:, None] * self._wind
        in_line = torch.addmm(casters_across.square().sum(1), across, casters_across.T, alpha=-2)
        in_line.add_(across.square().sum(1, keepdim=True)).mul_(-0.5 / SHADOW_WIDTH**2)
        in_line.clamp_(min=-20).exp_()
        upwind = (along[:, None] - casters_along).mul_(10).clamp_(0, 1).mul_(in_line) @ self._facing
        return torch.stack([upwind, in_line @ self._facing - upwind], dim=1)


def _padded(rows: Tensor) -> Tensor:
    """As one attention head. The fused kernel wants queries, keys and values equally wide."""
    return F.pad(rows, (0, 16 - rows.shape[1]))[None, None]
