"""The value under the cursor."""

import numpy as np

from smart_viewer.picture import VALUES, Pane, Picture

SLICE_REACH = 0.02  # body lengths from the nearest of its points


def reading(picture: Picture, pane: Pane, origin: np.ndarray, direction: np.ndarray) -> str:
    """Of the surface or the slice, whichever a ray in the body frame meets first."""
    found = []
    hits = pane.geometry.caster.first_hits(origin[None], direction)
    if len(hits.rays):
        nearest = pane.geometry.nearest_sample_point(hits.points[0], hits.normals[0])
        value = np.nan if pane.sample_values is None else pane.sample_values[nearest]
        found.append((hits.points[0], picture.surface, value))
    axis = picture.session.display.slice_axis
    if pane.slice is not None and direction[axis]:
        points = np.asarray(pane.slice.points)
        point = origin + direction * (points[0, axis] - origin[axis]) / direction[axis]
        gaps = np.linalg.norm(points - point, axis=1)
        if gaps.min() < SLICE_REACH:
            found.append((point, picture.air, pane.slice[VALUES][gaps.argmin()]))
    if not found:
        return ""
    point, quantity, value = min(found, key=lambda each: (each[0] - origin) @ direction)
    where = "x {:z.2f}, y {:z.2f}, z {:z.2f} m".format(*point * pane.geometry.placement.length)
    if np.isnan(value):
        return where
    scale = picture.scale(quantity, pane.less is not None)
    return f"{scale.title}: {value * scale.factor:z.3g}  at  {where}"
