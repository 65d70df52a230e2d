"""Forces, and how far to trust them."""

from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from smart_viewer import theme
from smart_viewer.panels.widgets import label
from smart_viewer.picture import Picture

NO_VALUE = "\N{EN DASH}"
TRUST_HEADINGS = {
    "inside": "Within what the model has seen",
    "edge": "At the edge of what the model has seen",
    "outside": "Outside what the model has seen",
}


class ResultsPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.cd, self.cl = label(NO_VALUE, "figure"), label(NO_VALUE, "figure")
        self._drag, self._lift = label(role="muted"), label(role="muted")
        self.true_cd, self.true_cl = label(), label()
        self._area = label(role="muted")
        self.trust = label(wrap=True)
        self._accuracy = label(role="muted", wrap=True)
        columns = (
            (label("Drag, Cd"), self.cd, self._drag, self.true_cd),
            (label("Lift, Cl"), self.cl, self._lift, self.true_cl),
        )
        grid, layout = QGridLayout(), QVBoxLayout(self)
        grid.setVerticalSpacing(2)
        for column, widgets in enumerate(columns):
            for row, widget in enumerate(widgets):
                grid.addWidget(widget, row, column)
        layout.addLayout(grid)
        for widget in (self._area, self.trust, self._accuracy):
            layout.addWidget(widget)
        layout.addStretch()

    def display(self, picture: Picture) -> None:
        prediction, truth = ([pane.flow for pane in picture.panes] + [None, None])[:2]
        for name, figure, force, true_figure in (
            ("cd", self.cd, self._drag, self.true_cd),
            ("cl", self.cl, self._lift, self.true_cl),
        ):
            figure.setText(f"{getattr(prediction, name):z.3f}" if prediction else NO_VALUE)
            force.setText(
                _newtons(getattr(prediction, name) * prediction.force_scale) if prediction else ""
            )
            true_figure.setText(f"CFD {getattr(truth, name):z.3f}" if truth else "")
            true_figure.setVisible(truth is not None)
        self._area.setText(f"Frontal area {picture.geometry.frontal_area:.3g} m²")
        level, reasons = picture.trust.level, "; ".join(picture.trust.reasons)
        self.trust.setText(f"● {TRUST_HEADINGS[level]}" + (f": {reasons}" if reasons else ""))
        self.trust.setStyleSheet(f"color: {theme.TRUST[level]}")
        self._accuracy.setText(_accuracy(picture))


def _newtons(force: float) -> str:
    return f"{force:z,.0f} N" if abs(force) >= 100 else f"{force:z.3g} N"


def _accuracy(picture: Picture) -> str:
    if picture.cp_error is not None:
        seen = "never trained on" if picture.held_out else "was trained on"
        return f"Surface Cp is {picture.cp_error:.0%} off the CFD. The model {seen} this case."
    errors = picture.model_errors
    if not errors:
        return ""
    return (
        f"On {errors['cases']:.0f} held-out CFD cases this model's mean error was "
        f"{errors['cd']:.0%} in Cd, {errors['cl']:.2f} in Cl and {errors['cp']:.0%} in surface Cp."
    )
