"""smart-train"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from smart_core import assets
from smart_core.cli import common
from smart_core.cli.common import console
from smart_core.data.store import CaseStore
from smart_core.errors import SmartError, naming
from smart_core.settings import parse_assignments, read_table

if TYPE_CHECKING:
    from smart_core.training.options import Options
    from smart_core.training.processes import Processes
    from smart_core.training.recipes import Recipe
    from smart_core.training.run import RunFolder
    from smart_core.training.trainer import Status

# Of each kind, kept from a raw case. Far more than a run draws.
CONVERTED_POINTS = 1_000_000

app = common.new_app()


@app.command()
def main(
    data: Annotated[
        Path | None,
        typer.Argument(help="A case store, or raw CFD to convert. Default: the bundled cases."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run's folder. Default: a new one under runs.")
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(help="fast (default), paper-car, paper-ahmed, paper-suv or paper-wing."),
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="How long to train. Default: 10.")] = None,
    epochs: Annotated[float | None, typer.Option(help="Or passes over the cases.")] = None,
    steps: Annotated[int | None, typer.Option(help="Or steps.")] = None,
    seed: Annotated[int | None, typer.Option(help="For the first weights and the batches.")] = None,
    base: Annotated[
        str | None, typer.Option("--from", help="Adapt this model file, or 'bundled'.")
    ] = None,
    redraw: Annotated[
        bool, typer.Option("--redraw", help="First sample the bundled bodies again, in full.")
    ] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with a stopped run.")] = False,
    config: Annotated[Path | None, typer.Option(help="Options as TOML; flags win.")] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One key of that file.")
    ] = None,
) -> None:
    """Train a SMART model on solved cases and write it as one file."""
    from smart_core.training import processes
    from smart_core.training.run import RunFolder

    flags: dict[str, Any] = {
        "data": data and str(data),
        "preset": preset,
        "seed": seed,
        "from": base,
        "redraw": redraw or None,
    }
    flags |= {"minutes": minutes, "epochs": epochs, "steps": steps}
    table = {name: value for name, value in flags.items() if value is not None}
    table |= parse_assignments(changes or ())
    from_file = read_table(config) if config else {}
    if config and "out" in from_file:
        named = config.parent / str(from_file.pop("out"))
        out = out or named
    with processes.joined() as team:
        console.quiet = not team.leads
        # Only the first process looks at the folder, which it is about to change.
        folder = options = None
        if team.leads:
            folder = out or _run_folder(resume)
            options = _prepare(RunFolder(folder), resume, config, from_file, table)
        folder, options = team.leaders((folder, options))
        if folder and options:
            _train(RunFolder(folder), options, team)


def _run_folder(resume: bool) -> Path:
    folders = (Path("runs") / f"run-{number}" for number in count(1))
    used = list(takewhile(Path.exists, folders))
    if resume and not used:
        raise SmartError("runs: holds no run to resume; name one with --out")
    return used[-1] if resume else Path("runs") / f"run-{len(used) + 1}"


def _prepare(
    run: "RunFolder", resume: bool, config: Path | None, from_file: dict, flags: dict[str, Any]
) -> "Options | None":
    """Settle the options, the cases and the splits. None if nothing is left to do."""
    from smart_core.model.trained import TrainedModel
    from smart_core.training.options import Options
    from smart_core.training.splits import split_cases

    if run.has_begun and not resume:
        advice = "" if run.model.exists() else "; --resume goes on with it"
        raise SmartError(f"{run.folder}: holds a run, which is never overwritten{advice}")
    if run.model.exists():
        console.print(f"{run.model} is finished already")
        return None
    if resume and not run.has_begun and not (flags or from_file):
        raise SmartError(f"{run.folder}: holds no run to resume")
    options = recorded = run.recorded()[0] if run.has_begun else Options()
    if config:
        with naming(config):
            options = options.updated(from_file, config.parent)
    options = options.updated(flags, Path())
    if run.has_begun and options != recorded:
        raise SmartError(f"{run.record}: the run began with other options; give --resume alone")
    recipe = options.recipe(TrainedModel.load(Path(options.base)) if options.base else None)
    run.clear_drafts()
    if not (run.has_begun and run.recorded()[1]):
        if _store(options, run).folder == run.converted:
            _convert(options, recipe, run)
        run.begin(options, recipe, split_cases(_store(options, run).files()))
    return options


def _store(options: "Options", run: "RunFolder") -> CaseStore:
    given = CaseStore(Path(options.data or assets.CORPUS))
    return given if given.names() and not options.redraw else CaseStore(run.converted)


def _convert(options: "Options", recipe: "Recipe", run: "RunFolder") -> None:
    # This needs VTK, so it is the one step that a bare cluster cannot take.
    from smart_core.cli.data import convert_showing_progress, redraw_showing_progress
    from smart_core.datasets.discovery import find_dataset

    given, store = CaseStore(Path(options.data or assets.CORPUS)), CaseStore(run.converted)
    dataset = None if given.names() else find_dataset(given.folder)
    run.begin(options, recipe)
    try:
        if dataset:
            convert_showing_progress(dataset, store, CONVERTED_POINTS)
        else:
            redraw_showing_progress(given, store)
    except SmartError:
        # So that the same command works once the data is mended.
        run.record.unlink()
        raise


def _train(run: "RunFolder", options: "Options", team: "Processes") -> None:
    from smart_core.analysis.metrics import describe_errors
    from smart_core.model.hardware import best_device
    from smart_core.model.trained import TrainedModel
    from smart_core.training.trainer import Trainer

    store = _store(options, run)
    splits = run.recorded_splits(store.folder)
    if options.data is None and not assets.IS_CHECKOUT:
        console.print(
            f"These {len(store.names())} cases are only the demo subset of the corpus, so the "
            "model will be poor. A clone of the repository has them all."
        )
    sizes = ", ".join(f"{len(cases)} {name}" for name, cases in sorted(splits.items()))
    console.print(f"Training {options.preset} on {best_device()}: {sizes} in {store.folder}")
    base = TrainedModel.load(Path(options.base)) if options.base else None
    trainer = Trainer(splits, options, run, base, team)
    if trainer.progress.step:
        console.print(f"Resuming after step {trainer.progress.step}")
    with _progress() as report:
        model = trainer.train(report)
    if not team.leads:
        return
    for split, errors in model.errors.items():
        print(f"Held-out error, {split} ({errors['cases']:.0f} cases): {describe_errors(errors)}")
    print(f"Wrote {run.model}", flush=True)

    from smart_core.charts import learning_curves, save_charts

    save_charts(learning_curves(trainer.progress.history), run.curve)


@contextmanager
def _progress() -> Iterator[Callable[["Status"], None]]:
    from smart_core.analysis.metrics import describe_errors

    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn()
    with Progress(*columns, TextColumn("{task.fields[note]}"), console=console) as bar:
        task = bar.add_task("Training", total=1, note="")

        def report(status: "Status") -> None:
            clock = f"; {status.seconds_left / 60:.1f} min left" if status.seconds_left else ""
            note = "" if status.loss is None else f"loss {status.loss:.3f}{clock}"
            bar.update(task, description=status.stage, completed=status.done, note=note)
            if status.validation:
                errors = describe_errors(status.validation)
                console.print(f"{status.done:4.0%}  validation {errors}{clock}")

        yield report


def entry() -> None:
    common.run(app)


if __name__ == "__main__":
    entry()
