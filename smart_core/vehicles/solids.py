"""Modelling with signed distances on a grid. Negative is inside; only y >= 0 is evaluated."""

import numpy as np
import pyvista as pv

from smart_core.geometry.polydata import from_polydata
from smart_core.geometry.shapes import Mesh

Field = np.ndarray
Value = np.ndarray | float


class Grid:
    """Coordinates `x`, `y` and `z` that broadcast to the grid's shape."""

    def __init__(self, half_width: float, height: float, spacing: float) -> None:
        self.spacing = spacing
        self.x = np.arange(-0.04, 1.06, spacing, dtype=np.float32)[:, None, None]
        self.y = np.arange(0, half_width, spacing, dtype=np.float32)[None, :, None]
        self.z = np.arange(-0.0131, height, spacing, dtype=np.float32)[None, None, :]

    def box(self, centre: tuple[float, ...], half: tuple[float, ...], radius: float) -> Field:
        x, y, z = (
            np.abs(axis - middle) - reach
            for axis, middle, reach in zip((self.x, self.y, self.z), centre, half, strict=True)
        )
        radius = min(radius, *half)
        return intersect(intersect(x, z, radius), y, radius)

    def noise(self, random: np.random.Generator, correlation_length: float) -> Field:
        """A smooth random field of about unit variance that is even in y."""

        def bumps(coordinates: np.ndarray, reach: float) -> np.ndarray:
            centres = np.arange(-0.05, reach, correlation_length, dtype=np.float32)
            return np.exp(-(((coordinates.reshape(-1, 1) - centres) / correlation_length) ** 2))

        # Fixed reaches give every variant of a design the same bumps, whatever its grid.
        bases = bumps(self.x, 1.1), bumps(self.y, 0.4) + bumps(-self.y, 0.4), bumps(self.z, 0.8)
        weights = random.standard_normal([basis.shape[1] for basis in bases], dtype=np.float32)
        return 0.7 * np.einsum("xi,yj,zk,ijk->xyz", *bases, weights, optimize=True)

    def surface(self, solid: Field) -> Mesh:
        """The closed surface of a solid and its mirror image."""
        whole = np.pad(np.concatenate([solid[:, :0:-1], solid], axis=1), 1, constant_values=1)
        corner = np.array([self.x.min(), -self.y.max(), self.z.min()]) - self.spacing
        image = pv.ImageData(dimensions=whole.shape, spacing=[self.spacing] * 3, origin=corner)
        surface = image.contour([0], whole.ravel(order="F"), method="flying_edges")
        # Bumps can leave crumbs beside the body and bubbles inside it.
        return from_polydata(surface.connectivity("largest").clean().triangulate())


def intersect(a: Value, b: Value, radius: Value = 0.0) -> Field:
    """What lies in both, with the edge between them rounded."""
    a, b = a + radius, b + radius
    outside = np.sqrt(np.maximum(a, 0) ** 2 + np.maximum(b, 0) ** 2)
    return outside + np.minimum(np.maximum(a, b), 0) - radius


def unite(a: Field, b: Field, fillet: float = 0.0) -> Field:
    return -intersect(-a, -b, fillet)


def subtract(a: Field, b: Field, radius: float = 0.0) -> Field:
    return intersect(a, -b, radius)


def bell(distance: Value, width: float) -> Field:
    return np.exp(-np.minimum((np.asarray(distance) / width) ** 2, 30))


def ramp(distance: Value, softness: float) -> Field:
    """max(distance, 0) with its corner softened."""
    return np.asarray(distance + np.sqrt(distance**2 + softness**2)) / 2
