"""What the window shows before anything is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from smart_core import assets
from smart_viewer.examples import example_cars, solved_cases
from smart_viewer.panels.widgets import button, label


class Welcome(QWidget):
    def __init__(
        self, browse: Callable[[], None], open_files: Callable[[list[Path]], None]
    ) -> None:
        super().__init__()
        self.examples: dict[str, QPushButton] = {}
        zone = QFrame()
        zone.setProperty("role", "drop")
        icon = label(centred=True)
        icon.setPixmap(QIcon(str(assets.ICON)).pixmap(104, 104))
        column = QVBoxLayout(zone)
        column.setSpacing(10)
        column.addStretch()
        column.addWidget(icon)
        column.addWidget(label("Drop a car here", "heading", centred=True))
        column.addWidget(
            label(
                "STL, OBJ, PLY, GLB, 3MF, STEP or VTP. Several at once are ranked as variants",
                "muted",
                centred=True,
            )
        )
        column.addWidget(button("Open a file…", browse, "primary"), 0, Qt.AlignmentFlag.AlignCenter)
        for heading, choices in (
            ("or try an example", example_cars()),
            ("or set a prediction beside real CFD", solved_cases()),
        ):
            column.addSpacing(18)
            column.addWidget(label(heading, "muted", centred=True))
            row = QHBoxLayout()
            row.addStretch()
            for title, paths in choices.items():
                self.examples[title] = button(title, partial(open_files, paths))
                row.addWidget(self.examples[title])
            row.addStretch()
            column.addLayout(row)
        column.addStretch()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(36, 36, 36, 36)
        layout.addWidget(zone)
