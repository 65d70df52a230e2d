"""Muon (Jordan and others): momentum whose update is made orthogonal.

`torch.optim.Muon` takes the matrices one by one and reads its learning rate on the host. This
takes all of one shape together, and can be replayed in a CUDA graph.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from smart_core.model.hardware import fast_precision

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
ITERATIONS = 5
# With the root of the longer side, gives an update the size of AdamW's, so one rate serves both.
UPDATE_SIZE = 0.2


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Sequence[Tensor], lr: Tensor, weight_decay: float) -> None:
        shapes = sorted({matrix.shape for matrix in matrices})
        groups = [{"params": [m for m in matrices if m.shape == shape]} for shape in shapes]
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            matrices = group["params"]
            gradients = torch.stack([matrix.grad for matrix in matrices])
            state = self.state[matrices[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            momentum = state["momentum"].lerp_(gradients, 1 - MOMENTUM)
            update = _orthogonalised(gradients.lerp(momentum, MOMENTUM))
            size = UPDATE_SIZE * max(matrices[0].shape) ** 0.5
            change = torch.stack(matrices).mul_(group["weight_decay"]).add_(update, alpha=size)
            torch._foreach_sub_(matrices, change.mul_(group["lr"]).unbind())


def _orthogonalised(matrices: Tensor) -> Tensor:
    is_tall = matrices.shape[1] > matrices.shape[2]
    wide = (matrices.mT if is_tall else matrices).to(fast_precision(matrices.device))
    wide = wide / wide.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    a, b, c = NEWTON_SCHULZ
    for _ in range(ITERATIONS):
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide.mT if is_tall else wide
