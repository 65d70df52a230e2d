"""smart-cfd"""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.text import Text

from smart_core.cli import common
from smart_core.conditions import Conditions
from smart_core.data.store import CaseStore
from smart_core.errors import SmartError, naming
from smart_core.files import check_writable, result_paths
from smart_core.geometry.placement import PlacementOptions
from smart_core.settings import parse_assignments
from smart_core.tunnel.openfoam import TunnelError, find_openfoam

if TYPE_CHECKING:
    from smart_core.tunnel.solver import Progress

Resolution = Literal["coarse", "standard"]

app = common.new_app("Solve flows with OpenFOAM.")


@app.command()
def solve(
    files: Annotated[list[Path], typer.Argument(help="A CAD file, or the parts of one body.")],
    speed: common.Speed = Conditions.speed,
    yaw: common.Yaw = Conditions.yaw,
    density: common.Density = Conditions.density,
    resolution: Annotated[Resolution, typer.Option(help="Of the mesh.")] = "standard",
    units: common.Units = None,
    flow_axis: common.FlowAxis = None,
    up_axis: common.UpAxis = None,
    ride_height: common.RideHeight = None,
    out: common.OutFolder = None,
    store: Annotated[Path | None, typer.Option(help="Add the case to this case store.")] = None,
    as_json: common.AsJson = False,
) -> None:
    """Solve the flow about one body. Ctrl+C cancels."""
    conditions = Conditions(speed, yaw, density)
    options = PlacementOptions(units, flow_axis, up_axis, ride_height)
    find_openfoam()

    from smart_core import Surrogate, export
    from smart_core.cli.results import print_result
    from smart_core.truth import solved_flow
    from smart_core.tunnel import solver

    name = f"{files[0].stem}-{resolution}-speed{speed:g}-yaw{yaw:g}"
    if store:
        CaseStore(store).check_can_add(name)
    if out:
        surface_path, box_path = result_paths(files[0], out, files)
        check_writable(surface_path)
    geometry = Surrogate.load().prepare(files, options)
    with naming(geometry.name):
        if geometry.doubt:
            raise SmartError(geometry.doubt)
        with _progress(geometry.name) as show:
            case = solver.solve(geometry, conditions, resolution, show)
    flow = solved_flow(case, geometry)
    if store:
        CaseStore(store).add(replace(case, name=name))
    if out:
        export.write_surface(flow, surface_path)
        export.write_box(flow, box_path)
    common.console.print(_how_it_ended(case.source))
    print_result(flow, as_json)


@app.command()
def campaign(
    store: Annotated[Path, typer.Argument(help="The case store to fill.")],
    cases: Annotated[int, typer.Option(min=1, help="Solve the indices below this.")] = 664,
    part: Annotated[
        str, typer.Option(metavar="K/N", help="Take the K-th of every N indices, from 1.")
    ] = "1/1",
    only: Annotated[Resolution | None, typer.Option(help="Leave the other resolution.")] = None,
    training: Annotated[bool, typer.Option("--training", help="Leave the held-out cases.")] = False,
) -> None:
    """Solve the campaign's cases that the store lacks. Run it again to resume."""
    mine, _, parts = part.partition("/")
    if not (mine.isdecimal() and parts.isdecimal() and 1 <= int(mine) <= int(parts)):
        raise SmartError(f"--part takes K/N with K from 1 to N, not {part!r}")
    find_openfoam()

    from smart_core.tunnel.campaign import plan, solve_planned

    target, failed = CaseStore(store), False
    for planned in map(plan, range(int(mine) - 1, cases, int(parts))):
        if planned.name in target or only not in (None, planned.slot.resolution):
            continue
        if training and planned.slot.split != "train":
            continue
        target.check_can_add(planned.name)
        try:
            with naming(planned.name), _progress(planned.name) as show:
                case = solve_planned(planned, show)
        except TunnelError as error:
            common.show_error(error)
            failed = True
            continue
        target.add(case, compact=True)
        print(f"{case.name}: Cd {case.forces.cd:.3f}. {_how_it_ended(case.source)}", flush=True)
    raise typer.Exit(int(failed))


@app.command()
def vehicle(
    number: Annotated[int, typer.Argument(min=0, help="The same number gives the same shape.")],
    file: Annotated[Path, typer.Argument(help="A new .stl or .ply file, in metres.")],
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="One dimension, such as spoiler=0.02."),
    ] = None,
    triangles: Annotated[int, typer.Option(min=1000, help="The most to write.")] = 50_000,
) -> None:
    """Write one of the generator's vehicles."""
    if file.exists() or file.suffix.lower() not in (".stl", ".ply"):
        raise SmartError(f"{file}: must be a new file that ends in .stl or .ply")

    from smart_core.geometry.polydata import decimated, write_mesh
    from smart_core.vehicles import catalogue

    drawn = catalogue.vehicle(number, changes=parse_assignments(changes or ()))
    mesh = decimated(drawn.mesh, triangles)
    # The tunnel's tyres sink into the ground; in a file they end at it.
    mesh.vertices[:, 2] = mesh.vertices[:, 2].clip(min=0)
    write_mesh(mesh, file)
    print(f"{file}: {drawn.style}")


@contextmanager
def _progress(name: str) -> Iterator[Callable[["Progress"], None]]:
    with common.console.status(Text(name)) as status:
        stages = set()

        def show(progress: "Progress") -> None:
            forces, line = progress.forces, f"{name}: {progress.stage}"
            if forces:
                line += f", iteration {len(forces)}, Cd {forces.cd[-1]:.3f}, Cl {forces.cl[-1]:.3f}"
            status.update(Text(line))
            # A log file has no spinner, so it gets a line now and then.
            milestone = progress.stage, len(forces) // 50
            if not common.console.is_terminal and milestone not in stages:
                stages.add(milestone)
                common.console.print(line)

        yield show


def _how_it_ended(source: dict) -> str:
    ending = "settled" if source["settled"] else "were still swinging, and are averaged,"
    return (
        f"Forces {ending} after {source['iterations']} iterations on {source['cells']:,} cells "
        f"(Cd scatter {source['cd_scatter']:.4f})"
    )


def entry() -> None:
    # Being terminated cleans up as Ctrl+C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    common.run(app)
