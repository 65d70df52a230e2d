"""The menus, their shortcuts and the toolbar."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMessageBox

from smart_core import assets
from smart_core.analysis.box import PRESET_NAMES
from smart_viewer import places, theme
from smart_viewer.examples import example_cars, solved_cases
from smart_viewer.files import MODEL_SUFFIX
from smart_viewer.panels.widgets import Choice, button, label
from smart_viewer.picture import Picture
from smart_viewer.session import Session

if TYPE_CHECKING:
    from smart_viewer.window import MainWindow

VIEW_GLYPHS = {
    "Perspective": "perspective",
    "Side": "side",
    "Top": "top",
    "Front": "",
    "Rear": "",
    "Underside": "",
    "Rear Quarter": "rear",
}
LAYERS = {"streamlines": "Ctrl+L", "slice": "Ctrl+K", "bubble": "Ctrl+U"}
COMPARISONS = {"nothing": "nothing", "the baseline": "baseline", "its CFD": "truth"}
MOUSE_HELP = """Drag: orbit
Shift + drag, or middle button: pan
Wheel, or right button: zoom
Point at the body or the slice: its value, in the status bar
Drag the box's large handle: move it along the ground (up and down in a side view)
Drag a small handle: move that face"""
ABOUT = """SMART Viewer {}

Predicts the flow about road vehicles with SMART, a mesh-free transformer (Hagnberger and \
Niepert), trained on steady RANS solutions from OpenFOAM. Predictions are estimates: confirm a \
decision with CFD.

