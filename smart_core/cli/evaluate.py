"""smart-eval"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import typer
from rich.progress import track

from smart_core import assets
from smart_core.charts import Chart, Series, save_charts
from smart_core.cli import common
from smart_core.cli.data import convert_showing_progress
from smart_core.data.case_file import CaseFile
from smart_core.data.store import CaseStore
from smart_core.errors import SmartError
from smart_core.files import atomic_path, check_writable

if TYPE_CHECKING:
    from smart_core.model.trained import TrainedModel

Split = Literal["held-out", "test", "validation", "train", "all"]
MEASURES = {
    "pressure": "Gauge p",
    "pressure_as_stored": "p as stored",
    "pressure_by_area": "p by area",
    "velocity": "U per comp.",
    "velocity_vector": "U as vector",
}
FORCE_NAMES = {"cd": "Cd", "cl": "Cl"}

app = common.new_app()


@app.command()
def main(
    data: Annotated[
        Path, typer.Argument(help="A case store, or raw CFD. Default: the bundled cases.")
    ] = assets.CORPUS,
    model: common.ModelFile = None,
    split: Annotated[
        Split, typer.Option(help="Held out is the model's test cases, or else all it never saw.")
    ] = "held-out",
    protocol: Annotated[
        list[str] | None, typer.Option(help="subsample, full, uniform or rear. Default: all four.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write evaluation.json and forces.png here.")
    ] = None,
    as_json: common.AsJson = False,
) -> None:
    """Measure a model's errors on solved cases, by the SMART paper's protocols."""
    from smart_core.analysis.protocols import PROTOCOLS
    from smart_core.model.hardware import best_device
    from smart_core.model.trained import TrainedModel

    protocols = protocol or list(PROTOCOLS)
    if unknown := set(protocols) - PROTOCOLS.keys():
        raise SmartError(f"protocol must be one of {', '.join(PROTOCOLS)}, not {unknown.pop()!r}")
    trained = TrainedModel.load(model or assets.MODEL)
    trained.network.to(best_device())
    if out:
        check_writable(out / "evaluation.json")
    with TemporaryDirectory(prefix="smart-eval-") as scratch:
        store = CaseStore(data)
        if not store.names():
            from smart_core.datasets.discovery import find_dataset

            store, raw = CaseStore(Path(scratch)), find_dataset(data)
            wanted = _chosen([case.name for case in raw], trained, split, data)
            convert_showing_progress([case for case in raw if case.name in wanted], store, None)
        files = [CaseFile(store.path(n)) for n in _chosen(store.names(), trained, split, data)]
        result = _evaluate(trained, files, protocols)
    if out:
        with atomic_path(out / "evaluation.json") as draft:
            draft.write_text(json.dumps(result, indent=1), encoding="utf-8")
        save_charts([_scatter(result["cases"], name) for name in FORCE_NAMES], out / "forces.png")
    print(json.dumps(result) if as_json else _table(result, PROTOCOLS))


def _chosen(names: list[str], model: "TrainedModel", split: Split, data: Path) -> list[str]:
    recorded = model.training["cases"]
    chosen = [name for name in names if split == "all" or name in recorded.get(split, ())]
    if split == "held-out":
        chosen = [name for name in names if name in recorded.get("test", ())]
        chosen = chosen or [name for name in names if not model.has_trained_on(name)]
    if not chosen:
        raise SmartError(f"{data}: holds none of the model's {split} cases; try --split all")
    return chosen


def _evaluate(model: "TrainedModel", files: list[CaseFile], protocols: list[str]) -> dict[str, Any]:
    from scipy.stats import spearmanr

    from smart_core.analysis.metrics import r_squared
    from smart_core.analysis.protocols import Judgement

    cases: list[dict[str, Any]] = []
    for file in track(files, "Evaluating", console=common.console, transient=True):
        judged = Judgement(model, file, protocols)
        forces = {"predicted": judged.predicted, "truth": judged.truth}
        seen = model.has_trained_on(file.name)
        cases.append({"name": file.name, "trained_on": seen, "errors": judged.errors, **forces})
    means = {
        protocol: {
            measure: float(np.mean(values))
            for measure in MEASURES
            if (
                values := [
                    c["errors"][protocol][measure]
                    for c in cases
                    if measure in c["errors"][protocol]
                ]
            )
        }
        for protocol in protocols
    }
    summary = {}
    for name in FORCE_NAMES:
        predicted, truth = _forces(cases, name)
        varies = np.ptp(truth) > 0 and np.ptp(predicted) > 0
        summary[name] = {
            "mean_error": float(np.abs(predicted - truth).mean()),
            "r2": r_squared(predicted, truth),
            "spearman": float(spearmanr(predicted, truth).statistic) if varies else None,
        }
    return {"protocols": means, "forces": summary, "cases": cases}


def _forces(cases: list[dict[str, Any]], name: str) -> np.ndarray:
    return np.array([[case[kind][name] for case in cases] for kind in ("predicted", "truth")])


def _scatter(cases: list[dict[str, Any]], name: str) -> Chart:
    (predicted, truth), label = _forces(cases, name), FORCE_NAMES[name]
    ends = [truth.min(), truth.max()]
    series = Series("exact", ends, ends, 1, "dashes"), Series("cases", truth, predicted, 0, "dots")
    return Chart(label, f"{label}, CFD", f"{label}, SMART prediction", series)


def _table(result: dict[str, Any], titles: dict[str, str]) -> str:
    def row(title: str, cells: Any) -> str:
        return f"{title:27}" + "".join(f"{cell:>13}" for cell in cells)

    def shown(value: float | None, factor: float = 1) -> str:
        return "-" if value is None else f"{factor * value:.3g}"

    seen = sum(case["trained_on"] for case in result["cases"])
    return "\n".join(
        [
            f"{len(result['cases'])} cases, of which the model trained on {seen}\n",
            row("Relative L2 error (%)", MEASURES.values()),
            *(
                row(titles[name], [shown(errors.get(measure), 100) for measure in MEASURES])
                for name, errors in result["protocols"].items()
            ),
            "",
            row("Forces", ("Mean error", "R²", "Spearman")),
            *(row(FORCE_NAMES[n], map(shown, f.values())) for n, f in result["forces"].items()),
        ]
    )


def entry() -> None:
    common.run(app)
