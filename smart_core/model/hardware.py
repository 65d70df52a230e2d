"""Choosing the device, and the precision that is fastest on it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import cast

import torch

from smart_core.threads import on_each

# Up to this many, launching a GPU's kernels takes longer than running them, compiled or not.
FEW_POINTS = 16384


def best_device() -> torch.device:
    if torch.cuda.is_available():
        # torchrun gives each process on a machine its own number.
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def fast_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it; emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def decoding_precision(device: torch.device) -> torch.dtype:
    """float16 rounds an eighth as much as bfloat16, whose range only gradients need."""
    return torch.float16 if device.type == "cuda" else fast_precision(device)


def for_many_points[Work: Callable](function: Work, count: int, compiled: bool) -> Work:
    """Compiled, if that is wanted and there are enough points for it to pay."""
    return cast(Work, _compiled(function)) if compiled and count > FEW_POINTS else function


@cache
def _compiled(function: Callable) -> Callable:
    return torch.compile(function)


def autocast(device: torch.device, precision: torch.dtype) -> torch.autocast:
    reduced = precision != torch.float32
    # A CUDA graph must not keep casts of weights that change.
    cached = device.type != "cuda"
    return torch.autocast(device.type, precision if reduced else None, reduced, cached)


def chunk_size(device: torch.device, compiled: bool = False) -> int:
    """Points to work on at once. Small chunks stay in a CPU's cache; a GPU wants large ones."""
    return {"cpu": 2048, "mps": 32768}.get(device.type, 2**19 if compiled else 2**18)


@contextmanager
def one_thread() -> Iterator[int]:
    """Keeps torch's operations on the threads that call them. Gives how many it would use."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield before
    finally:
        torch.set_num_threads(before)


def on_each_chunk[Result](work: Callable[..., Result], *chunks: Sequence) -> list[Result]:
    """As `map`, with a core to each chunk, on as many cores as torch may use."""
    with one_thread() as threads:
        return on_each(work, *chunks, threads=threads if len(chunks[0]) > 1 else 1)


def keep_scratch_memory() -> None:
    """glibc keeps freed memory up to twice the largest block, under 32 MiB, that it has freed.

    Otherwise every chunk's scratch pages are fetched anew, which takes a quarter of the time.
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)
