"""What we are timed against: the authors' code from a checkout, or else our paper presets."""

import sys
from importlib import import_module
from unittest.mock import patch

import torch
from lion_pytorch import Lion

from smart_core.model.network import Smart
from tests.benchmarks.speed.timing import DEVICE

# Parts of the authors' names for weights, and ours.
RENAMED = (
    ("pos_encoder.mlp", "position.modulation"),
    ("encoder_blocks", "blocks"),
    ("geo_attn", "geometry_attention"),
    ("cross_attn", "latent_attention"),
    ("norm_q", "query_norm"),
    ("norm_kv", "memory_norm"),
    (".q.", ".query."),
    (".kv.", ".key_value."),
    ("out_proj", "output"),
    ("linear1", "up"),
    ("linear2", "down"),
    ("modulator.mlp", "modulation"),
)
CHUNK = 262144  # the authors' own


class OwnPreset:
    name = "our paper preset in float32"

    def __init__(self, config):
        self.config, self.network = config, Smart(config).to(DEVICE)
        self.precision = torch.float32

    def weights(self):
        return self.network.state_dict()

    def encode(self, geometry, parameters):
        return self.network.encode(geometry, parameters)

    def decode(self, encoded, queries):
        return self.network.decode(encoded, queries)

    def autocast(self, precision=None):
        precision = precision or self.precision
        return torch.autocast(DEVICE.type, enabled=precision != torch.float32)

    def decoder(self, geometry, parameters):
        with self.autocast():
            encoded = self.encode(geometry, parameters)

        def decode(queries):
            with self.autocast():
                return [self.decode(encoded, chunk) for chunk in queries.split(CHUNK, dim=1)]

        return decode

    def stepper(self, recipe):
        """The paper's training step, written the plain way."""
        precision = self.precision if recipe.precision == "float16" else torch.float32
        lion = Lion(self.network.parameters(), recipe.learning_rate, weight_decay=1e-4)
        scaler = torch.amp.GradScaler(DEVICE.type, enabled=precision == torch.float16)

        def relative(outputs, truth):
            return ((outputs - truth).norm(dim=1) / truth.norm(dim=1)).mean()

        def step(batch):
            lion.zero_grad()
            with self.autocast(precision):
                outputs = self.decode(self.encode(batch.geometry, batch.parameters), batch.queries)
            split = batch.surface_targets.shape[1]
            loss = relative(outputs[:, :split, :1], batch.surface_targets[..., :1])
            loss += relative(outputs[:, split:, 1:], batch.volume_targets[..., 1:])
            scaler.scale(loss).backward()
            if recipe.gradient_clip:
                torch.nn.utils.clip_grad_norm_(self.network.parameters(), recipe.gradient_clip)
            scaler.step(lion)
            scaler.update()

        return step


class Authors(OwnPreset):
    """In float16 on a GPU, as they run it."""

    name = "the authors' code"

    def __init__(self, checkout, config):
        sys.path.insert(0, str(checkout / "smart"))
        self.module, self.config = import_module("models.smart.smart"), config
        self.precision = torch.float16 if DEVICE.type == "cuda" else torch.float32
        self.network = self.module.SMART(
            parameter_channels=config.parameters,
            latent_dim=config.dim,
            latent_geometry_points=config.latent_points,
            subsampled_geometry_points=config.sampled_points,
            num_encoder_decoder_blocks=config.blocks,
            pos_scale_factor=config.position_scale,
        ).to(DEVICE)
        self.box = torch.tensor(config.box, device=DEVICE)

    def weights(self):
        renamed = {}
        for name, value in self.network.state_dict().items():
            for theirs, ours in RENAMED:
                name = name.replace(theirs, ours)
            if not name.startswith("decoder_blocks"):  # shared with the encoder's
                renamed["head" + name[3:] if name.startswith("mlp") else name] = value
        for name in ("position.modulation.2.weight", "position.modulation.2.bias"):
            # Theirs runs over frequency, sine or cosine, phase or amplitude, and axis.
            rows = renamed[name].unflatten(0, (-1, 2, 2, 3))
            renamed[name] = rows.movedim((2, 3), (0, 1)).flatten(0, 3)
        return {name: renamed[name] for name in Smart(self.config).state_dict()}

    def encode(self, geometry, parameters):
        """With our consecutive runs of the geometry in place of their random draws."""
        parameters, taken = parameters if parameters.numel() else None, 0

        def next_run(points, count):
            nonlocal taken
            taken += count
            return points[:, torch.arange(taken - count, taken, device=DEVICE) % points.shape[1]]

        with patch.object(self.module, "sample_geometry", next_run):
            return *self.network.encode(self._unit(geometry), parameters), parameters

    def decode(self, encoded, queries):
        return self.network.decode(*encoded, self._unit(queries))

    def _unit(self, points):
        return (points - self.box[0]) / (self.box[1] - self.box[0])
