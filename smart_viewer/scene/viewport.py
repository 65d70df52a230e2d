"""One viewport: the body with its colours, the air in the box, the ground and the wind."""

from typing import Any

import numpy as np
import pyvista as pv
from vtkmodules.vtkRenderingCore import vtkBillboardTextActor3D

from smart_core.conditions import Conditions
from smart_core.study.quantities import QUANTITIES, Scale
from smart_viewer import theme
from smart_viewer.picture import VALUES, Pane, Picture

GROUND_CENTRE, GROUND_SIZE, GROUND_SQUARES = (0.7, 0, -0.002), (3.0, 1.6), (15, 8)
ARROW_LENGTH = 0.22


class _Layer:
    """An actor that sends the renderer only what has changed, which takes longer than drawing."""

    def __init__(self, renderer: pv.Renderer, **style: Any) -> None:
        self.mesh: pv.DataSet | None = None
        self._colour_map = ""
        self.actor = pv.Actor(pv.DataSetMapper(pv.PolyData()), pv.Property(**style))
        self.actor.mapper.interpolate_before_map = True
        self.actor.visibility = False
        renderer.AddActor(self.actor)

    def show(self, mesh: pv.DataSet | None, scale: Scale | None = None) -> None:
        mapper = self.actor.mapper
        if mesh is not self.mesh:
            self.mesh = mesh
            mapper.SetInputData(pv.PolyData() if mesh is None else mesh)
        self.actor.visibility = mesh is not None
        mapper.SetScalarVisibility(bool(scale and mesh is not None and VALUES in mesh.point_data))
        if scale:
            if scale.colour_map != self._colour_map:
                self._colour_map = scale.colour_map
                mapper.lookup_table = pv.LookupTable(scale.colour_map, nan_color=theme.BARE_BODY)
            mapper.SetScalarModeToUsePointFieldData()
            mapper.SelectColorArray(VALUES)
            mapper.scalar_range = scale.limits


class Viewport:
    def __init__(self, renderer: pv.Renderer, pixel_ratio: float) -> None:
        self.renderer = renderer
        # Seen from below, the ground gives way to the underbody.
        self._ground = _Layer(renderer, lighting=False, culling="back")
        self._grid = _Layer(renderer, lighting=False)
        paint = {
            "color": theme.BARE_BODY,
            "interpolation": "gouraud",
            "ambient": 0.35,
            "diffuse": 0.7,
        }
        self.body, self._light_body = (_Layer(renderer, **paint) for _ in range(2))
        self.streamlines = _Layer(renderer, lighting=False, line_width=1.6 * pixel_ratio)
        self.slice = _Layer(renderer, lighting=False)
        self.bubble = _Layer(renderer, **paint | {"color": theme.BUBBLE})
        self._probe_line = _Layer(renderer, lighting=False, line_width=3 * pixel_ratio)
        self._arrow = _Layer(renderer, ambient=0.6)
        self._wind_label, self._wind = vtkBillboardTextActor3D(), ("", 0.0)
        self._wind_label.GetTextProperty().SetFontSize(13)
        self._wind_label.GetTextProperty().BoldOn()
        renderer.AddActor(self._wind_label)
        (length, width), (along, across) = GROUND_SIZE, GROUND_SQUARES
        self._plane = pv.Plane(
            center=GROUND_CENTRE,
            i_size=length,
            j_size=width,
            i_resolution=along,
            j_resolution=across,
        )
        self._edges = self._plane.extract_all_edges().translate((0, 0, 0.001))
        self.restyle()

    def restyle(self) -> None:
        colours = theme.current()
        self.renderer.set_background(colours.sky[0], top=colours.sky[1])
        for layer, colour in (
            (self._ground, colours.ground),
            (self._grid, colours.ground_lines),
            (self._arrow, colours.accent),
            (self._probe_line, colours.text),
        ):
            layer.actor.prop.color = colour
        self._wind_label.GetTextProperty().SetColor(pv.Color(colours.text).float_rgb)

    def show(self, picture: Picture, pane: Pane | None) -> None:
        """Without a pane it lets go of its meshes."""
        is_difference = bool(pane and pane.less)
        surface, air = (
            picture.scale(each, is_difference) for each in (picture.surface, picture.air)
        )
        for layer, name, scale in (
            (self.body, "body", surface),
            (self._light_body, "light_body", surface),
            (self.streamlines, "streamlines", air),
            (self.slice, "slice", air),
            (self.bubble, "bubble", None),
        ):
            layer.show(getattr(pane, name, None), scale)
        line = picture.probe_line
        self._probe_line.show(None if line is None else pv.Line(line[0], line[-1]))
        has_ground = not picture.geometry.placement.free_air
        self._ground.show(self._plane if has_ground else None)
        self._grid.show(self._edges if has_ground else None)
        self._show_wind(picture.conditions, picture.geometry.mesh.bounds[1, 2])

    def show_stand_in(self) -> None:
        """What a first picture has, so that drawing it readies the same shaders and fonts."""
        ball, conditions = pv.Sphere(), Conditions()
        ball[VALUES] = ball.points[:, 0]
        self.body.show(ball, QUANTITIES["Pressure"].scale(conditions))
        self._ground.show(self._plane)
        self._grid.show(self._edges)
        self._show_wind(conditions, 1.0)

    def draw_quickly(self, is_quick: bool) -> None:
        is_light = is_quick and self._light_body.mesh is not None
        self._light_body.actor.visibility = is_light
        self.body.actor.visibility = not is_light

    def _show_wind(self, conditions: Conditions, top: float) -> None:
        angles = {"yaw": conditions.yaw, "alpha": conditions.alpha}
        text = f"Wind {conditions.speed:.3g} m/s"
        text += "".join(f", {name} {angle:.3g}°" for name, angle in angles.items() if angle)
        if (text, top) == self._wind:
            return
        self._wind, wind = (text, top), conditions.direction
        start = np.array([0.2, 0.0, top + 0.17]) - ARROW_LENGTH * wind
        self._arrow.show(
            pv.Arrow(
                start=start, direction=wind, tip_radius=0.07, shaft_radius=0.02, scale=ARROW_LENGTH
            )
        )
        self._wind_label.SetInput(text)
        self._wind_label.SetPosition(*(start + np.array([0, 0, 0.05])))
