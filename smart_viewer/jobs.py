"""Long work beside the pictures: a CFD run, an export, scoring a dataset."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from smart_core.errors import CancelledError
from smart_viewer.worker import message_of

Work = Callable[[threading.Event, Callable[[Any], None]], Any]


class Job(QObject):
    """One piece of work at a time. Nothing more is heard of one that is cancelled or replaced."""

    progressed = Signal(object)
    succeeded = Signal(object)
    failed = Signal(str)
    _posted = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.threads: list[threading.Thread] = []
        self._cancelled = threading.Event()
        self._cancelled.set()
        self._posted.connect(self._deliver)

    @property
    def is_running(self) -> bool:
        return not self._cancelled.is_set()

    def start(self, work: Work) -> None:
        """`work` gets an event that asks it to stop, and a function to report progress to."""
        self.cancel()
        self._cancelled = threading.Event()
        thread = threading.Thread(
            target=self._run, args=(work, self._cancelled), name="smart-job", daemon=True
        )
        self.threads = [*filter(threading.Thread.is_alive, self.threads), thread]
        thread.start()

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self, work: Work, cancelled: threading.Event) -> None:
        def post(kind: str, value: Any) -> None:
            if not cancelled.is_set():
                self._posted.emit(cancelled, kind, value)

        try:
            post("succeeded", work(cancelled, partial(post, "progressed")))
        except CancelledError:
            return
        except Exception as error:
            post("failed", message_of(error))

    def _deliver(self, cancelled: threading.Event, kind: str, value: Any) -> None:
        if not cancelled.is_set():
            if kind != "progressed":
                cancelled.set()
            getattr(self, kind).emit(value)
