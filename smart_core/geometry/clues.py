"""What a shape gives away about itself: that it has wheels, or is only one half."""

import numpy as np

from smart_core.geometry.shapes import Mesh, SurfaceSample, joined

# In body lengths.
LEAST_WHEEL_DROP = 0.013
CUT_TOLERANCE = 5e-4
USUAL_AXLES = (0.2, 0.8)


def has_wheels(points: np.ndarray, normals: np.ndarray) -> bool:
    """Whether, at both ends, something near the sides reaches well below the floor."""
    x, y, z = points.T
    sideways = np.abs(y) / np.abs(y).max()
    underside = (normals[:, 2] < -0.7) & (sideways < 0.6) & (np.abs(x - 0.5) < 0.3)
    if not underside.any():
        return False
    floor = np.median(z[underside])
    low = (z < floor - LEAST_WHEEL_DROP) & (z < (floor + z.min()) / 2)
    ends = low & (x < 0.45), low & (x > 0.55)
    return all(end.any() and np.median(sideways[end]) > 0.6 for end in ends)


def axles(sample: SurfaceSample) -> tuple[float, float]:
    """Where the wheels touch the ground or, without wheels, where a car's would."""
    if not has_wheels(sample.points, sample.normals):
        return USUAL_AXLES
    x, _, z = sample.points.T
    front, rear = (x[end & (z < z[end].min() + LEAST_WHEEL_DROP)] for end in (x < 0.45, x > 0.55))
    return float(front.mean()), float(rear.mean())


def cut_planes(mesh: Mesh) -> list[tuple[int, float]]:
    """Faces of the bounding box that the mesh touches from end to end, as a cut would leave it."""
    extent = np.ptp(mesh.bounds, axis=0)
    longest = int(extent.argmax())
    planes = []
    for axis in {0, 1, 2} - {longest}:
        spans = []
        for plane in mesh.bounds[:, axis]:
            touching = np.abs(mesh.vertices[:, axis] - plane) < CUT_TOLERANCE * extent[longest]
            spans.append(np.ptp(mesh.vertices[touching, longest]) / extent[longest])
        if max(spans) > 0.95 and max(spans) - min(spans) > 0.01:
            planes.append((axis, float(mesh.bounds[np.argmax(spans), axis])))
    return planes


def with_image(mesh: Mesh, axis: int, plane: float) -> Mesh:
    vertices = mesh.vertices.copy()
    vertices[:, axis] = 2 * plane - vertices[:, axis]
    return joined([mesh, Mesh(vertices, mesh.faces[:, ::-1])])
