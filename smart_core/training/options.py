"""What a run is asked to do, from flags or a TOML file."""

import math
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from smart_core import assets
from smart_core.errors import SmartError
from smart_core.model.config import ModelConfig
from smart_core.model.trained import TrainedModel
from smart_core.settings import checked
from smart_core.training.recipes import PRESETS, Recipe, for_fine_tuning

USUAL_MINUTES = 10.0
USUAL_FINE_TUNING_MINUTES = 2.0
BUDGETS = ("minutes", "epochs", "steps")
PATHS = ("data", "base")


@dataclass(frozen=True)
class Options:
    data: str | None = None  # None is the bundled cases
    preset: str = "fast"
    base: str | None = None  # a model to adapt
    minutes: float | None = None
    epochs: float | None = None
    steps: int | None = None
    seed: int = 0
    redraw: bool = False  # the campaign's bodies, for their full samples
    compile: bool = False
    checkpoint_seconds: float = 30.0
    changes: dict[str, Any] = field(default_factory=dict)  # to the preset

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise SmartError(f"preset must be one of {', '.join(PRESETS)}, not {self.preset!r}")
        given = {name: value for name in BUDGETS if (value := getattr(self, name)) is not None}
        if len(given) > 1:
            raise SmartError(f"give one budget, not {' and '.join(given)}")
        for name, value in given.items():
            if not 0 < value < math.inf:
                raise SmartError(f"{name} must be a positive number, not {value}")
        if self.seed < 0:
            raise SmartError(f"seed must be zero or more, not {self.seed}")
        PRESETS[self.preset].changed(self.changes)
        if self.base and (fixed := self.changes.keys() & {f.name for f in fields(ModelConfig)}):
            raise SmartError(f"{fixed.pop()} cannot be set: the model to adapt fixes it")

    def updated(self, table: dict[str, Any], folder: Path) -> "Options":
        """From one flat table of options and changes to the preset, with paths from `folder`."""
        table = {"base" if name == "from" else name: value for name, value in table.items()}
        values = checked(table, Options, Recipe, ModelConfig)
        own = {name: values.pop(name) for name in asdict(self).keys() - {"changes"} & values.keys()}
        for name in own.keys() & PATHS:
            is_bundled = (name, own[name]) == ("base", "bundled")
            own[name] = str((assets.MODEL if is_bundled else folder / own[name]).resolve())
        if own.keys() & BUDGETS:
            own = dict.fromkeys(BUDGETS) | own
        return replace(self, **own, changes=self.changes | values)

    def recipe(self, base: TrainedModel | None) -> Recipe:
        recipe = PRESETS[self.preset]
        if base:
            recipe = for_fine_tuning(recipe, base.network.config)
        return recipe.changed(self.changes)

    def total_steps(self, recipe: Recipe, steps_per_epoch: float) -> int | None:
        """None when the clock decides."""
        epochs = self.epochs or (0 if self.minutes else recipe.usual_epochs)
        return self.steps or math.ceil(epochs * steps_per_epoch) or None

    @property
    def seconds(self) -> float:
        return 60 * (self.minutes or (USUAL_FINE_TUNING_MINUTES if self.base else USUAL_MINUTES))
