"""One self-contained HTML page that hands a study over."""

import base64
import hashlib
from collections.abc import Callable, Sequence
from datetime import datetime
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from smart_core.analysis.forces import Coefficients
from smart_core.charts import figure_of
from smart_core.conditions import Conditions
from smart_core.errors import CancelledError, SmartError
from smart_core.files import atomic_path
from smart_core.geometry.body import Geometry
from smart_core.study import plots
from smart_core.study.differences import field_errors
from smart_core.study.pictures import flow_figure
from smart_core.study.references import COLUMNS, References
from smart_core.study.table import Entry, tabulate
from smart_core.surrogate import Surrogate


def write_report(
    path: Path,
    surrogate: Surrogate,
    entries: Sequence[Entry],
    files: Sequence[Sequence[Path]],
    references: References,
    is_stale: Callable[[], bool] = lambda: False,
) -> None:
    """`files` are each design's, in the order of the designs' numbers."""

    def go_on() -> None:
        if is_stale():
            raise CancelledError

    def forces_of(geometry: Geometry, conditions: Conditions) -> Coefficients:
        go_on()
        return surrogate.flow(geometry, conditions).forces

    def picture(caption: str, figure: Figure) -> dict[str, str]:
        go_on()
        data = BytesIO()
        figure.savefig(data, format="png")
        return {"caption": caption, "png": base64.b64encode(data.getvalue()).decode()}

    model = surrogate.model
    table = tabulate(entries, references, model.held_out_errors)
    predictions = {entry.design: entry for entry in entries if entry.flow.trust}
    designs = []
    for number, entry in predictions.items():
        pictures = [picture(entry.flow.field.origin, flow_figure(entry.flow))]
        if number and 0 in predictions:
            caption = f"Prediction less that for {predictions[0].name}; grey has no counterpart"
            pictures.append(picture(caption, flow_figure(entry.flow, predictions[0].flow)))
        for truth in (e.flow for e in entries if e.design == number):
            if truth.trust is None:
                errors = field_errors(entry.flow, truth)
                caption = f"Prediction less CFD. Relative L2 error of Cp: {errors['cp']:.1%}"
                pictures.append(picture(f"Ground truth: {truth.field.origin}", flow_figure(truth)))
                pictures.append(picture(caption, flow_figure(entry.flow, truth)))
        facts = entry.flow.summary | {"size": entry.flow.geometry.description}
        hashes = [_identified(file) for file in files[number] if file.is_file()]
        designs.append({"name": entry.name, "facts": facts, "files": hashes, "pictures": pictures})
    area = table.references[0]
    charts = {
        "Cumulative drag": plots.cumulative_drag(entries, area),
        "Centreline pressure": plots.centreline_pressure(entries),
        "Sweep": plots.sweep(entries, model.scope, area, forces_of),
    }
    pages = Environment(
        loader=PackageLoader(__name__, ""), autoescape=True, undefined=StrictUndefined
    )
    page = pages.get_template("report.html").render(
        made=f"{datetime.now():%Y-%m-%d %H:%M}, SMART Viewer {version('smart-viewer')}",
        table=table,
        headings=[heading for heading, _ in COLUMNS.values()],
        designs=designs,
        charts=[picture(title, figure_of(each)) for title, each in charts.items()],
        model=model,
        model_file=_identified(surrogate.path) if surrogate.path else None,
    )
    with atomic_path(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _identified(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            return {"name": path.name, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}
    except OSError as error:
        raise SmartError(f"{path}: cannot be read ({error.strerror})") from error
