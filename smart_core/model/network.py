"""SMART: a geometry encoder and a physics decoder that share their weights.

After Hagnberger and Niepert. Queries never attend to each other, so each answer depends on the
geometry, the simulation parameters and that query alone.
"""

from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from smart_core.model import scaffold
from smart_core.model.attention import SHORT_MEMORY, Memory, attend
from smart_core.model.config import ModelConfig
from smart_core.model.encodings import PositionEncoding, rotate, rotations

NORM_EPSILON = 1e-6
FILM_WIDTH = 128

Embedded = tuple[Tensor, Tensor]  # tokens, and their rotations


class Latent(NamedTuple):
    """All that one decoder block needs of the geometry and the parameters."""

    memory: Memory
    film: Tensor | None
    shared: Tensor | None = None  # the part of attention's output that every query gets

    def of(self, member: int) -> "Latent":
        """As a batch of one, laid out for quick reading."""
        one = slice(member, member + 1)
        keys, values = (part[one].contiguous() for part in self.memory)
        return Latent(Memory(keys, values), None if self.film is None else self.film[one])


def layer_precision(keys: Tensor, precision: torch.dtype) -> torch.dtype:
    """For all but attention. Beside attention to many keys, bfloat16 would save them little."""
    is_minor = precision == torch.bfloat16 and keys.shape[2] > SHORT_MEMORY
    return torch.float32 if is_minor else precision


