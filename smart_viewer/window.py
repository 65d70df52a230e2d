"""The main window: it holds the session, sends it to the worker and shows what comes back."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragMoveEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow

from smart_core import assets
from smart_core.errors import SmartError
from smart_core.files import atomic_path
from smart_viewer import places, prompts, session_file, theme
from smart_viewer.collector import collect_on_gui_thread
from smart_viewer.commands import Commands
from smart_viewer.docks import Docks
from smart_viewer.files import MODEL_SUFFIX, Files
from smart_viewer.history import Failure, History, recovered
from smart_viewer.jobs import Job
from smart_viewer.panels.model_card import ModelCard
from smart_viewer.panels.widgets import label
from smart_viewer.picture import Picture
from smart_viewer.preferences import Preferences
from smart_viewer.session import Design, Incoming, Session
from smart_viewer.stage import Stage
from smart_viewer.watcher import Watcher
from smart_viewer.worker import Worker

if TYPE_CHECKING:
    from smart_core.surrogate import Surrogate
    from smart_viewer.sorting import Sorted

TITLE = "SMART Viewer"
STOP_SECONDS = 1.5


class MainWindow(QMainWindow):
    finished = Signal()  # the picture is complete for the present session
    failed = Signal(str)

    def __init__(self, model: Path | None = None, remembers: bool = True) -> None:
        super().__init__()
        collect_on_gui_thread()
        self.session, self.history = Session(model), History()
        self.picture: Picture | None = None
        self.surrogate: Surrogate | None = None
        self._good, self._remembers = Session(), remembers
        self.preferences, self.files = Preferences(), Files(self)
        theme.apply_theme(self.preferences.theme)
        self.setWindowTitle(TITLE)
        self.setWindowIcon(QIcon(str(assets.ICON)))
        self.setAcceptDrops(True)
        self.resize(1440, 880)
        self.stage = Stage(self.files.open, self.open_files)
        self.error_banner, self.note_banner = self.stage.error_banner, self.stage.note_banner
        self.setCentralWidget(self.stage)
        self.docks = Docks(self)
        self.commands = Commands(self)
        self.commands.restyle()
        # It stands still: with software rendering, an animation would take a core to redraw.
        self.reading, self._busy = label(), label("● Working", "busy")
        for widget in (self.reading, self._busy):
            self.statusBar().addPermanentWidget(widget)
        if remembers:
            self.preferences.restore_layout(self)
        self.worker, self._watcher = Worker(), Watcher(self)
        self.worker.loaded.connect(self._use_model)
        self.worker.sorted.connect(self._open_sorted)
        self.worker.pictured.connect(self._show_picture)
        self.worker.failed.connect(self._show_failure)
        self.stage.box_dragged.connect(lambda box, held: self.change(box=box, dragging=held))
        self.stage.read.connect(self.reading.setText)
        self._watcher.saved.connect(self.error_banner.hide)
        self._watcher.saved.connect(lambda: self.request(self.session.restamped()))
        self.request(self.session)
        QTimer.singleShot(0, self, self.worker.thread_.start)

    def open_files(self, paths: list[Path], truth: list[Path] | None = None) -> None:
        """Designs or one body's parts, CFD, a session, a model, or any of them together."""
        self.error_banner.hide()
        self.note_banner.hide()
        self.preferences.remember(paths + (truth or []))
        session, others = self.session, []
        try:
            for path in map(Path.absolute, paths):
                if path.suffix.lower() == session_file.SUFFIX:
                    session, self.stage.next_camera = session_file.load_session(path)
                    session = session.with_plot(self.session.display.plot)
                elif path.suffix.lower() == MODEL_SUFFIX:
                    session = replace(session, model=path)
                else:
                    others.append(path)
        except SmartError as error:
            self._report(str(error))
            return
        if others or truth:
            incoming = Incoming(tuple(others), tuple(path.absolute() for path in truth or ()))
            self.request(replace(session, incoming=incoming))
        else:
            self.go_to(session)
            self._show_study()

    def add_variants(self, paths: list[Path]) -> None:
        self.go_to(self.session.with_variants(tuple(Design((p.absolute(),)) for p in paths)))
        self._show_study()

    def change(self, **changes: Any) -> None:
        self.go_to(replace(self.session, **changes))

    def show_as(self, **changes: Any) -> None:
        self.change(display=replace(self.session.display, **changes))

    def go_to(self, session: Session) -> None:
        """As the user's own step, which can be undone."""
        self.history.leave(self.session)
        self.request(session)

    def request(self, session: Session) -> None:
        self.session = session
        self.worker.request(session)
        self._watcher.watch(session.designs)
        is_open = self.picture and self.picture.session.shapes == session.shapes
        if session.incoming or session.designs:
            self._set_status(
                "Predicting…" if is_open and not session.incoming else "Opening…", True
            )
        else:
            self.picture = None
            self.stage.show_welcome()
            self._set_status("Drop a file anywhere on this window")
        self.show_controls()

    def show_controls(self) -> None:
        picture, session = self.picture, self.session
        self.commands.display(session, picture)
        self.docks.show_session(session, picture)
        if picture and picture.session.shapes == session.shapes:
            is_shown = picture.prediction and self.commands.box.isChecked()
            self.stage.show_box(picture.box_of(session) if is_shown else None)

    def complete_picture(self) -> Picture | None:
        """For an export, which must be of what the controls say."""
        if self.picture and self.picture.finished and self.picture.session == self.session:
            return self.picture
        self.note_banner.say("The prediction is still being worked out. Try again in a moment.")
        return None

    def look(self, view: str) -> None:
        self.stage.look(view)

    def zoom_to_box(self) -> None:
        if self.picture:
            self.stage.frame(self.picture.box_of(self.session).corners)

    def verify(self) -> None:
        panel, picture = self.docks.verification, self.picture
        self.docks.bring_up(panel)
        if panel.job.is_running or not picture or picture.session.flows != self.session.flows:
            return
        if picture.geometry.doubt:
            self.error_banner.say("Confirm or correct the placement first.")
        else:
            panel.solve(picture)

    def browse_cases(self, dataset: Path) -> None:
        if self.surrogate:
            self.docks.bring_up(self.docks.browser)
            self.docks.browser.browse(dataset, self.surrogate.model)

    def use_theme(self, name: str) -> None:
        self.preferences.theme = name
        theme.apply_theme(name)
        for part in (self.commands, self.docks, self.stage):
            part.restyle()
        if self.picture:
            self.docks.results.display(self.picture)

    def show_model_card(self) -> None:
        if self.surrogate:
            card = ModelCard(self, self.surrogate)
            card.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            card.show()

    def save_session(self, path: Path) -> None:
        session_file.save_session(self.session, self.stage.camera, path)

    def save_screenshot(self, path: Path) -> None:
        with atomic_path(path) as draft:
            if not self.grab().save(str(draft), "PNG"):
                raise SmartError(f"{path}: cannot be written")

    def _use_model(self, session: Session, surrogate: Surrogate) -> None:
        if surrogate is self.surrogate or session.model != self.session.model:
            return
        self.surrogate = surrogate
        self.docks.wind.offer(surrogate.model.scope)
        self.show_controls()
        self.stage.prepare()
        if not session.designs:
            self._good = replace(session, incoming=None)
        if self.docks.browser.scored or self.docks.browser.job.is_running:
            self.docks.browser.browse(self.docks.browser.dataset, surrogate.model)

    def _open_sorted(self, found: Sorted) -> None:
        if found.incoming is not self.session.incoming:
            return
        designs, files = found.designs, found.incoming.paths
        self.open_designs(designs)
        if found.dataset:
            self.browse_cases(found.dataset)
        if len(files) > 1 and not any(design.truth for design in designs):
            prompts.offer_the_other_reading(self, files)

    def open_designs(self, designs: tuple[Design, ...]) -> None:
        self.go_to(self.session.opened(designs))
        self._show_study()

    def _show_study(self) -> None:
        if len(self.session.designs) > 1:
            self.docks.bring_up(self.docks.designs)

    def _show_picture(self, picture: Picture) -> None:
        # The air of a box that has just moved on is still true, and keeps a drag alive.
        if picture.session.flows != self.session.flows:
            return
        self.picture, session = picture, picture.session
        self.stage.show_picture(picture)
        self.docks.show_picture(picture)
        prompts.ask_if_held_back(self, picture)
        self.show_controls()
        self.setWindowTitle(f"{session.design.title} \N{EN DASH} {TITLE}")
        if picture.table or picture.finished:
            self._good = replace(session, incoming=None)
        if picture.finished and session == self.session:
            self._set_status(f"{session.design.title}: {picture.geometry.description}")
            self.finished.emit()

    def _show_failure(self, failure: Failure) -> None:
        session = self.session
        is_current = failure.session.incoming is session.incoming
        if is_current and failure.session.shapes == session.shapes:
            if (other := recovered(session, failure, self._good)) != session:
                self.request(other)
            if failure.arrays is not None and failure.design is not None:
                prompts.ask_about_truth(
                    self, session, failure.design, failure.message, failure.arrays
                )
        self._report(failure.message)

    def _report(self, message: str) -> None:
        self.error_banner.say(message)
        self.failed.emit(message)

    def _set_status(self, message: str, busy: bool = False) -> None:
        self.statusBar().showMessage(message)
        self._busy.setVisible(busy)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        _accept_as_copy(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        _accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        if files := _accept_as_copy(event):
            table, under = self.docks.designs, self.childAt(event.position().toPoint())
            (self.add_variants if under and table.isAncestorOf(under) else self.open_files)(files)

    @property
    def is_working(self) -> bool:
        return any(thread.is_alive() for thread in self._threads())

    def _threads(self) -> list[Any]:
        return [self.worker.thread_, *(t for job in self.findChildren(Job) for t in job.threads)]

    def closeEvent(self, event: QCloseEvent) -> None:
        self.worker.cancel()
        for job in self.findChildren(Job):
            job.cancel()
        if self._remembers:
            self.preferences.save_layout(self)
            if self.session.designs:
                with suppress(SmartError):
                    self.save_session(places.last_session_file())
        self.session, self._remembers = Session(), False
        self._watcher.watch(())
        self.hide()
        deadline = time.monotonic() + STOP_SECONDS
        for thread in filter(lambda thread: thread.is_alive(), self._threads()):
            thread.join(max(deadline - time.monotonic(), 0))
        self.stage.release()
        super().closeEvent(event)


def _accept_as_copy(event: QDropEvent) -> list[Path]:
    """After a move the file manager deletes the original, and X11 settles that before the drop."""
    files = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
    event.setDropAction(Qt.DropAction.CopyAction)
    event.setAccepted(bool(files) and event.dropAction() == Qt.DropAction.CopyAction)
    return files if event.isAccepted() else []
