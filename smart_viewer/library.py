"""The model, bodies and solved flows that a session names, each read once."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from smart_core import assets
from smart_core.conditions import Conditions
from smart_core.data.case import Case
from smart_core.data.case_file import CaseFile, Run
from smart_core.data.store import CaseStore
from smart_core.datasets.conversion import convert
from smart_core.datasets.discovery import find_dataset, recognise_files
from smart_core.errors import SmartError
from smart_core.flow import Flow
from smart_core.geometry.atlas import Atlas
from smart_core.geometry.body import Geometry
from smart_core.model.trained import TrainedModel
from smart_core.study.differences import is_same_body
from smart_core.surrogate import Surrogate
from smart_core.truth import case_of, solved_flow
from smart_viewer.session import Session, Truth, stamp_of

MOST_TRUTH_POINTS = 1_500_000  # of each kind


class DesignError(Exception):
    """One design could not be read; its cause is a SmartError."""

    def __init__(self, index: int, in_truth: bool) -> None:
        self.index, self.in_truth = index, in_truth


class Memo:
    """Results by key. Whatever goes unasked from one `sweep` to the next is let go."""

    def __init__(self) -> None:
        self._used: dict[Hashable, Any] = {}
        self._idle: dict[Hashable, Any] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._used or key in self._idle

    def get[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._used:
            self._used[key] = self._idle.pop(key) if key in self._idle else compute()
        return self._used[key]

    def forget_use(self) -> None:
        """So that the next sweep keeps only what is asked for from now on."""
        self._used, self._idle = {}, self._idle | self._used

    def sweep(self) -> None:
        self._used, self._idle = {}, self._used


class Library:
    def __init__(self) -> None:
        self._memo = Memo()

    def hold_only(self, session: Session) -> None:
        """Once a session has been read whole, what it does not name can go."""
        self._memo.forget_use()
        self.surrogate(session)
        for index in range(len(session.designs)):
            self.geometry(session, index)
            self.truth(session, index)
        self._memo.sweep()

    def surrogate(self, session: Session) -> Surrogate:
        path = session.model or assets.MODEL
        return self._memo.get((path, stamp_of(path)), lambda: Surrogate.load(path))

    def geometry(self, session: Session, index: int) -> Geometry:
        design, surrogate = session.designs[index], self.surrogate(session)
        if not design.files:
            return self._solved(session, index).geometry
        baseline = self.geometry(session, 0) if index else None
        with _blaming(index, in_truth=False):
            return self._memo.get(
                (surrogate, design.files, design.stamp, session.options, baseline),
                lambda: surrogate.prepare(design.files, session.options, baseline),
            )

    def truth(self, session: Session, index: int) -> Flow | None:
        design = session.designs[index]
        if design.truth is None:
            return None
        flow, geometry = self._solved(session, index), self.geometry(session, index)
        if design.truth.is_verification:
            return flow if _is_unchanged(geometry, flow.geometry) else None
        with _blaming(index, in_truth=True):
            if design.files and not self._memo.get(
                (geometry, flow), lambda: is_same_body(geometry, flow.geometry)
            ):
                raise SmartError(
                    f"{design.truth.paths[0]}: is not the flow about {design.title}, or not at "
                    "its ride height"
                )
        return flow

    def _solved(self, session: Session, index: int) -> Flow:
        design = session.designs[index]
        truth = design.truth
        assert truth
        with _blaming(index, in_truth=True):
            key = truth, () if design.files else design.stamp
            return self._memo.get(key, lambda: solved_flow(*read_truth(truth)))


@cache
def _placing_atlas() -> Atlas:
    return TrainedModel.load(assets.MODEL).atlas


def read_truth(truth: Truth, most_points: int = MOST_TRUTH_POINTS) -> tuple[Case, Geometry | None]:
    first = truth.paths[0]
    if truth.case in CaseStore(first):
        first = CaseStore(first).path(truth.case)
    if first.suffix.lower() == ".h5":
        file = CaseFile(first)
        return file.read(Run(0, most_points), Run(0, most_points)), None
    if truth.case:
        named = [case for case in find_dataset(first) if case.name == truth.case]
        if not named:
            raise SmartError(f"{first}: has no case {truth.case}")
        raw = named[0]
    else:
        raw = recognise_files(truth.paths)
    raw = replace(raw, description=raw.description.changed(dict(truth.answers)))
    return convert(raw, _placing_atlas(), most_points)


def wind_of(truth: Flow) -> Conditions:
    """In which a prediction answers the same question, down to the solver's mesh."""
    if case_of(truth).parameters["fidelity"]:
        return truth.conditions
    return replace(truth.conditions, settings=(*truth.conditions.settings, ("fidelity", 0.0)))


def _is_unchanged(geometry: Geometry, solved: Geometry) -> bool:
    same_size = np.isclose(geometry.placement.length, solved.placement.length)
    return bool(same_size and np.allclose(geometry.sample.points, solved.sample.points, atol=1e-4))


@contextmanager
def _blaming(index: int, in_truth: bool) -> Iterator[None]:
    try:
        yield
    except SmartError as error:
        raise DesignError(index, in_truth) from error


def cases_in(path: Path) -> list[Truth]:
    """Those of a case store or of a raw dataset."""
    names = CaseStore(path).names() or [case.name for case in find_dataset(path)]
    return [Truth((path,), name) for name in names]
