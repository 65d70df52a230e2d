"""Potential flow about a sampled body, as an input for the network.

Point sources just under the surface are fitted so that little air crosses it. The result knows
nothing of friction or separation, but tells each point how the whole body displaces the wind.
"""

import torch
from torch import Tensor

from smart_core.model.distances import SquaredDistances

SOURCES = 384
CONTROL_POINTS = 2048
DEPTH = 0.04  # of the sources, in body lengths
LEAST_DEPTH = 0.03
CORE = 0.005  # keeps the flow finite at a source
RIDGE = 2e-3


class PotentialFlow:
    """Two flows: about the closed body, and with air leaving its base as a wake would."""

    def __init__(self, points: Tensor, normals: Tensor, wind: Tensor, ground: bool) -> None:
        points, normals = points[:CONTROL_POINTS], normals[:CONTROL_POINTS]
        below = _source_positions(points, normals)
        copies = [below, below * below.new_tensor([1, 1, -1])] if ground else [below]
        sources, self._wind = torch.cat(copies), wind
        self._to_sources = SquaredDistances(sources, offset=CORE**2)
        heights = (points * normals).sum(1, keepdim=True) - normals @ sources.T
        influence = (heights * self._falloff(points)).unflatten(1, (len(copies), -1)).sum(1)
        crossing = normals @ wind
        in_wake = ((crossing - 0.3) / 0.4).clamp(0, 1)
        wanted = torch.stack([-crossing, -crossing * (1 - in_wake)], dim=1)
        gram = influence.T @ influence
        gram.diagonal().add_(RIDGE * gram.diagonal().mean())
        strengths = torch.linalg.solve(gram, influence.T @ wanted).repeat(len(copies), 1)
        weighted = torch.cat([torch.ones_like(sources[:, :1]), sources], dim=1)
        self._moments = (strengths[:, :, None] * weighted[:, None]).flatten(1).T.contiguous()

    def velocities(self, points: Tensor) -> Tensor:
        """(n, 2, 3) for (n, 3) points."""
        # The sum of q (x - y) / r³ splits into two sums over the sources alone.
        sums = (self._falloff(points) @ self._moments.T).unflatten(1, (2, 4))
        return self._wind + sums[..., :1] * points[:, None] - sums[..., 1:]

    def _falloff(self, points: Tensor) -> Tensor:
        return self._to_sources(points).rsqrt_().pow_(3)


def _source_positions(points: Tensor, normals: Tensor) -> Tensor:
    """Places that are well inside the body; one that lay in the air would be a false jet."""
    candidates = points[: 2 * SOURCES] - DEPTH * normals[: 2 * SOURCES]
    distances, nearest = torch.cdist(candidates, points).min(dim=1)
    inside = ((candidates - points[nearest]) * normals[nearest]).sum(1) < 0
    shallow = ~inside | (distances < LEAST_DEPTH)
    # A body that is thin everywhere makes do with shallow ones.
    return candidates[shallow.byte().argsort(stable=True)[:SOURCES]]
