"""What the engine hands to the window: everything to draw, with nothing left to compute."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from smart_core.analysis.box import Box, preset_boxes
from smart_core.conditions import Conditions
from smart_viewer.session import Session

if TYPE_CHECKING:
    from smart_core.analysis.streamlines import Streamlines
    from smart_core.analysis.trust import Trust
    from smart_core.flow import Flow
    from smart_core.geometry.body import Geometry
    from smart_core.geometry.skin import Skin


@dataclass(frozen=True, eq=False)
class Slice:
    points: np.ndarray  # (nx, 1, nz, 3)
    speeds: np.ndarray  # over the free stream; NaN where there is no air


@dataclass(frozen=True, eq=False)
class Pane:
    """One flow: the prediction, or the truth beside it."""

    flow: "Flow"
    cp: np.ndarray  # at the skin's points; NaN where it is not shown
    streamlines: "Streamlines | None" = None
    slice: Slice | None = None


@dataclass(frozen=True, eq=False)
class Picture:
    session: Session
    geometry: "Geometry"
    skin: "Skin"
    conditions: Conditions  # a solved case has its own
    trust: "Trust"
    panes: tuple[Pane, ...] = ()  # none while only the shape is shown
    cp_error: float | None = None  # against the truth
    held_out: bool = False
    model_errors: dict[str, float] = field(default_factory=dict)
    finished: bool = False

    @property
    def is_refused(self) -> bool:
        return self.trust.level == "outside" and not self.session.forced

    @property
    def doubt(self) -> str | None:
        return None if self.trust.level == "outside" else self.geometry.doubt

    def box_of(self, session: Session) -> Box:
        box = session.box
        return preset_boxes(self.geometry.mesh.bounds)[box] if isinstance(box, str) else box
