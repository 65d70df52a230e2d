"""A model's errors on solved cases, through the same path that predictions take."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from smart_core.analysis.forces import coefficients, integrate_forces, sample_forces
from smart_core.analysis.intervals import LEAST_DRAG, fit_margin, unit_error
from smart_core.analysis.metrics import r_squared, relative_l2
from smart_core.data.case import Case
from smart_core.errors import SmartError
from smart_core.model.field import PredictedField
from smart_core.model.trained import TrainedModel

POINTS = 16384  # of each kind, from one case
# Of small changes, whose errors are within "cd_change". One pair whose flow separates differently
# would dominate an RMS.
USUAL_SHARE = 0.68
FORCES = ("cd", "cl")


@dataclass(frozen=True)
class Score:
    """One case's errors."""

    source: dict[str, Any]
    is_fine: bool
    fields: dict[str, float]  # relative L2 of "cp" and, where both have it, "velocity"
    predicted: dict[str, float]  # FORCES
    truth: dict[str, float]
    distance: float  # from the training shapes

    @property
    def drag_error(self) -> float:
        return (self.predicted["cd"] - self.truth["cd"]) / max(abs(self.truth["cd"]), LEAST_DRAG)

    def in_units(self, name: str) -> float:
        error = self.predicted[name] - self.truth[name]
        return error / unit_error(name, self.predicted[name], self.distance)


def field_for(model: TrainedModel, case: Case) -> PredictedField:
    if case.placement.free_air != model.scope.free_air:
        raise SmartError(f"{case.name}: of the case and the model, only one has a ground")
    usual = model.scope.completed(case.conditions).parameters(case.placement.length)
    return PredictedField(model, case.sample, usual | case.parameters)


def predicted_forces(case: Case, surface: np.ndarray, fields: tuple[str, ...]) -> dict[str, float]:
    """From a prediction of `fields` at the case's wall points, which may be a thinned sample."""
    # Integrating the difference cancels most of the sample's noise.
    excess, wall = surface - case.surface, case.wall
    excess[:, 1:] *= "shear" in fields and "shear" in case.fields
    area, alpha = case.sample.frontal_area, case.conditions.alpha
    off_by = integrate_forces(wall.points, wall.area_vectors, excess, area, alpha)
    return {name: getattr(case.forces, name) + getattr(off_by, name) for name in FORCES}


def _forces_as_for_a_file(case: Case, field: PredictedField) -> dict[str, float] | None:
    """With all the error of a user's integral, if the case holds what that takes."""
    sample, has_friction = case.sample, "shear" in case.fields
    if case.drag_areas is None or (has_friction and "shear" not in field.fields):
        return None
    surface = field.surface(sample.points, sample.normals)
    surface[:, 1:] *= has_friction
    shares = sample_forces(sample, case.drag_areas, surface)
    forces = coefficients(sample.points, shares, case.conditions.alpha)
    return {name: getattr(forces, name) for name in FORCES}


def score(model: TrainedModel, case: Case) -> Score:
    case = case.thinned(len(case.sample), POINTS, POINTS)
    field, wall = field_for(model, case), case.wall
    surface = field.surface(wall.points, wall.normals)
    errors = {"cp": relative_l2(surface[:, 0], case.surface[:, 0])}
    if "velocity" in field.fields and "velocity" in case.fields:
        errors["velocity"] = relative_l2(
            field.volume(case.volume_points)[:, 1:], case.volume[:, 1:]
        )
    truth = {name: getattr(case.forces, name) for name in FORCES}
    predicted = _forces_as_for_a_file(case, field) or predicted_forces(case, surface, field.fields)
    is_fine, distance = bool(case.parameters["fidelity"]), model.atlas.distance(case.sample)
    return Score(case.source, is_fine, errors, predicted, truth, distance)


def fit_margins(scores: Sequence[Score]) -> dict[str, float]:
    return {name: fit_margin([each.in_units(name) for each in scores]) for name in FORCES}


def summarise(scores: Sequence[Score], margins: dict[str, float]) -> dict[str, float]:
    """Means over the cases: relative L2 of the fields, relative error of Cd, error of Cl."""
    columns = {name: [each.fields[name] for each in scores] for name in scores[0].fields}
    columns["cd"] = [abs(each.drag_error) for each in scores]
    columns["cl"] = [abs(each.predicted["cl"] - each.truth["cl"]) for each in scores]
    for name, margin in margins.items():
        columns[f"{name}_covered"] = [abs(each.in_units(name)) <= margin for each in scores]
    summary = {"cases": len(scores), **{n: float(np.mean(c)) for n, c in columns.items()}}
    fit = r_squared([s.predicted["cd"] for s in scores], [s.truth["cd"] for s in scores])
    if fit is not None:
        summary["cd_r2"] = fit
    if pairs := changes(scores):
        relative = [(predicted - truth) / base for base, predicted, truth in pairs]
        summary |= {
            "pairs": len(pairs),
            "cd_change": float(np.quantile(np.abs(relative), USUAL_SHARE)),
        }
    return summary


def changes(scores: Sequence[Score]) -> list[tuple[float, float, float]]:
    """For each variant of a base shape: the base's Cd, and the predicted and the true change."""
    bases = {each.source.get("shape"): each for each in scores if not each.source.get("change")}
    return [
        (
            base.truth["cd"],
            each.predicted["cd"] - base.predicted["cd"],
            each.truth["cd"] - base.truth["cd"],
        )
        for each in scores
        if each.source.get("change") and (base := bases.get(each.source["shape"]))
    ]
