"""Named pairs of a network and a way to train it."""

from dataclasses import dataclass, field, replace

from smart_core.model.config import PAPER_PRESETS, ModelConfig
from smart_core.model.features import FEATURES


@dataclass(frozen=True)
class Recipe:
    model: ModelConfig
    optimiser: str  # muon or lion
    learning_rate: float
    batch_size: int
    surface_queries: int
    volume_queries: int
    # Of Cp and the three Cf components, then of Cp and the three velocity components.
    channel_weights: tuple[float, ...]
    drag_weight: float = 0.0
    weight_decay: float = 0.0
    warm_up: float = 0.0  # share of the run
    gradient_clip: float | None = None
    stretch: float = 0.0  # largest random change of scale along each axis
    # Noise on parameters, which span -1 to 1, so that a case cannot be known by its exact values.
    jitter: dict[str, float] = field(default_factory=dict)
    reduced_precision: bool = True


_FAST = Recipe(
    model=ModelConfig(
        dim=96,
        blocks=3,
        latent_points=128,
        sampled_points=192,
        heads=3,
        mlp_ratio=2,
        position_scale=70.0,
        frequency_base=30.0,
        features=FEATURES,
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
    stretch=0.1,
    jitter={"yaw": 0.03, "log_reynolds": 0.3},
)


def _paper(model: ModelConfig) -> Recipe:
    # Shear and volume pressure are not in the paper's loss, but every model here predicts them.
    weights = (1, 0.05, 0.05, 0.05, 0.05, 1 / 3, 1 / 3, 1 / 3)
    return Recipe(model, "lion", 1e-4, 1, 16384, 16384, weights)


PRESETS = {"fast": _FAST} | {name: _paper(model) for name, model in PAPER_PRESETS.items()}
PRESETS["paper-wing"] = replace(
    PRESETS["paper-wing"], learning_rate=5e-5, gradient_clip=2.0, reduced_precision=False
)
