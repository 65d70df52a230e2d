"""What a point can tell of the body around it, from the oriented sample and itself alone.

These inputs let a small corpus teach how pressure follows the shape. They need no mesh and no
other query, and training and prediction both get them from here.
"""

import torch
from torch import Tensor

from smart_core.geometry.shapes import SurfaceSample
from smart_core.model.config import ModelConfig
from smart_core.model.distances import SquaredDistances
from smart_core.model.hardware import chunk_size, for_many_points, on_each_chunk
from smart_core.model.neighbourhoods import WIDTHS, asinh, neighbourhoods_of, pooled, slabs
from smart_core.model.potential import PotentialFlow

SHADOW_POINTS = 256
SHADOW_WIDTH = 0.035
SHADOW_RAMP = 0.1  # a surface counts as upwind of a point from this far ahead of it

_VECTOR, _SYMMETRIC = [1, -1, 1], [1, 1, 1, -1, 1, -1]
# What each input is multiplied by when the body and the wind are mirrored in y.
INPUT_MIRROR = torch.tensor(
    [*_VECTOR, 1, *_VECTOR, 1, 1]
    + [*_VECTOR, *_VECTOR, *_SYMMETRIC, 1, 1] * len(WIDTHS)
    + [*_VECTOR, *_VECTOR, 1, 1]
    + [1, 1]
)
FEATURES = len(INPUT_MIRROR) - 3


def input_mirror(config: ModelConfig) -> Tensor:
    return INPUT_MIRROR[: 3 + config.features].float()


class InputMaker:
    """Turns points in the body frame into a network's inputs. The paper's are the points alone."""

    def __init__(self, sample: SurfaceSample, wind: Tensor) -> None:
        self._points, self._normals = map(wind.new_tensor, (sample.points, sample.normals))
        self.skin_rows = torch.arange(len(sample), device=wind.device)  # for the encoder

    def inputs(self, points: Tensor, normals: Tensor | None = None) -> Tensor:
        """For points on the surface, given with their normals, or in the air."""
        return points

    def of_sample(self) -> Tensor:
        """For the sample's own points."""
        return self._points


def input_maker(
    config: ModelConfig, sample: SurfaceSample, wind: Tensor, free_air: bool, compiled: bool = False
) -> InputMaker:
    if not config.features:
        return InputMaker(sample, wind)
    return Surroundings(sample, wind, free_air, compiled, config.outer_skin)


class Surroundings(InputMaker):
    """Position, then features."""

    def __init__(
        self,
        sample: SurfaceSample,
        wind: Tensor,
        free_air: bool = False,
        compiled: bool = False,
        outer_skin: bool = True,
    ) -> None:
        super().__init__(sample, wind)
        self._compiled = compiled
        self._neighbourhoods = neighbourhoods_of(sample, wind.device, outer_skin)
        self.skin_rows = self._neighbourhoods.skin_rows
        points, normals = self._points[self.skin_rows], self._normals[self.skin_rows]
        self._wind, self._free_air = wind, free_air
        self._potential = PotentialFlow(points, normals, wind, ground=not free_air)
        share = sample.wetted_area / len(sample) / (2 * torch.pi * SHADOW_WIDTH**2)
        facing = share * (-normals @ wind).clamp(min=0)
        windward = facing > 0.02 * share
        casters, self._facing = pooled(
            points[windward], points[windward], facing[windward], SHADOW_POINTS
        )
        self._across = torch.eye(3, device=wind.device) - wind[:, None] * wind
        self._to_casters = SquaredDistances(casters @ self._across, -0.5 / SHADOW_WIDTH**2)
        self._casters_along = casters @ wind / SHADOW_RAMP

    def inputs(self, points: Tensor, normals: Tensor | None = None) -> Tensor:
        size = chunk_size(points.device, self._compiled)
        if normals is None:
            return torch.cat([self._chunk(chunk, None) for chunk in points.split(size)])
        inputs = points.new_empty(len(points), 3 + FEATURES)
        for rows in slabs(points, size):
            inputs[rows] = self._chunk(points[rows], normals[rows])
        return inputs

    def of_sample(self) -> Tensor:
        """Another wind about the same body reuses the dearest part, the neighbourhoods."""
        points, normals = self._points, self._normals
        order, means = self._neighbourhoods.of_sample
        inputs = on_each_chunk(
            lambda rows, near: self._joined(points[rows], normals[rows], near), order, means
        )
        return torch.cat(inputs)[torch.cat(order).argsort()]

    def _chunk(self, points: Tensor, normals: Tensor | None) -> Tensor:
        means = self._neighbourhoods.means(points, normals is not None, self._compiled)
        join = for_many_points(Surroundings._joined, len(points), self._compiled)
        return join(self, points, normals, means)

    def _joined(self, points: Tensor, normals: Tensor | None, means: list[Tensor]) -> Tensor:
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
            self._neighbourhoods.describe(points, means),
            self._potential_flow(points, normals),
        )
        return torch.cat([points, *own, nearby, flow, self._shadows(points)], dim=1)

    def _potential_flow(self, points: Tensor, normals: Tensor) -> Tensor:
        velocities = self._potential.velocities(points)
        normals = normals[:, None]
        velocities = velocities - (velocities * normals).sum(-1, keepdim=True) * normals
        pressures = 1 - velocities.square().sum(-1)
        return asinh(3 * torch.cat([(velocities - self._wind).flatten(1), pressures], dim=1))

    def _shadows(self, points: Tensor) -> Tensor:
        """How much windward surface lies straight upwind of each point, and how much downwind."""
        in_line = self._to_casters(points @ self._across).clamp_(min=-20).exp_()
        behind = (points @ self._wind)[:, None] / SHADOW_RAMP - self._casters_along
        upwind = behind.clamp_(0, 1).mul_(in_line) @ self._facing
        return torch.stack([upwind, in_line @ self._facing - upwind], dim=1)
