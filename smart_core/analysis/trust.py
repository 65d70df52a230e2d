"""Whether a shape and its conditions are among what a model has seen."""

import math
from dataclasses import dataclass

from smart_core.geometry.atlas import FOREIGN, Atlas
from smart_core.geometry.body import Geometry

LEVELS = ("inside", "edge", "outside")
MOST_TWO_SIDED = 0.3
# Heights of the lowest point, in body lengths, at which a level begins.
HIGH_RIDE = {"outside": 0.2, "edge": 0.11}
# How far beyond its training range a parameter is at the edge, and then outside.
MARGINS = {"yaw": (1.0, 3.0), "log_reynolds": (0.1, 1.3)}


@dataclass(frozen=True)
class Trust:
    level: str
    reasons: tuple[str, ...] = ()


def assess(
    geometry: Geometry, parameters: dict[str, float], atlas: Atlas, ranges: dict[str, list[float]]
) -> Trust:
    findings = _shape_findings(geometry, atlas) + _condition_findings(parameters, ranges)
    level = max((level for level, _ in findings), key=LEVELS.index, default="inside")
    return Trust(level, tuple(reason for found, reason in findings if found == level))


def _shape_findings(geometry: Geometry, atlas: Atlas) -> list[tuple[str, str]]:
    if geometry.two_sided > MOST_TWO_SIDED:
        reason = f"air reaches both sides of {geometry.two_sided:.0%} of it"
        return [("outside", f"the shell is too open to have an inside ({reason})")]
    findings = []
    strangeness = atlas.strangeness(geometry.sample.points)
    if strangeness > FOREIGN:
        findings.append(("outside", "the shape is unlike any that the model was trained on"))
    elif strangeness > 1:
        findings.append(("edge", "few training shapes resemble this one"))
    if geometry.from_cloud:
        reason = (
            "the flow is about a wrap of the point cloud, which closes gaps such as wheel wells"
        )
        findings.append(("edge", reason))
    for level, height in HIGH_RIDE.items():
        if geometry.mesh.bounds[0, 2] > height:
            findings.append((level, "it is further above the ground than any training shape"))
    return findings


def _condition_findings(
    parameters: dict[str, float], ranges: dict[str, list[float]]
) -> list[tuple[str, str]]:
    findings = []
    for name, (edge, outside) in MARGINS.items():
        value, (low, high) = parameters[name], ranges[name]
        excess = max(low - value, value - high)
        if excess > edge:
            shown = [_shown(name, number) for number in (value, low, high)]
            label = "yaw" if name == "yaw" else "Reynolds number"
            reason = "{} {} is beyond the training range, {} to {}".format(label, *shown)
            findings.append(("outside" if excess > outside else "edge", reason))
    return findings


def _shown(name: str, value: float) -> str:
    return f"{value:z.3g}°" if name == "yaw" else f"{math.pow(10, value - 6):.2g} million"
