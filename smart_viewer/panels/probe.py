"""The probe box: presets and numeric bounds."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QVBoxLayout, QWidget

from smart_core.analysis.box import PRESET_NAMES, Box
from smart_viewer.panels.widgets import Number, button, label

AXIS_NAMES = ("x from nose", "y from centre", "z from ground")


class ProbePanel(QWidget):
    changed = Signal(object)  # a Box, or a preset's name

    def __init__(self) -> None:
        super().__init__()
        self._box, self._length = Box((0, 0, 0), (1, 1, 1)), 1.0
        self.presets = {
            name: button(name, partial(self.changed.emit, name)) for name in PRESET_NAMES
        }
        self.bounds = {
            (side, axis): Number(-99, 99, 2, 0.1, " m") for axis in range(3) for side in (0, 1)
        }
        self.surface_in_box = QCheckBox("Limit the surface to the box")
        presets, bounds, layout = QGridLayout(), QGridLayout(), QVBoxLayout(self)
        for index, preset in enumerate(self.presets.values()):
            preset.setCheckable(True)
            presets.addWidget(preset, *divmod(index, 2))
        for axis, name in enumerate(AXIS_NAMES):
            bounds.addWidget(label(name), axis, 0)
        for (side, axis), number in self.bounds.items():
            bounds.addWidget(number, axis, 1 + side)
            number.valueChanged.connect(partial(self._move_face, side, axis))
        layout.addLayout(presets)
        layout.addLayout(bounds)
        layout.addWidget(self.surface_in_box)
        hint = "Drag the large handle to move the box, and a small one to resize it."
        layout.addWidget(label(hint, "muted", wrap=True))
        layout.addStretch()

    def display(self, box: Box, length: float, preset: str | None) -> None:
        self._box, self._length = box, length
        for (side, axis), number in self.bounds.items():
            number.display(box.corners[side, axis] * length)
        for name, preset_button in self.presets.items():
            preset_button.setChecked(name == preset)

    def _move_face(self, side: int, axis: int, metres: float) -> None:
        self.changed.emit(self._box.with_face(side, axis, metres / self._length))
