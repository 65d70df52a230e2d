"""The middle of the window: messages above the welcome page or the 3D view, and the camera."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from smart_core.analysis.box import Box
from smart_viewer.panels.banner import Banner
from smart_viewer.panels.welcome import Welcome
from smart_viewer.picture import Picture
from smart_viewer.readings import reading
from smart_viewer.session_file import Camera

if TYPE_CHECKING:
    from smart_viewer.scene.view import SceneView

# The region that a standard view frames, beyond the body's own bounds.
SURROUNDINGS = np.array([[-0.2, -0.08, 0], [0.56, 0.08, 0.14]])
# What the 3D view needs of Qt, which only this thread may import.
QT_MODULES = ("qtpy.QtCore", "PySide6.QtOpenGL", "qtpy.QtGui", "qtpy.QtWidgets", "pyvistaqt")
TURN_MS = 10


class Stage(QWidget):
    box_dragged = Signal(object, bool)  # the Box, and whether the button is still down
    read = Signal(str)  # what is under the cursor

    def __init__(
        self, browse: Callable[[], None], open_files: Callable[[list[Path]], None]
    ) -> None:
        super().__init__()
        self.scene: SceneView | None = None
        self.next_camera: Camera = ()  # for the next study that is opened
        self._picture: Picture | None = None
        self.error_banner, self.question_banner = Banner(), Banner()
        self.note_banner = Banner("note")
        self.welcome = Welcome(browse, open_files)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        # Without this, Qt would rebuild the whole window when the 3D view first arrives.
        self._pages.addWidget(QOpenGLWidget())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for banner in (self.error_banner, self.question_banner, self.note_banner):
            layout.addWidget(banner)
        layout.addWidget(self._pages, 1)

    def prepare(self) -> None:
        """Ready the 3D view a step at a time, so that the window answers in between."""
        imports = (partial(import_module, name) for name in QT_MODULES)
        self._take_turns([*imports, self._made_scene, self._rehearse])

    def _take_turns(self, steps: list[Callable[[], object]]) -> None:
        if steps and self.isVisible():
            steps[0]()
            QTimer.singleShot(TURN_MS, self, partial(self._take_turns, steps[1:]))

    def _made_scene(self) -> SceneView:
        # By now the worker has imported VTK, which would otherwise hold up the window's opening.
        from smart_viewer.scene.view import SceneView

        if self.scene is None:
            self.scene = SceneView()
            self.scene.handles.dragged.connect(self.box_dragged)
            self.scene.handles.pointed.connect(self._read)
            self._pages.addWidget(self.scene)
        return self.scene

    def _rehearse(self) -> None:
        """A first frame takes a quarter of a second longer, so it is drawn unseen."""
        if self.scene and self.isVisible() and not self._picture:
            self.scene.draw_unseen(self._pages.size())

    def show_welcome(self) -> None:
        self._picture = None
        self.question_banner.hide()
        self._pages.setCurrentWidget(self.welcome)

    def show_picture(self, picture: Picture) -> None:
        scene, before, self._picture = self._made_scene(), self._picture, picture
        scene.resize(self._pages.size())
        scene.show_picture(picture)
        self.read.emit("")
        if len(self.next_camera) == 6:
            scene.set_camera(self.next_camera)
        elif before is None or not _shares_a_design(before, picture):
            self.look("Perspective")
        elif len(before.panes) != len(picture.panes):
            scene.refit(self._framed(before), len(before.panes), self._framed(picture))
        self.next_camera = ()
        self._pages.setCurrentWidget(scene)
        scene.handles.catch_up()

    def show_box(self, box: Box | None) -> None:
        if self.scene:
            self.scene.show_box(box)

    def look(self, view: str) -> None:
        if self.scene and self._picture:
            self.scene.look(view, self._framed(self._picture))

    def frame(self, bounds: np.ndarray) -> None:
        if self.scene:
            self.scene.look(None, bounds)

    @property
    def camera(self) -> Camera:
        return self.scene.camera if self.scene and self._picture else ()

    def restyle(self) -> None:
        if self.scene:
            self.scene.restyle()

    def release(self) -> None:
        if self.scene:
            self.scene.plotter.close()

    def _framed(self, picture: Picture) -> np.ndarray:
        # Several viewports have room for little more than the body.
        return picture.baseline.mesh.bounds + SURROUNDINGS / len(picture.panes) ** 1.2

    def _read(self, index: int, origin: np.ndarray, direction: np.ndarray) -> None:
        if self._picture:
            self.read.emit(reading(self._picture, self._picture.panes[index], origin, direction))


def _shares_a_design(before: Picture, after: Picture) -> bool:
    """A reload, another variant or a verification keeps the view."""
    old, new = ({d.files or d.truth for d in each.session.designs} for each in (before, after))
    return bool(old & new)
