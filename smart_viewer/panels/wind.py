"""Speed, yaw, air density, and whatever else the model takes."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from smart_core.conditions import Conditions
from smart_viewer.panels.widgets import Number, Slider, label, row_of

if TYPE_CHECKING:
    from smart_core.model.scope import Scope

TITLES = {"alpha": "Angle of attack", "mach": "Mach number"}


class WindPanel(QWidget):
    changed = Signal(object)  # Conditions

    def __init__(self) -> None:
        super().__init__()
        self.speed = Number(0.5, 400, 1, 5, " m/s")
        self.yaw = Number(-45, 45, 1, 1, "°")
        self.yaw.setToolTip("Positive yaw blows from the driver's left towards the right")
        self.density = Number(0.01, 2000, 3, 0.025, " kg/m³")
        self.settings: dict[str, Number] = {}
        self._yaw_slider = Slider(-15, 15)
        self._derived = label(role="muted")
        self._form = form = QFormLayout(self)
        form.addRow("Speed", self.speed)
        form.addRow("Yaw", row_of(self._yaw_slider, self.yaw))
        form.addRow("Air density", self.density)
        form.addRow(self._derived)
        self._yaw_slider.valueChanged.connect(self.yaw.setValue)
        for number in (self.speed, self.yaw, self.density):
            number.valueChanged.connect(self._report)

    def offer(self, scope: Scope) -> None:
        low, high = scope.ranges["yaw"]
        self._yaw_slider.setVisible(high > low)
        for number in self.settings.values():
            self._form.removeRow(number)
        self.settings = {}
        for name, (low, high) in scope.settings.items():
            reach = 45 if name == "alpha" else 10 * max(abs(low), abs(high), 1)
            step = float(f"{(high - low) / 10:.1g}") or 0.1
            number = self.settings[name] = Number(-reach, reach, 3, step, "°" * (name == "alpha"))
            number.setToolTip(f"Trained from {low:g} to {high:g}")
            number.valueChanged.connect(self._report)
            self._form.insertRow(self._form.rowCount() - 1, label(TITLES.get(name, name)), number)

    def display(self, conditions: Conditions, length: float | None) -> None:
        self.speed.display(conditions.speed)
        self.yaw.display(conditions.yaw)
        self.density.display(conditions.density)
        self._yaw_slider.display(round(conditions.yaw))
        for name, value in conditions.settings:
            if name in self.settings:
                self.settings[name].display(value)
        reynolds = f"  ·  Re {conditions.reynolds(length) / 1e6:.3g} million" if length else ""
        self._derived.setText(f"{conditions.speed * 3.6:.0f} km/h{reynolds}")

    def _report(self) -> None:
        settings = tuple((name, number.value()) for name, number in self.settings.items())
        values = self.speed.value(), self.yaw.value(), self.density.value()
        self.changed.emit(Conditions(*values, settings=settings))
