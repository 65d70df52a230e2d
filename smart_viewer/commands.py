"""The menus, their shortcuts and the toolbar."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QComboBox, QDockWidget, QMenu, QMessageBox

from smart_core.analysis.box import PRESET_NAMES
from smart_viewer.examples import example_cars, solved_cases
from smart_viewer.panels.widgets import label
from smart_viewer.theme import glyph

if TYPE_CHECKING:
    from smart_viewer.window import MainWindow

VIEW_GLYPHS = {
    "Perspective": "perspective",
    "Side": "side",
    "Top": "top",
    "Front": "front",
    "Rear": None,
    "Underside": None,
}
MOUSE_HELP = """Drag: orbit
Shift + drag, or middle button: pan
Wheel, or right button: zoom
Drag the box's large handle: move it along the ground (up and down in a side view)
Drag a small handle: move that face"""
ABOUT = """SMART Viewer {}

Predicts the flow about road vehicles with SMART, a mesh-free transformer (Hagnberger and \
Niepert), trained on steady RANS solutions from OpenFOAM. Predictions are estimates: confirm a \
decision with smart-cfd or your own CFD.

Apache License 2.0"""


class Commands:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._toolbar = window.addToolBar("Toolbar")
        self._toolbar.setMovable(False)
        self._toolbar.setIconSize(QSize(18, 18))
        self._toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._need_a_body: list[QAction] = []
        menus = window.menuBar()
        self._fill_file_menu(menus.addMenu("&File"))
        self._fill_view_menu(menus.addMenu("&View"))
        probe = menus.addMenu("&Probe")
        for number, name in enumerate(PRESET_NAMES, 1):
            self._add(probe, name, partial(window.change, box=name), f"Alt+{number}")
        panels = menus.addMenu("&Window")
        panels.addActions([dock.toggleViewAction() for dock in window.findChildren(QDockWidget)])
        helping = menus.addMenu("&Help")
        for title, text in (
            ("Mouse", MOUSE_HELP),
            ("About", ABOUT.format(version("smart-viewer"))),
        ):
            helping.addAction(title, partial(QMessageBox.about, window, title, text))

    def enable(self, has_body: bool) -> None:
        for action in self._need_a_body:
            action.setEnabled(has_body)

    def _fill_file_menu(self, menu: QMenu) -> None:
        window = self._window
        opening = menu.addAction(glyph("open"), "&Open…", window.browse)
        opening.setShortcut(QKeySequence.StandardKey.Open)
        self._toolbar.addAction(opening)
        for title, choices in (("&Examples", example_cars()), ("&Beside CFD", solved_cases())):
            submenu = menu.addMenu(title)
            for name, path in choices.items():
                submenu.addAction(name, partial(window.open_files, [path]))
        menu.addSeparator()
        self._add(menu, "Save &Picture…", window.save_picture, "Ctrl+P", "picture")
        menu.addSeparator()
        menu.addAction("&Quit", window.close).setShortcut("Ctrl+Q")
        self._toolbar.addSeparator()

    def _fill_view_menu(self, menu: QMenu) -> None:
        window = self._window
        for number, (view, icon) in enumerate(VIEW_GLYPHS.items(), 1):
            self._add(menu, view, partial(window.look, view), f"Ctrl+{number}", icon)
        self._add(menu, "Zoom to Box", window.zoom_to_box, "Ctrl+0", "zoom")
        menu.addSeparator()
        self._toolbar.addSeparator()
        self.streamlines = self._toggle(menu, "Streamlines", "Ctrl+L", "streamlines", True)
        self.slice = self._toggle(menu, "Slice", "Ctrl+K", "slice", False)
        self.box = self._toggle(menu, "Box", "Ctrl+B", "box", True)
        self.streamlines.toggled.connect(lambda on: window.change(streamlines=on))
        self.slice.toggled.connect(lambda on: window.change(slice=on))
        self.box.toggled.connect(window.show_controls)
        self.pressure_unit = QComboBox()
        self.pressure_unit.addItems(["Cp", "Pa"])
        self.pressure_unit.currentTextChanged.connect(window.show_controls)
        self._toolbar.addSeparator()
        self._toolbar.addWidget(label("  Pressure in  "))
        self._need_a_body.append(self._toolbar.addWidget(self.pressure_unit))

    def _toggle(self, menu: QMenu, text: str, shortcut: str, icon: str, on: bool) -> QAction:
        action = self._add(menu, text, None, shortcut, icon)
        action.setCheckable(True)
        action.setChecked(on)
        action.setIconVisibleInMenu(False)
        return action

    def _add(
        self,
        menu: QMenu,
        text: str,
        respond: Callable[[], object] | None,
        shortcut: str,
        icon: str | None = None,
    ) -> QAction:
        """An action that needs a body. One with an icon is on the toolbar too."""
        action = menu.addAction(text)
        action.setShortcut(shortcut)
        action.setToolTip(f"{action.iconText()} ({shortcut})")
        if respond:
            action.triggered.connect(lambda: respond())
        if icon:
            action.setIcon(glyph(icon))
            self._toolbar.addAction(action)
        self._need_a_body.append(action)
        return action
