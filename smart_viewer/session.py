"""What the user has asked to see. Immutable, so the worker can hold one while the user goes on."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from smart_core.analysis.box import WHOLE_CAR, Box
from smart_core.conditions import Conditions
from smart_core.files import stem_of
from smart_core.geometry.placement import PlacementOptions
from smart_core.study.quantities import Limits
from smart_core.study.references import References

Comparison = Literal["nothing", "truth", "baseline"]
Answers = tuple[tuple[str, str | float], ...]


@dataclass(frozen=True)
class Truth:
    """Where a solved flow is: a case file, VTK files, or a folder."""

    paths: tuple[Path, ...]
    case: str = ""  # which one, of a dataset
    answers: Answers = ()  # keys of a description that the files leave open
    is_verification: bool = False  # solved from the design itself, so void once that changes


@dataclass(frozen=True)
class Design:
    """The CAD files of one body, its CFD, or both."""

    files: tuple[Path, ...] = ()
    truth: Truth | None = None
    stamp: tuple[tuple[int, int], ...] = ()  # of the files on disk, so a new save is a new design

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.files + (self.truth.paths if self.truth else ())

    @property
    def name(self) -> str:
        return " + ".join(map(stem_of, self.files)) or self.title

    @property
    def title(self) -> str:
        if self.truth and not self.files:
            return self.truth.case or self.truth.paths[0].name
        return " + ".join(file.name for file in self.files)

    def stamped(self) -> Design:
        return replace(self, stamp=tuple(map(stamp_of, self.files or self.paths)))


def stamp_of(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    return status.st_mtime_ns, status.st_size


@dataclass(frozen=True)
class Incoming:
    """Files that must be looked into before it is known what designs they are."""

    paths: tuple[Path, ...]
    truth: tuple[Path, ...] = ()  # stated to be the first design's


@dataclass(frozen=True)
class Display:
    surface: str = "Pressure"
    air: str = "Speed"
    in_pascals: bool = False
    ranges: tuple[tuple[str, Limits], ...] = ()  # by `range_key`, where not the usual
    surface_in_box: bool = False
    streamlines: bool = True
    seeds: int = 60
    seeding: Literal["both", "rake", "wake"] = "both"
    slice: bool = False
    slice_axis: Literal[0, 1, 2] = 1
    slice_at: float = 0.5  # of the way across the box
    bubble: bool = False
    plot: str = ""
    line_axis: Literal[0, 1, 2] = 2


def range_key(quantity: str, is_difference: bool) -> str:
    return f"Δ {quantity}" if is_difference else quantity


@dataclass(frozen=True)
class Session:
    model: Path | None = None  # None is the bundled one
    designs: tuple[Design, ...] = ()  # the first is the baseline
    selected: int = 0
    compare: Comparison = "nothing"
    options: PlacementOptions = field(default_factory=PlacementOptions)
    conditions: Conditions | None = None  # None is the model's usual wind
    forced: bool = False  # predict although outside what the model has seen
    references: References = field(default_factory=References)
    box: Box | str = WHOLE_CAR  # or a preset's name
    display: Display = field(default_factory=Display)
    dragging: bool = False
    incoming: Incoming | None = None

    @property
    def design(self) -> Design:
        return self.designs[self.selected]

    @property
    def shapes(self) -> tuple[Any, ...]:
        """Sessions that agree in this hold the same bodies."""
        return self.model, self.designs, self.options

    @property
    def flows(self) -> tuple[Any, ...]:
        """Sessions that agree in this show the same flows."""
        return *self.shapes, self.selected, self.compare, self.conditions, self.forced

    def opened(self, designs: tuple[Design, ...]) -> Session:
        """A new study, in the same wind and with the same display."""
        fresh = Session(self.model, conditions=self.conditions, display=self.display)
        compare: Comparison = "truth" if designs[0].truth else "nothing"
        return replace(fresh, designs=tuple(each.stamped() for each in designs), compare=compare)

    def with_variants(self, designs: tuple[Design, ...]) -> Session:
        if not self.designs:
            return self.opened(designs)
        added = self.designs + tuple(each.stamped() for each in designs)
        return replace(self, designs=added, selected=len(added) - 1, compare="baseline")

    def with_design(self, index: int, design: Design) -> Session:
        return replace(self, designs=(*self.designs[:index], design, *self.designs[index + 1 :]))

    def without(self, index: int) -> Session:
        designs = self.designs[:index] + self.designs[index + 1 :]
        selected = max(self.selected - (index <= self.selected), 0)
        return replace(self, designs=designs, selected=selected)

    def with_baseline(self, index: int) -> Session:
        return replace(
            self, designs=(self.designs[index], *self.without(index).designs), selected=0
        )

    def with_plot(self, plot: str) -> Session:
        """Which follows the window's layout: none is worked out while its panel is out of sight."""
        return replace(self, display=replace(self.display, plot=plot))

    def placed(self, options: PlacementOptions) -> Session:
        return replace(self, options=options, box=WHOLE_CAR, forced=False)

    def restamped(self) -> Session:
        return replace(self, designs=tuple(design.stamped() for design in self.designs))
