"""smart-predict"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from smart_core.cli import common
from smart_core.conditions import Conditions
from smart_core.errors import SmartError
from smart_core.files import check_writable
from smart_core.geometry.placement import PlacementOptions

Bounds = tuple[float, float, float, float, float, float]

app = common.new_app()


@app.command()
def main(
    files: Annotated[list[Path], typer.Argument(help="CAD files, one body each.", readable=False)],
    model: common.ModelFile = None,
    speed: common.Speed = Conditions.speed,
    yaw: common.Yaw = Conditions.yaw,
    density: common.Density = Conditions.density,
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
    out: common.OutFolder = None,
    as_json: common.AsJson = False,
    force: Annotated[
        bool, typer.Option("--force", help="Predict even outside what the model has seen.")
    ] = False,
) -> None:
    """Predict the flow about each file's body and print its drag and lift."""
    # Bad options are reported once, and before the slow imports.
    Conditions(speed, yaw, density)
    options = PlacementOptions(units, flow_axis, up_axis, ride_height)
    corners = None if box is None else np.reshape(box, (3, 2)).T
    if corners is not None and not (np.isfinite(corners).all() and (corners[0] < corners[1]).all()):
        raise SmartError("--box takes X0 X1 Y0 Y1 Z0 Z1, each first bound below the second")

    from smart_core import Surrogate, export
    from smart_core.analysis.box import Box
    from smart_core.cli.results import print_result

    bodies = [files] if assembly else [[file] for file in files]
    targets = {body[0]: export.result_paths(body[0], out, files) for body in bodies} if out else {}
    if len(set(targets.values())) < len(targets):
        raise SmartError(f"{out}: two of the files have one name, so their results would collide")
    for surface_path, _ in targets.values():
        check_writable(surface_path)
    surrogate, failed = Surrogate.load(model), False
    for body in bodies:
        try:
            flow = surrogate.predict(body, speed, yaw, density, force=force, **vars(options))
            if out:
                to_body = flow.geometry.placement.to_body
                region = None if corners is None else Box.between(*to_body(corners))
                export.write_surface(flow, targets[body[0]][0])
                export.write_box(flow, targets[body[0]][1], region)
            print_result(flow, as_json)
        except SmartError as error:
            common.show_error(error)
            failed = True
    raise typer.Exit(int(failed))


def entry() -> None:
    common.run(app)
