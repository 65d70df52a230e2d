"""A message above the view, with at most one thing to do about it. It never blocks the window."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QHBoxLayout

from smart_viewer.panels.widgets import button, label


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.message = label(wrap=True)
        self._respond: Callable[[], object] = self.hide
        self.action = button("", lambda: self._respond())
        layout = QHBoxLayout(self)
        layout.addWidget(self.message, 1)
        layout.addWidget(self.action)
        self.hide()

    def say(
        self, message: str, action: str = "Dismiss", respond: Callable[[], object] | None = None
    ) -> None:
        self.message.setText(message)
        self.action.setText(action)
        self._respond = respond or self.hide
        self.show()
