"""The table of designs, and what they are referred to."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from smart_core.study.references import COLUMNS, References
from smart_viewer.panels.widgets import Number, Rows, button, label, row_of
from smart_viewer.session import Session

if TYPE_CHECKING:
    from smart_core.study.table import Table

NAME_COLUMN = list(COLUMNS).index("name")


class DesignsPanel(QWidget):
    picked = Signal(int, bool)  # a design, and whether its CFD's row
    changed = Signal(object)  # References

    def __init__(
        self, add: Callable[[], None], remove: Callable[[], None], promote: Callable[[], None]
    ) -> None:
        super().__init__()
        self._references = References()
        self._keys: list[tuple[int, bool]] = []
        self._table: Table | None = None
        self.rows = Rows([heading for heading, _ in COLUMNS.values()])
        self.add, self.remove = button("Add variants…", add), button("Remove", remove)
        self.promote = button("Make baseline", promote)
        self.numbers = {
            "area": Number(0.0001, 9999, 4, 0.01, " m²"),
            "front_axle": Number(-999, 999, 3, 0.05, " m"),
            "rear_axle": Number(-999, 999, 3, 0.05, " m"),
        }
        area, front, rear = self.numbers.values()
        self.note = label(role="muted", wrap=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 4)
        layout.addLayout(
            row_of(
                *(self.add, self.promote, self.remove, None, label("Reference area"), area),
                *(label("Axles, from the nose"), front, rear),
                button("Reset", lambda: self.changed.emit(References())),
            )
        )
        layout.addWidget(self.rows)
        layout.addWidget(self.note)
        self.rows.currentCellChanged.connect(self._pick)
        for name, number in self.numbers.items():
            number.valueChanged.connect(
                lambda value, name=name: self.changed.emit(
                    replace(self._references, **{name: value})
                )
            )

    def display(self, session: Session, table: Table | None) -> None:
        """Without a table that is true of the session, only the designs' names are shown."""
        self._references = session.references
        rows = []
        if table:
            pairs = zip(table.designs, table.rows, table.cells, strict=True)
            rows = [((design, row["origin"] == "CFD"), cells) for design, row, cells in pairs]
            for number, value in zip(self.numbers.values(), table.references, strict=True):
                number.display(value)
            self.note.setText(table.note)
        for index, design in enumerate(session.designs):
            if (index, False) not in dict(rows):
                cells = [design.name if n == NAME_COLUMN else "" for n in range(len(COLUMNS))]
                rows.append(((index, False), cells))
        rows.sort()
        keys, chosen = [key for key, _ in rows], (session.selected, session.compare == "truth")
        current = next(
            (keys.index(k) for k in (chosen, (session.selected, False)) if k in keys), None
        )
        if (keys, current) != (self._keys, self.rows.currentRow()) or table is not self._table:
            self._keys, self._table = keys, table
            self.rows.display([cells for _, cells in rows], current)
        self.remove.setEnabled(len(session.designs) > 1)
        self.promote.setEnabled(session.selected > 0)

    def _pick(self, row: int) -> None:
        if row >= 0:
            self.picked.emit(*self._keys[row])
