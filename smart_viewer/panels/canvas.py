"""Charts in the window's colours."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QVBoxLayout, QWidget

from smart_core.charts import Chart, draw_charts
from smart_viewer import theme


class Canvas(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.charts: Sequence[Chart] = ()
        self._canvas: Any = None
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self.setMinimumHeight(150)

    def display(self, charts: Sequence[Chart]) -> None:
        if charts or self.charts:
            self.charts = charts
            self.restyle()

    def restyle(self) -> None:
        if not (self.charts or self._canvas):
            return
        # Imported late, so that the window opens at once.
        from matplotlib import rc_context
        from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
        from matplotlib.figure import Figure

        if self._canvas is None:
            self._canvas = FigureCanvasQTAgg(Figure(layout="constrained"))
            self._layout.addWidget(self._canvas)
        colours, figure = theme.current(), self._canvas.figure
        figure.clear()
        figure.set_facecolor(colours.window)
        style: Any = dict.fromkeys(("text.color", "axes.labelcolor"), colours.text)
        style |= {"axes.facecolor": colours.field, "axes.edgecolor": colours.border, "font.size": 9}
        with rc_context(style):
            draw_charts(self.charts, figure)
        for axes in figure.axes:
            axes.tick_params(colors=colours.muted, labelsize=8)
        self._canvas.draw_idle()
