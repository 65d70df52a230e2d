"""One plot of all the designs."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from smart_viewer.panels.canvas import Canvas
from smart_viewer.panels.widgets import Choice, button, label
from smart_viewer.picture import PLOTS
from smart_viewer.session import Display


class PlotsPanel(QWidget):
    def __init__(self, export: Callable[[], None]) -> None:
        super().__init__()
        self.kind = Choice({name: name for name in PLOTS})
        self.line_axis = Choice({"Along x": 0, "Along y": 1, "Along z": 2})
        self._hint = label("The line runs through the box's centre.", "muted", wrap=True)
        self.canvas = Canvas()
        side, layout = QVBoxLayout(), QHBoxLayout(self)
        for widget in (self.kind, self.line_axis, self._hint):
            side.addWidget(widget)
        side.addStretch()
        side.addWidget(button("Export CSV…", export))
        layout.setContentsMargins(6, 6, 6, 4)
        layout.addLayout(side)
        layout.addWidget(self.canvas, 1)

    def display(self, shown: Display) -> None:
        self.kind.display(shown.plot)
        self.line_axis.display(shown.line_axis)
        for widget in (self.line_axis, self._hint):
            widget.setVisible(shown.plot == "Line probe")
