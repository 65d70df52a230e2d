"""Force and moment coefficients from surface pressure and shear."""

from dataclasses import dataclass

import numpy as np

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


def integrate_forces(
    points: np.ndarray,
    area_vectors: np.ndarray,
    surface: np.ndarray,
    reference_area: float,
    drag_areas: np.ndarray | None = None,
) -> Coefficients:
    """Integrate `surface`, whose columns are Cp and Cf, over a whole body.

    `drag_areas` is a better x component of `area_vectors`, where one is known.
    """
    areas = np.linalg.norm(area_vectors, axis=1).astype(float)
    if drag_areas is not None:
        area_vectors = np.column_stack([drag_areas, area_vectors[:, 1:]])
    # A uniform pressure gives no force on a closed body, but would on a sample of one.
    pressure = surface[:, 0] - np.average(surface[:, 0], weights=areas)
    forces = (surface[:, 1:] * areas[:, None] - pressure[:, None] * area_vectors) / reference_area
    moments = np.cross(points - MOMENT_CENTRE, forces)
    return Coefficients(*forces.sum(axis=0).tolist(), *moments.sum(axis=0).tolist())