class CrossAttention(nn.Module):
    def __init__(self, dim: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_norm = nn.LayerNorm(dim, eps=NORM_EPSILON)
        self.memory_norm = nn.LayerNorm(dim, eps=NORM_EPSILON)
        self.query = nn.Linear(dim, dim)
        self.key_value = nn.Linear(dim, 2 * dim)
        self.output = nn.Linear(dim, dim)

    def remember(self, tokens: Tensor, rotation: Tensor) -> Memory:
        projected = self.key_value(self.memory_norm(tokens))
        keys, values = projected.unflatten(-1, (2, self.heads, -1)).unbind(-3)
        return Memory(rotate(keys, rotation).transpose(1, 2), values.transpose(1, 2))

    def forward(self, tokens: Tensor, rotation: Tensor, memory: Memory) -> Tensor:
        queries = self.query(self.query_norm(tokens)).unflatten(-1, (self.heads, -1))
        asked = rotate(queries, rotation).transpose(1, 2).to(memory.keys.dtype)
        mixed = attend(asked, memory).to(queries.dtype)
        return tokens + self.output(mixed.transpose(1, 2).flatten(-2))


class ModulatedMLP(nn.Module):
    """A residual MLP whose hidden layer the simulation parameters scale and shift (FiLM)."""

    def __init__(self, dim: int, hidden: int, parameters: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(dim, eps=NORM_EPSILON)
        self.up = nn.Linear(dim, hidden)
        self.down = nn.Linear(hidden, dim)
        self.modulation: nn.Module | None = None
        if parameters:
            last = nn.Linear(FILM_WIDTH, 2 * hidden)
            # Start close to a scale of one and a shift of zero.
            with torch.no_grad():
                last.weight.mul_(0.1)
                last.bias.copy_(torch.arange(2 * hidden) < hidden)
            self.modulation = nn.Sequential(nn.Linear(parameters, FILM_WIDTH), nn.GELU(), last)

    def film(self, parameters: Tensor) -> Tensor | None:
        return None if self.modulation is None else self.modulation(parameters)[:, None]

    def forward(self, tokens: Tensor, film: Tensor | None) -> Tensor:
        hidden = F.gelu(self.up(self.norm(tokens)))
        if film is not None:
            scale, shift = film.chunk(2, dim=-1)
            hidden = torch.addcmul(shift, hidden, scale)
        return tokens + self.down(hidden)


class Block(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.geometry_attention = (
            CrossAttention(config.dim, config.heads) if config.geometry_attention else None
        )
        self.latent_attention = CrossAttention(config.dim, config.heads)
        self.mlp = ModulatedMLP(config.dim, config.mlp_ratio * config.dim, config.parameters)

    def latent(self, tokens: Tensor, rotation: Tensor, parameters: Tensor) -> Latent:
        return Latent(self.latent_attention.remember(tokens, rotation), self.mlp.film(parameters))

    def forward(self, tokens: Tensor, rotation: Tensor, latent: Latent) -> Tensor:
        """The half of the block that the encoder and the decoder share."""
        tokens = self.latent_attention(tokens, rotation, latent.memory)
        return self.mlp(tokens if latent.shared is None else tokens + latent.shared, latent.film)

    def rounded(self, latent: Latent, precision: torch.dtype) -> Latent:
        """The values' mean stays exact. Its rounding would otherwise drown their differences."""
        if precision == torch.float32:
            return latent
        (keys, values), film = latent.memory, latent.film
        mean = values.mean(dim=2, keepdim=True)
        return Latent(
            Memory(keys.to(precision), (values - mean).to(precision)),
            None if film is None else film.to(layer_precision(keys, precision)),
            F.linear(mean.transpose(1, 2).flatten(-2), self.latent_attention.output.weight),
        )


class Smart(nn.Module):
    """Points are (batch, points, 3 + features): a position, then its geometric features."""

    box: Tensor
    anchors: Tensor

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        dim = config.dim
        self.register_buffer("box", torch.tensor(config.box), persistent=False)
        self.register_buffer("anchors", scaffold.anchors(config.latent_points), persistent=False)
        hidden = (config.position_width or config.mlp_ratio * dim) * config.modulated_encoding
        self.position = PositionEncoding(dim, hidden, config.frequency_base)
        self.learned_tokens = (
            None if config.scaffold else nn.Parameter(0.5 * torch.randn(config.latent_points, dim))
        )
        wide = config.feature_width or dim
        self.features = (
            nn.Sequential(nn.Linear(config.features, wide), nn.GELU(), nn.Linear(wide, dim))
            if config.features
            else None
        )
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.blocks))
        self.head = nn.Sequential(
            nn.Linear(dim, 128),
            nn.GELU(),
            nn.Linear(128, 64),
            nn.GELU(),
            nn.Linear(64, config.channels),
        )

    def encode(self, geometry: Tensor, parameters: Tensor) -> list[Latent]:
        """The order of `geometry` should be random or even, since it is read in runs."""
        config = self.config
        read = self._read_at_anchors if config.anchored else self._read_in_turn
        (tokens, rotation), *samples = read(geometry)
        if self.learned_tokens is not None:
            tokens = self.learned_tokens.expand_as(tokens)
            nowhere = torch.zeros_like(tokens[..., :3])
            rotation = self._rotations(nowhere)
        blocks = cast(list[Block], list(self.blocks))
        latents: list[Latent] = []
        for block, sample in zip(blocks, samples, strict=True):
            informed = tokens
            if attention := block.geometry_attention:
                informed = attention(tokens, rotation, attention.remember(*sample))
            latents.append(block.latent(informed, rotation, parameters))
            # Nothing reads the tokens after the last block.
            if len(latents) < config.blocks:
                tokens = block(tokens, rotation, latents[-1])
        if config.cross_layer:
            return latents
        return [block.latent(informed, rotation, parameters) for block in blocks]

    def rounded(self, latents: list[Latent], precision: torch.dtype) -> list[Latent]:
        """For decoding in that precision."""
        blocks = cast(list[Block], list(self.blocks))
        return [block.rounded(each, precision) for block, each in zip(blocks, latents, strict=True)]

    def decode(self, latents: list[Latent], queries: Tensor) -> Tensor:
        tokens, rotation = self._embed(queries)
        for block, latent in zip(self.blocks, latents, strict=True):
            tokens = block(tokens, rotation, latent)
        # The answer itself is never rounded to a reduced precision.
        with torch.autocast(queries.device.type, enabled=False):
            return self.head(tokens)

    def forward(self, geometry: Tensor, parameters: Tensor, queries: Tensor) -> Tensor:
        return self.decode(self.encode(geometry, parameters), queries)

    def _read_in_turn(self, geometry: Tensor) -> list[Embedded]:
        """The scaffold, then each block's sample. A short geometry is read round again."""
        config = self.config
        embedded = self._embed(geometry[:, : config.geometry_points])
        count = embedded[0].shape[1]
        if count < config.geometry_points:
            order = torch.arange(config.geometry_points, device=geometry.device) % count
            embedded = embedded[0][:, order], embedded[1][:, order]
        runs = [config.latent_points] + [config.sampled_points] * config.blocks
        return [*zip(*(x.split(runs, dim=1) for x in embedded), strict=True)]

    def _read_at_anchors(self, geometry: Tensor) -> list[Embedded]:
        """The same from any number of points: more of them only take noise off."""
        config, points = self.config, geometry[..., :3]
        tokens, rotation = self._embed(geometry)
        with torch.autocast(points.device.type, enabled=False):
            weights = scaffold.patches(self.anchors, points, config.patch_width)
            pooled = weights @ tokens.float(), self._rotations(self._positions(weights @ points))
        samples = (x.tensor_split(config.blocks, dim=1) for x in (tokens, rotation))
        return [pooled, *zip(*samples, strict=True)]

    def _embed(self, points: Tensor) -> Embedded:
        positions = self._positions(points[..., :3])
        tokens = self.position(positions)
        if self.features is not None:
            tokens = tokens + self.features(points[..., 3:])
        return tokens, self._rotations(positions)

    def _positions(self, points: Tensor) -> Tensor:
        low, high = self.box
        return (points - low) * (self.config.position_scale / (high - low))

    def _rotations(self, positions: Tensor) -> Tensor:
        config = self.config
        return rotations(positions, config.dim // config.heads, config.frequency_base)
