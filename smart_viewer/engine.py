"""Turning a session into pictures, coarse first, and redoing only what changed."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from weakref import WeakKeyDictionary

from smart_core.analysis.box import Box
from smart_core.analysis.forces import Coefficients
from smart_core.analysis.streamlines import COARSE, FINE
from smart_core.analysis.trust import Trust
from smart_core.charts import Chart
from smart_core.conditions import Conditions
from smart_core.errors import CancelledError
from smart_core.flow import Flow
from smart_core.geometry.body import Geometry
from smart_core.study import plots
from smart_core.study.differences import field_errors
from smart_core.study.table import Entry, tabulate
from smart_core.surrogate import Surrogate
from smart_viewer.library import Library, Memo, wind_of
from smart_viewer.panes import PaneMaker
from smart_viewer.picture import PLOTS, Pane, Picture, quantity_for
from smart_viewer.session import Comparison, Session

IsStale = Callable[[], bool]
# Requests that are overtaken before they finish must not pile up results.
MOST_UNFINISHED = 8


class Engine:
    def __init__(self) -> None:
        self.library, self._panes = Library(), PaneMaker()
        self._flows = Memo()
        self._sweeps: WeakKeyDictionary[Geometry, Memo] = WeakKeyDictionary()
        self._shown: tuple = ()
        self._unfinished, self._dragging = 0, False

    def pictures(self, session: Session, is_stale: IsStale) -> Iterator[Picture]:
        """Ever more complete pictures of a session; the last is marked finished."""
        self._panes.air.sweep()
        self._unfinished += not session.dragging
        if self._unfinished > MOST_UNFINISHED:
            self._let_go()
        self._flows.forget_use()
        picture = self._surfaces(session)
        shown = session.flows, session.display.surface
        is_draft = session.dragging or shown[:1] != self._shown[:1]
        is_new, self._shown = shown != self._shown, shown
        # A box that is let go has its coarse air on show already.
        is_released, self._dragging = self._dragging and not is_new, session.dragging
        if session.dragging or not (is_released or self._panes.has_air(picture, FINE)):
            early = replace(picture, is_draft=is_draft)
            if is_new:
                # A body's first forces take as long again as its pressure.
                yield _with_forces(early) if self._panes.is_detailed(early.geometry) else early
            early = _with_forces(early)
            yield self._panes.with_air(early, COARSE, lambda: is_stale() and not session.dragging)
        if session.dragging:
            return
        picture = self._with_table(_with_forces(picture), is_stale)
        picture = self._panes.with_air(self._with_errors(picture), FINE, is_stale)
        picture = self._panes.detailed(picture)
        if session.display.plot and picture.entries:
            yield picture
            picture = self._with_charts(picture, is_stale)
        self._let_go()
        yield replace(picture, finished=True)

    def _let_go(self) -> None:
        """Of the flows that the last request did not ask for."""
        self._unfinished = 0
        self._flows.sweep()

    def _surfaces(self, session: Session) -> Picture:
        surrogate, library, index = self.library.surrogate(session), self.library, session.selected
        geometry, truth = library.geometry(session, index), library.truth(session, index)
        compare: Comparison = session.compare
        if (compare == "truth" and not truth) or (compare == "baseline" and not index):
            compare = "nothing"
        scope, display = surrogate.model.scope, session.display
        conditions = scope.adopted(session.conditions)
        if truth and compare == "truth":
            conditions = wind_of(truth)
        picture = Picture(
            *(session, surrogate, library.geometry(session, 0), geometry, conditions),
            self._trust(surrogate, geometry, conditions),
            compare,
            quantity_for(display.surface, scope.fields, "Pressure"),
            quantity_for(display.air, scope.fields, "Speed"),
            truth=truth,
        )
        picture = replace(picture, prediction=self._predicted(picture, index))
        picture = replace(picture, panes=self._arranged(picture))
        if all(self._panes.is_detailed(pane.geometry) for pane in picture.panes):
            return self._panes.detailed(picture)
        return picture

    def _trust(self, surrogate: Surrogate, geometry: Geometry, conditions: Conditions) -> Trust:
        key = surrogate, geometry, conditions
        return self._flows.get(key, lambda: surrogate.trust(geometry, conditions))

    def _predicted(self, picture: Picture, index: int) -> Flow | None:
        """None for a design that is held back."""
        surrogate, conditions = picture.surrogate, picture.conditions
        geometry = self.library.geometry(picture.session, index)

        def predict() -> Flow | None:
            trust = self._trust(surrogate, geometry, conditions)
            if geometry.doubt or trust.refuses(picture.session.forced):
                return None
            # Alone: the encoder's threads wait for each other if one has to share its core.
            flow = surrogate.flow(geometry, conditions, trust)
            with ThreadPoolExecutor() as meanwhile:
                if index == picture.session.selected:
                    meanwhile.submit(self._panes.first_skin, geometry)
                _ = flow.surface
            return flow

        return self._flows.get((surrogate, geometry, conditions, picture.session.forced), predict)

    def _arranged(self, picture: Picture) -> tuple[Pane, ...]:
        session, prediction, truth = picture.session, picture.prediction, picture.truth
        name = f": {session.design.name}" if len(session.designs) > 1 else ""

        def pane(caption: str, flow: Flow, less: Flow | None = None) -> Pane:
            return self._panes.coloured(picture, caption, flow, less)

        solved: tuple[Pane, ...] = ()
        if truth and picture.compare == "truth":
            air = "" if truth.has_air else ", surface only"
            solved = (pane(f"Ground truth: {truth.field.origin}{air}", truth),)
        if prediction is None:
            return self._panes.bare("Shape only: no flow is predicted", picture.geometry), *solved
        own = pane(_caption(prediction) + name, prediction)
        if solved:
            return own, *solved, pane("Error: prediction less CFD", prediction, truth)
        if picture.compare == "baseline" and (baseline := self._predicted(picture, 0)):
            first = pane(f"{_caption(baseline)}: {session.designs[0].name}", baseline)
            return first, own, pane("Predicted change from the baseline", prediction, baseline)
        return (own,)

    def _with_table(self, picture: Picture, is_stale: IsStale) -> Picture:
        session, entries = picture.session, []
        for index, design in enumerate(session.designs):
            if is_stale():
                raise CancelledError
            if prediction := self._predicted(picture, index):
                entries.append(Entry(design.name, prediction, index))
            truth = self.library.truth(session, index)
            if truth and picture.conditions in (truth.conditions, wind_of(truth)):
                entries.append(Entry(design.name, truth, index))
        self.library.hold_only(session)
        if not entries:
            return picture
        table = tabulate(entries, session.references, picture.surrogate.model.held_out_errors)
        return replace(picture, entries=tuple(entries), table=table)

    def _with_errors(self, picture: Picture) -> Picture:
        prediction, truth = picture.prediction, picture.truth
        if not (prediction and truth and picture.compare == "truth"):
            return picture

        def errors(box: Box | None) -> dict[str, float]:
            key = prediction, truth, box
            return self._flows.get(key, lambda: field_errors(prediction, truth, box))

        regions = {"Whole case": None, "In the box": picture.box_of(picture.session)}
        return replace(picture, errors={name: errors(box) for name, box in regions.items()})

    def _with_charts(self, picture: Picture, is_stale: IsStale) -> Picture:
        assert picture.table
        entries, area, display = (
            picture.entries,
            picture.table.references[0],
            picture.session.display,
        )
        box, surrogate = picture.box_of(picture.session), picture.surrogate

        def forces_of(geometry: Geometry, wind: Conditions) -> Coefficients:
            if is_stale():
                raise CancelledError
            known = self._sweeps.setdefault(geometry, Memo())
            return known.get((surrogate, wind), lambda: surrogate.flow(geometry, wind).forces)

        makers: tuple[Callable[[], list[Chart]], ...] = (
            lambda: plots.cumulative_drag(entries, area),
            lambda: plots.centreline_pressure(entries),
            lambda: plots.line_probe(
                entries, box, display.line_axis, picture.air, picture.scale(picture.air)
            ),
            lambda: plots.sweep(entries, surrogate.model.scope, area, forces_of),
        )
        charts = dict(zip(PLOTS, makers, strict=True)).get(display.plot, list)()
        line = plots.probe_line(box, display.line_axis) if display.plot == "Line probe" else None
        return replace(picture, charts=tuple(charts), probe_line=line)


def _with_forces(picture: Picture) -> Picture:
    """Worked out here, so that the window only reads them."""
    return replace(picture, has_forces=bool(picture.prediction and picture.prediction.forces))


def _caption(prediction: Flow) -> str:
    is_forced = prediction.trust and prediction.trust.refuses()
    return prediction.field.origin + (" (forced: outside the model's range)" if is_forced else "")
