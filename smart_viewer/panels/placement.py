"""How the file was placed in the tunnel, and putting that right."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QHBoxLayout, QWidget

from smart_core.geometry.placement import (
    METRES_PER_UNIT,
    Placement,
    PlacementOptions,
    axis_name,
)
from smart_viewer.panels.widgets import Number, button, label

if TYPE_CHECKING:
    from smart_core.geometry.body import Geometry


class PlacementPanel(QWidget):
    changed = Signal(object)  # PlacementOptions

    def __init__(self) -> None:
        super().__init__()
        self._placement, self._options = Placement(), PlacementOptions()
        self.description = label(role="muted", wrap=True)
        self.units = QComboBox()
        self.units.addItems(list(METRES_PER_UNIT))
        self.ride_height = Number(0, 10, 3, 0.01, " m")
        self.ride_height.setToolTip("From the ground to the body's lowest point")
        self.flip = button("Flip", lambda: self._turn(flow=(0, -1), up=(2, 1)))
        self.roll = button("Roll 90°", lambda: self._turn(flow=(0, 1), up=(1, 1)))
        self.turn = button("Turn 90°", lambda: self._turn(flow=(1, 1), up=(2, 1)))
        self.flip.setToolTip("Swap nose and tail")
        turns, form = QHBoxLayout(), QFormLayout(self)
        for each in (self.flip, self.roll, self.turn):
            turns.addWidget(each)
        form.addRow("File's units", self.units)
        form.addRow("Ride height", self.ride_height)
        form.addRow(turns)
        form.addRow(self.description)
        self.units.textActivated.connect(lambda units: self._state(units=units, ride_height=None))
        self.ride_height.valueChanged.connect(lambda height: self._state(ride_height=height))

    def display(self, geometry: Geometry, options: PlacementOptions) -> None:
        self._placement, self._options = geometry.placement, options
        self.description.setText(geometry.description)
        self.units.setCurrentText(geometry.placement.units)
        self.ride_height.setEnabled(not geometry.placement.free_air)
        self.ride_height.display(geometry.ride_height)

    def confirm(self) -> None:
        """State what was assumed, which settles any doubt."""
        self._turn(flow=(0, 1), up=(2, 1), units=self._placement.units)

    def _turn(self, flow: tuple[int, int], up: tuple[int, int], **more: str) -> None:
        """Make the present axes with these indices and signs the new flow and up axes."""
        rotation = self._placement.rotation
        flow_axis, up_axis = (axis_name(sign * rotation[index]) for index, sign in (flow, up))
        self._state(flow_axis=flow_axis, up_axis=up_axis, **more)

    def _state(self, **stated: Any) -> None:
        self.changed.emit(replace(self._options, **stated))
