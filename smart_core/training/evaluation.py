"""A model's errors on solved cases, through the same path that predictions take."""

from collections.abc import Sequence

import numpy as np

from smart_core.analysis.forces import integrate_forces
from smart_core.analysis.metrics import relative_l2
from smart_core.data.case import Case
from smart_core.model.field import PredictedField
from smart_core.model.trained import TrainedModel
from smart_core.training.batches import MOST_POINTS


def evaluate(model: TrainedModel, cases: Sequence[Case]) -> dict[str, float]:
    """Means over the cases: relative L2 of the fields, relative error of Cd, error of Cl."""
    rows = [case_errors(model, case) for case in cases]
    means = {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
    return {"cases": len(cases), **means}


def case_errors(model: TrainedModel, case: Case) -> dict[str, float]:
    sample, truth = case.sample.first(len(case.surface)), case.volume[:MOST_POINTS]
    field = PredictedField(model, case.sample, case.parameters)
    surface = field.surface(sample.points, sample.normals)
    volume = field.volume(case.volume_points[:MOST_POINTS])
    # Integrating the difference cancels the noise of a thinned sample.
    excess = surface - case.surface
    forces = integrate_forces(sample.points, sample.area_vectors, excess, sample.frontal_area)
    return {
        "cp": relative_l2(surface[:, 0], case.surface[:, 0]),
        "velocity": relative_l2(volume[:, 1:], truth[:, 1:]),
        "cd": abs(forces.cd / case.forces.cd),
        "cl": abs(forces.cl),
    }


def describe_errors(errors: dict[str, float]) -> str:
    return f"Cp {errors['cp']:.1%}, velocity {errors['velocity']:.1%}, Cd {errors['cd']:.1%}"
