"""The one thread that computes. The newest request wins."""

import logging
import threading
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from smart_core.errors import CancelledError, SmartError
from smart_viewer.session import Session

if TYPE_CHECKING:
    from smart_viewer.engine import Engine

STOP_SECONDS = 1.0


class Worker(QObject):
    pictured = Signal(object)  # a Picture
    failed = Signal(object, str)  # the Session, and why

    def __init__(self, model: Path | None) -> None:
        super().__init__()
        self._model = model
        self._engine: Engine | None = None
        self._changed = threading.Condition()
        # An empty session only loads the model, behind the window.
        self._pending: Session | None = Session()
        self._stopping = False
        self._thread = threading.Thread(target=self._serve, name="smart-worker", daemon=True)

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def start(self) -> None:
        self._thread.start()

    def request(self, session: Session) -> None:
        with self._changed:
            self._pending = session
            self._changed.notify()

    def stop(self) -> None:
        """Wait briefly. Reading a huge file cannot be interrupted, so the thread may outlast it."""
        with self._changed:
            self._stopping = True
            self._changed.notify()
        if self.is_running:
            self._thread.join(STOP_SECONDS)

    def _is_stale(self) -> bool:
        return self._stopping or self._pending is not None

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(self._is_stale)
                session, self._pending = self._pending, None
            if self._stopping or session is None:
                return
            try:
                self._answer(session)
            except CancelledError:
                continue
            except SmartError as error:
                self.failed.emit(session, str(error))
            except Exception as error:  # a fault of ours must not leave the window waiting for ever
                logging.exception("computing a picture failed")
                self.failed.emit(session, f"Unexpected error: {error!r}")

    def _answer(self, session: Session) -> None:
        from smart_viewer.engine import Engine

        # The 3D view's libraries are slow to import too, so that is kept off the GUI thread.
        import_module("smart_viewer.scene.view")
        self._engine = self._engine or Engine(self._model)
        if session.subject is None:
            return
        for picture in self._engine.pictures(session, self._is_stale):
            if self._stopping:
                return
            self.pictured.emit(picture)
            if self._is_stale():
                return
