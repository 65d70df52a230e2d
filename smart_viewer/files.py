"""Everything in the window that asks for a file: opening, sessions and exports."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog

from smart_core.errors import SmartError
from smart_core.files import check_not_an_input, result_paths
from smart_core.geometry.formats import PARSERS
from smart_viewer import session_file
from smart_viewer.jobs import Job
from smart_viewer.picture import Picture
from smart_viewer.session import Design, Truth

if TYPE_CHECKING:
    from smart_viewer.window import MainWindow

MODEL_SUFFIX = ".safetensors"
SHAPES = (*PARSERS, ".gz")
FLOWS = (".h5", ".vtp", ".vtu", ".vtk", ".vti", ".foam", ".toml")


class Files(QObject):
    written = Signal(object)  # a Path

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self.jobs = window, list[Job]()

    def open(self) -> None:
        kinds = (*SHAPES, *FLOWS, session_file.SUFFIX, MODEL_SUFFIX)
        if paths := self._ask_for("Open", "Shapes, CFD, sessions and models", kinds):
            self._window.open_files(paths)

    def add_variants(self) -> None:
        if paths := self._ask_for("Add Variants", "Shapes", SHAPES):
            self._window.add_variants(paths)

    def attach_truth(self) -> None:
        if paths := self._ask_for("CFD of This Design", "Solved flows", FLOWS):
            session = self._window.session
            design = Design(session.design.files, Truth(tuple(paths))).stamped()
            self._window.go_to(
                replace(session.with_design(session.selected, design), compare="truth")
            )

    def open_folder(self) -> None:
        if folder := self._ask_folder("Open an OpenFOAM Case or a Dataset"):
            self._window.open_files([folder])

    def browse_dataset(self) -> None:
        if folder := self._ask_folder("Browse a Case Store or a Dataset"):
            self._window.browse_cases(folder)

    def open_model(self) -> None:
        if paths := self._ask_for("Use a Model", "SMART models", (MODEL_SUFFIX,)):
            self._window.change(model=paths[0])
            self._window.preferences.remember(paths[:1])

    def save_session(self) -> None:
        if path := self._ask_where("Save Session", session_file.SUFFIX):
            self._now(path, self._window.save_session)
            self._window.preferences.remember([path])

    def export_picture(self) -> None:
        if path := self._ask_where("Export Picture", ".png"):
            self._now(path, self._window.save_screenshot)

    def export_table(self) -> None:
        picture = self._window.complete_picture()
        if (
            picture
            and (table := picture.table)
            and (path := self._ask_where("Export Table", ".csv"))
        ):
            self._now(path, table.write_csv)

    def export_plot(self) -> None:
        from smart_core.study.table import write_charts

        charts = self._window.docks.plots.canvas.charts
        if charts and (path := self._ask_where("Export Plot", ".csv", " plot")):
            self._now(path, lambda path: write_charts(charts, path))

    def export_fields(self) -> None:
        from smart_core import export

        picture = self._window.complete_picture()
        if not (picture and (flow := picture.prediction)):
            return
        if surface := self._ask_where("Export Surface and Box for ParaView", ".vtp", " flow"):
            box, inputs = picture.box_of(picture.session), _inputs(picture)

            def work(cancelled: Event) -> None:
                volume = result_paths(surface, surface.parent, inputs)[1]
                export.write_surface(flow, surface)
                if flow.has_air:
                    export.write_box(flow, volume, box)

            self._later(surface, work)

    def export_report(self) -> None:
        picture = self._window.complete_picture()
        if not (
            picture and picture.entries and (path := self._ask_where("Export Report", ".html"))
        ):
            return
        session = picture.session

        def work(cancelled: Event) -> None:
            from smart_core.study.report import write_report

            files = [design.paths for design in session.designs]
            surrogate, references = picture.surrogate, session.references
            write_report(path, surrogate, picture.entries, files, references, cancelled.is_set)

        self._later(path, work)

    def add_to_store(self) -> None:
        from smart_core.data.store import CaseStore
        from smart_core.truth import case_of

        picture = self._window.picture
        if picture and picture.truth and (folder := self._ask_folder("Add to the Case Store In")):
            case, store = case_of(picture.truth), CaseStore(folder)
            self._later(store.path(case.name), lambda cancelled: store.add(case))

    def _now(self, path: Path, write: Callable[[Path], None]) -> None:
        try:
            write(path)
        except SmartError as error:
            self._window.error_banner.say(str(error))
        else:
            self._announce(path)

    def _later(self, path: Path, work: Callable[[Event], None]) -> None:
        job = next((job for job in self.jobs if not job.is_running), None)
        if job is None:
            self.jobs.append(job := Job(self))
            job.succeeded.connect(self._announce)
            job.failed.connect(self._window.note_banner.hide)
            job.failed.connect(self._window.error_banner.say)

        def written(cancelled: Event, report: object) -> Path:
            work(cancelled)
            return path

        self._window.note_banner.say(f"Writing {path.name}…")
        job.start(written)

    def _announce(self, path: Path) -> None:
        self._window.note_banner.say(f"Wrote {path}")
        self.written.emit(path)

    def _ask_for(self, title: str, kind: str, suffixes: tuple[str, ...]) -> list[Path]:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in dict.fromkeys(suffixes))
        start, kinds = str(self._window.preferences.folder), f"{kind} ({patterns});;All files (*)"
        return [*map(Path, QFileDialog.getOpenFileNames(self._window, title, start, kinds)[0])]

    def _ask_folder(self, title: str) -> Path | None:
        start = str(self._window.preferences.folder)
        name = QFileDialog.getExistingDirectory(self._window, title, start)
        return Path(name) if name else None

    def _ask_where(self, title: str, suffix: str, tag: str = "") -> Path | None:
        window = self._window
        start = window.preferences.folder / f"{window.session.design.name}{tag}{suffix}"
        name = QFileDialog.getSaveFileName(window, title, str(start), f"*{suffix}")[0]
        if not name:
            return None
        path = Path(name if name.lower().endswith(suffix) else name + suffix)
        try:
            if path.exists() and path != Path(name):
                raise SmartError(f"{path}: already exists; type its whole name to replace it")
            check_not_an_input(path, [p for design in window.session.designs for p in design.paths])
        except SmartError as error:
            window.error_banner.say(str(error))
            return None
        return path


def _inputs(picture: Picture) -> list[Path]:
    return [path for design in picture.session.designs for path in design.paths]
