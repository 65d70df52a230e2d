"""The processes that share a run: one, or as many as torchrun started."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
import torch.distributed as dist
from torch import Tensor

from smart_core.errors import SmartError
from smart_core.model.hardware import best_device


@dataclass(frozen=True)
class Processes:
    rank: int = 0
    count: int = 1

    @property
    def leads(self) -> bool:
        """The first process alone validates, reports and writes."""
        return self.rank == 0

    @property
    def share(self) -> slice:
        return slice(self.rank, None, self.count)

    def leaders[T](self, value: T) -> T:
        """The first process's value, in all of them."""
        values = [value]
        if self.count > 1:
            dist.broadcast_object_list(values)
        return values[0]

    def mean(self, values: Tensor) -> Tensor:
        if self.count > 1:
            dist.all_reduce(values)
        return values / self.count


@contextmanager
def joined() -> Iterator[Processes]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Processes()
        return
    device = best_device()
    if device.type == "cuda":
        if device.index >= torch.cuda.device_count():
            raise SmartError("torchrun started more processes on this machine than it has GPUs")
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Processes(dist.get_rank(), dist.get_world_size())
    finally:
        dist.destroy_process_group()
