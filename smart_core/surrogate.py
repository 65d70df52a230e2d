"""The way in for programs: load a model, predict a flow."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from smart_core import assets
from smart_core.analysis.trust import Trust, assess
from smart_core.conditions import Conditions
from smart_core.data.case import tunnel_parameters
from smart_core.errors import SmartError
from smart_core.flow import Flow
from smart_core.geometry.body import Geometry
from smart_core.geometry.loading import load_geometry
from smart_core.geometry.placement import PlacementOptions
from smart_core.model.field import PredictedField
from smart_core.model.hardware import best_device
from smart_core.model.trained import TrainedModel

File = str | PathLike[str]


class Surrogate:
    """A trained model, ready to predict.

    >>> flow = Surrogate.load().predict(assets.EXAMPLES / "saloon.ply", speed=30, yaw=5)
    >>> flow.velocity([[6.0, 0.0, 0.6]]).shape
    (1, 3)
    """

    def __init__(self, model: TrainedModel) -> None:
        self.model = model
        model.network.to(best_device())

    @classmethod
    def load(cls, path: File | None = None) -> "Surrogate":
        """Load a model file, or the bundled model."""
        return cls(TrainedModel.load(Path(path or assets.MODEL)))

    def predict(
        self,
        files: File | Sequence[File],
        speed: float = Conditions.speed,
        yaw: float = Conditions.yaw,
        density: float = Conditions.density,
        *,
        units: str | None = None,
        flow_axis: str | None = None,
        up_axis: str | None = None,
        ride_height: float | None = None,
        force: bool = False,
    ) -> Flow:
        """Predict the flow about the body in a file, or in several that form one assembly.

        Raises SmartError for a bad file, for a placement that is unclear and, unless `force` is
        set, for a shape or conditions outside what the model has seen.
        """
        conditions = Conditions(speed, yaw, density)
        geometry = self.prepare(files, PlacementOptions(units, flow_axis, up_axis, ride_height))
        trust = self.trust(geometry, conditions)
        if trust.level == "outside" and not force:
            reasons = "; ".join(trust.reasons)
            raise SmartError(f"{geometry.name}: {reasons}. Use --force to predict anyway")
        if geometry.doubt and trust.level != "outside":
            raise SmartError(f"{geometry.name}: {geometry.doubt}")
        return self.flow(geometry, conditions)

    def prepare(self, files: File | Sequence[File], options: PlacementOptions) -> Geometry:
        """Read and place a body once, to give to `flow` under many conditions."""
        paths = [Path(files)] if isinstance(files, str | PathLike) else [*map(Path, files)]
        if not paths:
            raise SmartError("no file was given")
        return load_geometry(paths, options, self.model.atlas)

    def trust(self, geometry: Geometry, conditions: Conditions) -> Trust:
        ranges = self.model.normalisation.parameter_ranges
        return assess(geometry, _parameters(geometry, conditions), self.model.atlas, ranges)

    def flow(self, geometry: Geometry, conditions: Conditions) -> Flow:
        """Predict whatever the trust, which the flow carries."""
        field = PredictedField(self.model, geometry.sample, _parameters(geometry, conditions))
        return Flow(geometry, conditions, field, self.trust(geometry, conditions))


def _parameters(geometry: Geometry, conditions: Conditions) -> dict[str, float]:
    return tunnel_parameters(conditions.yaw, conditions.reynolds(geometry.placement.length))
