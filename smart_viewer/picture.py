"""What the engine hands to the window: everything to draw, with nothing left to compute."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from smart_core.analysis.box import Box, preset_boxes
from smart_core.charts import Chart
from smart_core.conditions import Conditions
from smart_core.study.quantities import QUANTITIES, Quantity, Scale
from smart_viewer.session import Comparison, Session, range_key

if TYPE_CHECKING:
    import pyvista as pv

    from smart_core.analysis.trust import Trust
    from smart_core.flow import Flow
    from smart_core.geometry.body import Geometry
    from smart_core.study.table import Entry, Table
    from smart_core.surrogate import Surrogate

VALUES = "values"  # the array that a mesh is coloured by, where it has one
PLOTS = ("Cumulative drag", "Centreline pressure", "Line probe", "Yaw sweep")


@dataclass(frozen=True, eq=False)
class Pane:
    """One flow, or one less another. Meshes are in the body frame."""

    caption: str
    geometry: Geometry
    body: pv.PolyData
    flow: Flow | None = None
    less: Flow | None = None
    sample_values: np.ndarray | None = None
    light_body: pv.PolyData | None = None
    streamlines: pv.PolyData | None = None
    slice: pv.DataSet | None = None
    bubble: pv.PolyData | None = None


@dataclass(frozen=True, eq=False)
class Picture:
    session: Session
    surrogate: Surrogate
    baseline: Geometry  # sets the box, which then stays put from one variant to the next
    geometry: Geometry  # of the selected design, as all else here
    conditions: Conditions  # a solved case has its own
    trust: Trust
    compare: Comparison  # what the session asks for, if that can be had
    surface: Quantity
    air: Quantity
    panes: tuple[Pane, ...] = ()
    prediction: Flow | None = None  # None while only the shape is shown
    truth: Flow | None = None
    # These come with the later pictures of a session.
    has_forces: bool = False  # the prediction's are worked out
    errors: dict[str, dict[str, float]] = field(default_factory=dict)  # by region
    entries: tuple[Entry, ...] = ()
    table: Table | None = None
    charts: tuple[Chart, ...] | None = None
    probe_line: np.ndarray | None = None
    is_draft: bool = False  # soon replaced, so worth drawing only quickly
    finished: bool = False

    @property
    def is_refused(self) -> bool:
        return self.trust.refuses(self.session.forced)

    def box_of(self, session: Session) -> Box:
        if not isinstance(session.box, str):
            return session.box
        return preset_boxes(self.baseline.mesh.bounds, self.baseline.placement.floor)[session.box]

    def scale(self, quantity: Quantity, is_difference: bool = False) -> Scale:
        display = self.session.display
        limits = dict(display.ranges).get(range_key(quantity.name, is_difference))
        return quantity.scale(self.conditions, display.in_pascals, limits, is_difference)


def quantity_for(name: str, fields: tuple[str, ...], otherwise: str) -> Quantity:
    return QUANTITIES[name if {*QUANTITIES[name].needs} <= {*fields} else otherwise]
