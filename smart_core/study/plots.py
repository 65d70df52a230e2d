"""The plots that aerodynamicists look at, for several designs at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from smart_core.analysis.box import Box
from smart_core.analysis.forces import Coefficients
from smart_core.charts import Chart, Series
from smart_core.conditions import Conditions
from smart_core.geometry.body import Geometry
from smart_core.model.scope import Scope
from smart_core.study.quantities import Quantity, Scale, in_air
from smart_core.study.table import Entry

STATIONS = 200
SWEEP_STEPS = 7
ALONG = "x from the nose (m)"
AXIS_LABELS = (ALONG, "y from the centre (m)", "z (m)")


def _series(entry: Entry, x: np.ndarray, y: np.ndarray) -> Series:
    if entry.flow.trust:
        return Series(f"{entry.name}, predicted", x, y, entry.design)
    return Series(f"{entry.name}, CFD", x, y, entry.design, "dashes")


def cumulative_drag(entries: Sequence[Entry], area: float) -> list[Chart]:
    """And, where there are several, each less the first."""
    end = max(e.flow.geometry.mesh.bounds[1, 0] * e.flow.geometry.placement.length for e in entries)
    stations, curves = np.linspace(0, end, STATIONS), []
    for entry in entries:
        geometry, surface = entry.flow.geometry, entry.flow.surface
        sample, length = geometry.sample, geometry.placement.length
        # Gauge pressure, as is usual; the offset adds up to nothing over the whole body.
        offset = np.nanmean(surface[:, 0]) * (geometry.drag_areas - geometry.drag_areas.mean())
        drag = entry.flow.point_forces[:, 0] * sample.frontal_area - offset
        bins = np.searchsorted(stations, sample.points[:, 0] * length).clip(max=STATIONS - 1)
        curves.append(np.bincount(bins, drag, STATIONS).cumsum() * length**2 / area)
    totals = [_series(entry, stations, c) for entry, c in zip(entries, curves, strict=True)]
    charts = [Chart("Cumulative drag", ALONG, "Cd up to x", tuple(totals))]
    if len(entries) > 1:
        others = zip(entries[1:], curves[1:], strict=True)
        less = tuple(_series(entry, stations, 1000 * (c - curves[0])) for entry, c in others)
        charts.append(Chart(f"Less {totals[0].name}", ALONG, "ΔCd up to x (counts)", less))
    return charts


def centreline_pressure(entries: Sequence[Entry]) -> list[Chart]:
    charts = []
    for title, side in (("Upper centreline", 1), ("Lower centreline", 0)):
        series = []
        for entry in entries:
            geometry = entry.flow.geometry
            bounds, outward = geometry.mesh.bounds, np.array([0, 0, 2 * side - 1.0])
            # Closer together at the ends, where the pressure changes fastest.
            x = np.interp(-np.cos(np.linspace(0.03, np.pi - 0.03, STATIONS)), [-1, 1], bounds[:, 0])
            origins = (
                np.column_stack(np.broadcast_arrays(x, 1e-4, bounds[side, 2])) + 0.01 * outward
            )
            hits = geometry.caster.first_hits(origins, -outward)
            cp = entry.flow.field.surface(hits.points, hits.normals)[:, 0]
            series.append(_series(entry, hits.points[:, 0] * geometry.placement.length, cp))
        charts.append(Chart(title, ALONG, "Cp", tuple(series)))
    return charts


def probe_line(box: Box, axis: int) -> np.ndarray:
    """Across the box, through its centre."""
    points = np.tile(box.centre, (STATIONS, 1))
    points[:, axis] = np.linspace(box.low[axis], box.high[axis], STATIONS)
    return points


def line_probe(
    entries: Sequence[Entry], box: Box, axis: int, quantity: Quantity, scale: Scale
) -> list[Chart]:
    points, length = probe_line(box, axis), entries[0].flow.geometry.placement.length
    series = tuple(
        _series(e, points[:, axis] * length, scale.factor * in_air(quantity, e.flow.volume(points)))
        for e in entries
        if {*quantity.needs} <= {*e.flow.field.fields}
    )
    others = (f"{'xyz'[i]} = {box.centre[i] * length:z.2f} m" for i in range(3) if i != axis)
    return [Chart(f"At {', '.join(others)}", AXIS_LABELS[axis], scale.title, series)]


def sweep(
    entries: Sequence[Entry],
    scope: Scope,
    area: float,
    forces_of: Callable[[Geometry, Conditions], Coefficients],
) -> list[Chart]:
    """Over the yaw that the model was trained on or, in free air, the angle of attack."""
    is_alpha = "alpha" in scope.ranges
    low, high = scope.ranges["alpha" if is_alpha else "yaw"]
    angles = np.unique(np.linspace(low, high, SWEEP_STEPS).round(1))
    shown = {"cd": "Cd", "cl": "Cl"} | ({} if is_alpha else {"cs": "Cs"})
    series: dict[str, list[Series]] = {name: [] for name in shown}
    for entry in entries:
        geometry, wind = entry.flow.geometry, entry.flow.conditions
        if entry.flow.trust is None:
            at, found = np.array([wind.alpha if is_alpha else wind.yaw]), [entry.flow.forces]
        else:
            winds = [_turned(wind, "alpha" if is_alpha else "yaw", a) for a in angles.tolist()]
            at, found = angles, [forces_of(geometry, each) for each in winds]
        for name in shown:
            values = np.array([getattr(forces, name) for forces in found])
            line = _series(entry, at, values * geometry.frontal_area / area)
            series[name].append(replace(line, style="dots") if len(at) == 1 else line)
    label = "Angle of attack (°)" if is_alpha else "Yaw (°)"
    return [Chart(title, label, title, tuple(series[name])) for name, title in shown.items()]


def _turned(wind: Conditions, name: str, angle: float) -> Conditions:
    if name == "yaw":
        return replace(wind, yaw=angle)
    return replace(wind, settings=tuple((dict(wind.settings) | {name: angle}).items()))
