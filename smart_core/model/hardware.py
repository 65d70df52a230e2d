"""Choosing the device, and the precision that is fastest on it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch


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


def autocast(device: torch.device, precision: torch.dtype) -> torch.autocast:
    reduced = precision != torch.float32
    # A CUDA graph must not keep casts of weights that change.
    cached = device.type != "cuda"
    return torch.autocast(device.type, precision if reduced else None, reduced, cached)


def chunk_size(device: torch.device) -> int:
    """Points to work on at once. Small chunks stay in a CPU's cache; a GPU wants large ones."""
    return {"cpu": 2048, "mps": 32768}.get(device.type, 131072)


@contextmanager
def one_thread() -> Iterator[int]:
    """Keeps torch's operations on the threads that call them. Gives how many it would use."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield before
    finally:
        torch.set_num_threads(before)


def keep_scratch_memory() -> None:
    """glibc keeps freed memory up to twice the largest block, under 32 MiB, that it has freed.

    Otherwise every chunk's scratch pages are fetched anew, which takes a quarter of the time.
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)
