"""Attention to fixed keys and values, by whichever way is fastest for their number and device."""

import math
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor
from torch.nn import functional as F

SHORT_MEMORY = 512
# A tile of scores, keys by queries, stays in a core's own cache. In bfloat16 it takes in every
# key, since a sum over several tiles would be rounded at each.
TILES = {torch.float32: (256, 512), torch.bfloat16: (2**31, 256)}
LEAST_QUERIES = 512
# Such a head gains most from a GPU kernel of its own; the ready-made ones pad it to 64.
NARROW_HEAD = 16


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
    if not is_short and _suits_own_kernel(queries):
        return _in_own_kernel(queries, keys, values)
    if not is_short and _suits_tiles(queries):
        heads = zip(*(part.flatten(0, 1) for part in (queries, keys, values)), strict=True)
        mixed = torch.stack([_in_tiles(*head) for head in heads])
        if mixed.sum().isfinite():
            return mixed.unflatten(0, queries.shape[:2]).mT
    return F.scaled_dot_product_attention(queries, keys, values)


def softmax_means(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """One head with unscaled scores, to the accuracy of float32."""
    head = queries[None, None], keys[None, None], values[None, None]
    if torch.compiler.is_compiling():
        # Three products on a GPU's matrix units are as exact as one in float32, and quicker.
        options = {"FLOAT32_PRECISION": "'tf32x3'"}
        return _in_own_kernel(*head, scale=1.0, kernel_options=options)[0, 0]
    return F.scaled_dot_product_attention(*head, scale=1.0)[0, 0]


def _suits_own_kernel(queries: Tensor) -> bool:
    is_narrow = queries.shape[3] == NARROW_HEAD
    return torch.compiler.is_compiling() and is_narrow and not torch.is_grad_enabled()


def _in_own_kernel(queries: Tensor, keys: Tensor, values: Tensor, **options: Any) -> Tensor:
    from torch.nn.attention.flex_attention import flex_attention  # a second to import

    return cast(Tensor, flex_attention(queries, keys, values, **options))


def _suits_tiles(queries: Tensor) -> bool:
    # The fused kernel makes good use of bfloat16 only with Intel's matrix units.
    is_accelerated = queries.dtype == torch.bfloat16 and torch.cpu._is_amx_tile_supported()
    return (
        queries.is_cpu
        # With narrower vectors, the fused kernel is the quicker.
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
        and queries.dtype in TILES
        and not (is_accelerated or queries.requires_grad)
        and queries.shape[2] >= LEAST_QUERIES
        and torch.get_num_threads() == 1
    )


def _in_tiles(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """One head, transposed. It spares the search for the largest score, and so may overflow."""
    # About the keys' mean some score is positive, so the weights cannot all vanish.
    keys = keys.float()
    keys = (keys - keys.mean(0)) * (keys.shape[1] ** -0.5 / math.log(2))
    height, width = TILES[queries.dtype]
    # A column of ones adds up the weights in the same product.
    counted = F.pad(values, (0, 1), value=1)
    tiles = [*zip(keys.to(queries).split(height), counted.T.split(height, dim=1), strict=True)]
    answers = []
    for asked in queries.T.split(width, dim=1):
        sums = asked.new_zeros(counted.shape[1], asked.shape[1])
        for tile_keys, tile_values in tiles:
            # On AMD's processors, exp takes three times as long as exp2.
            sums.addmm_(tile_values, tile_keys.mm(asked).exp2_())
        # An infinite total must spoil the answer, and not turn it into zero.
        answers.append(sums[:-1] / (sums[-1] + 0 * sums[-1]))
    return torch.cat(answers, dim=1)
