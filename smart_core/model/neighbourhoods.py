"""The wall near a point at several scales, from Gaussian-weighted moments of the sample."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch import Tensor
from torch.nn import functional as F

from smart_core.geometry.shapes import SurfaceSample
from smart_core.model.attention import softmax_means
from smart_core.model.distances import nearest, thin_product
from smart_core.model.exposure import on_outer_skin
from smart_core.model.hardware import chunk_size, for_many_points, on_each_chunk

# The Gaussians' widths in body lengths, and how many patches resolve each but the finest. That one
# reads every point, and is left out in the air: it would cost more than the rest together.
WIDTHS, PATCHES = (0.011, 0.022, 0.05, 0.12), (1536, 320, 80)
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

    @classmethod
    def of(cls, width: float, moments: Tensor, weights: Tensor) -> "_Scale":
        centres = moments[:, :3]
        bias = width**2 * weights.log() - centres.square().sum(1) / 2
        keys = torch.cat([centres, bias[:, None]], dim=1) / width**2
        return cls(width, _padded(keys), _padded(moments))

    def tiled(self, queries: Tensor) -> Iterable[tuple[Tensor, "_Scale"]]:
        """A slab of the surface, in order round the body, as tiles with the keys near each."""
        if len(self.keys) < FEW_KEYS or not len(queries):
            return [(queries, self)]
        (slab,) = self._near([queries])
        if len(slab.keys) < MANY_KEYS:
            return [(queries, slab)]
        tiles = queries.chunk(TILES)
        return zip(tiles, slab._near(tiles), strict=True)

    def _near(self, tiles: Sequence[Tensor]) -> list["_Scale"]:
        """For all at once, since a GPU's host has to wait each time that it counts keys."""
        bounds = zip(*(tile.aminmax(dim=0) for tile in tiles), strict=True)
        low, high = (torch.stack(corners)[:, :3, None] for corners in bounds)
        places = self.moments[:, :3].T.contiguous()
        gaps = (places - places.clamp(low, high)).square_().sum(1).sqrt_()
        near = gaps < gaps.amin(1, keepdim=True) + REACH * self.width
        chosen, counts = near.nonzero()[:, 1], near.sum(1).tolist()
        keys, moments = (rows.index_select(0, chosen).split(counts) for rows in self[1:])
        return [_Scale(self.width, *pair) for pair in zip(keys, moments, strict=True)]


class Neighbourhoods:
    def __init__(self, points: Tensor, normals: Tensor, skin_rows: Tensor) -> None:
        """`skin_rows` make up the body's shape. The finest scale reads all rows."""
        self._points, self.skin_rows = points, skin_rows
        products = (points[:, :, None] * normals[:, None]).flatten(1)
        moments = torch.cat([points, normals, products], dim=1)
        weights = torch.ones_like(points[:, 0])
        self._scales = [_Scale.of(WIDTHS[0], moments, weights)]
        moments, weights = moments[skin_rows], weights[skin_rows]
        for width, count in zip(WIDTHS[1:], PATCHES, strict=True):
            moments, weights = pooled(moments[:, :3], moments, weights, count)
            self._scales.append(_Scale.of(width, moments, weights))
        self._symmetrise = _SYMMETRISE.to(points.device)
        self._widths = points.new_tensor(WIDTHS)[:, None, None]

    @cached_property
    def of_sample(self) -> tuple[list[Tensor], list[list[Tensor]]]:
        """The sample's own `slabs`, and the `means` of each."""
        points = self._points
        order = slabs(points, chunk_size(points.device))
        return order, on_each_chunk(lambda rows: self.means(points[rows], True, False), order)

    def means(self, points: Tensor, on_surface: bool, compiled: bool) -> list[Tensor]:
        """Gaussian weights that sum to one are a softmax, which fused attention does quickly."""
        queries = _padded(F.pad(points, (0, 1), value=1))
        mean = for_many_points(softmax_means, len(points), compiled)
        if not on_surface:
            return [mean(queries, scale.keys, scale.moments) for scale in self._scales[1:]]
        return [
            torch.cat([mean(tile, near.keys, near.moments) for tile, near in scale.tiled(queries)])
            for scale in self._scales
        ]

    def describe(self, points: Tensor, at_scales: list[Tensor]) -> Tensor:
        """From their `means`: where the nearby wall is, which way it faces and how it curves."""
        # With the points last, the arithmetic runs along rows, which a CPU vectorises.
        means, left_out = torch.stack([each.T for each in at_scales]), len(WIDTHS) - len(at_scales)
        centre, normal, widths = means[:, :3], means[:, 3:6], self._widths[left_out:]
        bending = means[:, 6:15].unflatten(1, (3, 3)) - centre[:, :, None] * normal[:, None]
        bending = thin_product(self._symmetrise, bending.flatten(1, 2)) / widths
        offset = (points.T.contiguous() - centre) / widths
        distance = (offset.square().sum(1, keepdim=True) + 1).sqrt()
        above = (offset * normal).sum(1, keepdim=True)
        parts = offset / distance, normal, asinh(2 * bending), asinh(6 * above) / 2
        described = torch.cat([*parts, distance.log() / 2], dim=1)
        return F.pad(described, (0, 0, 0, 0, left_out, 0)).flatten(0, 1).T


_KNOWN: WeakKeyDictionary[SurfaceSample, dict[tuple, Neighbourhoods]] = WeakKeyDictionary()


def neighbourhoods_of(
    sample: SurfaceSample, device: torch.device, outer_skin: bool
) -> Neighbourhoods:
    """They do not depend on the wind, so they last as long as the sample."""
    known = _KNOWN.setdefault(sample, {})
    if (device, outer_skin) not in known:
        arrays = sample.points, sample.normals
        points, normals = (torch.tensor(a, dtype=torch.float32, device=device) for a in arrays)
        skin_rows = torch.arange(len(points), device=device)
        if outer_skin:
            skin_rows = on_outer_skin(points, normals, sample.wetted_area)
        known[device, outer_skin] = Neighbourhoods(points, normals, skin_rows)
    return known[device, outer_skin]


def slabs(points: Tensor, size: int) -> list[Tensor]:
    """Rows of surface points, in order round the body, that need only the sample near them."""

    def in_order(rows: Tensor) -> Tensor:
        y, z = (points[rows, 1:] - points[rows, 1:].mean(0)).unbind(1)
        return rows[y.atan2(z).argsort()]

    return [in_order(rows) for rows in points[:, 0].argsort().split(size)]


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
