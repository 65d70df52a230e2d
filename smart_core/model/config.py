"""The network's dimensions, and named presets."""

from dataclasses import dataclass, replace

from smart_core.errors import SmartError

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
    outer_skin: bool = False  # the encoder and all but the finest features leave hidden parts out
    # Hidden widths of the MLPs that read the position and the features. Zero follows `dim`.
    position_width: int = 0
    feature_width: int = 0
    parameters: int = 0
    channels: int = 4
    anchored: bool = False  # the scaffold's points are at set places; the paper's are random
    patch_width: float = 1e-4  # of the surface that an anchored token averages, in body lengths
    # The paper's ablations turn one of these off.
    modulated_encoding: bool = True
    scaffold: bool = True  # off: learned tokens start the encoder
    geometry_attention: bool = True
    cross_layer: bool = True  # off: every decoder block reads the final latent

    def __post_init__(self) -> None:
        for name in ("blocks", "latent_points", "sampled_points", "heads", "mlp_ratio"):
            if getattr(self, name) < 1:
                raise SmartError(f"{name} must be at least 1, not {getattr(self, name)}")
        if min(self.position_width, self.feature_width) < 0 or self.patch_width <= 0:
            raise SmartError("a width must be zero or more, and patch_width positive")
        if self.dim % (2 * self.heads) or self.dim < 6 * self.heads:
            raise SmartError("dim must be an even multiple of heads, and at least six times it")
        if not (self.scaffold or self.geometry_attention):
            raise SmartError("without scaffold and geometry_attention nothing reads the body")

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
