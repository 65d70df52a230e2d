"""What the window remembers between runs: its layout, its theme and the recent files."""

import json
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QMainWindow

from smart_core import assets
from smart_viewer import places, theme

MOST_RECENT = 10
LAYOUT_VERSION = 1


class Preferences:
    def __init__(self) -> None:
        self._settings = QSettings(str(places.preferences_file()), QSettings.Format.IniFormat)

    @property
    def theme(self) -> str:
        name = str(self._settings.value("theme"))
        return name if name in theme.THEMES else next(iter(theme.THEMES))

    @theme.setter
    def theme(self, name: str) -> None:
        self._settings.setValue("theme", name)

    @property
    def recent(self) -> list[list[Path]]:
        """Files that were opened together stay together."""
        try:
            groups = json.loads(str(self._settings.value("recent", "[]")))
            return [[Path(name) for name in group] for group in groups if group]
        except ValueError, TypeError:
            return []

    @property
    def folder(self) -> Path:
        return self.recent[0][0].parent if self.recent else Path.cwd()

    def remember(self, paths: list[Path]) -> None:
        paths = [path.absolute() for path in paths]
        if not paths[0].is_relative_to(assets.ASSETS):
            groups = [paths, *(group for group in self.recent if group != paths)][:MOST_RECENT]
            self._settings.setValue("recent", json.dumps(groups, default=str))

    def restore_layout(self, window: QMainWindow) -> None:
        geometry, state = (self._settings.value(key) for key in ("geometry", "layout"))
        if isinstance(geometry, QByteArray) and isinstance(state, QByteArray):
            window.restoreGeometry(geometry)
            window.restoreState(state, LAYOUT_VERSION)

    def save_layout(self, window: QMainWindow) -> None:
        self._settings.setValue("geometry", window.saveGeometry())
        self._settings.setValue("layout", window.saveState(LAYOUT_VERSION))
        self._settings.sync()
