"""A stored case as rows of tensors: the network's inputs, then its standardised targets."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from smart_core.analysis.intervals import LEAST_DRAG
from smart_core.conditions import free_stream, wind_direction
from smart_core.data.case import SURFACE, VOLUME, Case
from smart_core.data.case_file import NONE, CaseFile, Run
from smart_core.model.features import input_maker
from smart_core.model.trained import TrainedModel
from smart_core.training.fitting import targets

# A case with more points of one kind than this is read from disk for every draw.
KEPT_POINTS = 16384
GEOMETRY_POINTS = 2048  # that the encoder's are drawn from, unless it reads more


class Rows(NamedTuple):
    """Of one case, or with a leading dimension of a batch."""

    geometry: Tensor
    surface: Tensor  # ends with a weight whose mean product with Cp is its share of the drag
    volume: Tensor


class Counts(NamedTuple):
    geometry: int
    surface: int
    volume: int


class Example:
    def __init__(self, file: CaseFile, model: TrainedModel, counts: Counts) -> None:
        self._file, self._model, self._counts = file, model, counts
        self._is_small = max(file.surface_count, file.volume_count) <= KEPT_POINTS
        case = file.leading(KEPT_POINTS if self._is_small else 0)
        config, wind = model.network.config, self._tensor(free_stream(case.parameters)[1:])
        maker, sample = input_maker(config, case.sample, wind, model.scope.free_air), case.sample
        inputs, rows = maker.inputs, maker.skin_rows[: max(GEOMETRY_POINTS, counts.geometry)]
        geometry = inputs(self._tensor(sample.points)[rows], self._tensor(sample.normals)[rows])
        self._inputs = None if self._is_small else inputs
        self._kept = [geometry]
        if self._is_small:
            surface, volume = self._queries(case, inputs)
            self._kept += [_twins_apart(surface), volume]
        self._lengths = [len(rows) for rows in self._kept]
        self._kept = [*map(_wrapped, self._kept, counts)]

    @property
    def bytes(self) -> int:
        return sum(rows.nbytes for rows in self._kept) + (0 if self._is_small else 3 * 2**20)

    def draw(self, starts: np.ndarray) -> Rows:
        """Consecutive points, which are as even as the whole, from three shares of the way in."""
        drawn = [
            rows[(first := int(start * length)) : first + count]
            for rows, length, start, count in zip(
                self._kept, self._lengths, starts, self._counts, strict=False
            )
        ]
        if self._inputs:
            file, counts = self._file, self._counts
            surface = Run(int(starts[1] * file.surface_count), counts.surface)
            volume = (
                Run(int(starts[2] * file.volume_count), counts.volume) if counts.volume else NONE
            )
            queries = self._queries(file.read(surface, volume, with_mesh=False), self._inputs)
            drawn += [_wrapped(r, n)[:n] for r, n in zip(queries, counts[1:], strict=True)]
        return Rows(*drawn)

    def _queries(self, case: Case, inputs: Callable[..., Tensor]) -> tuple[Tensor, Tensor]:
        scaling, wall = self._model.normalisation, case.wall
        surface, volume = (
            (values - scaling.mean[part]) / scaling.std[part]
            for values, part in zip(targets(case), (SURFACE, VOLUME), strict=True)
        )
        drag = case.sample.frontal_area * max(abs(case.forces.cd), LEAST_DRAG)
        along = wall.area_vectors @ wind_direction(0, case.conditions.alpha)
        weights = -along * len(along) * scaling.std[0] / drag
        on_wall = inputs(self._tensor(wall.points), self._tensor(wall.normals))
        in_air = inputs(self._tensor(case.volume_points), None)
        return (
            torch.cat([on_wall, self._tensor(np.column_stack([surface, weights]))], dim=1),
            torch.cat([in_air, self._tensor(volume)], dim=1),
        )

    def _tensor(self, array: np.ndarray) -> Tensor:
        return self._model.network.box.new_tensor(array)


def _twins_apart(rows: Tensor) -> Tensor:
    """A symmetric body's points come in mirror pairs, and a draw learns more from one of each."""
    places = torch.arange(len(rows), device=rows.device)
    return rows[((places + 1) // 2 % 2).argsort(stable=True)]


def _wrapped(rows: Tensor, extra: int) -> Tensor:
    """Continued from the first row, so that a run from any start is a plain slice."""
    if not len(rows):
        return rows
    return rows[torch.arange(len(rows) + extra, device=rows.device) % len(rows)]
