"""Encodings of position: modulated for the tokens, rotary for attention."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def channels_per_axis(width: int) -> int:
    return width // 3 // 2 * 2


def angles(positions: Tensor, width: int, base: float) -> Tensor:
    """(..., 3) positions to a float32 angle, the same for both, for the channel pairs that fit."""
    channels = channels_per_axis(width)
    exponents = torch.arange(channels, device=positions.device) // 2 * 2 / channels
    return (positions.float()[..., None] * torch.pow(base, -exponents)).flatten(-2)


def quarter_turned(angle: Tensor) -> Tensor:
    """Every second channel. Its sine is then a cosine, so one call gives interleaved pairs."""
    return angle + torch.arange(angle.shape[-1], device=angle.device) % 2 * (torch.pi / 2)


class PositionEncoding(nn.Module):
    """Sines and cosines whose phase and amplitude an MLP, if it has a width, adapts."""

    def __init__(self, dim: int, hidden: int, base: float) -> None:
        super().__init__()
        self.dim, self.base = dim, base
        self.modulation: nn.Module | None = None
        if hidden:
            self.modulation = nn.Sequential(
                nn.Linear(dim, hidden), nn.GELU(), nn.Linear(hidden, 6 * channels_per_axis(dim))
            )

    def forward(self, positions: Tensor) -> Tensor:
        angle = quarter_turned(angles(positions, self.dim, self.base))
        plain = self._padded(angle.sin())
        if self.modulation is None:
            return plain
        phase, amplitude = self.modulation(plain).chunk(2, dim=-1)
        return self._padded(amplitude * (angle + phase).sin())

    def _padded(self, channels: Tensor) -> Tensor:
        missing = self.dim - channels.shape[-1]
        return F.pad(channels, (0, missing)) if missing else channels


def rotations(positions: Tensor, head_width: int, base: float) -> Tensor:
    """Cosines and sines, (batch, points, 1, head_width / 2, 2); leftover pairs stay put."""
    angle = angles(positions, head_width, base)[..., ::2]
    angle = F.pad(angle, (0, head_width // 2 - angle.shape[-1]))
    return torch.stack([angle.cos(), angle.sin()], dim=-1)[..., None, :, :]


def rotate(heads: Tensor, rotation: Tensor) -> Tensor:
    """Turn adjacent channel pairs of (batch, points, heads, head_width)."""
    pairs = heads.float().unflatten(-1, (-1, 2))
    if torch.compiler.is_compiling():
        # The compiler cannot fuse complex numbers, which are otherwise the faster way.
        (x, y), (cos, sin) = pairs.unbind(-1), rotation.unbind(-1)
        turned = torch.stack([x * cos - y * sin, x * sin + y * cos], dim=-1)
    else:
        turned = torch.view_as_real(torch.view_as_complex(pairs) * torch.view_as_complex(rotation))
    return turned.flatten(-2).to(heads.dtype)
