"""Forces, and how far to trust them."""

import numpy as np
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
FIELD_NAMES = {"cp": "surface Cp", "velocity": "velocity"}


class ResultsPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.cd, self.cl = label(NO_VALUE, "figure"), label(NO_VALUE, "figure")
        self.true_cd, self.true_cl = label(), label()
        self._details = {name: label(role="muted") for name in ("cd", "cl")}
        self.trust = label(wrap=True)
        self.accuracy = label(role="muted", wrap=True)
        columns = (
            (label("Drag, Cd"), self.cd, self._details["cd"], self.true_cd),
            (label("Lift, Cl"), self.cl, self._details["cl"], self.true_cl),
        )
        grid, layout = QGridLayout(), QVBoxLayout(self)
        grid.setVerticalSpacing(1)
        for column, widgets in enumerate(columns):
            for row, widget in enumerate(widgets):
                grid.addWidget(widget, row, column)
        layout.addLayout(grid)
        layout.addWidget(self.trust)
        layout.addWidget(self.accuracy)
        layout.addStretch()

    def display(self, picture: Picture) -> None:
        prediction = picture.prediction if picture.has_forces else None
        truth = picture.truth if picture.compare == "truth" else None
        for name, figure, true_figure in (
            ("cd", self.cd, self.true_cd),
            ("cl", self.cl, self.true_cl),
        ):
            figure.setText(f"{getattr(prediction, name):z.3f}" if prediction else NO_VALUE)
            details = []
            if prediction:
                details.append(_newtons(getattr(prediction, name) * prediction.force_scale))
                if interval := prediction.interval(name):
                    details.insert(0, "90%: {:z.3f} to {:z.3f}".format(*interval))
            self._details[name].setText("\n".join(details))
            true_figure.setText(f"CFD {getattr(truth, name):z.3f}" if truth else "")
            true_figure.setVisible(truth is not None)
        level, reasons = picture.trust.level, "; ".join(picture.trust.reasons)
        self.trust.setText(f"● {TRUST_HEADINGS[level]}" + (f": {reasons}" if reasons else ""))
        self.trust.setStyleSheet(f"color: {theme.current().trust[[*TRUST_HEADINGS].index(level)]}")
        if picture.errors or not truth or not picture.session.dragging:
            self.accuracy.setText("\n".join(_accuracy(picture)))


def _newtons(force: float) -> str:
    return f"{force:z,.0f} N" if abs(force) >= 100 else f"{force:z.3g} N"


def _accuracy(picture: Picture) -> list[str]:
    model = picture.surrogate.model
    lines = [f"On a frontal area of {picture.geometry.frontal_area:.3g} m²"]
    if "shear" not in model.scope.fields:
        lines[0] += ", from pressure alone"
    if picture.truth and picture.compare == "truth":
        seen = model.has_trained_on(picture.truth.geometry.name)
        lines.append(f"The model {'was trained' if seen else 'never trained'} on this case")
        for region, errors in picture.errors.items():
            parts = [f"{FIELD_NAMES[name]} {error:.0%}" for name, error in errors.items()]
            lines.append(f"{region}: {', '.join(parts) or 'no CFD values'}")
        if picture.errors:
            lines.insert(2, "Relative L2 error")
        if lacking := np.isnan(picture.truth.surface[:, 0]).mean():
            lines.append(
                f"The CFD's mesh lacks {max(lacking, 0.001):.1%} of the surface, shown grey"
            )
    else:
        lines += model.errors_to_expect
    return lines
