"""smart-train"""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from smart_core import assets
from smart_core.cli.common import console, new_app, run
from smart_core.data.store import CaseStore
from smart_core.errors import SmartError
from smart_core.files import check_writable

MODEL_FILE = "model.safetensors"

app = new_app()


@app.command()
def main(
    data: Annotated[
        Path | None, typer.Argument(help="A case store. Default: the bundled cases.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Folder for the model. Default: a new one under runs.")
    ] = None,
    preset: Annotated[
        str, typer.Option(help="fast, paper-car, paper-ahmed, paper-suv or paper-wing.")
    ] = "fast",
    minutes: Annotated[float, typer.Option(help="How long to train.")] = 10.0,
    steps: Annotated[
        int | None, typer.Option(help="Train for this many steps instead: a repeatable run.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the first weights and the batches.")] = 0,
) -> None:
    """Train a SMART model on solved cases and write it as one file."""
    from smart_core.model.hardware import best_device
    from smart_core.training.evaluation import describe_errors
    from smart_core.training.recipes import PRESETS
    from smart_core.training.trainer import Budget, Status, train

    if preset not in PRESETS:
        raise SmartError(f"preset must be one of {', '.join(PRESETS)}, not {preset!r}")
    budget = Budget(minutes, steps)
    target = (out or _new_run_folder()) / MODEL_FILE
    if target.exists():
        raise SmartError(f"{target}: already exists, and a run is never overwritten")
    store = CaseStore(data or assets.CORPUS)
    cases = [store.read(name) for name in store.names()]
    if not cases:
        raise SmartError(f"{store.folder}: not a case store (a folder of .h5 cases)")
    check_writable(target)
    if data is None and not assets.IS_CHECKOUT:
        console.print(
            f"These {len(cases)} cases are only the demo subset of the corpus, so the model will "
            "be poor. A clone of the repository has them all."
        )
    console.print(
        f"Training {preset} on {best_device()}, with the {len(cases)} cases in {store.folder}"
    )

    columns = TextColumn("{task.description}"), BarColumn(), TimeRemainingColumn()
    with Progress(*columns, TextColumn("{task.fields[note]}"), console=console) as bar:
        task = bar.add_task("Preparing", total=1, note="")
        shown = Status("Preparing", 0)

        def report(status: Status) -> None:
            nonlocal shown
            if status.stage != shown.stage:
                bar.reset(task, description=status.stage, note="")
            if status.validation and status.validation != shown.validation:
                console.print(
                    f"{status.done:4.0%}  validation {describe_errors(status.validation)}"
                )
            note = "" if status.loss is None else f"loss {status.loss:.3f}"
            bar.update(task, completed=status.done, note=note)
            shown = status

        model = train(cases, PRESETS[preset], budget, seed, report)
    model.save(target)
    for split, errors in model.errors.items():
        print(f"Held-out error, {split} ({errors['cases']:.0f} cases): {describe_errors(errors)}")
    print(f"Wrote {target}")


def _new_run_folder() -> Path:
    return next(folder for n in count(1) if not (folder := Path("runs") / f"run-{n}").exists())


def entry() -> None:
    run(app)
