"""GPU work as one CUDA graph: launching a small model's kernels takes longer than they do."""

from collections.abc import Callable

import torch
from torch import Tensor

# These create the optimisers' state and the libraries' handles, which a capture must not.
PLAIN_CALLS = 3


class Replayed:
    """Stands in for a function whose tensors keep their shapes. Its result is reused."""

    def __init__(self, function: Callable[..., Tensor]) -> None:
        self._function, self._calls = function, 0
        self._graph, self._stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()

    def __call__(self, *tensors: Tensor) -> Tensor:
        self._calls += 1
        if self._calls <= PLAIN_CALLS:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                result = self._function(*tensors)
            torch.cuda.current_stream().wait_stream(self._stream)
            return result
        if self._calls == PLAIN_CALLS + 1:
            self._inputs = [tensor.clone() for tensor in tensors]
            with torch.cuda.graph(self._graph, stream=self._stream):
                self._result = self._function(*self._inputs)
        for kept, tensor in zip(self._inputs, tensors, strict=True):
            kept.copy_(tensor)
        self._graph.replay()
        return self._result
