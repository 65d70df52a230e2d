"""What the user has asked to see. Immutable, so the worker can hold one while the user goes on."""

from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from smart_core.analysis.box import WHOLE_CAR, Box
from smart_core.conditions import Conditions
from smart_core.geometry.placement import PlacementOptions


@dataclass(frozen=True)
class Subject:
    """The CAD files of one body, or one solved case."""

    files: tuple[Path, ...]
    options: PlacementOptions = field(default_factory=PlacementOptions)
    # Opening a file again reads it again, since it may have changed.
    opening: int = field(default_factory=count().__next__)

    @property
    def is_case(self) -> bool:
        return self.files[0].suffix.lower() == ".h5"

    @property
    def title(self) -> str:
        return " + ".join(file.name for file in self.files)


@dataclass(frozen=True)
class Session:
    subject: Subject | None = None
    conditions: Conditions = field(default_factory=Conditions)
    box: Box | str = WHOLE_CAR  # or a preset's name
    dragging: bool = False
    forced: bool = False  # predict although outside what the model has seen
    surface_in_box: bool = False
    streamlines: bool = True
    slice: bool = False

    def opened(self, files: list[Path]) -> "Session":
        return replace(self, subject=Subject(tuple(files)), box=WHOLE_CAR, forced=False)

    def placed(self, options: PlacementOptions) -> "Session":
        if self.subject is None:
            return self
        subject = replace(self.subject, options=options)
        return replace(self, subject=subject, box=WHOLE_CAR, forced=False)

    def has_same_flow(self, other: "Session") -> bool:
        mine, theirs = ((each.subject, each.conditions, each.forced) for each in (self, other))
        return mine == theirs
