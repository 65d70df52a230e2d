"""A colour bar."""

import numpy as np
from matplotlib import colormaps
from matplotlib.ticker import MaxNLocator
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from smart_core.study.quantities import Scale
from smart_viewer import theme

MARGIN = 26
BAR_HEIGHT = 10


class ColourBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scale: Scale | None = None
        self.setFixedHeight(2 * self.fontMetrics().height() + BAR_HEIGHT + 16)
        self.setMaximumWidth(460)

    def display(self, scale: Scale | None) -> None:
        self.scale = scale
        self.setVisible(scale is not None)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.scale is None:
            return
        line, (low, high) = self.fontMetrics().height(), self.scale.shown_limits
        bar = QRectF(MARGIN, line + 8, self.width() - 2 * MARGIN, BAR_HEIGHT)
        gradient, colours = (
            QLinearGradient(bar.topLeft(), bar.topRight()),
            colormaps[self.scale.colour_map],
        )
        for stop in np.linspace(0, 1, 33):
            gradient.setColorAt(stop, QColor.fromRgbF(*colours(stop)))
        centred, muted = Qt.AlignmentFlag.AlignCenter, theme.current().muted
        with QPainter(self) as painter:
            painter.fillRect(bar, gradient)
            painter.drawText(QRectF(0, 4, self.width(), line), centred, self.scale.title)
            painter.setPen(muted)
            for tick in np.round(
                MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high), 12
            ):
                if low <= tick <= high:
                    x = bar.left() + bar.width() * (tick - low) / (high - low)
                    painter.fillRect(QRectF(x - 0.5, bar.bottom(), 1, 3), muted)
                    painter.drawText(
                        QRectF(x - 40, bar.bottom() + 4, 80, line), centred, f"{tick:zg}"
                    )
