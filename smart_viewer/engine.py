"""Turning a session into pictures, coarse first, and redoing only what changed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from smart_core.analysis.box import Box
from smart_core.analysis.metrics import relative_l2
from smart_core.analysis.streamlines import COARSE, FINE, find_seeds, trace
from smart_core.conditions import Conditions
from smart_core.data.store import read_case
from smart_core.flow import Flow
from smart_core.geometry.body import Geometry
from smart_core.geometry.skin import Skin
from smart_core.surrogate import Surrogate
from smart_core.truth import stored_flow
from smart_viewer.picture import Pane, Picture, Slice
from smart_viewer.session import Session, Subject

SLICE_POINTS = {COARSE: 2000, FINE: 24000}


@dataclass(frozen=True, eq=False)
class _Body:
    subject: Subject
    geometry: Geometry
    skin: Skin
    truth: Flow | None


class Engine:
    def __init__(self, model: Path | None) -> None:
        self._surrogate = Surrogate.load(model)
        self._body: _Body | None = None
        self._prediction: Flow | None = None

    def pictures(self, session: Session, is_stale: Callable[[], bool]) -> Iterator[Picture]:
        """Ever more complete pictures of a session; the last is marked finished."""
        assert session.subject
        body = self._load(session.subject)
        conditions = body.truth.conditions if body.truth else session.conditions
        trust = self._surrogate.trust(body.geometry, conditions)
        picture = Picture(session, body.geometry, body.skin, conditions, trust)
        if picture.is_refused or picture.doubt:
            yield replace(picture, finished=True)
            return

        earlier = self._prediction
        prediction = self._predict(body.geometry, conditions)
        picture = self._with_surfaces(picture, prediction, body.truth)
        if prediction is not earlier:
            yield picture
        # One set of seeds, so that the panes differ only where the flows do.
        seeded = body.truth or prediction
        seeds = find_seeds(seeded, picture.box_of(session)) if session.streamlines else None
        yield _with_air(picture, seeds, COARSE, lambda: is_stale() and not session.dragging)
        if not session.dragging:
            yield replace(_with_air(picture, seeds, FINE, is_stale), finished=True)

    def _predict(self, geometry: Geometry, conditions: Conditions) -> Flow:
        flow = self._prediction
        if flow is None or (flow.geometry, flow.conditions) != (geometry, conditions):
            flow = self._prediction = self._surrogate.flow(geometry, conditions)
        return flow

    def _load(self, subject: Subject) -> _Body:
        if self._body is None or self._body.subject != subject:
            truth = stored_flow(read_case(subject.files[0])) if subject.is_case else None
            geometry = (
                truth.geometry if truth else self._surrogate.prepare(subject.files, subject.options)
            )
            self._body = _Body(subject, geometry, Skin(geometry), truth)
        return self._body

    def _with_surfaces(self, picture: Picture, prediction: Flow, truth: Flow | None) -> Picture:
        model, skin, session = self._surrogate.model, picture.skin, picture.session
        panes = tuple(
            Pane(flow, skin.spread(flow.surface[:, 0])) for flow in (prediction, truth) if flow
        )
        if session.surface_in_box:
            outside = ~picture.box_of(session).contains(skin.mesh.points)
            for pane in panes:
                pane.cp[outside] = np.nan
        errors = model.errors.get("test") or model.errors.get("validation", {})
        picture = replace(picture, panes=panes, model_errors=errors)
        if truth is None:
            return picture
        return replace(
            picture,
            cp_error=relative_l2(prediction.surface[:, 0], truth.surface[:, 0]),
            held_out=truth.geometry.name not in model.training["cases"]["train"],
        )


def _with_air(
    picture: Picture, seeds: np.ndarray | None, detail: int, is_stale: Callable[[], bool]
) -> Picture:
    session, panes = picture.session, picture.panes
    box = picture.box_of(session)
    if seeds is not None:
        panes = tuple(
            replace(pane, streamlines=trace(pane.flow, box, seeds, detail, is_stale))
            for pane in panes
        )
    if session.slice:
        panes = tuple(replace(pane, slice=_slice(pane.flow, box, detail)) for pane in panes)
    return replace(picture, panes=panes)


def _slice(flow: Flow, box: Box, detail: int) -> Slice:
    points = box.lattice(SLICE_POINTS[detail], flat_axis=1)
    values = flow.volume(points.reshape(-1, 3))
    speeds = np.where(np.isnan(values[:, 0]), np.nan, np.linalg.norm(values[:, 1:], axis=1))
    return Slice(points, speeds.reshape(points.shape[:3]))
