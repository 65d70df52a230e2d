"""smart-predict"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from smart_core.cli import common
from smart_core.conditions import Conditions
from smart_core.errors import SmartError
from smart_core.files import check_not_an_input, check_writable, result_paths, stem_of
from smart_core.geometry.placement import PlacementOptions
from smart_core.settings import parse_assignments

Bounds = tuple[float, float, float, float, float, float]
MOST_POINTS = 10**9

app = common.new_app()


@app.command()
def main(
    files: Annotated[list[Path], typer.Argument(help="CAD files, one body each.", readable=False)],
    model: common.ModelFile = None,
    speed: Annotated[
        float | None, typer.Option(help="Wind speed in m/s. Default: the model's usual, 30.")
    ] = None,
    yaw: common.Yaw = Conditions.yaw,
    density: Annotated[
        float | None, typer.Option(help="In kg/m³. Default: the model's usual, 1.225.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A model's own parameter, such as alpha."),
    ] = None,
    units: common.Units = None,
    flow_axis: common.FlowAxis = None,
    up_axis: common.UpAxis = None,
    ride_height: common.RideHeight = None,
    assembly: Annotated[bool, typer.Option("--assembly", help="The files are one body.")] = False,
    box: Annotated[
        Bounds | None,
        typer.Option(
            metavar="X0 X1 Y0 Y1 Z0 Z1", help="The region for --out, in the file's coordinates."
        ),
    ] = None,
    points: Annotated[
        int, typer.Option(min=8, max=MOST_POINTS, help="About how many points that region gets.")
    ] = 150_000,
    out: common.OutFolder = None,
    report: Annotated[
        Path | None, typer.Option(help="Write an HTML report, with the first file as the baseline.")
    ] = None,
    as_json: common.AsJson = False,
    force: Annotated[
        bool, typer.Option("--force", help="Predict even outside what the model has seen.")
    ] = False,
) -> None:
    """Predict the flow about each file's body and print its drag and lift."""
    # Bad options are reported once, and before the slow imports.
    parameters = _numbers(settings or [])
    Conditions(1 if speed is None else speed, yaw, 1 if density is None else density)
    options = PlacementOptions(units, flow_axis, up_axis, ride_height)
    corners = None if box is None else np.reshape(box, (3, 2)).T
    if corners is not None and not (np.isfinite(corners).all() and (corners[0] < corners[1]).all()):
        raise SmartError("--box takes X0 X1 Y0 Y1 Z0 Z1, each first bound below the second")
    bodies = [files] if assembly else [[file] for file in files]
    targets = {body[0]: result_paths(body[0], out, files) for body in bodies} if out else {}
    if len(set(targets.values())) < len(targets):
        raise SmartError(f"{out}: two of the files have one name, so their results would collide")
    for surface_path, _ in targets.values():
        check_writable(surface_path)
    if report:
        if report.suffix.lower() not in (".html", ".htm"):
            raise SmartError(f"{report}: a report's name must end in .html")
        check_not_an_input(report, files)
        check_writable(report)

    from smart_core import Surrogate
    from smart_core.analysis.box import Box
    from smart_core.cli.results import print_result
    from smart_core.study.references import References
    from smart_core.study.table import Entry

    surrogate, failed = Surrogate.load(model), False
    conditions = surrogate.model.scope.conditions(speed, yaw, density, parameters)
    entries: list[Entry] = []
    for number, body in enumerate(bodies):
        try:
            baseline = entries[0].flow.geometry if entries and not entries[0].design else None
            geometry = surrogate.prepare(body, options, baseline)
            flow = surrogate.checked_flow(geometry, conditions, force)
            if out:
                from smart_core import export

                export.write_surface(flow, targets[body[0]][0])
                if flow.has_air:
                    placement, region = geometry.placement, None
                    if corners is not None:
                        first, second = placement.to_body(corners)
                        region = Box.between(first, second, placement.floor)
                    export.write_box(flow, targets[body[0]][1], region, points)
            print_result(flow, as_json)
            if report:
                entries.append(Entry(stem_of(body[0]), flow, number))
        except SmartError as error:
            common.show_error(error)
            failed = True
    if report and entries:
        from smart_core.study.report import write_report

        write_report(report, surrogate, entries, bodies, References())
        common.console.print(f"Wrote {report}")
    raise typer.Exit(int(failed))


def _numbers(assignments: list[str]) -> dict[str, float]:
    values = parse_assignments(assignments)
    for name, value in values.items():
        if type(value) not in (int, float):
            raise SmartError(f"{name} must be a number, not {value!r}")
    return {name: float(value) for name, value in values.items()}


def entry() -> None:
    common.run(app)
