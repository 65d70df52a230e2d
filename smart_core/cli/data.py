"""smart-data"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer
from rich.progress import track

from smart_core import assets
from smart_core.cli import common
from smart_core.cli.common import console
from smart_core.data.store import CaseStore
from smart_core.errors import SmartError
from smart_core.files import check_writable
from smart_core.settings import parse_assignments

if TYPE_CHECKING:
    from smart_core.datasets.discovery import RawCase

MOST_NUMBERS = 100_000

app = common.new_app("Fetch, convert and describe CFD datasets.")

Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="State one key of the description."),
]


@app.command()
def download(
    dataset: Annotated[
        str, typer.Argument(help="ahmedml, drivaerml, windsorml, shift-suv or shift-wing.")
    ],
    folder: Annotated[Path, typer.Argument(help="Where to put it.")],
    cases: Annotated[str, typer.Option(help="Such as 1-10,15, or all. A set can be terabytes.")],
    volume: Annotated[bool, typer.Option(help="The volume files are most of the size.")] = True,
    changes: Changes = None,
) -> None:
    """Fetch cases from Hugging Face. Run it again to resume."""
    from smart_core.datasets import download as fetching
    from smart_core.datasets.description import known_description
    from smart_core.datasets.discovery import find_cases

    description = known_description(dataset).changed(parse_assignments(changes or ()))
    numbers = _numbers(cases)
    check_writable(folder / "case")
    fetching.download(description, folder, numbers, volume)
    present = [case.name for case in find_cases(description, folder) if case.surface.exists()]
    found = {int(re.findall(r"\d+", name)[-1]) for name in present}
    print(f"{folder} holds {len(present)} cases of {description.name} ({description.credit})")
    if absent := sorted(set(numbers or ()) - found - set(description.skip)):
        raise SmartError(f"{description.repository}: gave no case {', '.join(map(str, absent))}")


def _numbers(text: str) -> list[int] | None:
    if text == "all":
        return None
    spans = [re.fullmatch(r"\s*(\d{1,5})(?:-(\d{1,5}))?\s*", part) for part in text.split(",")]
    numbers = [n for s in spans if s for n in range(int(s[1]), int(s[2] or s[1]) + 1)]
    if not (all(spans) and 0 < len(numbers) <= MOST_NUMBERS):
        raise SmartError(f"--cases takes numbers such as 1-10,15, or all, not {text!r}")
    return numbers


@app.command()
def convert(
    source: Annotated[Path, typer.Argument(help="A folder of raw CFD, or a TOML description.")],
    store: Annotated[Path, typer.Argument(help="The case store to fill.")],
    most_points: Annotated[
        int | None, typer.Option(min=1000, help="Keep this many surface and volume points a case.")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Cases to convert at once.")] = None,
    changes: Changes = None,
) -> None:
    """Convert the cases that the store lacks. Broken ones are listed, and the status is then 1."""
    from smart_core.datasets.discovery import find_dataset

    cases = find_dataset(source, parse_assignments(changes or ()))
    raise typer.Exit(bool(convert_showing_progress(cases, CaseStore(store), most_points, workers)))


def convert_showing_progress(
    cases: Sequence["RawCase"],
    store: CaseStore,
    most_points: int | None,
    workers: int | None = None,
) -> int:
    """Returns how many were skipped."""
    from smart_core.datasets.importing import import_cases
    from smart_core.model.trained import TrainedModel

    check_writable(store.path("case"))
    missing = [case for case in cases if case.name not in store]
    console.print(
        f"Converting {len(missing)} of {len(cases)} cases of {cases[0].description.name} "
        f"into {store.folder}"
    )
    atlas = TrainedModel.load(assets.MODEL).atlas
    endings, skipped = import_cases(missing, store, atlas, most_points, workers), 0
    for cause in track(endings, "Converting", len(missing), console=console, transient=True):
        if cause:
            console.print(f"skipped: {cause}", style="yellow")
            skipped += 1
    if skipped == len(cases):
        raise SmartError(f"{cases[0].surface.parent}: no case could be converted")
    console.print(f"{len(missing) - skipped} converted, {skipped} skipped")
    return skipped


def redraw_showing_progress(thinned: CaseStore, store: CaseStore) -> None:
    from smart_core.tunnel.campaign import fully_sampled

    missing = [name for name in thinned.names() if name not in store]
    console.print(f"Drawing the bodies of {len(missing)} cases again, into {store.folder}")
    for name in track(missing, "Drawing", console=console, transient=True):
        case = thinned.read(name)
        try:
            case = fully_sampled(case)
        except SmartError as error:
            # Decimation can choose other facets with other libraries.
            console.print(f"{error}, so it keeps its stored sample")
        store.add(case)


@app.command()
def describe(
    store: Annotated[Path, typer.Argument(help="Default: the bundled cases.")] = assets.CORPUS,
) -> None:
    """Say what a case store holds."""
    cases = CaseStore(store).files()

    def tally(values: list[str]) -> str:
        return ", ".join(f"{count} {value}" for value, count in Counter(values).most_common())

    def span(values: Sequence[float]) -> str:
        low, middle, high = np.quantile(values, [0, 0.5, 1])
        return (
            f"{low:z,.4g}" if low == high else f"{low:z,.4g} to {high:z,.4g}, median {middle:z,.4g}"
        )

    parameters = dict.fromkeys(name for case in cases for name in case.parameters)
    rows = {
        "Cases": tally([case.split for case in cases]),
        "Size": f"{sum(case.path.stat().st_size for case in cases) / 1e6:,.1f} MB",
        "Solvers": tally([case.source["solver"] for case in cases]),
        "Setting": tally(
            ["in free air" if c.placement.free_air else "over a ground" for c in cases]
        ),
        "Fields": tally([" + ".join(case.fields) for case in cases]),
        "Surface points": span([case.surface_count for case in cases]),
        "Volume points": span([case.volume_count for case in cases]),
        "Length (m)": span([case.placement.length for case in cases]),
        "Cd": span([case.forces.cd for case in cases]),
        "Cl": span([case.forces.cl for case in cases]),
        **{n: span([c.parameters[n] for c in cases if n in c.parameters]) for n in parameters},
    }
    for name, value in rows.items():
        print(f"{name:16}{value}")


def entry() -> None:
    common.run(app)
