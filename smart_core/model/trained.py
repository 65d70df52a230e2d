"""A trained model and its one safetensors file. Nothing in it is ever unpickled."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from smart_core.data.case import SURFACE_CHANNELS, VOLUME_CHANNELS
from smart_core.errors import SmartError
from smart_core.files import atomic_path
from smart_core.geometry.atlas import Atlas
from smart_core.model.config import ModelConfig
from smart_core.model.network import Smart

FORMAT = "smart-model"
VERSION = 1
FRAME = "flow +x, up +z, ground z = 0, body from x = 0 to 1; velocity over the free stream"
# The network's outputs: the surface channels, then the volume channels less the free stream.
SURFACE, VOLUME = slice(0, 4), slice(4, 8)


@dataclass(frozen=True)
class Normalisation:
    mean: list[float]
    std: list[float]
    parameter_ranges: dict[str, list[float]]  # lowest and highest in training

    def scale_parameters(self, parameters: dict[str, float]) -> list[float]:
        """Each as -1..1 over its range. The network is never asked to extrapolate."""
        return [
            float(np.interp(parameters[name], [low, high], [-1, 1])) if high > low else 0.0
            for name, (low, high) in self.parameter_ranges.items()
        ]


@dataclass(eq=False)
class TrainedModel:
    network: Smart
    normalisation: Normalisation
    atlas: Atlas
    training: dict[str, Any] = field(default_factory=dict)  # recipe, solvers and case names
    errors: dict[str, dict[str, float]] = field(default_factory=dict)  # by held-out split

    def save(self, path: Path) -> None:
        tensors = {f"network.{name}": value for name, value in self.network.state_dict().items()}
        for name, array in asdict(self.atlas).items():
            tensors[f"atlas.{name}"] = torch.tensor(array, dtype=torch.float32)
        header = {
            "architecture": asdict(self.network.config),
            "frame": FRAME,
            "fields": {"surface": SURFACE_CHANNELS, "volume": VOLUME_CHANNELS},
            "normalisation": asdict(self.normalisation),
            "training": self.training,
            "errors": self.errors,
        }
        metadata = {"format": FORMAT, "version": str(VERSION), "header": json.dumps(header)}
        with atomic_path(path) as draft:
            draft.write_bytes(
                save({name: value.cpu() for name, value in tensors.items()}, metadata)
            )

    @classmethod
    def load(cls, path: Path) -> "TrainedModel":
        if not path.is_file():
            raise SmartError(f"{path}: no such file")
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata() or {}
                if metadata.get("format") != FORMAT:
                    raise SmartError(f"{path}: not a SMART model")
                if int(metadata["version"]) > VERSION:
                    raise SmartError(f"{path}: written by a newer release of SMART Viewer")
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if not all(tensor.isfinite().all() for tensor in tensors.values()):
                raise ValueError("it holds numbers that are not finite")
            return cls._from_parts(json.loads(metadata["header"]), tensors)
        except (SafetensorError, OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
            cause = str(error).splitlines()[0]
            raise SmartError(f"{path}: damaged, or not a SMART model ({cause})") from error

    @classmethod
    def _from_parts(cls, header: dict[str, Any], tensors: dict[str, Any]) -> "TrainedModel":
        def part(prefix: str) -> dict[str, Any]:
            return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}

        network = Smart(ModelConfig(**header["architecture"]))
        network.load_state_dict(part("network."))
        atlas = Atlas(**{name: tensor.numpy() for name, tensor in part("atlas.").items()})
        normalisation = Normalisation(**header["normalisation"])
        return cls(network.eval(), normalisation, atlas, header["training"], header["errors"])
