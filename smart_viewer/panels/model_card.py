"""What the model in use was trained on, and how well it does."""

import html
from typing import TYPE_CHECKING

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QDialog, QTextBrowser, QVBoxLayout, QWidget

from smart_core import assets

if TYPE_CHECKING:
    from smart_core.surrogate import Surrogate


class ModelCard(QDialog):
    def __init__(self, parent: QWidget, surrogate: Surrogate) -> None:
        super().__init__(parent)
        self.setWindowTitle("Model Card")
        self.resize(1010, 760)
        self.page = QTextBrowser(openLinks=False)
        QVBoxLayout(self).addWidget(self.page)
        if surrogate.path == assets.MODEL:
            self.page.setSearchPaths([str(assets.MODEL_CARD.parent)])
            self.page.setMarkdown(assets.MODEL_CARD.read_text(encoding="utf-8"))
        else:
            facts = {"File": str(surrogate.path), **surrogate.model.facts}
            rows = (f"<p><b>{html.escape(k)}</b><br>{html.escape(v)}</p>" for k, v in facts.items())
            self.page.setHtml("".join(rows))
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
