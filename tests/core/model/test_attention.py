from unittest.mock import patch

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional as F

from smart_core.model import attention
from smart_core.model.attention import Memory, attend
from smart_core.model.hardware import one_thread


@pytest.fixture(autouse=True, scope="module")
def wide_vectors():
    with patch.object(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512"):
        yield


def problem(seed, queries=600, keys=700):
    torch.manual_seed(seed)
    return torch.randn(2, 2, queries, 16), Memory(*torch.randn(2, 2, 2, keys, 16))


@settings(max_examples=8)
@given(seed=st.integers(0, 99), queries=st.integers(512, 1100), keys=st.integers(513, 900))
def test_tiles_give_the_fused_kernels_answer_without_it(seed, queries, keys):
    asked, memory = problem(seed, queries, keys)
    expected = F.scaled_dot_product_attention(asked, *memory)
    with one_thread(), patch.object(attention.F, "scaled_dot_product_attention", None):
        torch.testing.assert_close(attend(asked, memory), expected)


@pytest.mark.parametrize(("scale", "offset"), [(10, 0), (25, 0), (1000, 0), (1, -100)])
def test_extreme_scores_neither_overflow_nor_vanish(scale, offset):
    asked, (keys, values) = problem(0)
    asked, memory = asked.abs() * scale, Memory(keys + offset, values)
    expected = F.scaled_dot_product_attention(asked, *memory)
    with one_thread():
        torch.testing.assert_close(attend(asked, memory), expected, atol=1e-3, rtol=0)


def test_tiles_in_bfloat16_stay_close_to_float32():
    asked, memory = problem(0, keys=3000)
    expected = F.scaled_dot_product_attention(asked, *memory)
    with (
        one_thread(),
        patch.object(torch.cpu, "_is_amx_tile_supported", lambda: False),
        patch.object(attention.F, "scaled_dot_product_attention", None),
    ):
        mixed = attend(asked.bfloat16(), Memory(*(part.bfloat16() for part in memory)))
    assert (mixed - expected).norm() < 0.01 * expected.norm()
