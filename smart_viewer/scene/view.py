"""The 3D view with its captions and colour bars: one interactor, one camera, two viewports."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget
from pyvistaqt import QtInteractor

from smart_core.analysis.box import Box
from smart_core.geometry.shapes import unit
from smart_viewer import theme
from smart_viewer.panels.widgets import label
from smart_viewer.picture import Picture
from smart_viewer.scene.box_handles import BoxHandles
from smart_viewer.scene.legend import ColourBar
from smart_viewer.scene.scales import PRESSURE, SPEED
from smart_viewer.scene.viewport import Viewport

UP = (0, 0, 1)
# Where the camera is from the subject. Orbiting keeps z up, so it is never straight above or below.
VIEWS = {
    "Perspective": (-0.62, -1, 0.42),
    "Side": (0, -1, 0),
    "Top": (0, -0.02, 1),
    "Front": (-1, 0, 0),
    "Rear": (1, 0, 0),
    "Underside": (0, -0.02, -1),
}
VIEW_ANGLE = 22.0
FRAME_MARGIN = 1.04


class SceneView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plotter = QtInteractor(self, shape=(1, 2), border_color=theme.BORDER, multi_samples=4)
        # The window takes drops and keys; PyVista would load the file itself, or quit on Q.
        self.plotter.setAcceptDrops(False)
        self.plotter.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotter.enable_terrain_style(mouse_wheel_zooms=True, shift_pans=True)
        self.plotter.link_views()
        renderers = list(self.plotter.renderers)
        self.viewports = [Viewport(renderer) for renderer in renderers]
        self.handles = BoxHandles(self.plotter, renderers)
        self.captions = [label(role="caption", centred=True) for _ in renderers]
        self.pressure_bar, self.speed_bar = ColourBar(PRESSURE), ColourBar(SPEED)

        captions, bars, layout = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for caption in self.captions:
            captions.addWidget(caption, 1)
        for bar in (self.pressure_bar, self.speed_bar):
            bars.addWidget(bar)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(captions)
        layout.addWidget(self.plotter, 1)
        layout.addLayout(bars)

    def show_picture(self, picture: Picture) -> None:
        panes = picture.panes or (None,)
        for index, viewport in enumerate(self.viewports):
            shown = index < len(panes)
            viewport.renderer.SetDraw(shown)
            viewport.renderer.SetInteractive(shown)
            self.captions[index].setVisible(shown)
            if shown:
                viewport.renderer.SetViewport(index / len(panes), 0, (index + 1) / len(panes), 1)
                viewport.show(picture, panes[index])
                self.captions[index].setText(_caption(picture, index))
        session = picture.session
        self.pressure_bar.setVisible(bool(picture.panes))
        self.speed_bar.setVisible(bool(picture.panes) and (session.streamlines or session.slice))
        self.speed_bar.label("Air speed (m/s)", picture.conditions.speed)
        self._render()

    def label_pressure(self, picture: Picture, in_pascals: bool) -> None:
        if in_pascals:
            self.pressure_bar.label("Surface pressure (Pa)", picture.conditions.dynamic_pressure)
        else:
            self.pressure_bar.label("Surface pressure coefficient Cp", 1)

    def show_box(self, box: Box | None) -> None:
        if box != self.handles.box:
            self.handles.show(box)
            self._render()

    def look(self, view: str | None, bounds: np.ndarray) -> None:
        """Frame `bounds` from one of the standard directions, or from the present one."""
        camera = self.plotter.camera
        towards_camera = unit(np.array(VIEWS[view]) if view else -np.array(camera.direction))
        right = unit(np.cross(UP, towards_camera))
        centre = bounds.mean(axis=0)
        corners = np.stack(np.meshgrid(*bounds.T), axis=-1).reshape(-1, 3) - centre
        left_edge, _, right_edge, _ = self.viewports[0].renderer.GetViewport()
        aspect = (right_edge - left_edge) * self.width() / max(self.plotter.height(), 1)
        across, upward = np.abs(corners @ np.array([right, np.cross(towards_camera, right)]).T).T
        half_heights = FRAME_MARGIN * np.maximum(across / aspect, upward)
        distance = half_heights / np.tan(np.radians(VIEW_ANGLE / 2)) + corners @ towards_camera
        camera.view_angle = VIEW_ANGLE
        camera.focal_point = centre
        camera.position = centre + distance.max() * towards_camera
        camera.up = UP
        self._render()

    def _render(self) -> None:
        self.viewports[0].renderer.ResetCameraClippingRange()
        self.plotter.update()


def _caption(picture: Picture, index: int) -> str:
    if not picture.panes:
        return "Shape only: no flow is shown"
    flow = picture.panes[index].flow
    if flow.trust is None:
        return f"Ground truth: {flow.field.origin}"
    warning = " (forced: outside the model's range)" if flow.trust.level == "outside" else ""
    return flow.field.origin + warning
