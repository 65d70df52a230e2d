"""What the commands share: options, and errors shown as one line."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from smart_core.errors import SmartError

# Standard output is kept for results. Markup is off so that file names stay text.
console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)

Speed = Annotated[float, typer.Option(help="Wind speed in m/s.")]
Yaw = Annotated[float, typer.Option(help="Degrees; positive blows towards the body's +y.")]
Density = Annotated[float, typer.Option(help="Air density in kg/m³.")]
Units = Annotated[str | None, typer.Option(help="The file's units: m, cm, mm, in or ft.")]
FlowAxis = Annotated[str | None, typer.Option(help="The file's nose-to-tail axis, such as +x.")]
UpAxis = Annotated[str | None, typer.Option(help="The file's upward axis, such as +z.")]
RideHeight = Annotated[
    float | None, typer.Option(help="Metres from the ground to the body's lowest point.")
]
ModelFile = Annotated[Path | None, typer.Option(help="A model file, in place of the bundled one.")]
OutFolder = Annotated[
    Path | None, typer.Option(help="Write STEM.vtp (surface) and STEM.vti (volume) here.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a result.")]


def new_app(summary: str | None = None) -> typer.Typer:
    return typer.Typer(
        help=summary, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )


def show_error(error: SmartError | str) -> None:
    console.print(f"error: {error}", style="red")


def run(app: typer.Typer) -> None:
    try:
        app()
    except SmartError as error:
        show_error(error)
        sys.exit(1)
