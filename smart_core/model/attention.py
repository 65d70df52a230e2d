"""Attention to fixed keys and values, by whichever way is fastest for their number and device."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

SHORT_MEMORY = 512
# A tile of scores stays in a core's own cache.
TILE_KEYS, TILE_QUERIES = 256, 512


class Memory(NamedTuple):
    """Keys and values, ready to be attended to: (batch, heads, points, head_width)."""

    keys: Tensor
    values: Tensor


def attend(queries: Tensor, memory: Memory) -> Tensor:
    keys, values = memory
    is_short = keys.shape[2] <= SHORT_MEMORY
    if queries.is_cpu and queries.dtype == torch.bfloat16 and is_short:
        # Twice as fast as the CPU's fused kernel, which gains nothing from bfloat16.
        return (queries @ (keys.mT * keys.shape[-1] ** -0.5)).softmax(-1) @ values
    if not is_short and _suits_tiles(queries):
        heads = zip(*(part.flatten(0, 1) for part in (queries, keys, values)), strict=True)
        mixed = torch.stack([_in_tiles(*head) for head in heads])
        if mixed.sum().isfinite():
            return mixed.unflatten(0, queries.shape[:2]).mT
    return F.scaled_dot_product_attention(queries, keys, values)


def _suits_tiles(queries: Tensor) -> bool:
    return (
        queries.is_cpu
        and queries.dtype == torch.float32
        and not queries.requires_grad
        and queries.shape[2] >= TILE_QUERIES
        and torch.get_num_threads() == 1
    )


def _in_tiles(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """One head, transposed. It spares the search for the largest score, and so may overflow."""
    # About the keys' mean some score is positive, so the weights cannot all vanish.
    keys = (keys - keys.mean(0)) * keys.shape[1] ** -0.5
    # A column of ones adds up the weights in the same product.
    counted = F.pad(values, (0, 1), value=1)
    tiles = [*zip(keys.split(TILE_KEYS), counted.T.split(TILE_KEYS, dim=1), strict=True)]
    answers = []
    for asked in queries.T.split(TILE_QUERIES, dim=1):
        sums = asked.new_zeros(counted.shape[1], asked.shape[1])
        for tile_keys, tile_values in tiles:
            sums.addmm_(tile_values, tile_keys.mm(asked).exp_())
        # An infinite total must spoil the answer, and not turn it into zero.
        answers.append(sums[:-1] / (sums[-1] + 0 * sums[-1]))
    return torch.cat(answers, dim=1)
