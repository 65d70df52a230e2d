"""Speed, yaw and air density."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFormLayout, QSlider, QWidget

from smart_core.conditions import Conditions
from smart_viewer.panels.widgets import Number, label

SLIDER_YAW = 15


class WindPanel(QWidget):
    changed = Signal(object)  # Conditions

    def __init__(self) -> None:
        super().__init__()
        self.speed = Number(0.5, 150, 1, 5, " m/s")
        self.yaw = Number(-45, 45, 1, 1, "°")
        self.yaw.setToolTip("Positive yaw blows from the driver's left towards the right")
        self.density = Number(0.1, 10, 3, 0.025, " kg/m³")
        self._yaw_slider = QSlider(Qt.Orientation.Horizontal)
        self._yaw_slider.setRange(-SLIDER_YAW, SLIDER_YAW)
        self._derived = label(role="muted")
        form = QFormLayout(self)
        form.addRow("Speed", self.speed)
        form.addRow("Yaw", self.yaw)
        form.addRow("", self._yaw_slider)
        form.addRow("Air density", self.density)
        form.addRow(self._derived)
        self._yaw_slider.valueChanged.connect(self.yaw.setValue)
        for number in (self.speed, self.yaw, self.density):
            number.valueChanged.connect(self._report)

    def display(self, conditions: Conditions, length: float | None) -> None:
        self.speed.display(conditions.speed)
        self.yaw.display(conditions.yaw)
        self.density.display(conditions.density)
        with QSignalBlocker(self._yaw_slider):
            self._yaw_slider.setValue(round(conditions.yaw))
        reynolds = f"  ·  Re {conditions.reynolds(length) / 1e6:.3g} million" if length else ""
        self._derived.setText(f"{conditions.speed * 3.6:.0f} km/h{reynolds}")

    def _report(self) -> None:
        self.changed.emit(Conditions(self.speed.value(), self.yaw.value(), self.density.value()))
