"""Solving the selected design with real CFD, in the background."""

import html
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from smart_core.charts import Chart, Series
from smart_core.errors import naming
from smart_viewer import places
from smart_viewer.jobs import Job
from smart_viewer.panels.canvas import Canvas
from smart_viewer.panels.widgets import Choice, button, label
from smart_viewer.picture import Picture
from smart_viewer.session import Design, Truth

if TYPE_CHECKING:
    from smart_core.tunnel.solver import Progress

RESOLUTIONS = {"Standard mesh: 1 to 3 min": "standard", "Coarse mesh: under 1 min": "coarse"}
REDRAW_SECONDS = 1.5
START_UP = 10  # iterations whose wild forces would flatten the plot
IDLE = "Solves the selected design with OpenFOAM, in the present wind."


class VerificationPanel(QWidget):
    solved = Signal(object, object)  # the Design as it was, and its Truth
    failed = Signal(str)

    def __init__(self, verify: Callable[[], None], keep: Callable[[], None]) -> None:
        super().__init__()
        self.job = Job(self)
        self._design = Design()
        self.resolution = Choice(RESOLUTIONS)
        self.start, self.stop = (
            button("Verify with CFD", verify, "primary"),
            button("Cancel", self.cancel),
        )
        self.keep = button("Add to my case store…", keep)
        self.status, self.canvas = label(IDLE, "muted", wrap=True), Canvas()
        self.status.setFixedWidth(230)
        side, layout = QVBoxLayout(), QHBoxLayout(self)
        for widget in (self.resolution, self.start, self.stop, self.status):
            side.addWidget(widget)
        side.addStretch()
        side.addWidget(self.keep)
        layout.setContentsMargins(6, 6, 6, 4)
        layout.addLayout(side)
        layout.addWidget(self.canvas, 1)
        self.job.progressed.connect(self._show_progress)
        self.job.succeeded.connect(self._succeed)
        self.job.failed.connect(self._fail)
        self._say(IDLE)

    def solve(self, picture: Picture) -> None:
        self._design, resolution = picture.session.design, self.resolution.value
        geometry, name, prediction = picture.geometry, self._design.name, picture.prediction
        conditions = replace(picture.conditions, settings=())

        def work(cancelled: Event, report: Callable[[Any], None]) -> Path:
            from smart_core.data.store import CaseStore
            from smart_core.geometry.polydata import lightened
            from smart_core.tunnel.solver import solve

            store, last = CaseStore(places.solved_folder()), ("", 0.0)
            stored_as = f"{name[:80].lstrip('.')}-{datetime.now():%Y%m%d-%H%M%S}"
            store.check_can_add(stored_as)
            # Just after a new body's first picture, its forces are still to be worked out.
            predicted = {"cd": prediction.cd, "cl": prediction.cl} if prediction else {}

            def show(progress: Progress) -> None:
                nonlocal last
                if progress.stage != last[0] or time.monotonic() - last[1] > REDRAW_SECONDS:
                    last = progress.stage, time.monotonic()
                    forces = progress.forces
                    report((progress.stage, predicted, list(forces.cd), list(forces.cl)))

            with naming(name):
                case = solve(geometry, conditions, resolution, show, cancelled)
            store.add(replace(case, name=stored_as, mesh=lightened(geometry.mesh)))
            return store.path(stored_as)

        self.job.start(work)
        self.canvas.display(())
        self._say(f"{name}: starting")

    def cancel(self) -> None:
        self.job.cancel()
        self._say("Cancelled.")

    def _show_progress(self, progress: tuple[str, dict, list[float], list[float]]) -> None:
        stage, predicted, *forces = progress
        count = len(forces[0])
        self._say(
            f"{self._design.name}: {stage.lower()}" + (f", iteration {count}" if count else "")
        )
        if count > START_UP + 1:
            charts = []
            for name, values in zip(("cd", "cl"), forces, strict=True):
                series = [Series("CFD", range(START_UP + 1, count + 1), values[START_UP:], 1)]
                if name in predicted:
                    level = [predicted[name]] * 2
                    series.append(Series("SMART prediction", [START_UP, count], level, 0, "dashes"))
                charts.append(
                    Chart(name.capitalize(), "Iteration", name.capitalize(), tuple(series))
                )
            self.canvas.display(charts)

    def _succeed(self, path: Path) -> None:
        self._say(f"Solved, and kept as {path.name}")
        self.status.setToolTip(f"<pre>{html.escape(str(path))}</pre>")
        self.solved.emit(self._design, Truth((path,), is_verification=True))

    def _fail(self, message: str) -> None:
        self._say(IDLE)
        self.failed.emit(message)

    def _say(self, text: str) -> None:
        self.status.setText(text)
        self.start.setVisible(not self.job.is_running)
        self.stop.setVisible(self.job.is_running)
        self.resolution.setEnabled(not self.job.is_running)
