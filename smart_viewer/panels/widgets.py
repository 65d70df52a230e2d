"""Small widgets that the panels share."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSlider,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)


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

    def fit(self, step: float) -> None:
        """Take steps of about this size, with the decimals that they need."""
        power = math.floor(math.log10(step))
        if max(1 - power, 0) != self.decimals():
            with QSignalBlocker(self):
                self.setDecimals(max(1 - power, 0))
        self.setSingleStep(10.0**power)

    def display(self, value: float) -> None:
        """Show a value without reporting it, or disturbing typing if it is there already."""
        if round(value, self.decimals()) != self.value():
            with QSignalBlocker(self):
                self.setValue(value)


class Choice(QComboBox):
    """Values by their titles. `chosen` is for the user's choices only."""

    chosen = Signal(object)

    def __init__(self, options: Mapping[str, Any]) -> None:
        super().__init__()
        self._options: dict[str, Any] = {}
        self.offer(options)
        self.textActivated.connect(lambda title: self.chosen.emit(self._options[title]))

    @property
    def value(self) -> Any:
        return self._options[self.currentText()]

    def offer(self, options: Mapping[str, Any]) -> None:
        if list(options) != list(self._options):
            self._options = dict(options)
            self.clear()
            self.addItems(list(options))

    def display(self, value: Any) -> None:
        if value in self._options.values():
            self.setCurrentIndex(list(self._options.values()).index(value))


class Slider(QSlider):
    def __init__(self, low: int, high: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(low, high)

    def display(self, value: int) -> None:
        with QSignalBlocker(self):
            self.setValue(value)


class Rows(QTableWidget):
    """A table of plain text, in which one row is picked at a time."""

    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__(0, len(headings))
        self.setHorizontalHeaderLabels(list(headings))
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setHighlightSections(False)

    def display(self, rows: Sequence[Sequence[str]], current: int | None) -> None:
        with QSignalBlocker(self):
            self.setRowCount(len(rows))
            for row, cells in enumerate(rows):
                for column, text in enumerate(cells):
                    item = QTableWidgetItem(text)
                    if text.lstrip("+-")[:1].isdigit():
                        item.setTextAlignment(
                            Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                        )
                    self.setItem(row, column, item)
            self.setCurrentCell(-1 if current is None else current, 0)
        self.resizeColumnsToContents()


def row_of(*parts: QWidget | None) -> QHBoxLayout:
    """None is a gap that stretches."""
    layout = QHBoxLayout()
    for part in parts:
        layout.addWidget(part) if part else layout.addStretch()
    return layout
