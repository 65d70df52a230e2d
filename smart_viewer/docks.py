"""The panels round the view, and what each of them changes."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QTabWidget, QWidget

from smart_core import assets
from smart_viewer.panels.browser import BrowserPanel
from smart_viewer.panels.designs import DesignsPanel
from smart_viewer.panels.display import DisplayPanel
from smart_viewer.panels.placement import PlacementPanel
from smart_viewer.panels.plots import PlotsPanel
from smart_viewer.panels.probe import ProbePanel
from smart_viewer.panels.results import ResultsPanel
from smart_viewer.panels.verification import VerificationPanel
from smart_viewer.panels.wind import WindPanel
from smart_viewer.picture import Picture
from smart_viewer.session import Design, Session, Truth

if TYPE_CHECKING:
    from smart_viewer.window import MainWindow

SIDE_WIDTH, BOTTOM_HEIGHT = 320, 235
RIGHT, BOTTOM = Qt.DockWidgetArea.RightDockWidgetArea, Qt.DockWidgetArea.BottomDockWidgetArea


class Docks:
    def __init__(self, window: MainWindow) -> None:
        self._window, files = window, window.files
        self.results, self.wind, self.display = ResultsPanel(), WindPanel(), DisplayPanel()
        self.probe, self.placement = ProbePanel(), PlacementPanel()
        self.designs = DesignsPanel(
            files.add_variants,
            lambda: window.go_to(window.session.without(window.session.selected)),
            lambda: window.go_to(window.session.with_baseline(window.session.selected)),
        )
        self.plots = PlotsPanel(files.export_plot)
        self.verification = VerificationPanel(window.verify, files.add_to_store)
        self.browser = BrowserPanel(
            files.browse_dataset, lambda: window.browse_cases(assets.CORPUS)
        )
        self.of: dict[QWidget, QDockWidget] = {}
        # The last picture that had them, for as long as they are true of the session.
        self._tabulated: Picture | None = None
        self._charted: Picture | None = None
        self._lay_out()
        self._connect()

    def _lay_out(self) -> None:
        window = self._window
        window.setCorner(Qt.Corner.BottomRightCorner, RIGHT)
        window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        for area, tabs in (
            (RIGHT, {"Predicted forces": self.results}),
            (RIGHT, {"Wind": self.wind}),
            (
                RIGHT,
                {"Display": self.display, "Probe box": self.probe, "Placement": self.placement},
            ),
            (
                BOTTOM,
                {
                    "Designs": self.designs,
                    "Plots": self.plots,
                    "CFD": self.verification,
                    "Cases": self.browser,
                },
            ),
        ):
            docks = [QDockWidget(title, window) for title in tabs]
            for dock, panel in zip(docks, tabs.values(), strict=True):
                self.of[panel] = dock
                dock.setObjectName(dock.windowTitle())
                dock.setWidget(panel)
                window.addDockWidget(area, dock)
                if len(docks) > 1:
                    # Its tab names it already.
                    dock.setTitleBarWidget(QWidget())
                if dock is not docks[0]:
                    window.tabifyDockWidget(docks[0], dock)
            docks[0].raise_()
        self._bottom = docks
        side = [self.of[panel] for panel in (self.results, self.wind, self.display)]
        window.resizeDocks(side, [250, 150, 380], Qt.Orientation.Vertical)
        window.resizeDocks(side[:1], [SIDE_WIDTH], Qt.Orientation.Horizontal)
        self.hide_bottom()

    def _connect(self) -> None:
        window = self._window
        self.wind.changed.connect(lambda conditions: window.change(conditions=conditions))
        self.display.changed.connect(lambda changes: window.show_as(**changes))
        self.probe.changed.connect(lambda box: window.change(box=box))
        self.probe.surface_in_box.clicked.connect(lambda on: window.show_as(surface_in_box=on))
        self.placement.changed.connect(lambda options: window.go_to(window.session.placed(options)))
        self.designs.picked.connect(self._pick_design)
        self.designs.changed.connect(lambda references: window.change(references=references))
        self.plots.kind.chosen.connect(lambda plot: window.show_as(plot=plot))
        self.plots.line_axis.chosen.connect(lambda axis: window.show_as(line_axis=axis))
        self.of[self.plots].visibilityChanged.connect(self._follow_plots)
        self.verification.solved.connect(self._open_verification)
        self.browser.picked.connect(self._pick_case)
        for failed in (self.verification.failed, self.browser.job.failed):
            failed.connect(window.error_banner.say)

    def bring_up(self, panel: QWidget) -> None:
        if self.of[panel] in self._bottom and self.of[panel].isHidden():
            for dock in self._bottom:
                dock.show()
            self._window.resizeDocks([self.of[panel]], [BOTTOM_HEIGHT], Qt.Orientation.Vertical)
        self.of[panel].show()
        self.of[panel].raise_()

    def toggle(self, panel: QWidget) -> None:
        if self.of[panel].visibleRegion().isEmpty():
            self.bring_up(panel)
        else:
            self.hide_bottom()

    def hide_bottom(self) -> None:
        for dock in self._bottom:
            dock.hide()

    def show_picture(self, picture: Picture) -> None:
        self.results.display(picture)
        if picture.table:
            self._tabulated = picture
        if picture.charts is not None:
            self._charted = picture
            self.plots.canvas.display(picture.charts)

    def show_session(self, session: Session, picture: Picture | None) -> None:
        """Bring the controls in line with the session, without waiting for a flow."""
        if self._tabulated and not _has_same_table(self._tabulated, session, picture):
            self._tabulated = None
        if self._charted and not _has_same_table(self._charted, session, picture):
            self._charted = None
            self.plots.canvas.display(())
        self.designs.display(session, self._tabulated.table if self._tabulated else None)
        self.plots.display(session.display)
        is_current = bool(picture and picture.session.shapes == session.shapes)
        for panel in (self.probe, self.display, self.verification.start):
            panel.setEnabled(is_current)
        self.placement.setEnabled(is_current and bool(session.designs[0].files))
        self.results.setEnabled(bool(picture and picture.session.flows == session.flows))
        self.verification.keep.setEnabled(bool(is_current and picture and picture.truth))
        is_fixed = bool(picture and is_current and picture.truth and session.compare == "truth")
        self.wind.setEnabled(not is_fixed)
        self.wind.setToolTip("The wind is the CFD's own while the two are compared" * is_fixed)
        length = picture.geometry.placement.length if picture and is_current else None
        if surrogate := self._window.surrogate:
            usual = surrogate.model.scope.adopted(session.conditions)
            self.wind.display(picture.conditions if picture and is_fixed else usual, length)
        if picture and length:
            preset = session.box if isinstance(session.box, str) else None
            self.probe.display(picture.box_of(session), length, preset)
            self.probe.surface_in_box.setChecked(session.display.surface_in_box)
            self.display.display(session.display, picture)
            self.placement.display(picture.baseline, session.options)

    def restyle(self) -> None:
        for canvas in (self.plots.canvas, self.verification.canvas):
            canvas.restyle()

    def _pick_design(self, index: int, is_truth: bool) -> None:
        session = self._window.session
        compare = session.compare
        # Leaving the baseline for a variant is asking how they differ.
        if is_truth or compare == "truth" or not session.selected:
            compare = "truth" if is_truth else "baseline"
        self._window.change(selected=index, compare=compare)

    def _pick_case(self, truth: Truth) -> None:
        self._window.go_to(self._window.session.opened((Design(truth=truth),)))

    def _follow_plots(self, is_visible: bool) -> None:
        window, plot = self._window, self.plots.kind.value if is_visible else ""
        if plot != window.session.display.plot and window.isVisible():
            window.request(window.session.with_plot(plot))

    def _open_verification(self, solved: Design, truth: Truth) -> None:
        window = self._window
        for index, design in enumerate(window.session.designs):
            if design.files and (design.files, design.stamp) == (solved.files, solved.stamp):
                session = window.session.with_design(index, replace(design, truth=truth))
                window.go_to(replace(session, selected=index, compare="truth"))
                return
        window.note_banner.say(
            f"The CFD of {solved.name} has finished, but that design has since changed or gone.",
            {"Open it": lambda: self._pick_case(Truth(truth.paths))},
        )


def _has_same_table(earlier: Picture, session: Session, latest: Picture | None) -> bool:
    """Picking another design changes no number, unless its CFD brings another wind."""
    before = earlier.session
    given = [(s.shapes, s.conditions, s.forced, s.references) for s in (before, session)]
    return given[0] == given[1] and bool(latest and latest.conditions == earlier.conditions)
