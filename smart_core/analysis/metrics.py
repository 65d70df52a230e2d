"""How far a prediction is from the truth."""

import numpy as np
from numpy.typing import ArrayLike


def relative_l2(predicted: np.ndarray, truth: np.ndarray, weights: np.ndarray | float = 1) -> float:
    """The error's norm over the truth's, for each column, averaged over the columns."""
    return norm_ratio(squares(predicted - truth, weights), squares(truth, weights))


def squares(values: np.ndarray, weights: np.ndarray | float = 1) -> np.ndarray:
    """Each column's sum of squares. Those of several chunks add up."""
    return (values.T.astype(float) ** 2 * weights).sum(axis=-1)


def norm_ratio(error_squares: ArrayLike, truth_squares: ArrayLike) -> float:
    return float(np.sqrt(error_squares / np.maximum(truth_squares, 1e-12)).mean())


def r_squared(predicted: ArrayLike, truth: ArrayLike) -> float | None:
    """None where the truth does not vary."""
    truth = np.asarray(truth)
    spread = np.var(truth)
    return float(1 - np.mean((np.asarray(predicted) - truth) ** 2) / spread) if spread else None


def describe_errors(errors: dict[str, float]) -> str:
    names = {"cp": "Cp", "velocity": "velocity", "cd": "Cd"}
    return ", ".join(f"{label} {errors[key]:.1%}" for key, label in names.items() if key in errors)