Apache License 2.0"""


class Commands:
    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self._toolbar = window.addToolBar("Toolbar")
        self._toolbar.setObjectName("Toolbar")
        self._toolbar.setMovable(False)
        self._toolbar.setIconSize(QSize(18, 18))
        self._toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.actions: dict[str, QAction] = {}
        self._glyphs: dict[QAction, str] = {}
        self._need_a_body: list[QAction] = []
        for title, fill in (
            ("&File", self._fill_file_menu),
            ("&Edit", self._fill_edit_menu),
            ("&View", self._fill_view_menu),
            ("&Study", self._fill_study_menu),
            ("&Model", self._fill_model_menu),
            ("&Window", self._fill_window_menu),
            ("&Help", self._fill_help_menu),
        ):
            fill(window.menuBar().addMenu(title))

    def display(self, session: Session, picture: Picture | None) -> None:
        for action in self._need_a_body:
            action.setEnabled(picture is not None and bool(session.designs))
        for layer in LAYERS:
            self.actions[layer.title()].setChecked(getattr(session.display, layer))
            if picture and "velocity" not in picture.surrogate.model.scope.fields:
                self.actions[layer.title()].setEnabled(False)
        self.actions["Undo"].setEnabled(bool(self._window.history.past))
        self.actions["Redo"].setEnabled(bool(self._window.history.future))
        possible = {"nothing"}
        if session.designs:
            possible |= {"baseline"} if len(session.designs) > 1 else set()
            possible |= {"truth"} if session.design.truth else set()
        self.compare.offer(
            {title: value for title, value in COMPARISONS.items() if value in possible}
        )
        self.compare.display(session.compare if session.compare in possible else "nothing")

    def restyle(self) -> None:
        for action, name in self._glyphs.items():
            action.setIcon(theme.glyph(name))

    def _fill_file_menu(self, menu: QMenu) -> None:
        window, files = self._window, self._window.files
        self._add(menu, "&Open…", files.open, "Ctrl+O", "open", always=True)
        self._add(menu, "Open CFD &Folder…", files.open_folder, always=True)
        recent = menu.addMenu("Open &Recent")
        recent.aboutToShow.connect(lambda: self._list(recent, self._recent()))
        self._list(menu.addMenu("&Examples"), example_cars())
        self._list(menu.addMenu("&Beside CFD"), solved_cases())
        menu.addSeparator()
        self._add(menu, "&Save Session…", files.save_session, "Ctrl+S")
        menu.addSeparator()
        self._add(menu, "Export Report…", files.export_report, "Ctrl+R", "report", "Report")
        self._add(menu, "Export &Picture…", files.export_picture, "Ctrl+P")
        self._add(menu, "Export &Table…", files.export_table)
        self._add(menu, "Export for Para&View…", files.export_fields)
        menu.addSeparator()
        self._add(menu, "&Quit", window.close, "Ctrl+Q", always=True)
        self._toolbar.addSeparator()

    def _fill_edit_menu(self, menu: QMenu) -> None:
        window = self._window

        def step(way: Callable[[Session], Session]) -> None:
            window.request(way(window.session))

        self._add(menu, "Undo", partial(step, window.history.undo), "Ctrl+Z", always=True)
        self._add(menu, "Redo", partial(step, window.history.redo), "Ctrl+Shift+Z", always=True)
        menu.addSeparator()
        for number, name in enumerate(PRESET_NAMES, 1):
            self._add(menu, f"Box: {name}", partial(window.change, box=name), f"Alt+{number}")

    def _fill_view_menu(self, menu: QMenu) -> None:
        window = self._window
        for number, (view, icon) in enumerate(VIEW_GLYPHS.items(), 1):
            self._add(menu, view, partial(window.look, view), f"Ctrl+{number}", icon, "")
        self._add(menu, "Zoom to Box", window.zoom_to_box, "Ctrl+0", "zoom", "")
        menu.addSeparator()
        self._toolbar.addSeparator()

        def toggle(layer: str) -> None:
            window.show_as(**{layer: not getattr(window.session.display, layer)})

        for layer, keys in LAYERS.items():
            self._add(menu, layer.title(), partial(toggle, layer), keys, layer).setCheckable(True)
        self.actions["Bubble"].setToolTip("Where the air flows backwards (Ctrl+U)")
        self.box = self._add(menu, "Box", window.show_controls, "Ctrl+B", "box")
        self.box.setCheckable(True)
        self.box.setChecked(True)
        menu.addSeparator()
        for name in theme.THEMES:
            self._add(menu, f"{name} Theme", partial(window.use_theme, name), always=True)
        self._toolbar.addSeparator()

    def _fill_study_menu(self, menu: QMenu) -> None:
        window, docks = self._window, self._window.docks
        self._add(menu, "Designs", partial(docks.toggle, docks.designs), "Ctrl+D", "designs")
        self._add(menu, "Plots", partial(docks.toggle, docks.plots), "Ctrl+G", "plots")
        self._add(menu, "Add &Variants…", window.files.add_variants, "Ctrl+Shift+O")
        menu.addSeparator()
        self._add(menu, "Verify with CFD", window.verify)
        self._add(menu, "Attach CFD to This Design…", window.files.attach_truth)
        self._add(menu, "Browse Cases…", window.files.browse_dataset, always=True)
        self._add(
            menu, "Browse Bundled Cases", partial(window.browse_cases, assets.CORPUS), always=True
        )
        self.compare = Choice(COMPARISONS)
        self.compare.setMinimumWidth(110)
        self.compare.chosen.connect(lambda compare: window.change(compare=compare))
        self.verify = button("Verify with CFD", window.verify)
        self._toolbar.addSeparator()
        for widget in (label(" Compare with "), self.compare, label("  "), self.verify):
            self._need_a_body.append(self._toolbar.addWidget(widget))

    def _fill_model_menu(self, menu: QMenu) -> None:
        window = self._window

        def fill() -> None:
            menu.clear()
            recent = [g[0] for g in window.preferences.recent if g[0].suffix == MODEL_SUFFIX]
            for path in dict.fromkeys([None, window.session.model, *recent]):
                title = _as_text(str(path)) if path else "Bundled Model"
                action = menu.addAction(title, partial(window.change, model=path))
                action.setCheckable(True)
                action.setChecked(path == window.session.model)
            menu.addSeparator()
            menu.addAction("Use Another Model…", window.files.open_model)

        fill()
        menu.aboutToShow.connect(fill)

    def _fill_window_menu(self, menu: QMenu) -> None:
        menu.addActions([dock.toggleViewAction() for dock in self._window.docks.of.values()])

    def _fill_help_menu(self, menu: QMenu) -> None:
        self._add(menu, "Model Card", self._window.show_model_card, "F1", always=True)
        for title, text in (
            ("Mouse", MOUSE_HELP),
            ("About", ABOUT.format(version("smart-viewer"))),
        ):
            menu.addAction(title, partial(QMessageBox.about, self._window, title, text))

    def _recent(self) -> dict[str, list[Path]]:
        last = {"Last Session": [places.last_session_file()]}
        return (last if places.last_session_file().exists() else {}) | {
            f"{group[0]}" + (f" and {len(group) - 1} more" if group[1:] else ""): group
            for group in self._window.preferences.recent
        }

    def _list(self, menu: QMenu, choices: dict[str, list[Path]]) -> None:
        menu.clear()
        for title, paths in choices.items():
            menu.addAction(_as_text(title), partial(self._window.open_files, paths))

    def _add(
        self,
        menu: QMenu,
        text: str,
        respond: Callable[[], object],
        shortcut: str = "",
        icon: str = "",
        short_text: str | None = None,
        always: bool = False,
    ) -> QAction:
        """One with an icon is on the toolbar too. Unless it is for always, it needs a body."""
        action = menu.addAction(text)
        name = action.iconText().removesuffix("…")
        self.actions[name] = action
        action.setShortcut(shortcut)
        action.setToolTip(f"{name} ({shortcut})")
        action.triggered.connect(lambda: respond())
        if icon:
            self._glyphs[action] = icon
            action.setIconVisibleInMenu(False)
            action.setIconText(short_text or name)
            self._toolbar.addAction(action)
            if short_text == "":
                self._toolbar.widgetForAction(action).setProperty(
                    "toolButtonStyle", Qt.ToolButtonStyle.ToolButtonIconOnly
                )
        if not always:
            self._need_a_body.append(action)
        return action


def _as_text(title: str) -> str:
    return title.replace("&", "&&")
