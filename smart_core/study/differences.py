"""One flow against another, whose body may differ a little."""

import numpy as np

from smart_core.analysis.box import Box
from smart_core.analysis.interpolation import Interpolator
from smart_core.analysis.metrics import relative_l2
from smart_core.flow import Flow
from smart_core.geometry.body import Geometry
from smart_core.geometry.shapes import oriented
from smart_core.study.quantities import Quantity
from smart_core.truth import case_of

# In body lengths: how near the other's surface a point has a counterpart there.
COUNTERPART = 0.003
SAME_BODY_REACH, SAME_BODY_SHARE = 0.012, 0.9
AIR_POINTS = 6000
FEWEST_POINTS = 10


def _has_counterpart(geometry: Geometry, other: Geometry, reach: float) -> np.ndarray:
    points, offsets = geometry.sample.points, reach * geometry.sample.normals
    return other.caster.crosses(points + offsets, points - offsets)


def is_same_body(geometry: Geometry, other: Geometry) -> bool:
    return bool(_has_counterpart(geometry, other, SAME_BODY_REACH).mean() > SAME_BODY_SHARE)


def surface_on(flow: Flow, geometry: Geometry) -> np.ndarray:
    """A flow's Cp and Cf at another body's sample points; NaN where it has no counterpart."""
    if geometry is flow.geometry:
        return flow.surface
    own, wanted = (
        oriented(each.sample.points, each.sample.normals) for each in (flow.geometry, geometry)
    )
    values = Interpolator(own, flow.surface)(wanted)
    values[~_has_counterpart(geometry, flow.geometry, COUNTERPART)] = np.nan
    return values


def surface_values(quantity: Quantity, flow: Flow, less: Flow | None = None) -> np.ndarray:
    """At the sample points of `flow`."""
    normals = flow.geometry.sample.normals
    values = quantity.of(flow.surface, normals)
    return values - quantity.of(surface_on(less, flow.geometry), normals) if less else values


def field_errors(prediction: Flow, truth: Flow, box: Box | None = None) -> dict[str, float]:
    """Relative L2 of surface Cp, by area, and of velocity at the solver's own points."""
    errors, case, sample = {}, case_of(truth), prediction.geometry.sample
    expected = surface_on(truth, prediction.geometry)[:, 0]
    kept = np.isfinite(expected) & (box.contains(sample.points) if box else True)
    if kept.sum() >= FEWEST_POINTS:
        errors["cp"] = relative_l2(prediction.surface[kept, 0], expected[kept])
    if prediction.has_air and "velocity" in case.fields:
        rows = (
            np.flatnonzero(box.contains(case.volume_points)) if box else np.arange(len(case.volume))
        )
        rows = rows[:AIR_POINTS]
        if len(rows) >= FEWEST_POINTS:
            velocity = prediction.field.volume(case.volume_points[rows])[:, 1:]
            errors["velocity"] = relative_l2(velocity, case.volume[rows, 1:])
    return errors
