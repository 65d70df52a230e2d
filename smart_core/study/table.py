"""Designs side by side: forces on one reference, and differences from the first in counts."""

import csv
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smart_core.analysis.forces import MOMENT_CENTRE
from smart_core.errors import SmartError
from smart_core.files import atomic_path
from smart_core.flow import Flow
from smart_core.geometry.body import Geometry
from smart_core.geometry.clues import axles

COUNTS = 1000
# Twice the change in Cd that a new mesh alone makes at the tunnel's standard resolution.
SOLVER_NOISE = 0.006
TOO_CLOSE = "too close to call"
# Each column's heading and format.
COLUMNS = {
    "rank": ("Rank", "d"),
    "name": ("Design", "s"),
    "origin": ("From", "s"),
    "cd": ("Cd", "z.3f"),
    "delta_cd": ("ΔCd (counts)", "+z.0f"),
    "verdict": ("Drag", "s"),
    "cda": ("CdA (m²)", "z.3f"),
    "cl": ("Cl", "z.3f"),
    "delta_cl": ("ΔCl (counts)", "+z.0f"),
    "cl_front": ("Cl front", "z.3f"),
    "cl_rear": ("Cl rear", "z.3f"),
    "cs": ("Cs", "z.3f"),
    "c_roll": ("Roll", "z.3f"),
    "c_pitch": ("Pitch", "z.3f"),
    "c_yaw": ("Yaw", "z.3f"),
    "trust": ("Trust", "s"),
}

Row = dict[str, float | str]


class Entry(NamedTuple):
    name: str
    flow: Flow
    design: int  # 0 is the baseline; a prediction and its CFD share a number


@dataclass(frozen=True)
class References:
    """In m², and in m from the nose. What is None is the baseline's own."""

    area: float | None = None
    front_axle: float | None = None
    rear_axle: float | None = None

    def settled(self, baseline: Geometry) -> tuple[float, float, float]:
        own = np.multiply(axles(baseline.sample), baseline.placement.length).tolist()
        area, front, rear = (
            usual if given is None else given
            for given, usual in zip(vars(self).values(), (baseline.frontal_area, *own), strict=True)
        )
        if not (0 < area < math.inf and 0 < rear - front < math.inf):
            raise SmartError(
                "the reference area must be positive, and the rear axle behind the front"
            )
        return area, front, rear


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
    settled = references.settled(entries[0].flow.geometry)
    rows = [_row(entry, *settled) for entry in entries]
    predicted = sorted((row for row in rows if "trust" in row), key=lambda row: row["cd"])
    for rank, row in enumerate(predicted, 1):
        row["rank"] = rank
    table = Table(tuple(rows), tuple(entry.design for entry in entries), settled)
    baselines = {
        e.flow.trust is None: (e.flow, r)
        for e, r in zip(entries, rows, strict=True)
        if not e.design
    }
    for entry, row in zip(entries, rows, strict=True):
        if entry.design and (entry.flow.trust is None) in baselines:
            base_flow, base = baselines[entry.flow.trust is None]
            for name in ("cd", "cl"):
                row[f"delta_{name}"] = COUNTS * (float(row[name]) - float(base[name]))
            least = _least_change(entry.flow, base_flow, errors)
            if least is not None:
                least *= COUNTS * base_flow.geometry.frontal_area / settled[0]
            row["verdict"] = _verdict(float(row["delta_cd"]), least)
    if "cd_change" in errors and False in baselines:
        table = replace(
            table, least_change=COUNTS * errors["cd_change"] * float(baselines[False][1]["cd"])
        )
    return table


def _least_change(flow: Flow, baseline: Flow, errors: dict[str, float]) -> float | None:
    if flow.trust is None:
        return SOLVER_NOISE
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


def write_csv(path: Path, headings: Sequence[str], rows: Sequence[Sequence[float | str]]) -> None:
    def as_text(cell: float | str) -> float | str:
        # A spreadsheet would run a name that starts like a formula.
        is_live = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
        return f"'{cell}" if is_live else cell

    with atomic_path(path) as draft, draft.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([as_text(cell) for cell in row] for row in (headings, *rows))
