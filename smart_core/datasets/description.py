"""Where a dataset's files are and what they hold. docs/datasets.md explains each key."""

from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from smart_core.errors import SmartError, naming
from smart_core.geometry.placement import PlacementOptions
from smart_core.settings import checked, read_table

KNOWN = Path(__file__).parent / "known"

Array = str | tuple[str, str, str]  # a vector may be stored as three components
Value = float | str  # text is a key in the case's parameters file


class UnclearError(SmartError):
    """The data does not settle a key of its description, so the user must."""

    def __init__(self, message: str, arrays: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.arrays = arrays  # to choose from


@dataclass(frozen=True)
class Description:
    """What is None is worked out from the data, or asked for."""

    name: str = "your CFD"
    solver: str = "imported"
    credit: str = ""

    surface: str | tuple[str, ...] = ()  # alternatives
    geometry: str | None = None
    volume: str | None = None
    shear_file: str | None = None
    parameters_file: str | None = None
    reader: Literal["vtk", "openfoam"] = "vtk"

    pressure: str | None = None
    shear: Array | None = None
    velocity: Array | None = None
    volume_pressure: str | None = None

    pressure_unit: Literal["kinematic", "pascal", "coefficient"] | None = None
    ambient: Value | None = None
    speed: Value | tuple[float, ...] | None = None  # or several, of which the data picks one
    density: Value = 1.225
    kinematic_viscosity: Value | None = None
    yaw: Value | None = None
    alpha: Value | None = None
    angle_unit: Literal["degrees", "radians", "unknown"] = "degrees"
    parameters: dict[str, str] = field(default_factory=dict)

    units: str | None = None
    flow_axis: str | None = None
    up_axis: str | None = None
    ground: float | None = None
    free_air: bool = False

    test: tuple[int | str, ...] = ()
    validation: tuple[int | str, ...] = ()
    skip: tuple[int | str, ...] = ()

    repository: str | None = None  # on Hugging Face
    repository_folder: str = ""
    digits: int = 1  # of a case's number in its path

    def __post_init__(self) -> None:
        PlacementOptions(self.units, self.flow_axis, self.up_axis)
        for pattern in self.surface_patterns:
            if "{case}" not in pattern:
                raise SmartError(f"surface must hold {{case}}, and {pattern!r} does not")

    @property
    def surface_patterns(self) -> tuple[str, ...]:
        return (self.surface,) if isinstance(self.surface, str) else self.surface

    def changed(self, table: dict[str, Any]) -> "Description":
        return replace(self, **checked(table, Description))


def load_description(path: Path) -> Description:
    table = read_table(path)
    with naming(path):
        like = known_description(str(table.pop("like"))) if "like" in table else Description()
        description = like.changed(table)
        if not description.surface:
            raise SmartError('lacks the key surface, such as "run_{case}/surface.vtp"')
        return description


@cache
def known_descriptions() -> dict[str, Description]:
    return {path.stem: load_description(path) for path in sorted(KNOWN.glob("*.toml"))}


def known_description(name: str) -> Description:
    if name.lower() not in known_descriptions():
        raise SmartError(
            f"no dataset is called {name!r}; known are {', '.join(known_descriptions())}"
        )
    return known_descriptions()[name.lower()]
