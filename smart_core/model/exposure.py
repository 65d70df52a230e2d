"""Which points of a sample lie on the body's outer skin.

A real car's sample also holds the slats of its grille, the radiator and the insides of its wheels.
The wind does not flow round those, and features that took them for the outline would misplace
the nose.
"""

import math
from itertools import product

import torch
from torch import Tensor
from torch.nn import functional as F

# In body lengths, and twice a car's usual sample spacing. Narrower gaps hide what is behind them.
PIXEL = 0.02
SKIN_DEPTH = 0.6  # pixels
LEAST_FACING = 0.5

_VIEWS = F.normalize(torch.tensor([view for view in product((-1.0, 0, 1), repeat=3) if any(view)]))
# A view's mirror image has the mirror images of its pixels, so a body's two sides agree.
_ACROSS = F.normalize(_VIEWS[:, [1, 0, 2]] * torch.tensor([1.0, -1, 0]))
_ACROSS[_ACROSS.norm(dim=1) == 0, 1] = 1
_FRAMES = torch.stack([_VIEWS, _ACROSS, torch.linalg.cross(_VIEWS, _ACROSS)])


def on_outer_skin(points: Tensor, normals: Tensor, area: float) -> Tensor:
    """The rows that face one of 26 views, and have next to nothing before them in it."""
    # A sparser sample needs larger pixels. They grow in steps, so that variants share theirs.
    pixel = PIXEL * 2 ** max(round(math.log2(2 * math.sqrt(area / len(points)) / PIXEL)), 0)
    frames = _FRAMES.to(points.device)
    heights, *places = frames @ (points.T / pixel)
    column, row = (place.round_() - place.amin(1, keepdim=True) for place in places)
    pixels = (column * (row.amax() + 1) + row).long()
    tops = heights.new_full((len(_VIEWS), int(pixels.amax()) + 1), -torch.inf)
    tops.scatter_reduce_(1, pixels, heights, "amax")
    in_front = heights > tops.gather(1, pixels) - SKIN_DEPTH
    return (in_front & (frames[0] @ normals.T > LEAST_FACING)).any(0).nonzero()[:, 0]
