"""Small widgets that the panels share."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDoubleSpinBox, QLabel, QPushButton


def label(text: str = "", role: str = "", centred: bool = False, wrap: bool = False) -> QLabel:
    widget = QLabel(text)
    # File names must never be read as rich text.
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if centred:
        widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget


def button(text: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.clicked.connect(lambda: on_click())
    return widget


class Number(QDoubleSpinBox):
    """Reports a value once it is entered, and not while it is typed."""

    def __init__(self, low: float, high: float, decimals: int, step: float, unit: str) -> None:
        super().__init__()
        self.setDecimals(decimals)
        self.setRange(low, high)
        self.setSingleStep(step)
        self.setSuffix(unit)
        self.setKeyboardTracking(False)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)

    def display(self, value: float) -> None:
        """Show a value without reporting it, or disturbing typing if it is there already."""
        if round(value, self.decimals()) != self.value():
            with QSignalBlocker(self):
                self.setValue(value)
