"""All of a model that follows from its training cases alone: statistics, scope and atlas."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from smart_core.conditions import AIR_VISCOSITY, Conditions, free_stream, mirrored
from smart_core.data.case import CHANNEL_MIRROR, FIELDS, Case, channels_of
from smart_core.data.case_file import CaseFile
from smart_core.errors import SmartError
from smart_core.geometry.atlas import Atlas, intricacy, outline
from smart_core.geometry.shapes import bounds_of
from smart_core.model.network import Smart
from smart_core.model.scope import Scope
from smart_core.model.trained import Normalisation, TrainedModel
from smart_core.training.recipes import Recipe

STATISTICS_POINTS = 16384  # of each kind, from each case
# A parameter that spans less than this is not worth an input. The Reynolds number of a set that
# was solved at one speed varies a little, with the bodies' lengths.
LEAST_SPANS = {"log_reynolds": 0.3}


def targets(case: Case) -> tuple[np.ndarray, np.ndarray]:
    """What the network learns: the surface's channels, and the air's less the free stream."""
    return case.surface, case.volume - free_stream(case.parameters)


def fit_model(cases: Sequence[CaseFile], recipe: Recipe, base: TrainedModel | None) -> TrainedModel:
    """With random weights, or with those of `base`, which then keeps its normalisation."""
    _check_alike(cases)
    mirror = recipe.mirror and not cases[0].placement.free_air
    moments, bounds, shapes = [], [], []
    for case in (file.leading(STATISTICS_POINTS) for file in cases):
        parts = [part.astype(float) if len(part) else np.zeros((1, 4)) for part in targets(case)]
        moments.append(np.hstack([[part.mean(axis=0), (part**2).mean(axis=0)] for part in parts]))
        bounds += [*bounds_of(np.concatenate([case.volume_points, case.sample.points]))]
        shapes.append((outline(case.sample.points), case.placement.length, intricacy(case.sample)))
        if not np.isfinite(moments[-1]).all():
            raise SmartError(f"{case.name}: holds values that are not finite")
    atlas = Atlas(*map(np.array, zip(*shapes, strict=True)))
    known = base.scope.fields if base else recipe.fields
    scope = _scope(cases, known, np.array(bounds), mirror)
    if base:
        _check_adaptable(base, scope, cases[0])
        return TrainedModel(base.network, base.normalisation, scope, atlas)

    mean, mean_square = np.mean(moments, axis=0)
    mean = mean * (CHANNEL_MIRROR > 0) if mirror else mean
    std = np.sqrt(np.maximum(mean_square - mean**2, 1e-12))
    channels, inputs = channels_of(scope.fields), _varying(scope)
    config = replace(recipe.model, parameters=len(inputs), channels=len(channels))
    network = Smart(replace(config, box=scope.extent) if recipe.fit_box else config)
    normalisation = Normalisation(channels, mean.tolist(), std.tolist(), inputs)
    return TrainedModel(network, normalisation, scope, atlas)


def _check_alike(cases: Sequence[CaseFile]) -> None:
    first = cases[0]
    for case in cases:
        if case.placement.free_air != first.placement.free_air:
            raise SmartError(f"{case.path}: one model cannot mix free air and a ground")
        if case.parameters.keys() != first.parameters.keys():
            raise SmartError(f"{case.path}: its parameters are not those of {first.name}")
        if lacking := set(case.fields) ^ set(first.fields):
            names = " and ".join(sorted(lacking)).replace("_", " ")
            raise SmartError(f"{case.path}: only one of it and {first.name} has {names}")


def _scope(
    cases: Sequence[CaseFile], known: tuple[str, ...], corners: np.ndarray, mirror: bool
) -> Scope:
    seen = [case.parameters for case in cases]
    if mirror:
        seen += map(mirrored, list(seen))
        corners = np.concatenate([corners, corners * [1, -1, 1]])
    ranges = {name: (min(p[name] for p in seen), max(p[name] for p in seen)) for name in seen[0]}
    low, high = bounds_of(corners).tolist()
    placement = cases[0].placement
    low[2] = low[2] if placement.free_air else 0.0
    fields = tuple(name for name in FIELDS if name in known and name in cases[0].fields)
    scope = Scope(ranges, (tuple(low), tuple(high)), fields, mirror, placement.free_air)
    usual = _usual_wind(cases, scope)
    axes = {"flow_axis": placement.flow_axis, "up_axis": placement.up_axis}
    return replace(scope, **axes, speed=usual.speed, density=usual.density)  # type: ignore[arg-type]


def _usual_wind(cases: Sequence[CaseFile], scope: Scope) -> Conditions:
    """The default wind if training covers it, and otherwise that of a middling case, in air."""
    length = float(np.median([case.placement.length for case in cases]))
    low, high = scope.ranges["log_reynolds"]
    if not scope.settings and low <= Conditions().parameters(length)["log_reynolds"] <= high:
        return Conditions()
    case = sorted(cases, key=lambda case: case.parameters["log_reynolds"])[len(cases) // 2]
    wind = case.conditions
    if wind.viscosity != AIR_VISCOSITY:
        wind = Conditions.at_reynolds(wind.reynolds(1), 1)
    return Conditions(float(f"{wind.speed:.3g}"), density=wind.density)


def _varying(scope: Scope) -> dict[str, list[float]]:
    return {
        name: [low, high]
        for name, (low, high) in scope.ranges.items()
        if high - low > LEAST_SPANS.get(name, 0)
    }


def _check_adaptable(base: TrainedModel, scope: Scope, case: CaseFile) -> None:
    folder, read = case.path.parent, base.normalisation.inputs.keys()
    if base.scope.free_air != scope.free_air:
        raise SmartError(f"{folder}: of the cases and the model to adapt, only one has a ground")
    if unknown := (_varying(scope).keys() - read) | (read - scope.ranges.keys()):
        raise SmartError(
            f"{folder}: of the cases and the model to adapt, only one depends on {unknown.pop()}"
        )
