"""The 3D view with its captions and colour bars: one interactor, one camera, three viewports."""

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget
from pyvistaqt import QtInteractor

from smart_core.analysis.box import Box
from smart_core.geometry.shapes import unit
from smart_viewer import theme
from smart_viewer.panels.widgets import label
from smart_viewer.picture import Picture
from smart_viewer.scene.box_handles import BoxHandles
from smart_viewer.scene.legend import ColourBar
from smart_viewer.scene.viewport import Viewport
from smart_viewer.session_file import Camera

UP = (0, 0, 1)
# Where the camera is from the subject. Orbiting keeps z up, so it is never straight above or below.
VIEWS = {
    "Perspective": (-0.62, -1, 0.42),
    "Side": (0, -1, 0),
    "Top": (0, -0.02, 1),
    "Front": (-1, 0, 0),
    "Rear": (1, 0, 0),
    "Underside": (0, -0.02, -1),
    "Rear Quarter": (1.3, -1, 0.75),
}
VIEW_ANGLE = 22.0
FRAME_MARGIN = 1.04
SURROUND = 85  # pixels of captions and colour bars
MOST_PANES = 3
SAMPLES = 4  # a pixel, at rest


class SceneView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plotter = QtInteractor(
            self,
            shape=(1, MOST_PANES),
            border_color=theme.BARE_BODY,
            multi_samples=SAMPLES,
            auto_update=False,
        )
        # The window takes drops and keys; PyVista would load the file itself, or quit on Q.
        self.plotter.setAcceptDrops(False)
        self.plotter.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotter.enable_terrain_style(mouse_wheel_zooms=True, shift_pans=True)
        self.plotter.link_views()
        # Its first use resets it and draws twice, which costs nothing while there is no context.
        self.plotter.camera.view_angle = VIEW_ANGLE
        renderers = list(self.plotter.renderers)
        self.viewports = [Viewport(renderer, self.devicePixelRatioF()) for renderer in renderers]
        self.handles = BoxHandles(self.plotter, renderers)
        self.handles.held.connect(self._set_moving)
        self._is_moving, self._is_draft, self._panes = False, False, 1
        self.captions = [label(role="caption", centred=True, wrap=True) for _ in renderers]
        # Of the surface and the air, then of their differences.
        self.bars = [ColourBar() for _ in range(4)]

        captions, bars, layout = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for caption in self.captions:
            caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            captions.addWidget(caption, 1)
        for bar in self.bars:
            bars.addWidget(bar)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(captions)
        layout.addWidget(self.plotter, 1)
        layout.addLayout(bars)

    def show_picture(self, picture: Picture) -> None:
        panes, self._is_draft = picture.panes, picture.is_draft
        self._panes = count = len(panes)
        for index, (viewport, caption) in enumerate(
            zip(self.viewports, self.captions, strict=True)
        ):
            pane = panes[index] if index < count else None
            viewport.renderer.SetDraw(bool(pane))
            viewport.renderer.SetInteractive(bool(pane))
            viewport.show(picture, pane)
            caption.setVisible(bool(pane))
            if pane:
                viewport.renderer.SetViewport(index / count, 0, (index + 1) / count, 1)
                caption.setText(pane.caption)
        display, bars = picture.session.display, iter(self.bars)
        for is_difference in (False, True):
            flows = [p.flow for p in panes if p.flow and bool(p.less) == is_difference]
            others = [p.less for p in panes if p.less and is_difference]
            has_air = any(f.has_air for f in flows) and all(f.has_air for f in others)
            has_air &= display.streamlines or display.slice
            for quantity, is_shown in ((picture.surface, bool(flows)), (picture.air, has_air)):
                next(bars).display(picture.scale(quantity, is_difference) if is_shown else None)
        self._choose_quality()
        self._render()

    def draw_unseen(self, size: QSize) -> None:
        self._is_draft = True
        self._choose_quality()
        self.viewports[0].show_stand_in()
        self.handles.show(Box((0, 0, 0), (1, 1, 1)))
        self.plotter.resize(size)
        self.look("Perspective", np.array([[-1, -1, -1], [2, 2, 2]]))
        self.plotter.grabFramebuffer()
        self.handles.show(None)

    def restyle(self) -> None:
        for viewport in self.viewports:
            viewport.restyle()
        self.handles.restyle()
        self._render()

    def show_box(self, box: Box | None) -> None:
        if box != self.handles.box:
            self.handles.show(box)
            self._render()

    @property
    def camera(self) -> Camera:
        return *self.plotter.camera.position, *self.plotter.camera.focal_point

    def set_camera(self, state: Camera) -> None:
        camera = self.plotter.camera
        camera.view_angle, camera.up = VIEW_ANGLE, UP
        camera.position, camera.focal_point = state[:3], state[3:]
        self._render()

    def look(self, view: str | None, bounds: np.ndarray) -> None:
        """Frame `bounds` from one of the standard directions, or from the present one."""
        towards_camera = unit(np.array(VIEWS[view])) if view else self._towards_camera
        centre, distance = bounds.mean(axis=0), self._distance(bounds, towards_camera, self._panes)
        self.set_camera((*(centre + distance * towards_camera), *centre))

    def refit(self, before: np.ndarray, panes_before: int, bounds: np.ndarray) -> None:
        """Keep the user's direction, zoom and pan as the viewports grow or shrink."""
        camera, towards = self.plotter.camera, self._towards_camera
        gain = self._distance(bounds, towards, self._panes) / self._distance(
            before, towards, panes_before
        )
        centre = camera.focal_point + bounds.mean(axis=0) - before.mean(axis=0)
        self.set_camera((*(centre + gain * camera.distance * towards), *centre))

    def _set_moving(self, is_moving: bool) -> None:
        self._is_moving = is_moving
        self._choose_quality()
        self.plotter.update()

    def _choose_quality(self) -> None:
        """A draft, or a view that moves, is drawn with a lighter body and without smoothing."""
        is_quick = self._is_moving or self._is_draft
        self.plotter.GetRenderWindow().SetMultiSamples(0 if is_quick else SAMPLES)
        for viewport in self.viewports:
            viewport.draw_quickly(is_quick)

    @property
    def _towards_camera(self) -> np.ndarray:
        return np.negative(self.plotter.camera.direction)

    def _distance(self, bounds: np.ndarray, towards_camera: np.ndarray, panes: int) -> float:
        right = unit(np.cross(UP, towards_camera))
        centre = bounds.mean(axis=0)
        corners = np.stack(np.meshgrid(*bounds.T), axis=-1).reshape(-1, 3) - centre
        aspect = self.width() / panes / max(self.height() - SURROUND, 1)
        across, upward = np.abs(corners @ np.array([right, np.cross(towards_camera, right)]).T).T
        half_heights = FRAME_MARGIN * np.maximum(across / aspect, upward)
        distance = half_heights / np.tan(np.radians(VIEW_ANGLE / 2)) + corners @ towards_camera
        return float(distance.max())

    def _render(self) -> None:
        self.viewports[0].renderer.ResetCameraClippingRange()
        self.plotter.update()
