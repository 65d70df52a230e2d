"""A trained model and its one safetensors file. Nothing in it is ever unpickled."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from smart_core.analysis.metrics import describe_errors
from smart_core.errors import SmartError
from smart_core.files import atomic_path
from smart_core.geometry.atlas import Atlas
from smart_core.model.config import ModelConfig
from smart_core.model.network import Smart
from smart_core.model.scope import Scope
from smart_core.settings import checked

FORMAT = "smart-model"
VERSION = 3
# Among a model's errors, where they were measured: those on shapes that other people made.
REAL_VEHICLES = "real vehicles"


@dataclass(frozen=True)
class Normalisation:
    """How the network's numbers relate to a case's."""

    channels: list[int]  # of a case, one for each output; velocity is less the free stream
    mean: list[float]  # for each of a case's channels
    std: list[float]
    inputs: dict[str, list[float]]  # the parameters that it reads, with the values at -1 and 1

    def scale_parameters(self, parameters: dict[str, float]) -> list[float]:
        """The network is never asked to extrapolate."""
        return [
            float(np.interp(parameters[name], limits, [-1, 1]))
            for name, limits in self.inputs.items()
        ]


@dataclass(eq=False)
class TrainedModel:
    network: Smart
    normalisation: Normalisation
    scope: Scope
    atlas: Atlas
    training: dict[str, Any] = field(default_factory=dict)  # recipe, solvers and case names
    errors: dict[str, dict[str, float]] = field(default_factory=dict)  # by held-out split
    margins: dict[str, float] = field(default_factory=dict)  # see `analysis.intervals`

    @property
    def held_out_errors(self) -> dict[str, float]:
        """Those that say most about a prediction."""
        splits = ("test, standard resolution", "test", "validation")
        return next((self.errors[name] for name in splits if name in self.errors), {})

    @property
    def errors_to_expect(self) -> list[str]:
        """In words, to show beside a prediction."""
        kinds = {
            REAL_VEHICLES: self.errors.get(REAL_VEHICLES),
            "held-out CFD cases": self.held_out_errors,
        }
        return [
            f"Mean error on {errors['cases']:.0f} {kind}: {errors['cd']:.0%} in Cd, "
            f"{errors['cp']:.0%} in surface Cp"
            for kind, errors in kinds.items()
            if errors
        ]

    @property
    def facts(self) -> dict[str, str]:
        """In words, for a report or the window."""
        cases, scope = self.training["cases"], self.scope
        low, high = (10 ** (limit - 6) for limit in scope.ranges["log_reynolds"])
        ranges = {"yaw": scope.ranges["yaw"], **scope.settings}
        return {
            "Trained on": f"{len(cases['train'])} cases from {', '.join(self.training['solvers'])}",
            "Range": f"Reynolds number {low:.2g} to {high:.2g} million; "
            + "; ".join(f"{name} {a:z.3g} to {b:z.3g}" for name, (a, b) in ranges.items()),
            "Predicts": ", ".join(scope.fields).replace("_", " "),
            **{
                f"Error, {split}": f"{describe_errors(errors)}, over {errors['cases']:.0f} cases"
                for split, errors in self.errors.items()
            },
        }

    @property
    def seen_cases(self) -> list[str]:
        """Trained on in its own run, or in that of a model that it was adapted from."""
        return self.training["cases"]["train"] + self.training.get("earlier_cases", [])

    def has_trained_on(self, name: str) -> bool:
        return name in self.seen_cases

    def save(self, path: Path) -> None:
        tensors = {f"network.{name}": value for name, value in self.network.state_dict().items()}
        for name, array in asdict(self.atlas).items():
            tensors[f"atlas.{name}"] = torch.tensor(array, dtype=torch.float32)
        header = {
            "architecture": asdict(self.network.config),
            "normalisation": asdict(self.normalisation),
            "scope": asdict(self.scope),
            "training": self.training,
            "errors": self.errors,
            "margins": self.margins,
        }
        write_tensors(path, FORMAT, VERSION, header, tensors)

    @classmethod
    def load(cls, path: Path) -> "TrainedModel":
        version, header, tensors = read_tensors(path, FORMAT, VERSION)
        try:
            if version == 1:
                header = _from_version_1(header)
            if version < 3:
                tensors["atlas.intricacies"] = torch.empty(0)
            network = Smart(ModelConfig(**checked(header["architecture"], ModelConfig)))
            network.load_state_dict(prefixed(tensors, "network."))
            atlas = {name: part.numpy() for name, part in prefixed(tensors, "atlas.").items()}
            return cls(
                network.eval(),
                Normalisation(**header["normalisation"]),
                Scope(**checked(header["scope"], Scope)),
                Atlas(**atlas),
                *(header[key] for key in ("training", "errors", "margins")),
            )
        except (SmartError, KeyError, ValueError, TypeError, RuntimeError) as error:
            raise _damaged(path, FORMAT, error) from error


def _from_version_1(header: dict[str, Any]) -> dict[str, Any]:
    """Version 1 knew only the tunnel, and had no intervals."""
    old = header["normalisation"]
    ranges = old["parameter_ranges"]
    normalisation = {"channels": [*range(8)], "mean": old["mean"], "std": old["std"]}
    scope = {"ranges": ranges, "extent": header["architecture"]["box"], "mirrored": True}
    return header | {
        "normalisation": normalisation | {"inputs": ranges},
        "scope": scope,
        "margins": {},
    }


def write_tensors(
    path: Path, kind: str, version: int, header: dict[str, Any], tensors: dict[str, torch.Tensor]
) -> None:
    metadata = {"format": kind, "version": str(version), "header": json.dumps(header)}
    copies = {name: value.detach().to("cpu", copy=True) for name, value in tensors.items()}
    with atomic_path(path) as draft:
        draft.write_bytes(save(copies, metadata))


def read_tensors(
    path: Path, kind: str, newest: int
) -> tuple[int, dict[str, Any], dict[str, torch.Tensor]]:
    """The version, header and tensors of a file that `write_tensors` wrote."""
    if not path.is_file():
        raise SmartError(f"{path}: no such file")
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != kind:
                raise SmartError(f"{path}: not a {_title(kind)}")
            if int(metadata["version"]) > newest:
                raise SmartError(f"{path}: written by a newer release of SMART Viewer")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise ValueError("it holds numbers that are not finite")
        return int(metadata["version"]), json.loads(metadata["header"]), tensors
    except (SafetensorError, OSError, KeyError, ValueError) as error:
        raise _damaged(path, kind, error) from error


def prefixed(tensors: dict[str, torch.Tensor], prefix: str) -> dict[str, torch.Tensor]:
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def _damaged(path: Path, kind: str, error: Exception) -> SmartError:
    return SmartError(f"{path}: damaged, or not a {_title(kind)} ({str(error).splitlines()[0]})")


def _title(kind: str) -> str:
    return kind.replace("smart-", "SMART ")
