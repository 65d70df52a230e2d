"""Line and scatter charts as plain data, drawn alike in the window, in reports and to files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from smart_core.files import atomic_path

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

# Okabe and Ito's colours, which stay apart for colour-blind readers, on light and on dark.
COLOURS = ("#3d8fd1", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#b8a800")
_STYLES = {"line": "-", "dashes": "--", "dots": "o"}


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: ArrayLike
    y: ArrayLike
    colour: int = 0
    style: Literal["line", "dashes", "dots"] = "line"


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]

    def draw(self, axes: "Axes") -> dict[str, "Line2D"]:
        lines = {
            each.name: axes.plot(
                each.x, each.y, _STYLES[each.style], color=COLOURS[each.colour % len(COLOURS)], ms=4
            )[0]
            for each in self.series
        }
        axes.set_title(self.title, loc="left", fontsize=10, parse_math=False)
        axes.set(xlabel=self.x_label, ylabel=self.y_label)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
        return lines


def draw_charts(charts: Sequence[Chart], figure: "Figure") -> None:
    """Side by side, with one legend."""
    lines: dict[str, Line2D] = {}
    for index, chart in enumerate(charts, 1):
        lines |= chart.draw(figure.add_subplot(1, len(charts), index))
    if lines:
        style: dict[str, Any] = {"loc": "outside right upper", "frameon": False, "fontsize": 8}
        for text in figure.legend(lines.values(), lines.keys(), **style).get_texts():
            text.set_parse_math(False)


def figure_of(charts: Sequence[Chart]) -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure((12, 3.6), dpi=110, layout="constrained")
    draw_charts(charts, figure)
    return figure


def save_charts(charts: Sequence[Chart], path: Path) -> None:
    with atomic_path(path) as draft:
        figure_of(charts).savefig(draft, format="png")


def learning_curves(history: Sequence[dict[str, float]]) -> list[Chart]:
    def series(name: str, key: str, colour: int, factor: float = 1) -> Series:
        rows = np.reshape([(row["step"], row[key]) for row in history if key in row], (-1, 2))
        return Series(
            name, rows[:, 0], factor * rows[:, 1], colour, "line" if rows[1:].size else "dots"
        )

    errors = [
        series(name, f"validation_{name.lower()}", colour, 100)
        for colour, name in enumerate(("Cp", "velocity", "Cd"))
        if any(f"validation_{name.lower()}" in row for row in history)
    ]
    return [
        Chart("Training", "Step", "Loss", (series("loss", "loss", 3),)),
        Chart("Validation", "Step", "Error (%)", tuple(errors)),
    ]
