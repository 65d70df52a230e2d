"""A scaffold that follows from the shape and not from the luck of its sample.

Tokens that stand for single points move the drag by 2% from one sample to the next, as much as
a spoiler does.
"""

import torch
from torch import Tensor

from smart_core.geometry.shapes import spread_directions

# Half of a usual car's length, width and height, in standard deviations of its surface.
HALF_SIZE = (1.72, 1.48, 1.55)


def anchors(count: int) -> Tensor:
    """Even places on a rounded box, in standard deviations from its centre."""
    directions = torch.tensor(spread_directions(count)).flip(1)
    return directions / directions.norm(4, dim=1, keepdim=True) * torch.tensor(HALF_SIZE)


def patches(places: Tensor, points: Tensor, width: float) -> Tensor:
    """For each of `anchors`, stretched to the body, Gaussian weights on a batch's points."""
    spread, centre = torch.std_mean(points, dim=1, keepdim=True)
    pairs = zip((centre + spread * places).unbind(-1), points.unbind(-1), strict=True)
    x, y, z = ((wanted[:, :, None] - there[:, None]).square() for wanted, there in pairs)
    exponents = (x + y + z) * (-0.5 / width**2)
    # Without a floor, most weights would be denormal numbers, which are slow.
    return (exponents - exponents.amax(-1, keepdim=True)).clamp(min=-30).softmax(-1)
