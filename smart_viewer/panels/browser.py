"""A dataset's cases, worst error first."""

import time
from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from smart_core.errors import CancelledError, SmartError
from smart_viewer.jobs import Job
from smart_viewer.panels.widgets import Rows, button, label, row_of
from smart_viewer.session import Truth

if TYPE_CHECKING:
    from smart_core.model.trained import TrainedModel

HEADINGS = ("Case", "Model", "Cp error", "Velocity error", "Cd error", "Cd, CFD", "Yaw", "About")
REFRESH_SECONDS = 1.5


class Scored(NamedTuple):
    truth: Truth
    error: float
    cells: tuple[str, ...]


class BrowserPanel(QWidget):
    picked = Signal(object)  # a Truth

    def __init__(self, choose: Callable[[], None], bundled: Callable[[], None]) -> None:
        super().__init__()
        self.job, self.dataset = Job(self), Path()
        self.scored: list[Scored] = []
        self.rows, self.status = Rows(HEADINGS), label("Click a case to open it.", "muted")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 4)
        layout.addLayout(
            row_of(
                button("Open a folder…", choose),
                button("Bundled cases", bundled),
                self.status,
                None,
            )
        )
        layout.addWidget(self.rows)
        self.rows.currentCellChanged.connect(self._pick)
        self.job.progressed.connect(self._show)
        self.job.succeeded.connect(self._show)

    def browse(self, dataset: Path, model: TrainedModel) -> None:
        self.dataset = dataset
        self._show(([], None))
        self.job.start(lambda cancelled, report: _score_all(dataset, model, cancelled, report))

    def _show(self, progress: tuple[list[Scored], int | None]) -> None:
        scored, total = progress
        row = self.rows.currentRow()
        chosen = self.scored[row] if row >= 0 else None
        self.scored = sorted(scored, key=lambda each: -each.error)
        current = self.scored.index(chosen) if chosen in self.scored else None
        scroll = self.rows.verticalScrollBar().value()
        self.rows.display([each.cells for each in self.scored], current)
        self.rows.verticalScrollBar().setValue(scroll)
        self.status.setText(f"{self.dataset.name}: {len(scored)} of {total or '…'} cases scored")

    def _pick(self, row: int) -> None:
        if row >= 0:
            self.picked.emit(self.scored[row].truth)


def _score_all(
    dataset: Path, model: TrainedModel, cancelled: Event, report: Callable[[Any], None]
) -> tuple[list[Scored], int]:
    from smart_viewer.library import cases_in

    # Those that the model never saw say most about it, so they come first.
    cases = sorted(cases_in(dataset), key=lambda truth: model.has_trained_on(truth.case))
    scored, reported = [], 0.0
    for truth in cases:
        if cancelled.is_set():
            raise CancelledError
        scored.append(_score(truth, model))
        if time.monotonic() - reported > REFRESH_SECONDS:
            report((list(scored), len(cases)))
            reported = time.monotonic()
    return scored, len(cases)


def _score(truth: Truth, model: TrainedModel) -> Scored:
    from smart_core.training.evaluation import POINTS, score
    from smart_viewer.library import read_truth

    seen = "trained on it" if model.has_trained_on(truth.case) else "never saw it"
    try:
        case = read_truth(truth, POINTS)[0]
        result = score(model, case)
    except SmartError as error:
        return Scored(truth, -1, (truth.case, seen, *[""] * 5, str(error)))
    errors = [f"{result.fields[n]:.1%}" if n in result.fields else "" for n in ("cp", "velocity")]
    numbers = f"{result.drag_error:+.1%}", f"{case.forces.cd:.3f}", f"{case.conditions.yaw:g}°"
    about = ", ".join(case.source[key] for key in ("style", "resolution") if key in case.source)
    return Scored(truth, result.fields["cp"], (truth.case, seen, *errors, *numbers, about))
