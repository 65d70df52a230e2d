"""The paper's four ways of judging a model on a case, in constant memory."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from smart_core.analysis.box import WHOLE_CAR, preset_boxes
from smart_core.analysis.metrics import norm_ratio, squares
from smart_core.data.case import Case
from smart_core.data.case_file import NONE, CaseFile, Run
from smart_core.geometry.shapes import bounds_of
from smart_core.model.trained import TrainedModel
from smart_core.training.evaluation import POINTS, field_for, predicted_forces

PROTOCOLS = {
    "subsample": "16k subsample",
    "full": "Full resolution",
    "uniform": "CAD surface, uniform grid",
    "rear": "Rear region",
}
CHUNK_POINTS = 2**18
MOST_GRID_POINTS = 2_000_000
# In body lengths: the last third of the body, and its near wake.
REAR = (2 / 3, 1.6)


class _Sums:
    """Sums of squares of errors and of the truth, by measure."""

    def __init__(self, case: Case) -> None:
        self._ambient = case.ambient
        self._sums: dict[str, Any] = defaultdict(float)

    def add_surface(self, predicted: np.ndarray, truth: np.ndarray, areas: np.ndarray) -> None:
        error, cp = predicted[:, :1] - truth[:, :1], truth[:, :1].astype(float)
        self._add("pressure", error, cp)
        self._add("pressure_as_stored", error, cp + self._ambient)
        self._add("pressure_by_area", error, cp, areas)

    def add_volume(self, predicted: np.ndarray, truth: np.ndarray) -> None:
        error, velocity = predicted[:, 1:] - truth[:, 1:], truth[:, 1:]
        self._add("velocity", error, velocity)
        self._add("velocity_vector", error.ravel(), velocity.ravel())

    def _add(self, name: str, error: np.ndarray, truth: np.ndarray, weights: Any = 1) -> None:
        if len(truth):
            self._sums[name] += np.array([squares(error, weights), squares(truth, weights)])

    def errors(self) -> dict[str, float]:
        return {name: norm_ratio(*sums) for name, sums in self._sums.items()}


class _Nearest:
    """For fixed places, the nearest of the solver's points that stream past, with their data."""

    def __init__(self, places: np.ndarray, width: int) -> None:
        self._places, self._distances = places, np.full(len(places), np.inf)
        self.rows = np.zeros((len(places), width), dtype=np.float32)

    def offer(self, *columns: np.ndarray) -> None:
        # Only this protocol needs SciPy.
        from scipy.spatial import KDTree

        distances, nearest = KDTree(columns[0], balanced_tree=False).query(self._places, workers=-1)
        closer = distances < self._distances
        self._distances[closer] = distances[closer]
        self.rows[closer] = np.hstack([column[nearest[closer]] for column in columns])


class Judgement:
    """One case's errors under each protocol, and its forces as predicted and as solved."""

    def __init__(self, model: TrainedModel, file: CaseFile, protocols: list[str]) -> None:
        self._file, self._protocols = file, protocols
        self._case = case = file.leading(0)
        self._field = field_for(model, case)
        self._sums = {name: _Sums(case) for name in PROTOCOLS}
        # Without "full" or "rear", only the leading points need predicting.
        self._reach = 2**62 if {"full", "rear"} & {*protocols} else POINTS
        self.truth = {"cd": case.forces.cd, "cl": case.forces.cl}
        self.predicted = self._judge_surface()
        if "velocity" in self._field.fields and "velocity" in case.fields:
            self._judge_volume()
        self.errors = {name: self._sums[name].errors() for name in protocols}

    def _chunks(self, total: int) -> Iterator[Run]:
        """The first is the subsample."""
        last = total if "uniform" in self._protocols else min(total, self._reach)
        starts = [0, *range(POINTS, last, CHUNK_POINTS)]
        return (Run(a, b - a) for a, b in zip(starts, [*starts[1:], last], strict=True))

    def _judge_surface(self) -> dict[str, float]:
        case, total = self._case, self._file.surface_count
        nearest, forces, lengths = _Nearest(case.sample.points, 10), [], []
        for run in self._chunks(total):
            part = self._file.read(run, NONE, with_mesh=False)
            wall, truth = part.wall, part.surface
            if "uniform" in self._protocols:
                nearest.offer(wall.points, wall.normals, truth)
            if run.start >= self._reach:
                continue
            predicted = self._field.surface(wall.points, wall.normals)
            areas = wall.areas * run.length / total
            for name, rows in _regions(run, wall.points):
                self._sums[name].add_surface(predicted[rows], truth[rows], areas[rows])
            forces.append(predicted_forces(part, predicted, self._field.fields))
            lengths.append(run.length)
        if "uniform" in self._protocols:
            points, normals, truth = np.split(nearest.rows, [3, 6], axis=1)
            even = np.ones(len(points))
            self._sums["uniform"].add_surface(self._field.surface(points, normals), truth, even)
        return {n: float(np.average([f[n] for f in forces], weights=lengths)) for n in self.truth}

    def _judge_volume(self) -> None:
        case, total = self._case, self._file.volume_count
        box = preset_boxes(bounds_of(case.sample.points), case.placement.floor)[WHOLE_CAR]
        nodes = min(total, MOST_GRID_POINTS) if "uniform" in self._protocols else 8
        nearest = _Nearest(box.lattice(max(nodes, 8)).reshape(-1, 3), 7)
        for run in self._chunks(total):
            part = self._file.read(NONE, run, with_mesh=False)
            points, truth = part.volume_points, part.volume
            if "uniform" in self._protocols:
                nearest.offer(points, truth)
            if run.start < self._reach:
                predicted = self._field.volume(points)
                for name, rows in _regions(run, points):
                    self._sums[name].add_volume(predicted[rows], truth[rows])
        if "uniform" in self._protocols:
            points, truth = np.split(nearest.rows, [3], axis=1)
            self._sums["uniform"].add_volume(self._field.volume(points), truth)


def _regions(run: Run, points: np.ndarray) -> Iterator[tuple[str, np.ndarray | slice]]:
    if run.start == 0:
        yield "subsample", slice(None)
    yield "full", slice(None)
    yield "rear", (points[:, 0] >= REAR[0]) & (points[:, 0] <= REAR[1])
