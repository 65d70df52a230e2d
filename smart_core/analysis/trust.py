"""Whether a shape and its conditions are among what a model has seen."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from smart_core.analysis.intervals import unit_error
from smart_core.geometry.atlas import FOREIGN, OUTLINE_POINTS, Atlas
from smart_core.geometry.body import Geometry
from smart_core.geometry.shapes import SurfaceSample

LEVELS = ("inside", "edge", "outside")
MOST_TWO_SIDED = 0.3
STRANGE_SHAPE = {
    "edge": "few training shapes resemble this one",
    "outside": "the shape is unlike any in the model's training",
}
# What explains a strange shape: an empty slab of so many body lengths, or a turn in degrees.
APART, LEAST_TURN = 0.06, 4.0
# Heights of the lowest point, in body lengths, at which a level begins.
HIGH_RIDE = {"outside": 0.2, "edge": 0.11}
# How far beyond its training range a parameter is at the edge, and then outside.
LEEWAY = {"yaw": (1.0, 3.0), "alpha": (0.5, 2.0), "log_reynolds": (0.1, 1.3)}
OTHER_LEEWAY = (0.02, 0.1)  # of the range's largest value
# A finding puts a prediction at least this far from the training set.
DISTANCES = {"edge": 1.0, "outside": FOREIGN}


class _Finding(NamedTuple):
    level: str
    reason: str
    distance: float


@dataclass(frozen=True)
class Trust:
    level: str
    reasons: tuple[str, ...] = ()
    distance: float = 0.0  # from the training set; 19 in 20 of its own shapes are within 1
    margins: dict[str, float] = field(default_factory=dict)  # the model's

    def refuses(self, forced: bool = False) -> bool:
        return self.level == "outside" and not forced

    def margin(self, name: str, predicted: float) -> float | None:
        """Half the width of the 90% interval of "cd" or "cl"; None if it was never measured."""
        if name not in self.margins:
            return None
        return self.margins[name] * unit_error(name, predicted, self.distance)


def assess(
    geometry: Geometry,
    parameters: dict[str, float],
    atlas: Atlas,
    ranges: dict[str, tuple[float, float]],
    margins: dict[str, float],
) -> Trust:
    findings = _file_findings(geometry) + _condition_findings(parameters, ranges)
    distance = math.hypot(atlas.distance(geometry.sample), *(each.distance for each in findings))
    if geometry.two_sided <= MOST_TWO_SIDED:
        findings += _shape_findings(geometry.sample, atlas)
    level = max((finding.level for finding in findings), key=LEVELS.index, default="inside")
    reasons = tuple(finding.reason for finding in findings if finding.level == level)
    return Trust(level, reasons, distance, margins)


def _shape_findings(sample: SurfaceSample, atlas: Atlas) -> list[_Finding]:
    """The atlas's distance counts these already."""
    found, strangeness = [], atlas.strangeness_of(sample)
    if atlas.is_too_intricate(sample):
        found.append(("edge", "it has more edges and small parts than most training shapes"))
    if strangeness > 1:
        level, points = (
            "outside" if strangeness > FOREIGN else "edge",
            sample.points[:OUTLINE_POINTS],
        )
        found.append((level, STRANGE_SHAPE[level]))
        if np.diff(np.sort(points, axis=0), axis=0).max() > APART:
            found.append((level, "its file holds several bodies that stand apart"))
        elif turn := _turn(points, atlas):
            advice = "save it square to the axes and give the wind a yaw"
            found.append((level, f"it is turned by about {turn:.0f}° in its file, so {advice}"))
    return [_Finding(level, reason, 0) for level, reason in found]


def _turn(points: np.ndarray, atlas: Atlas) -> float:
    """Degrees about z, if turning a strange shape back by that much makes it a usual one."""
    x, y = np.linalg.eigh(np.cov(points[:, :2].T))[1][:, -1]
    turn = math.degrees(math.atan2(abs(y), abs(x)))
    square = points @ np.array([[x, -y, 0], [y, x, 0], [0, 0, 1]])
    either_way = (atlas.strangeness(square * (sign, sign, 1)) for sign in (1, -1))
    return turn if turn > LEAST_TURN and min(either_way) < 1 else 0.0


def _file_findings(geometry: Geometry) -> list[_Finding]:
    found = []
    if geometry.two_sided > MOST_TWO_SIDED:
        reason = f"air reaches both sides of {geometry.two_sided:.0%} of it"
        found.append(("outside", f"the shell is too open to have an inside ({reason})"))
    if geometry.from_cloud:
        found.append(("edge", "the flow is about a surface rebuilt from a point cloud"))
    for level, height in HIGH_RIDE.items():
        if geometry.mesh.bounds[0, 2] > height:
            found.append((level, "it is further above the ground than any training shape"))
    return [_Finding(level, reason, DISTANCES[level]) for level, reason in found]


def _condition_findings(
    parameters: dict[str, float], ranges: dict[str, tuple[float, float]]
) -> list[_Finding]:
    findings = []
    # A model that never met an angle of attack was trained at zero.
    for name, (low, high) in ({"alpha": (0.0, 0.0)} | ranges).items():
        if name == "fidelity":
            continue
        size = max(abs(low), abs(high), 1e-9)
        edge, outside = LEEWAY.get(name) or (share * size for share in OTHER_LEEWAY)
        value = parameters.get(name, 0.0)
        excess = max(low - value, value - high)
        if excess > edge:
            shown = [_shown(name, number) for number in (value, low, high)]
            label = "Reynolds number" if name == "log_reynolds" else name
            reason = "{} {} is beyond the training range, {} to {}".format(label, *shown)
            level = "outside" if excess > outside else "edge"
            findings.append(_Finding(level, reason, FOREIGN * excess / outside))
    return findings


def _shown(name: str, value: float) -> str:
    if name == "log_reynolds":
        return f"{math.pow(10, value - 6):.2g} million"
    return f"{value:z.3g}" + "°" * (name in ("yaw", "alpha"))
