"""Squared distances from many points to a few, in one pass over the result."""

import torch
from torch import Tensor
from torch.nn import functional as F

from smart_core.model.hardware import chunk_size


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
        return thin_product(F.pad(rows, (0, 1), value=1), self._matrix)


def thin_product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right`, for matrices with a short side. The compiler can fuse it only as a sum."""
    if torch.compiler.is_compiling():
        pairs = zip(left.unbind(-1), right.unbind(-2), strict=True)
        first, *rest = (column[..., None] * row[..., None, :] for column, row in pairs)
        return sum(rest, first)
    return left @ right


def nearest(points: Tensor, places: Tensor) -> Tensor:
    """The number of the nearest of a few thousand `places` to each point."""
    to_places, mask = SquaredDistances(places, offset=1e-5), 2 ** len(places).bit_length() - 1
    numbers = torch.arange(len(places), dtype=torch.int32, device=places.device)
    # Positive floats sort as their bits do. With its number in its last bits, each distance goes
    # through the plain minimum, which a CPU vectorises, and not argmin, which it does not.
    least = [
        to_places(chunk).view(torch.int32).bitwise_and_(~mask).bitwise_or_(numbers).amin(dim=1)
        for chunk in points.split(chunk_size(points.device) // 4)
    ]
    return (torch.cat(least) & mask).long()
