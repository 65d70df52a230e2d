"""The way in for programs: load a model, predict a flow."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from smart_core import assets
from smart_core.analysis.trust import Trust, assess
from smart_core.conditions import Conditions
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

    def __init__(
        self, model: TrainedModel, path: Path | None = None, compile: bool = False
    ) -> None:
        self.model, self.path, self._compiled = model, path, compile
        model.network.to(best_device())

    @classmethod
    def load(cls, path: File | None = None, *, compile: bool = False) -> "Surrogate":
        """Load a model file, or the bundled model.

        `compile` speeds up large queries on a CUDA GPU, and changes nothing elsewhere. It needs a
        C compiler, and the first such queries wait for it.
        """
        path = Path(path or assets.MODEL)
        return cls(TrainedModel.load(path), path, compile)

    def predict(
        self,
        files: File | Sequence[File],
        speed: float | None = None,
        yaw: float = 0.0,
        density: float | None = None,
        *,
        parameters: dict[str, float] | None = None,
        units: str | None = None,
        flow_axis: str | None = None,
        up_axis: str | None = None,
        ride_height: float | None = None,
        force: bool = False,
    ) -> Flow:
        """Predict the flow about the body in a file, or in several that form one assembly.

        `parameters` are a model's own, such as a wing's `alpha`. Raises SmartError for a bad
        file, for a placement that is unclear and, unless `force` is set, for a shape or conditions
        outside what the model has seen.
        """
        conditions = self.model.scope.conditions(speed, yaw, density, parameters)
        geometry = self.prepare(files, PlacementOptions(units, flow_axis, up_axis, ride_height))
        return self.checked_flow(geometry, conditions, force)

    def prepare(
        self,
        files: File | Sequence[File],
        options: PlacementOptions,
        baseline: Geometry | None = None,
    ) -> Geometry:
        """Read and place a body once, to give to `flow` under many conditions.

        A variant of a `baseline` takes its placement, so that only the shape differs.
        """
        paths = [Path(files)] if isinstance(files, str | PathLike) else [*map(Path, files)]
        if not paths:
            raise SmartError("no file was given")
        return load_geometry(paths, self.model.scope.placing(options), self.model.atlas, baseline)

    def trust(self, geometry: Geometry, conditions: Conditions) -> Trust:
        model = self.model
        if geometry.placement.free_air != model.scope.free_air:
            setting = "in free air" if model.scope.free_air else "over a ground"
            return Trust("outside", (f"the model knows only bodies {setting}",))
        parameters = self._parameters(geometry, conditions)
        return assess(geometry, parameters, model.atlas, model.scope.ranges, model.margins)

    def checked_flow(self, geometry: Geometry, conditions: Conditions, force: bool = False) -> Flow:
        """Raises SmartError where `predict` would."""
        trust = self.trust(geometry, conditions)
        if trust.refuses(force):
            reasons = "; ".join(trust.reasons)
            raise SmartError(f"{geometry.name}: {reasons}. Use --force to predict anyway")
        if geometry.doubt:
            raise SmartError(f"{geometry.name}: {geometry.doubt}")
        return self.flow(geometry, conditions, trust)

    def flow(self, geometry: Geometry, conditions: Conditions, trust: Trust | None = None) -> Flow:
        """Predict whatever the trust, which the flow carries."""
        parameters = self._parameters(geometry, conditions)
        field = PredictedField(self.model, geometry.sample, parameters, compiled=self._compiled)
        return Flow(geometry, conditions, field, trust or self.trust(geometry, conditions))

    def _parameters(self, geometry: Geometry, conditions: Conditions) -> dict[str, float]:
        return self.model.scope.completed(conditions).parameters(geometry.placement.length)
