"""Noticing that a design was saved again."""

from PySide6.QtCore import QObject, QTimer, Signal

from smart_viewer.session import Design

POLL_MILLISECONDS = 400


class Watcher(QObject):
    """It polls, since CAD tools save by renaming and network drives send no notices."""

    saved = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._designs: tuple[Design, ...] = ()
        self._seen: tuple[Design, ...] = ()
        self._reported: tuple[Design, ...] = ()
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._look)
        self._timer.start()

    def watch(self, designs: tuple[Design, ...]) -> None:
        self._designs = designs

    def _look(self) -> None:
        earlier, self._seen = self._seen, tuple(design.stamped() for design in self._designs)
        is_there = all(size for design in self._seen for _, size in design.stamp)
        # Only once it has stopped changing, and once for each save.
        if self._seen == earlier and is_there and self._seen not in (self._designs, self._reported):
            self._reported = self._seen
            self.saved.emit()
