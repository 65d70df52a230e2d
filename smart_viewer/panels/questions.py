"""Asking what a CFD file leaves unclear."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from smart_core.geometry.placement import AXES, METRES_PER_UNIT
from smart_viewer.panels.widgets import Choice, label
from smart_viewer.session import Answers

FIND = {"Work it out": None}
NUMBERS = {
    "speed": "Wind speed (m/s)",
    "yaw": "Yaw (°)",
    "density": "Air density (kg/m³)",
    "ambient": "Free-stream pressure",
}
PRESSURE_UNITS = {"Pa": "pascal", "m²/s², over the density": "kinematic", "Cp": "coefficient"}


class Questions(QDialog):
    """Its answers are keys of a dataset description."""

    def __init__(
        self, parent: QWidget, message: str, arrays: tuple[str, ...], given: Answers
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("About this CFD file")
        earlier, form = dict(given), QFormLayout(self)
        form.addRow(label(message, wrap=True))

        def among(*values: str) -> dict[str, str | None]:
            return FIND | {value: value for value in values}

        def of_arrays(key: str) -> dict[str, str | None]:
            return among(*arrays, *filter(None, [str(earlier.get(key, ""))]))

        self.choices: dict[str, Choice] = {}
        for key, title, options in (
            ("pressure", "Pressure array", of_arrays("pressure")),
            ("shear", "Wall shear array", of_arrays("shear") | {"None": ""}),
            ("velocity", "Velocity array", of_arrays("velocity")),
            ("pressure_unit", "Pressure in", FIND | PRESSURE_UNITS),
            ("units", "Lengths in", among(*METRES_PER_UNIT)),
            ("flow_axis", "Wind along", among(*AXES)),
            ("up_axis", "Up along", among(*AXES)),
        ):
            self.choices[key] = Choice(options)
            self.choices[key].display(earlier.get(key))
            form.addRow(title, self.choices[key])
        self.numbers = {key: QLineEdit(str(earlier.get(key, ""))) for key in NUMBERS}
        for key, field in self.numbers.items():
            field.setPlaceholderText(next(iter(FIND)))
            field.textChanged.connect(self._check)
            form.addRow(NUMBERS[key], field)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.ok = buttons.button(kinds.Ok)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)

    @property
    def answers(self) -> Answers:
        chosen = [(key, each.value) for key, each in self.choices.items() if each.value is not None]
        typed = [(key, float(each.text())) for key, each in self.numbers.items() if each.text()]
        return *chosen, *typed

    def _check(self) -> None:
        try:
            self.ok.setEnabled(self.answers is not None)
        except ValueError:
            self.ok.setEnabled(False)
