"""One viewport: the body with its pressure, the air in the box, the ground and the wind."""

import numpy as np
import pyvista as pv
from vtkmodules.vtkRenderingCore import vtkBillboardTextActor3D

from smart_core.analysis.streamlines import Streamlines
from smart_core.conditions import wind_direction
from smart_viewer import theme
from smart_viewer.picture import Pane, Picture, Slice
from smart_viewer.scene.scales import PRESSURE, SPEED, Scale

GROUND_CENTRE, GROUND_SIZE, GROUND_SQUARES = (0.7, 0, -0.002), (3.0, 1.6), (15, 8)
ARROW_LENGTH = 0.22


class Viewport:
    def __init__(self, renderer: pv.Renderer) -> None:
        self.renderer = renderer
        renderer.set_background(theme.SKY[0], top=theme.SKY[1])
        self._skin: pv.PolyData | None = None
        self._cp = np.empty(0)
        self._add_ground()
        self.body = self._add(PRESSURE, ambient=0.35, diffuse=0.7, specular=0.15)
        self.body.prop.interpolation = "gouraud"
        self.body.prop.specular_power = 30
        self.body.prop.color = theme.BARE_BODY
        self.streamlines = self._add(SPEED, lighting=False, line_width=1.6)
        self.slice = self._add(SPEED, lighting=False)
        self._arrow = self._add(None, color=theme.ACCENT, ambient=0.6)
        self._wind_label = vtkBillboardTextActor3D()
        text = self._wind_label.GetTextProperty()
        text.SetColor(pv.Color(theme.ACCENT).float_rgb)
        text.SetFontSize(15)
        text.BoldOn()
        renderer.AddActor(self._wind_label)

    def show(self, picture: Picture, pane: Pane | None) -> None:
        self._show_body(picture.skin.mesh, pane)
        self._show_wind(picture)
        _set_mesh(self.streamlines, _lines(pane.streamlines) if pane and pane.streamlines else None)
        _set_mesh(self.slice, _sheet(pane.slice) if pane and pane.slice else None)

    def _show_body(self, skin: pv.PolyData, pane: Pane | None) -> None:
        cp = pane.cp if pane else np.empty(0)
        # Sending a body to the renderer again takes longer than drawing it.
        if skin is self._skin and np.array_equal(cp, self._cp, equal_nan=True):
            return
        self._skin, self._cp = skin, cp
        mesh = skin.copy(deep=False)
        if pane:
            mesh["Cp"] = pane.cp
        _set_mesh(self.body, mesh)
        self.body.mapper.scalar_visibility = pane is not None

    def _show_wind(self, picture: Picture) -> None:
        conditions, top = picture.conditions, picture.geometry.mesh.bounds[1, 2]
        wind = wind_direction(conditions.yaw)
        tip = np.array([0.2, 0.0, top + 0.17])
        start = tip - ARROW_LENGTH * wind
        arrow = pv.Arrow(
            start=start, direction=wind, tip_radius=0.07, shaft_radius=0.02, scale=ARROW_LENGTH
        )
        _set_mesh(self._arrow, arrow)
        self._wind_label.SetInput(f"Wind {conditions.speed:.3g} m/s, yaw {conditions.yaw:g}°")
        self._wind_label.SetPosition(*(start + np.array([0, 0, 0.05])))

    def _add_ground(self) -> None:
        (length, width), (along, across) = GROUND_SIZE, GROUND_SQUARES
        plane = pv.Plane(
            center=GROUND_CENTRE,
            i_size=length,
            j_size=width,
            i_resolution=along,
            j_resolution=across,
        )
        plane.clear_data()
        # Seen from below, the ground gives way to the underbody.
        ground = self._add(None, color=theme.GROUND, lighting=False, culling="back")
        _set_mesh(ground, plane)
        lines = self._add(None, color=theme.GROUND_LINES, lighting=False)
        _set_mesh(lines, plane.extract_all_edges().translate((0, 0, 0.001)))

    def _add(self, scale: Scale | None, **style: object) -> pv.Actor:
        mapper = pv.DataSetMapper(pv.PolyData())
        if scale:
            mapper.lookup_table = pv.LookupTable(scale.colour_map, nan_color=theme.BARE_BODY)
            mapper.scalar_range = scale.limits
            mapper.interpolate_before_map = True
        actor = pv.Actor(mapper, pv.Property(**style))
        self.renderer.AddActor(actor)
        return actor


def _set_mesh(actor: pv.Actor, mesh: pv.DataSet | None) -> None:
    actor.visibility = mesh is not None
    actor.mapper.SetInputData(pv.PolyData() if mesh is None else mesh)


def _lines(streamlines: Streamlines) -> pv.PolyData | None:
    lengths = streamlines.lengths
    if not len(lengths):
        return None
    cells = np.insert(np.arange(lengths.sum()), lengths.cumsum() - lengths, lengths)
    lines = pv.PolyData(streamlines.points, lines=cells)
    lines["speed"] = streamlines.speeds
    return lines


def _sheet(cut: Slice) -> pv.DataSet | None:
    sheet = pv.StructuredGrid(*np.moveaxis(cut.points, -1, 0))
    sheet["speed"] = cut.speeds.ravel(order="F")
    in_air = sheet.extract_points(np.isfinite(sheet["speed"]), adjacent_cells=False)
    if not in_air.n_cells:
        return None
    in_air.set_active_scalars("speed")
    return in_air
