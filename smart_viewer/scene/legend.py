"""A colour bar."""

import numpy as np
from matplotlib import colormaps
from matplotlib.ticker import MaxNLocator
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from smart_viewer import theme
from smart_viewer.scene.scales import Scale

MARGIN = 30
BAR_HEIGHT = 10


class ColourBar(QWidget):
    def __init__(self, scale: Scale) -> None:
        super().__init__()
        self._scale = scale
        self.title, self.limits = "", scale.limits
        self.setFixedHeight(2 * self.fontMetrics().height() + BAR_HEIGHT + 16)
        self.setMaximumWidth(460)

    def label(self, title: str, factor: float) -> None:
        """Number the scale in a unit in which its 1 is `factor`."""
        low, high = self._scale.limits
        self.title, self.limits = title, (low * factor, high * factor)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        line, (low, high) = self.fontMetrics().height(), self.limits
        bar = QRectF(MARGIN, line + 8, self.width() - 2 * MARGIN, BAR_HEIGHT)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for stop in np.linspace(0, 1, 33):
            gradient.setColorAt(stop, QColor.fromRgbF(*colormaps[self._scale.colour_map](stop)))
        centred = Qt.AlignmentFlag.AlignCenter
        with QPainter(self) as painter:
            painter.fillRect(bar, gradient)
            painter.drawText(QRectF(0, 4, self.width(), line), centred, self.title)
            painter.setPen(theme.MUTED)
            for tick in MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high):
                if low <= tick <= high:
                    x = bar.left() + bar.width() * (tick - low) / (high - low)
                    painter.fillRect(QRectF(x - 0.5, bar.bottom(), 1, 3), theme.MUTED)
                    painter.drawText(
                        QRectF(x - 40, bar.bottom() + 4, 80, line), centred, f"{tick:zg}"
                    )
