"""Pictures for a report. They are cast with rays, so they need no display and no OpenGL."""

from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from smart_core.analysis.box import WHOLE_CAR, preset_boxes
from smart_core.analysis.interpolation import Interpolator
from smart_core.analysis.streamlines import Detail, find_seeds, trace
from smart_core.flow import Flow
from smart_core.geometry.body import Geometry
from smart_core.geometry.shapes import oriented, unit
from smart_core.study.differences import surface_values
from smart_core.study.quantities import IN_AIR, ON_SURFACE, Scale, in_air

WIDTH = 460  # pixels
SLICE_POINTS = 14_000
BARE = "#a9aeb6"
# Towards the camera.
VIEWS = ((-0.75, -1, 0.45), (0.9, -1, 0.55))


class _View(NamedTuple):
    frame: np.ndarray  # rows: right, up, towards the camera
    extent: tuple[float, float, float, float]


def flow_figure(flow: Flow, less: Flow | None = None) -> Figure:
    """Surface pressure from ahead and behind, and speed in the centre plane; or differences."""
    has_air = flow.has_air and (less is None or less.has_air)
    figure = Figure((12, 3.1), dpi=110, layout="constrained")
    axes = figure.subplots(1, 2 + has_air, width_ratios=[1, 1, 1.35][: 2 + has_air])
    pressure, speed = ON_SURFACE["Pressure"], IN_AIR["Speed"]
    scale = pressure.scale(flow.conditions, is_difference=bool(less))
    values = surface_values(pressure, flow, less)
    views = [
        _draw_body(a, flow.geometry, values, scale, d) for a, d in zip(axes, VIEWS, strict=False)
    ]
    _colour_bar(figure, list(axes[:2]), scale)
    if has_air:
        box = preset_boxes(flow.geometry.mesh.bounds, flow.geometry.placement.floor)[WHOLE_CAR]
        lattice = box.lattice(SLICE_POINTS, flat_axis=1)[:, 0]
        speeds = [in_air(speed, f.volume(lattice.reshape(-1, 3))) for f in (flow, less) if f]
        shown = (speeds[0] - speeds[1] if less else speeds[0]).reshape(lattice.shape[:2])
        scale = speed.scale(flow.conditions, is_difference=bool(less))
        x, _, z = np.moveaxis(lattice * flow.geometry.placement.length, -1, 0)
        colours = colormaps[scale.colour_map].with_extremes(bad=BARE)
        axes[2].pcolormesh(x, z, shown, cmap=colours, norm=Normalize(*scale.limits))
        axes[2].set(aspect=1, xlabel="x (m), in the centre plane", ylabel="z (m)")
        _colour_bar(figure, [axes[2]], scale)
        if less is None:
            lines = trace(flow, box, find_seeds(flow, box, 30), Detail(40))
            _draw_lines(axes[1], flow.geometry, lines.points, lines.lengths, views[1])
    return figure


def _draw_body(
    axes: Axes, geometry: Geometry, values: np.ndarray, scale: Scale, towards: tuple[float, ...]
) -> _View:
    back = unit(np.array(towards))
    right = unit(np.cross([0, 0, 1], back))
    frame, sample = np.array([right, np.cross(back, right), back]), geometry.sample
    seen = sample.points @ frame.T
    low, high = seen.min(axis=0) - 0.04, seen.max(axis=0) + 0.04
    pixel = (high - low)[:2].max() / WIDTH
    across, upward = np.meshgrid(*(np.arange(low[i], high[i], pixel) for i in (0, 1)))
    origins = np.column_stack(np.broadcast_arrays(across.ravel(), upward.ravel(), high[2])) @ frame
    hits = geometry.caster.first_hits(origins, -back)
    known = Interpolator(oriented(sample.points, sample.normals), values[:, None])
    shades = Normalize(*scale.limits)(known(oriented(hits.points, hits.normals))[:, 0])
    colours = colormaps[scale.colour_map].with_extremes(bad=BARE)(shades)
    colours[:, :3] *= (
        0.55 + 0.45 * (hits.normals @ unit(back + np.array([0, 0, 0.6]))).clip(0, 1)[:, None]
    )
    image = np.zeros((across.size, 4))
    image[hits.rays] = colours
    extent = low[0], high[0], low[1], high[1]
    axes.imshow(image.reshape(*across.shape, 4), origin="lower", extent=extent)
    axes.set_axis_off()
    return _View(frame, extent)


def _draw_lines(
    axes: Axes, geometry: Geometry, points: np.ndarray, lengths: np.ndarray, view: _View
) -> None:
    flat = points @ view.frame[:2].T
    flat[geometry.caster.first_hits(points, view.frame[2]).rays] = np.nan
    lines = np.split(flat, lengths.cumsum()[:-1])
    axes.add_collection(LineCollection(lines, colors="#1d3557", linewidths=0.45), autolim=False)


def _colour_bar(figure: Figure, axes: list[Axes], scale: Scale) -> None:
    colours = ScalarMappable(Normalize(*scale.shown_limits), scale.colour_map)
    figure.colorbar(colours, ax=axes, location="bottom", shrink=0.6, aspect=35, label=scale.title)
