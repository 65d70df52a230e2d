"""A run's folder. Each file is replaced whole, so a kill at any moment leaves it able to resume."""

import csv
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from torch import Tensor

from smart_core.data.case_file import CaseFile
from smart_core.errors import SmartError, naming
from smart_core.files import atomic_path
from smart_core.model.config import ModelConfig
from smart_core.model.trained import prefixed, read_tensors, write_tensors
from smart_core.settings import checked
from smart_core.training.options import Options
from smart_core.training.recipes import Recipe
from smart_core.training.splits import Splits

VERSION = 1
CHECKPOINT_FORMAT = "smart-checkpoint"
COLUMNS = ("step", "epoch", "seconds", "learning_rate", "loss")
VALIDATION_COLUMNS = ("validation_cp", "validation_velocity", "validation_cd", "validation_cl")


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    validations: int = 0
    best_error: float | None = None
    best_step: int = 0
    history: list[dict[str, float]] = field(default_factory=list)


class RunFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.model = folder / "model.safetensors"
        self.record = folder / "run.json"
        self.checkpoint = folder / "checkpoint.safetensors"
        self.metrics = folder / "metrics.csv"
        self.curve = folder / "curve.png"
        self.converted = folder / "cases"

    @property
    def has_begun(self) -> bool:
        return any(
            path.exists() for path in (self.model, self.record, self.checkpoint, self.metrics)
        )

    def begin(self, options: Options, recipe: Recipe, splits: Splits | None = None) -> None:
        """Record what the run is. Its splits follow once its cases are known."""
        names = {name: [case.name for case in cases] for name, cases in (splits or {}).items()}
        record = {"options": asdict(options), "recipe": asdict(recipe), "splits": names}
        with atomic_path(self.record) as draft:
            draft.write_text(json.dumps({"version": VERSION} | record, indent=1), encoding="utf-8")

    def recorded(self) -> tuple[Options, dict[str, list[str]]]:
        with self._read_record() as record:
            given = {k: v for k, v in record["options"].items() if v is not None}
            changes = given.pop("changes")
            return Options().updated(given | changes, self.folder), record["splits"]

    def recorded_recipe(self) -> Recipe | None:
        """As the run began, whatever has become of its preset since."""
        if not self.record.exists():
            return None
        with self._read_record() as record:
            if not (recipe := record.get("recipe")):
                return None
            model = ModelConfig(**checked(recipe.pop("model"), ModelConfig))
            return Recipe(model, **checked(recipe, Recipe))

    @contextmanager
    def _read_record(self) -> Iterator[dict[str, Any]]:
        with naming(self.record):
            try:
                record = json.loads(self.record.read_bytes())
                if record["version"] > VERSION:
                    raise SmartError("written by a newer release of SMART Viewer")
                yield record
            except (OSError, ValueError, KeyError, TypeError) as error:
                raise SmartError(f"not a readable record of a run ({error})") from error

    def recorded_splits(self, store: Path) -> Splits:
        return {
            name: [CaseFile(store / f"{case}.h5") for case in cases]
            for name, cases in self.recorded()[1].items()
        }

    def save(self, progress: Progress, **parts: dict[str, Tensor]) -> None:
        tensors = {f"{part}.{k}": v for part, named in parts.items() for k, v in named.items()}
        write_tensors(self.checkpoint, CHECKPOINT_FORMAT, VERSION, asdict(progress), tensors)
        with atomic_path(self.metrics) as draft, draft.open("w", newline="") as file:
            table = csv.DictWriter(file, (*COLUMNS, *VALIDATION_COLUMNS), extrasaction="ignore")
            table.writeheader()
            table.writerows(progress.history)

    def load(self, *parts: str) -> tuple[Progress, list[dict[str, Tensor]]]:
        _, header, tensors = read_tensors(self.checkpoint, CHECKPOINT_FORMAT, VERSION)
        return Progress(**header), [prefixed(tensors, f"{part}.") for part in parts]

    def clear_drafts(self) -> None:
        """Those of a write that was killed."""
        for draft in self.folder.glob(".*.partial"):
            shutil.rmtree(draft)
