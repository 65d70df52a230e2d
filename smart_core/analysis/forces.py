"""Force and moment coefficients from surface pressure and shear."""

import math
from dataclasses import dataclass

import numpy as np

from smart_core.geometry.shapes import SurfaceSample

MOMENT_CENTRE = np.array([0.5, 0.0, 0.0])


@dataclass(frozen=True)
class Coefficients:
    """Along and about the body's x, y and z, on its frontal area and its length."""

    cd: float
    cs: float
    cl: float
    c_roll: float
    c_pitch: float
    c_yaw: float


def point_forces(area_vectors: np.ndarray, surface: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """Each point's force over the dynamic pressure. The columns of `surface` are Cp and Cf."""
    # A uniform pressure gives no force on a closed body, but would on a sample of one.
    pressure = surface[:, 0] - np.average(surface[:, 0], weights=areas.astype(float))
    return surface[:, 1:] * areas[:, None] - pressure[:, None] * area_vectors


def sample_forces(sample: SurfaceSample, drag_areas: np.ndarray, surface: np.ndarray) -> np.ndarray:
    """Each point's share of the force coefficients, with its measured area along x."""
    areas = np.full(len(sample), sample.wetted_area / len(sample))
    area_vectors = np.column_stack([drag_areas, sample.area_vectors[:, 1:]])
    return point_forces(area_vectors, surface, areas) / sample.frontal_area


def coefficients(points: np.ndarray, forces: np.ndarray, alpha: float = 0.0) -> Coefficients:
    """Of forces over the reference area. Drag and lift turn with an angle of attack."""
    x, side, z = forces.sum(axis=0, dtype=float).tolist()
    moments = np.cross(points - MOMENT_CENTRE, forces).sum(axis=0).tolist()
    cos, sin = math.cos(math.radians(alpha)), math.sin(math.radians(alpha))
    return Coefficients(x * cos + z * sin, side, z * cos - x * sin, *moments)


def integrate_forces(
    points: np.ndarray,
    area_vectors: np.ndarray,
    surface: np.ndarray,
    reference_area: float,
    alpha: float = 0.0,
) -> Coefficients:
    """Over a whole body."""
    forces = point_forces(area_vectors, surface, np.linalg.norm(area_vectors, axis=1))
    return coefficients(points, forces / reference_area, alpha)
