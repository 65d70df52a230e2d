"""The one thread that computes pictures. The newest request wins."""

import ctypes
import logging
import platform
import threading
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from smart_core.errors import CancelledError, SmartError
from smart_viewer.history import Failure
from smart_viewer.imports import import_libraries
from smart_viewer.session import Session

if TYPE_CHECKING:
    from smart_viewer.engine import Engine


class Worker(QObject):
    loaded = Signal(object, object)  # the Session, and its Surrogate
    sorted = Signal(object)  # a Sorted
    pictured = Signal(object)  # a Picture
    failed = Signal(object)  # a Failure

    def __init__(self) -> None:
        super().__init__()
        self._engine: Engine | None = None
        self._changed = threading.Condition()
        self._pending: Session | None = None
        self._stopping = False
        self.thread_ = threading.Thread(target=self._serve, name="smart-worker", daemon=True)

    def request(self, session: Session) -> None:
        with self._changed:
            self._pending = session
            self._changed.notify()

    def cancel(self) -> None:
        """For good. Reading a huge file cannot be interrupted, so the thread may last a while."""
        with self._changed:
            self._stopping = True
            self._changed.notify()

    def _is_stale(self) -> bool:
        return self._stopping or self._pending is not None

    def _serve(self) -> None:
        import_libraries()
        while True:
            with self._changed:
                self._changed.wait_for(self._is_stale)
                session, self._pending = self._pending, None
            if self._stopping or session is None:
                return
            try:
                self._answer(session)
                if not session.dragging:
                    _return_free_memory()
            except CancelledError:
                continue
            except Exception as error:  # a fault of ours must not leave the window waiting for ever
                if not self._stopping:
                    self.failed.emit(_failure(session, error))

    def _answer(self, session: Session) -> None:
        from smart_viewer.engine import Engine
        from smart_viewer.sorting import sort_files

        self._engine = self._engine or Engine()
        self.loaded.emit(session, self._engine.library.surrogate(session))
        if session.incoming:
            self.sorted.emit(sort_files(session.incoming))
        elif session.designs:
            for picture in self._engine.pictures(session, self._is_stale):
                if self._stopping:
                    return
                self.pictured.emit(picture)
                if self._is_stale():
                    return


def _return_free_memory() -> None:
    """glibc keeps what old meshes have freed, so a long day's memory would creep up."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _failure(session: Session, error: BaseException) -> Failure:
    from smart_core.datasets.description import UnclearError
    from smart_viewer.library import DesignError

    if isinstance(error, DesignError) and (cause := error.__cause__):
        arrays = cause.arrays if isinstance(cause, UnclearError) else None
        return Failure(session, str(cause), error.index, error.in_truth, arrays)
    return Failure(session, message_of(error))


def message_of(error: BaseException) -> str:
    if isinstance(error, SmartError):
        return str(error)
    logging.error("background work failed", exc_info=error)
    return f"Unexpected error: {error!r}"
