"""The probe box on screen, and dragging it by its handles.

VTK's own box widget hides its centre handle inside the car and takes the mouse wherever the box
is, which is most of the view.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pyvista as pv
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget
from vtkmodules.vtkRenderingCore import vtkActor2D, vtkCoordinate, vtkPolyDataMapper2D

from smart_core.analysis.box import Box
from smart_core.geometry.shapes import unit
from smart_viewer import theme

GRAB_PIXELS = 13
# Looking along the ground more nearly than this, the box moves up and down and not away.
LEVEL_VIEW = 0.2
FURTHEST_DRAG = 5.0  # body lengths; near the horizon a pixel is any distance
REST_PER_FRAME, LONGEST_REST = 5.0, 170  # the second in milliseconds
CENTRE = 0
# Then come the faces, as (side, axis).
FACES = [(side, axis) for axis in range(3) for side in (0, 1)]


@dataclass(frozen=True)
class _Drag:
    renderer: pv.Renderer
    handle: int
    box: Box
    start: QPointF


class BoxHandles(QObject):
    dragged = Signal(object, bool)  # the Box, and whether the button is still down
    held = Signal(bool)  # whether the mouse is moving the box or the camera
    pointed = Signal(int, object, object)  # a viewport, and the cursor's ray: origin, direction

    def __init__(self, widget: QWidget, renderers: list[pv.Renderer]) -> None:
        super().__init__(widget)
        self._widget, self._renderers = widget, renderers
        self.box: Box | None = None
        self._drag: _Drag | None = None
        self._outline, self._centre, self._faces = pv.PolyData(), pv.PolyData(), pv.PolyData()
        ratio = widget.devicePixelRatioF()
        self._is_held = False
        self._moved_to: Box | None = None
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._report_move)
        self._actors: list[Any] = [
            pv.Actor(pv.DataSetMapper(self._outline), pv.Property(lighting=False)),
            _dots(self._centre, 16 * ratio),
            _dots(self._faces, 9 * ratio),
        ]
        for renderer, actor in product(renderers, self._actors):
            renderer.AddViewProp(actor)
        self.restyle()
        self.show(None)
        widget.installEventFilter(self)

    def restyle(self) -> None:
        for actor in self._actors:
            actor.GetProperty().SetColor(pv.Color(theme.current().box).float_rgb)

    def show(self, box: Box | None) -> None:
        self.box = box
        for actor in self._actors:
            actor.SetVisibility(box is not None)
        if box:
            self._outline.copy_from(pv.Box(bounds=box.corners.T.ravel()).outline())
            self._centre.copy_from(pv.PolyData(_handles(box)[:1]))
            self._faces.copy_from(pv.PolyData(_handles(box)[1:]))

    def catch_up(self) -> None:
        """Report a move that is waiting, for a frame that is about to be drawn anyway."""
        if self._rest.isActive():
            self._report_move()

    def position_of(self, handle: int) -> QPointF:
        """Where a handle of the first viewport is, in the widget's pixels."""
        assert self.box
        return self._to_screen(self._renderers[0], _handles(self.box)[handle])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        is_held = (
            event.type() == QEvent.Type.MouseMove and event.buttons() != Qt.MouseButton.NoButton
        )
        if is_held != self._is_held:
            self._is_held = is_held
            self.held.emit(is_held)
        is_left = event.button() == Qt.MouseButton.LeftButton
        if self._drag:
            released = event.type() == QEvent.Type.MouseButtonRelease and is_left
            box = self._dragged_box(self._drag, event.position())
            self._moved_to = box
            if released:
                self._drag = None
                self._rest.stop()
                self.dragged.emit(box, False)
            elif not self._rest.isActive():
                # Where frames are slow, one for every move would leave no time to predict.
                self._rest.start(
                    min(round(1000 * REST_PER_FRAME * self._frame_seconds), LONGEST_REST)
                )
            return True
        if event.type() == QEvent.Type.MouseButtonPress and is_left:
            self._drag = self._grab(event.position())
        elif event.buttons() == Qt.MouseButton.NoButton:
            shapes = Qt.CursorShape
            hovering = self._grab(event.position())
            self._widget.setCursor(shapes.SizeAllCursor if hovering else shapes.ArrowCursor)
            self._point(event.position())
        return self._drag is not None

    def _report_move(self) -> None:
        self._rest.stop()
        self.dragged.emit(self._moved_to, True)

    @property
    def _frame_seconds(self) -> float:
        return sum(each.GetLastRenderTimeInSeconds() for each in self._renderers if each.GetDraw())

    def _under(self, position: QPointF) -> list[pv.Renderer]:
        pixel = [int(each) for each in self._to_display(position)]
        return [each for each in self._renderers if each.GetDraw() and each.IsInViewport(*pixel)]

    def _point(self, position: QPointF) -> None:
        for renderer in self._under(position):
            near, far = (self._to_world(renderer, position, depth) for depth in (0, 1))
            self.pointed.emit(self._renderers.index(renderer), near, unit(far - near))

    def _grab(self, position: QPointF) -> _Drag | None:
        if self.box is None:
            return None
        for renderer in self._under(position):
            # The centre comes first: seen square on, two faces lie right over it.
            for handle, point in enumerate(_handles(self.box)):
                gap = self._to_screen(renderer, point) - position
                if np.hypot(gap.x(), gap.y()) < GRAB_PIXELS:
                    return _Drag(renderer, handle, self.box, position)
        return None

    def _dragged_box(self, drag: _Drag, position: QPointF) -> Box:
        anchor = _handles(drag.box)[drag.handle]
        view = np.array(drag.renderer.GetActiveCamera().GetDirectionOfProjection())
        if drag.handle == CENTRE:
            level = abs(view[2]) < LEVEL_VIEW
            normal = view * [1, 1, 0] if level else np.array([0, 0, 1.0])
            return drag.box.moved(self._shift_in_plane(drag, position, anchor, normal))
        side, axis = FACES[drag.handle - 1]
        normal = np.where(np.arange(3) == axis, 0, view)
        shift = self._shift_in_plane(drag, position, anchor, normal)
        return drag.box.with_face(side, axis, anchor[axis] + shift[axis])

    def _shift_in_plane(
        self, drag: _Drag, position: QPointF, anchor: np.ndarray, normal: np.ndarray
    ) -> np.ndarray:
        def under(cursor: QPointF) -> np.ndarray:
            near, far = (self._to_world(drag.renderer, cursor, depth) for depth in (0, 1))
            ahead = (anchor - near) @ normal
            closing = np.sign(ahead) * ((far - near) @ normal)
            return near + (far - near) * abs(ahead) / max(closing, 1e-6)

        shift = under(position) - under(drag.start)
        return shift / max(1, np.linalg.norm(shift) / FURTHEST_DRAG)

    def _to_display(self, position: QPointF) -> tuple[float, float]:
        ratio = self._widget.devicePixelRatioF()
        return position.x() * ratio, (self._widget.height() - position.y()) * ratio

    def _to_screen(self, renderer: pv.Renderer, point: np.ndarray) -> QPointF:
        renderer.SetWorldPoint(*point, 1)
        renderer.WorldToDisplay()
        x, y, _ = np.divide(renderer.GetDisplayPoint(), self._widget.devicePixelRatioF())
        return QPointF(x, self._widget.height() - y)

    def _to_world(self, renderer: pv.Renderer, position: QPointF, depth: float) -> np.ndarray:
        renderer.SetDisplayPoint(*self._to_display(position), depth)
        renderer.DisplayToWorld()
        return np.array(renderer.GetWorldPoint()[:3])


def _handles(box: Box) -> np.ndarray:
    points = np.tile(box.centre, (1 + len(FACES), 1))
    for point, (side, axis) in zip(points[1:], FACES, strict=True):
        point[axis] = box.corners[side, axis]
    return points


def _dots(points: pv.PolyData, size: float) -> vtkActor2D:
    """Points drawn over everything else."""
    in_world = vtkCoordinate()
    in_world.SetCoordinateSystemToWorld()
    mapper = vtkPolyDataMapper2D()
    mapper.SetInputData(points)
    mapper.SetTransformCoordinate(in_world)
    actor = vtkActor2D()
    actor.SetMapper(mapper)
    actor.GetProperty().SetPointSize(size)
    return actor
