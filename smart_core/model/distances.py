"""Squared distances from many points to a few, in one pass over the result."""

import torch
from torch import Tensor
from torch.nn import functional as F


class SquaredDistances:
    """Gives `factor * |x - y|² + offset` for each point x and each of the `places` y."""

    def __init__(self, places: Tensor, factor: float = 1.0, offset: float = 0.0) -> None:
        squares = places.square().sum(1, keepdim=True)
        columns = [
            -2 * factor * places,
            torch.full_like(squares, factor),
            factor * squares + offset,
        ]
        self._matrix = torch.cat(columns, dim=1).T.contiguous()

    def __call__(self, points: Tensor) -> Tensor:
        rows = torch.cat([points, points.square().sum(1, keepdim=True)], dim=1)
        return F.pad(rows, (0, 1), value=1) @ self._matrix
