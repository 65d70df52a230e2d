"""Encodings of position: modulated for the tokens, rotary for attention."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def channels_per_axis(width: int) -> int:
    return width // 3 // 2 * 2


def angles(positions: Tensor, width: int, base: float) -> Tensor:
    """(..., 3) positions to one float32 angle for each pair of channels that fits in `width`."""
    channels = channels_per_axis(width)
    exponents = torch.arange(0, channels, 2, device=positions.device) / channels
    return (positions.float()[..., None] * base**-exponents).flatten(-2)


class ModulatedEncoding(nn.Module):
    """Sines and cosines whose phase and amplitude an MLP adapts to the position."""

    def __init__(self, dim: int, hidden: int, base: float) -> None:
        super().__init__()
        self.dim, self.base = dim, base
        self.modulation = nn.Sequential(
            nn.Linear(dim, hidden), nn.GELU(), nn.Linear(hidden, 6 * channels_per_axis(dim))
        )

    def forward(self, positions: Tensor) -> Tensor:
        angle = angles(positions, self.dim, self.base)
        # A cosine is a sine a quarter turn on, so one call gives the interleaved pairs.
        angle = torch.stack([angle, angle + torch.pi / 2], dim=-1).flatten(-2)
        padding = (0, self.dim - angle.shape[-1])
        phase, amplitude = self.modulation(F.pad(angle.sin(), padding)).chunk(2, dim=-1)
        return F.pad(amplitude * (angle + phase).sin(), padding)


def rotations(positions: Tensor, head_width: int, base: float) -> Tensor:
    """Unit complex numbers, (batch, points, 1, head_width / 2); leftover pairs stay put."""
    angle = angles(positions, head_width, base)
    angle = F.pad(angle, (0, head_width // 2 - angle.shape[-1]))
    return torch.complex(angle.cos(), angle.sin())[..., None, :]


def rotate(heads: Tensor, rotation: Tensor) -> Tensor:
    """Turn adjacent channel pairs of (batch, points, heads, head_width)."""
    pairs = torch.view_as_complex(heads.float().unflatten(-1, (-1, 2)))
    return torch.view_as_real(pairs * rotation).flatten(-2).to(heads.dtype)
