"""Designs side by side: forces on one reference, and differences from the first in counts."""

import csv
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smart_core.analysis.forces import MOMENT_CENTRE
from smart_core.charts import Chart
from smart_core.files import atomic_path
from smart_core.flow import Flow
from smart_core.geometry.clues import axles
from smart_core.study.references import COLUMNS, References
from smart_core.truth import case_of

COUNTS = 1000
# Twice the change in Cd that a new mesh alone makes in the tunnel, by fidelity.
SOLVER_NOISE = {1.0: 0.006, 0.0: 0.02}
TOO_CLOSE = "too close to call"

Row = dict[str, float | str]


class Entry(NamedTuple):
    name: str
    flow: Flow
    design: int  # 0 is the baseline; a prediction and its CFD share a number


@dataclass(frozen=True)
class Table:
    rows: tuple[Row, ...] = ()
    designs: tuple[int, ...] = ()  # each row's
    references: tuple[float, float, float] = (1.0, 0.0, 1.0)
    least_change: float | None = None  # in counts, that the model can call

    @property
    def cells(self) -> list[list[str]]:
        return [
            [format(row[key], form) if key in row else "" for key, (_, form) in COLUMNS.items()]
            for row in self.rows
        ]

    @property
    def note(self) -> str:
        text = "A count is 0.001. Moments are about the ground midway between the axles."
        if self.least_change is None:
            return text
        return f"{text} The model's error for a small change is {self.least_change:.0f} counts."

    def write_csv(self, path: Path) -> None:
        write_csv(path, list(COLUMNS), [[row.get(key, "") for key in COLUMNS] for row in self.rows])


def tabulate(entries: Sequence[Entry], references: References, errors: dict[str, float]) -> Table:
    """`errors` are the model's on held-out cases."""
    first = entries[0].flow.geometry
    settled = references.settled(
        first.frontal_area, *(x * first.placement.length for x in axles(first.sample))
    )
    rows = [_row(entry, *settled) for entry in entries]
    predicted = sorted((row for row in rows if "trust" in row), key=lambda row: row["cd"])
    for rank, row in enumerate(predicted, 1):
        row["rank"] = rank
    # A prediction is compared with the baseline's prediction, and CFD with its CFD.
    pairs = list(zip(entries, rows, strict=True))
    baselines = {row["origin"]: (entry.flow, row) for entry, row in pairs if not entry.design}
    for entry, row in pairs:
        if entry.design and row["origin"] in baselines:
            base_flow, base = baselines[row["origin"]]
            for name in ("cd", "cl"):
                row[f"delta_{name}"] = COUNTS * (float(row[name]) - float(base[name]))
            least = _least_change(entry.flow, base_flow, errors)
            in_counts = COUNTS * base_flow.geometry.frontal_area / settled[0]
            row["verdict"] = _verdict(float(row["delta_cd"]), least and least * in_counts)
    usual = COUNTS * errors["cd_change"] * float(rows[0]["cd"]) if "cd_change" in errors else None
    return Table(tuple(rows), tuple(entry.design for entry in entries), settled, usual)


def _least_change(flow: Flow, baseline: Flow, errors: dict[str, float]) -> float | None:
    if flow.trust is None:
        return SOLVER_NOISE[min(case_of(each).parameters["fidelity"] for each in (flow, baseline))]
    is_variant = flow.geometry.placement == baseline.geometry.placement
    if is_variant and "cd_change" in errors and flow.trust.level != "outside":
        return errors["cd_change"] * abs(baseline.cd)
    # Two different bodies' errors do not cancel.
    return flow.trust.margin("cd", baseline.cd)


def _verdict(change: float, least: float | None) -> str:
    if least is None:
        return "error unmeasured"
    return TOO_CLOSE if abs(change) <= least else "lower" if change < 0 else "higher"


def _row(entry: Entry, area: float, front: float, rear: float) -> Row:
    flow = entry.flow
    length, forces = flow.geometry.placement.length, flow.forces
    gain, wheelbase = flow.geometry.frontal_area / area, rear - front
    alpha = math.radians(flow.conditions.alpha)
    upward = forces.cl * math.cos(alpha) + forces.cd * math.sin(alpha)
    shift = (front + rear) / 2 - MOMENT_CENTRE[0] * length
    moments = {
        "c_roll": forces.c_roll * length,
        "c_pitch": forces.c_pitch * length + shift * upward,
        "c_yaw": forces.c_yaw * length - shift * forces.cs,
    }
    pitch = gain * moments["c_pitch"] / wheelbase
    return {
        "name": entry.name,
        "origin": "CFD" if flow.trust is None else "prediction",
        **{name: gain * getattr(forces, name) for name in ("cd", "cl", "cs")},
        "cda": forces.cd * flow.geometry.frontal_area,
        "cl_front": gain * upward / 2 + pitch,
        "cl_rear": gain * upward / 2 - pitch,
        **{name: gain * moment / wheelbase for name, moment in moments.items()},
        **({"trust": flow.trust.level} if flow.trust else {}),
    }


def write_charts(charts: Sequence[Chart], path: Path) -> None:
    rows = [
        [chart.title, series.name, chart.x_label, x, chart.y_label, y]
        for chart in charts
        for series in chart.series
        for x, y in np.column_stack([series.x, series.y]).tolist()
        if math.isfinite(y)
    ]
    write_csv(path, ("chart", "series", "x_is", "x", "y_is", "y"), rows)


def write_csv(path: Path, headings: Sequence[str], rows: Sequence[Sequence[float | str]]) -> None:
    def as_text(cell: float | str) -> float | str:
        # A spreadsheet would run a name that starts like a formula.
        is_live = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
        return f"'{cell}" if is_live else cell

    with atomic_path(path) as draft, draft.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([as_text(cell) for cell in row] for row in (headings, *rows))
