"""The wall near a point at several scales, from Gaussian-weighted moments of the sample."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch import Tensor
from torch.nn import functional as F

from smart_core.geometry.shapes import SurfaceSample
from smart_core.model.distances import nearest

# A Gaussian's width in body lengths, and how many patches of the sample resolve it. Off the
# surface the finest is left out: it would cost more than the rest together.
SCALES = ((0.011, 16384), (0.022, 1536), (0.05, 320), (0.12, 80))
# In a Gaussian's widths: on the surface, points further away than this have no weight.
REACH = 4.5
# Among few keys the near ones are not worth finding. Among many, each tile of a slab finds its own.
FEW_KEYS, MANY_KEYS, TILES = 200, 1500, 8

# From a flattened 3 x 3 matrix to the six distinct entries of it plus its transpose.
_SYMMETRISE = torch.eye(9)[[0, 4, 8, 1, 2, 5]] + torch.eye(9)[[0, 4, 8, 3, 6, 7]]


class _Scale(NamedTuple):
    width: float
    keys: Tensor
    moments: Tensor

    def means(self, queries: Tensor) -> Tensor:
        """Gaussian weights that sum to one are a softmax, which fused attention does quickly."""
        asked, keys, moments = (rows[None, None] for rows in (queries, self.keys, self.moments))
        return F.scaled_dot_product_attention(asked, keys, moments, scale=self.width**-2)[0, 0]

    def surface_means(self, queries: Tensor) -> Tensor:
        """The same, for a slab of the surface in order round the body, from the near keys alone."""
        if len(self.keys) < FEW_KEYS or not len(queries):
            return self.means(queries)
        slab = self._near(queries)
        if len(slab.keys) < MANY_KEYS:
            return slab.means(queries)
        return torch.cat([slab._near(tile).means(tile) for tile in queries.chunk(TILES)])

    def _near(self, queries: Tensor) -> "_Scale":
        places = self.keys[:, :3]
        gaps = (places - places.clamp(*queries[:, :3].aminmax(dim=0))).norm(dim=1)
        near = (gaps < gaps.min() + REACH * self.width).nonzero()[:, 0]
        return _Scale(self.width, *(rows.index_select(0, near) for rows in self[1:]))


class Neighbourhoods:
    def __init__(self, points: Tensor, normals: Tensor) -> None:
        products = (points[:, :, None] * normals[:, None]).flatten(1)
        moments, weights = (
            torch.cat([points, normals, products], dim=1),
            torch.ones_like(points[:, 0]),
        )
        self._scales = []
        for width, count in SCALES:
            moments, weights = pooled(moments[:, :3], moments, weights, count)
            centres = moments[:, :3]
            bias = width**2 * weights.log() - centres.square().sum(1) / 2
            keys = torch.cat([centres, bias[:, None]], dim=1)
            self._scales.append(_Scale(width, _padded(keys), _padded(moments)))
        self._symmetrise = _SYMMETRISE.to(points.device)
        self._widths = points.new_tensor([width for width, _ in SCALES])[:, None, None]

    def describe(self, points: Tensor, on_surface: bool) -> Tensor:
        """At each scale: where the nearby wall is, which way it faces and how it curves."""
        queries, left_out = _padded(F.pad(points, (0, 1), value=1)), int(not on_surface)
        # With the points last, the arithmetic runs along rows, which a CPU vectorises.
        mean = _Scale.surface_means if on_surface else _Scale.means
        means = torch.stack([mean(scale, queries).T for scale in self._scales[left_out:]])
        centre, normal, widths = means[:, :3], means[:, 3:6], self._widths[left_out:]
        bending = means[:, 6:15].unflatten(1, (3, 3)) - centre[:, :, None] * normal[:, None]
        bending = self._symmetrise @ bending.flatten(1, 2) / widths
        offset = (points.T.contiguous() - centre) / widths
        distance = (offset.square().sum(1, keepdim=True) + 1).sqrt()
        above = (offset * normal).sum(1, keepdim=True)
        parts = offset / distance, normal, asinh(2 * bending), asinh(6 * above) / 2
        described = torch.cat([*parts, distance.log() / 2], dim=1)
        return F.pad(described, (0, 0, 0, 0, left_out, 0)).flatten(0, 1).T


_KNOWN: WeakKeyDictionary[SurfaceSample, dict[torch.device, Neighbourhoods]] = WeakKeyDictionary()


def neighbourhoods_of(sample: SurfaceSample, device: torch.device) -> Neighbourhoods:
    """They do not depend on the wind, so they last as long as the sample."""
    known = _KNOWN.setdefault(sample, {})
    if device not in known:
        arrays = sample.points, sample.normals
        known[device] = Neighbourhoods(
            *(torch.tensor(a, dtype=torch.float32, device=device) for a in arrays)
        )
    return known[device]


def pooled(points: Tensor, values: Tensor, weights: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Weighted means of `values`, and total weights, in patches round the leading points.

    The leading points alone would do, but their chance places put 1% of noise on the drag.
    """
    if count >= len(points):
        return values, weights
    patches = nearest(points, points[:count])
    weighted = torch.cat([values * weights[:, None], weights[:, None]], dim=1)
    sums = weighted.new_zeros(count, weighted.shape[1])
    # Each adds in the same order every time only on its own kind of device.
    if sums.is_cpu:
        sums.index_add_(0, patches, weighted)
    else:
        sums.index_put_((patches,), weighted, accumulate=True)
    totals = sums[:, -1].clamp(min=1e-20)
    return sums[:, :-1] / totals[:, None], totals


def asinh(values: Tensor) -> Tensor:
    """Several times faster on a CPU than torch's own, which is not vectorised."""
    return values.square().add_(1).sqrt_().add_(values.abs()).log_().copysign_(values)


def _padded(rows: Tensor) -> Tensor:
    """The fused kernel wants queries, keys and values equally wide."""
    return F.pad(rows, (0, 16 - rows.shape[1]))
