"""What a model takes and gives. Commands and the window build their choices from it."""

from dataclasses import dataclass, replace

from smart_core.conditions import COMMON_PARAMETERS, Conditions
from smart_core.data.case import FIELDS
from smart_core.errors import SmartError
from smart_core.geometry.placement import PlacementOptions
from smart_core.model.config import Corner


@dataclass(frozen=True)
class Scope:
    ranges: dict[str, tuple[float, float]]  # each parameter's lowest and highest in training
    extent: tuple[Corner, Corner]  # of the air in training, in the body frame
    fields: tuple[str, ...] = tuple(FIELDS)
    mirrored: bool = False  # it was trained on mirror images too
    free_air: bool = False
    # Of the training data's own files. In free air no ground or wheels give the axes away.
    flow_axis: str = "+x"
    up_axis: str = "+z"
    # A wind among those in training.
    speed: float = Conditions.speed
    density: float = Conditions.density

    @property
    def settings(self) -> dict[str, tuple[float, float]]:
        """The ranges of the parameters that are this model's own."""
        return {name: r for name, r in self.ranges.items() if name not in COMMON_PARAMETERS}

    def conditions(
        self,
        speed: float | None = None,
        yaw: float = 0.0,
        density: float | None = None,
        settings: dict[str, float] | None = None,
    ) -> Conditions:
        """What is not given is the model's usual value."""
        for name in settings or {}:
            if name not in self.settings:
                known = ", ".join(self.settings) or "none beside speed, yaw and density"
                raise SmartError(f"the model has no parameter {name!r}; it has {known}")
        speed = self.speed if speed is None else speed
        density = self.density if density is None else density
        return self.completed(
            Conditions(speed, yaw, density, settings=(*(settings or {}).items(),))
        )

    def completed(self, conditions: Conditions) -> Conditions:
        """With the middle of its range for each of the model's parameters that is missing."""
        usual = {name: (low + high) / 2 for name, (low, high) in self.settings.items()}
        return replace(conditions, settings=(*(usual | dict(conditions.settings)).items(),))

    def adopted(self, conditions: Conditions | None) -> Conditions:
        """Less the parameters that belong to some other model."""
        if conditions is None:
            return self.conditions()
        own = tuple(pair for pair in conditions.settings if pair[0] in self.settings)
        return self.completed(replace(conditions, settings=own))

    def placing(self, options: PlacementOptions) -> PlacementOptions:
        if not self.free_air:
            return options
        axes = options.flow_axis or self.flow_axis, options.up_axis or self.up_axis
        return PlacementOptions(options.units, *axes, free_air=True)
