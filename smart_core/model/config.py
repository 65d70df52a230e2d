"""The network's dimensions, and named presets."""

from dataclasses import dataclass, replace

Corner = tuple[float, float, float]


@dataclass(frozen=True)
class ModelConfig:
    dim: int
    blocks: int
    latent_points: int  # K, the coarse scaffold
    sampled_points: int  # fresh geometry points that each block attends to
    heads: int = 8
    mlp_ratio: int = 4
    # Positions are mapped to 0..1 by this box, then multiplied by the scale.
    box: tuple[Corner, Corner] = ((-2.4, -2.4, 0.0), (6.4, 2.4, 2.4))
    position_scale: float = 1000.0
    frequency_base: float = 10000.0
    features: int = 0  # geometric inputs beside the position; the paper has none
    parameters: int = 0
    channels: int = 4

    @property
    def geometry_points(self) -> int:
        """How many points the encoder reads."""
        return self.latent_points + self.blocks * self.sampled_points


_AHMED = ModelConfig(dim=256, blocks=6, latent_points=2048, sampled_points=16384)

PAPER_PRESETS = {
    "paper-car": ModelConfig(
        dim=128, blocks=6, latent_points=3682, sampled_points=3682, position_scale=100.0
    ),
    "paper-ahmed": _AHMED,
    "paper-suv": replace(_AHMED, sampled_points=8192),
    "paper-wing": ModelConfig(
        dim=256, blocks=8, latent_points=4096, sampled_points=4096, parameters=2
    ),
}
