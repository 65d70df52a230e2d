"""A message above the view, with things to do about it. It never blocks the window."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from smart_viewer.panels.widgets import button, label

Respond = Callable[[], object]


class Banner(QFrame):
    def __init__(self, role: str = "banner") -> None:
        super().__init__()
        self.setProperty("role", role)
        self.message = label(wrap=True)
        self.buttons: dict[str, QPushButton] = {}
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(9, 4, 9, 4)
        self._layout.addWidget(self.message, 1)
        self.hide()

    def say(
        self, message: str, actions: Mapping[str, Respond] | None = None, stays: bool = False
    ) -> None:
        """One that stays cannot be dismissed."""
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        offered = dict(actions or {}) | ({} if stays else {"Dismiss": lambda: None})
        self.buttons = {
            text: button(text, partial(self._act, act, stays)) for text, act in offered.items()
        }
        for each in self.buttons.values():
            self._layout.addWidget(each)
        self.message.setText(message)
        self.show()

    def _act(self, respond: Respond, stays: bool) -> None:
        self.setVisible(stays)
        respond()
