"""Named pairs of a network and a way to train it."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from smart_core.data.case import FIELDS
from smart_core.errors import SmartError
from smart_core.model.config import PAPER_PRESETS, ModelConfig
from smart_core.model.features import FEATURES
from smart_core.settings import checked

# The cases decide these.
_FROM_THE_DATA = {"model", "parameters", "channels"}


@dataclass(frozen=True)
class Recipe:
    model: ModelConfig
    optimiser: Literal["muon", "lion"]
    learning_rate: float
    batch_size: int  # cases a step, over all processes
    surface_queries: int
    volume_queries: int
    # Of Cp and the three Cf components, then of Cp and the three velocity components.
    channel_weights: tuple[float, float, float, float, float, float, float, float]
    drag_weight: float = 0.0
    weight_decay: float = 0.0
    warm_up: float = 0.0  # share of the run
    gradient_clip: float = 0.0
    # "fast" is bfloat16 where the hardware has it. float16 needs CUDA, and is float32 elsewhere.
    precision: Literal["fast", "float16", "float32"] = "fast"
    fit_box: bool = False  # encode positions within the data's own domain
    mirror: bool = False
    stretch: float = 0.0  # largest random change of scale along each axis
    shift: float = 0.0  # standard deviation of a random move, in body lengths
    # Noise on parameters, which span -1 to 1, so that a case cannot be known by its exact values.
    jitter: dict[str, float] = field(default_factory=dict)
    fine_repeats: int = 1  # how often an epoch draws a case that is not on a coarse mesh
    intricate_repeats: int = 1  # and one of the most intricate tenth, which real cars resemble
    usual_epochs: int = 0  # the budget, unless one is given; without it, ten minutes

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = name.endswith(("learning_rate", "batch_size", "_repeats", "_queries"))
            if isinstance(value, int | float) and (value < 0 or (least and not value)):
                raise SmartError(f"{name} must be {'positive' if least else 'zero or more'}")
        if self.model.features not in (0, FEATURES):
            raise SmartError(f"features must be 0 or {FEATURES}")

    @property
    def fields(self) -> tuple[str, ...]:
        weights = self.channel_weights
        return tuple(name for name, part in FIELDS.items() if any(weights[i] for i in part))

    def changed(self, changes: dict[str, Any]) -> "Recipe":
        """With some of its own fields, or its model's, set by name."""
        if fixed := _FROM_THE_DATA & changes.keys():
            raise SmartError(f"{fixed.pop()} cannot be set")
        values = checked(changes, Recipe, ModelConfig)
        of_model = {f.name: values.pop(f.name) for f in fields(ModelConfig) if f.name in values}
        return replace(self, model=replace(self.model, **of_model), **values)


_FAST = Recipe(
    model=ModelConfig(
        dim=80,
        blocks=3,
        latent_points=128,
        sampled_points=192,
        heads=2,
        mlp_ratio=2,
        position_scale=70.0,
        frequency_base=30.0,
        features=FEATURES,
        outer_skin=True,
        position_width=40,
        feature_width=256,
        anchored=True,
        patch_width=0.035,
    ),
    optimiser="muon",
    learning_rate=4e-3,
    batch_size=4,
    surface_queries=512,
    volume_queries=384,
    channel_weights=(0.9, 0.12, 0.06, 0.06, 0.15, 0.35, 0.2, 0.2),
    drag_weight=0.25,
    weight_decay=0.2,
    warm_up=0.02,
    gradient_clip=1.0,
    mirror=True,
    stretch=0.2,
    shift=0.04,
    jitter={"yaw": 0.03, "log_reynolds": 0.3},
    fine_repeats=2,
    intricate_repeats=3,
)


def _paper(model: ModelConfig) -> Recipe:
    weights = (1.0, 0.0, 0.0, 0.0, 0.0, 1 / 3, 1 / 3, 1 / 3)
    recipe = Recipe(model, "lion", 1e-4, 1, 16384, 16384, weights)
    return replace(recipe, weight_decay=1e-4, precision="float16", fit_box=True, usual_epochs=200)


PRESETS = {"fast": _FAST} | {name: _paper(model) for name, model in PAPER_PRESETS.items()}
PRESETS["paper-wing"] = replace(
    PRESETS["paper-wing"], learning_rate=5e-5, gradient_clip=2.0, precision="float32"
)


def for_fine_tuning(recipe: Recipe, model: ModelConfig) -> Recipe:
    """Gentler, so that a few cases do not undo what many taught."""
    return replace(recipe, model=model, learning_rate=recipe.learning_rate / 8, weight_decay=0.0)
