"""The main window: it holds the session, sends it to the worker and shows what comes back."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import (
    QDockWidget,
    QFileDialog,
    QMainWindow,
    QProgressBar,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from smart_core import assets
from smart_core.errors import SmartError
from smart_core.files import atomic_path
from smart_core.geometry.formats import PARSERS
from smart_viewer.commands import Commands
from smart_viewer.panels.banner import Banner
from smart_viewer.panels.placement import PlacementPanel
from smart_viewer.panels.probe import ProbePanel
from smart_viewer.panels.results import ResultsPanel
from smart_viewer.panels.welcome import Welcome
from smart_viewer.panels.wind import WindPanel
from smart_viewer.picture import Picture
from smart_viewer.session import Session
from smart_viewer.worker import Worker

if TYPE_CHECKING:
    from smart_viewer.scene.view import SceneView

TITLE = "SMART Viewer"
PANEL_WIDTH = 310
# The region that a standard view frames, beyond the body's own bounds.
SURROUNDINGS = np.array([[-0.2, -0.08, 0], [0.56, 0.08, 0.14]])


class MainWindow(QMainWindow):
    finished = Signal()  # the picture is complete for the present session
    failed = Signal(str)

    def __init__(self, model: Path | None = None) -> None:
        super().__init__()
        self.session = Session()
        self.picture: Picture | None = None
        self.scene: SceneView | None = None
        self.setWindowTitle(TITLE)
        self.setWindowIcon(QIcon(str(assets.ICON)))
        self.setAcceptDrops(True)
        self.resize(1440, 880)
        self._build_centre()
        self._build_panels()
        self.commands = Commands(self)
        self._busy = QProgressBar(maximum=0, textVisible=False)
        self._busy.setMaximumWidth(140)
        self.statusBar().addPermanentWidget(self._busy)
        self._set_status("Drop a file anywhere on this window")
        self.show_controls()
        self.worker = Worker(model)
        self.worker.pictured.connect(self._show_picture)
        self.worker.failed.connect(self._show_failure)
        QTimer.singleShot(0, self, self.worker.start)

    def _build_centre(self) -> None:
        self.error_banner, self.question_banner = Banner(), Banner()
        self.welcome = Welcome(self.browse, self.open_files)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        # Without this, Qt would rebuild the whole window when the 3D view first arrives.
        self._pages.addWidget(QOpenGLWidget())
        centre = QWidget()
        self.setCentralWidget(centre)
        layout = QVBoxLayout(centre)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.error_banner)
        layout.addWidget(self.question_banner)
        layout.addWidget(self._pages, 1)

    def _build_panels(self) -> None:
        self.results, self.wind = ResultsPanel(), WindPanel()
        self.probe, self.placement = ProbePanel(), PlacementPanel()
        docks = []
        for title, panel in (
            ("Predicted forces", self.results),
            ("Wind", self.wind),
            ("Probe box", self.probe),
            ("Placement", self.placement),
        ):
            docks.append(QDockWidget(title, self))
            docks[-1].setWidget(panel)
            self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, docks[-1])
        self.tabifyDockWidget(docks[2], docks[3])
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        docks[2].raise_()
        self._placement_dock = docks[3]
        self.resizeDocks(docks[:2], [200, 160], Qt.Orientation.Vertical)
        self.resizeDocks(docks[:1], [PANEL_WIDTH], Qt.Orientation.Horizontal)
        self.wind.changed.connect(lambda conditions: self.change(conditions=conditions))
        self.probe.changed.connect(lambda box: self.change(box=box))
        self.probe.surface_in_box.toggled.connect(lambda on: self.change(surface_in_box=on))
        self.placement.changed.connect(lambda options: self._request(self.session.placed(options)))

    def open_files(self, files: list[Path]) -> None:
        """Several files are the parts of one body."""
        self.error_banner.hide()
        self._request(self.session.opened(files))

    def browse(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in (*PARSERS, ".gz", ".h5"))
        kinds = f"Shapes and solved cases ({patterns});;All files (*)"
        names, _ = QFileDialog.getOpenFileNames(self, "Open", filter=kinds)
        if names:
            self.open_files([Path(name) for name in names])

    def change(self, **changes: Any) -> None:
        self._request(replace(self.session, **changes))

    def look(self, view: str) -> None:
        if self.scene and self.picture:
            # Two viewports have room for little more than the body.
            margin = SURROUNDINGS / len(self.picture.panes or [None]) ** 2
            self.scene.look(view, self.picture.geometry.mesh.bounds + margin)

    def zoom_to_box(self) -> None:
        if self.scene and self.picture:
            self.scene.look(None, self.picture.box_of(self.session).corners)

    def save_picture(self) -> None:
        name, _ = QFileDialog.getSaveFileName(self, "Save Picture", "flow.png", "PNG (*.png)")
        try:
            if name:
                self.save_screenshot(Path(name))
        except SmartError as error:
            self.error_banner.say(str(error))

    def save_screenshot(self, path: Path) -> None:
        with atomic_path(path) as draft:
            if not self.grab().save(str(draft), "PNG"):
                raise SmartError(f"{path}: cannot be written")

    def _request(self, session: Session) -> None:
        self.session = session
        if session.subject:
            self.worker.request(session)
            is_open = self.picture and self.picture.session.subject == session.subject
            self._set_status(
                "Predicting…" if is_open else f"Opening {session.subject.title}…", True
            )
        self.show_controls()

    def show_controls(self) -> None:
        """Bring the controls and the box in line with the session, without waiting for a flow."""
        picture, session = self.picture, self.session
        is_case = bool(session.subject and session.subject.is_case)
        is_current = bool(picture and picture.session.subject == session.subject)
        self.commands.enable(picture is not None)
        self.wind.setEnabled(not is_case)
        self.probe.setEnabled(is_current)
        self.placement.setEnabled(is_current and not is_case)
        if not (picture and self.scene and session.subject and is_current):
            self.wind.display(session.conditions, None)
            return
        box, length = picture.box_of(session), picture.geometry.placement.length
        self.wind.display(picture.conditions if is_case else session.conditions, length)
        self.probe.display(box, length, session.box if isinstance(session.box, str) else None)
        self.placement.display(picture.geometry, session.subject.options)
        self.scene.label_pressure(picture, self.commands.pressure_unit.currentText() == "Pa")
        self.scene.show_box(box if picture.panes and self.commands.box.isChecked() else None)

    def _show_picture(self, picture: Picture) -> None:
        subject = picture.session.subject
        # The air of a box that has just moved on is still true, and keeps a drag alive.
        if subject is None or not picture.session.has_same_flow(self.session):
            return
        previous = self.picture.session.subject if self.picture else None
        self.picture = picture
        self.scene = self.scene or self._build_scene()
        self.scene.show_picture(picture)
        self.results.display(picture)
        self._ask_if_held_back(picture)
        self.show_controls()
        if previous is None or previous.opening != subject.opening:
            self.setWindowTitle(f"{subject.title} \N{EN DASH} {TITLE}")
            self.look("Perspective")
        if picture.finished and picture.session == self.session:
            self._set_status(f"{subject.title}: {picture.geometry.description}")
            self.finished.emit()

    def _ask_if_held_back(self, picture: Picture) -> None:
        if picture.is_refused:
            reasons = "; ".join(picture.trust.reasons)
            self.question_banner.say(
                f"No flow is shown, because {reasons}. smart-cfd can solve it with real CFD.",
                "Predict anyway",
                lambda: self.change(forced=True),
            )
        elif picture.doubt:
            self._placement_dock.raise_()
            self.question_banner.say(
                "The file's orientation or units are unclear. Check that the nose faces the wind "
                "and the size is right, or correct them under Placement.",
                "They are right",
                self.placement.confirm,
            )
        else:
            self.question_banner.hide()

    def _show_failure(self, session: Session, message: str) -> None:
        if session.subject in (None, self.session.subject):
            shown = self.picture.session if self.picture else Session()
            self._set_status("")
            if shown.subject != self.session.subject:
                self._request(
                    replace(self.session, subject=shown.subject, box=shown.box, forced=shown.forced)
                )
        self.error_banner.say(message)
        self.failed.emit(message)

    def _build_scene(self) -> "SceneView":
        # By now the worker has imported this, which would otherwise hold up the window's opening.
        from smart_viewer.scene.view import SceneView

        scene = SceneView()
        scene.handles.dragged.connect(lambda box, held: self.change(box=box, dragging=held))
        self._pages.setCurrentIndex(self._pages.addWidget(scene))
        return scene

    def _set_status(self, message: str, busy: bool = False) -> None:
        self.statusBar().showMessage(message)
        self._busy.setVisible(busy)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_files(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if files := _local_files(event):
            # Never a move, after which the file manager would delete the original.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.open_files(files)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session = Session()
        self.worker.stop()
        if self.scene:
            self.scene.plotter.close()
        super().closeEvent(event)


def _local_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
