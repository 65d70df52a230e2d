"""How far a prediction is from the truth."""

import numpy as np


def relative_l2(predicted: np.ndarray, truth: np.ndarray, weights: np.ndarray | float = 1) -> float:
    """The error's norm over the truth's, for each column, averaged over the columns."""
    error = ((predicted - truth).T.astype(float) ** 2 * weights).sum(axis=-1)
    size = (truth.T.astype(float) ** 2 * weights).sum(axis=-1)
    return float(np.sqrt(error / np.maximum(size, 1e-12)).mean())
