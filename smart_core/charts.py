"""Line and scatter charts as plain data, drawn alike in the window, in reports and to files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from smart_core.files import atomic_path

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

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

    def draw(self, axes: "Axes", with_legend: bool = True) -> None:
        lines = [
            axes.plot(
                each.x, each.y, _STYLES[each.style], color=COLOURS[each.colour % len(COLOURS)], ms=4
            )[0]
            for each in self.series
        ]
        axes.set_title(self.title, loc="left", fontsize=10, parse_math=False)
        axes.set(xlabel=self.x_label, ylabel=self.y_label)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
        named = {each.name: line for each, line in zip(self.series, lines, strict=True)}
        if named and with_legend:
            legend = axes.legend(named.values(), named.keys(), frameon=False, fontsize=8)
            for text in legend.get_texts():
                text.set_parse_math(False)


def figure_of(charts: Sequence[Chart], width: float = 5.5) -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure((width * len(charts), 3.8), dpi=110, layout="constrained")
    for chart, axes in zip(charts, figure.subplots(1, len(charts), squeeze=False)[0], strict=True):
        chart.draw(axes)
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
        Chart("Training", "Step", "Loss", (series("loss", "loss", 0),)),
        Chart("Validation", "Step", "Error (%)", tuple(errors)),
    ]
