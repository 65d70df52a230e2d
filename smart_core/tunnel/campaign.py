"""The campaign: an endless, fixed list of cases, solved into a store in any order and anywhere."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from smart_core.assets import SHOWCASES, case_name
from smart_core.conditions import Conditions
from smart_core.data.case import Case
from smart_core.errors import SmartError
from smart_core.geometry.body import Geometry
from smart_core.geometry.placement import Placement
from smart_core.geometry.polydata import decimated
from smart_core.geometry.shapes import Mesh
from smart_core.tunnel.solver import Progress, solve
from smart_core.vehicles.catalogue import Vehicle, finished_vehicle, vehicle

MOST_YAW = 15.0
REYNOLDS_RANGE = (0.7e6, 40e6)
# Points kept of the geometry sample, the surface fields and the volume fields: 30 to 90 KB.
HELD_OUT_THINNED = (6144, 4096, 3072)
TRAINING_THINNED = (4096, 4096, 3072)
COARSE_TRAINING_THINNED = (4096, 4096, 1536)
LEAST_SHARE_ON_WALL = 0.98
SHOWCASE_TRIANGLES = 50_000
SHOWCASE_VOLUME_POINTS = 100_000


@dataclass(frozen=True)
class Slot:
    split: str = "train"
    resolution: str = "coarse"
    yawed: bool = False
    variant: int = 0  # from 1: an earlier slot's vehicle and wind, with one small change
    finish: str | None = None  # see `finished_vehicle`


_STRAIGHT, _YAWED, _STANDARD = Slot(), Slot(yawed=True), Slot(resolution="standard")
_STANDARD_YAWED = Slot(resolution="standard", yawed=True)
_FACETED, _SLEEK, _BOXY = (replace(_STANDARD, finish=f) for f in ("faceted", "sleek", "boxy"))
# A shape and its variant share a split, and mirror images are only made in training,
# so no form of a held-out shape is ever trained on.
_ROUND = (
    Slot("test", "standard"),
    Slot("test", "standard", variant=1),
    Slot("test", yawed=True),
    *(_STRAIGHT, _YAWED, _STRAIGHT, Slot(variant=1), _STRAIGHT, _YAWED, _STANDARD),
    Slot("validation"),
    *(_STRAIGHT, _YAWED, _STRAIGHT, _STANDARD, _STRAIGHT, _YAWED, _STRAIGHT),
    Slot("test"),
    *(_STRAIGHT, _YAWED, _STRAIGHT),
)
CYCLE = (
    *(*_ROUND, _STANDARD, _STRAIGHT, _STANDARD_YAWED),
    *(*_ROUND, _STANDARD_YAWED, _STRAIGHT, _STANDARD_YAWED),
)
_COARSE_SLEEK, _COARSE_BOXY = Slot(finish="sleek"), Slot(finish="boxy")
_EXTREMES = (_SLEEK, _COARSE_BOXY, _COARSE_SLEEK, _BOXY, _SLEEK, _COARSE_BOXY) * 15
_TEST_BASES = range(0, 10 * len(CYCLE), len(CYCLE) // 2)
# After ten cycles, each tested pair gets a second variant, validation gets cases of the kinds
# that predictions are made for, and training gets faceted bodies. Both then get sleek and
# boxy ones.
_LAP = (
    *(CYCLE * 10),
    *[Slot("test", "standard", variant=2)] * len(_TEST_BASES),
    *[Slot("validation", "standard")] * 12,
    *[Slot("validation", yawed=True)] * 8,
    *[_FACETED, _STANDARD, _FACETED] * 12,
    *_EXTREMES[:73],
    *[replace(slot, split="validation") for slot in _EXTREMES[73:88]],
)
_ROAD_GOING = (_STANDARD, _STRAIGHT, _STANDARD, _STRAIGHT, _STANDARD, _YAWED)
_PRODUCTION = (_STRAIGHT, _STRAIGHT, _STANDARD, _STRAIGHT, _STRAIGHT, _STRAIGHT, _YAWED)
_HOLLOW = (_STRAIGHT, _STRAIGHT, _STANDARD, _STRAIGHT, _STRAIGHT, _STRAIGHT)
# Half a lap of new shapes, road-going ones from index 1000, production ones from 1054, bodies
# without their wheels from 1306 and hollow ones from 1334, with skirts from 1394. Then the list
# starts again.
SERIES = (
    *_LAP,
    *_LAP[:336],
    *[replace(slot, finish="road-going") for slot in _ROAD_GOING * 9],
    *[replace(slot, finish="production") for slot in _PRODUCTION * 36],
    *[replace(slot, finish="body alone") for slot in _PRODUCTION * 4],
    *[replace(slot, finish="hollow") for slot in _HOLLOW * 10],
    *[replace(slot, finish="skirted") for slot in _HOLLOW * 6],
)


@dataclass(frozen=True)
class Plan:
    index: int
    shape: int
    slot: Slot
    yaw: float
    reynolds: float

    @property
    def name(self) -> str:
        return case_name(self.index)

    def draw(self) -> Vehicle:
        if self.slot.finish:
            return finished_vehicle(self.shape, self.slot.finish)
        return vehicle(self.shape, self.slot.variant)


def plan(index: int, series: tuple[Slot, ...] = SERIES) -> Plan:
    place = index % len(series)
    slot = series[place]
    shape = index - slot.variant
    if slot.variant == 2:
        shape = index - place + _TEST_BASES[place - _TEST_BASES.stop]
    random = np.random.default_rng([2412, shape])
    low, high = np.log(REYNOLDS_RANGE)
    # The mean of two draws makes road speeds common and still reaches both ends.
    reynolds = np.exp(random.uniform(low, high, random.integers(1, 3)).mean())
    yaw = random.choice([-1, 1]) * random.uniform(1, MOST_YAW) if slot.yawed else 0.0
    return Plan(index, shape, slot, round(float(yaw), 1), float(f"{reynolds:.3g}"))


def solve_planned(planned: Plan, on_progress: Callable[[Progress], None]) -> Case:
    showcase = planned.index in SHOWCASES
    drawn = planned.draw()
    mesh = decimated(drawn.mesh, SHOWCASE_TRIANGLES) if showcase else drawn.mesh
    geometry = Geometry.prepare(planned.name, mesh, _placement(mesh))
    resolution = "standard" if showcase else planned.slot.resolution
    wind = Conditions.at_reynolds(planned.reynolds, geometry.placement.length, planned.yaw)
    case = solve(geometry, wind, resolution, on_progress)
    shape = {"shape": planned.shape, "style": drawn.style, "change": drawn.change}
    source = case.source | shape | {"finish": planned.slot.finish}
    case = replace(case, split=planned.slot.split, source=source)
    if showcase:
        return case.thinned(len(case.sample), len(case.surface), SHOWCASE_VOLUME_POINTS)
    return thinned_for_corpus(case)


def thinned_for_corpus(case: Case) -> Case:
    counts = TRAINING_THINNED if case.parameters["fidelity"] else COARSE_TRAINING_THINNED
    if case.unmeshed:
        case = case.as_meshed()
    if case.split != "train":
        counts = HELD_OUT_THINNED
    elif case.source["half_model"]:
        case = case.in_mirror_pairs()
    return replace(case.thinned(*counts), mesh=None)


def campaign_geometry(case: Case) -> Geometry | None:
    """A campaign case's body, drawn and sampled again; None for any other case."""
    mesh = _drawn_again(case)
    return Geometry.prepare(case.name, mesh, _placement(mesh)) if mesh else None


def campaign_mesh(case: Case) -> Mesh | None:
    """The same body's mesh alone, in the body frame."""
    mesh = _drawn_again(case)
    return _placement(mesh).place(mesh) if mesh else None


def fully_sampled(case: Case) -> Case:
    """With the sample that a prediction would read, for which the corpus has no room."""
    geometry = campaign_geometry(case)
    if not geometry:
        return case
    if geometry.share_on_wall(case.sample) < LEAST_SHARE_ON_WALL:
        raise SmartError(f"{case.name}: its body is not the one that the campaign draws")
    sample = replace(geometry.sample, frontal_area=case.sample.frontal_area)
    return replace(case, sample=sample, solver_wall=case.wall, drag_areas=geometry.drag_areas)


def _drawn_again(case: Case) -> Mesh | None:
    index = case.name.removeprefix("case-")
    if not index.isdecimal():
        return None
    # A case that does not name its finish was drawn from the first lap, repeated.
    planned = plan(int(index), SERIES if "finish" in case.source else _LAP)
    finish = case.source.get("finish", planned.slot.finish)
    if (case.source.get("shape"), finish) != (planned.shape, planned.slot.finish):
        return None
    return planned.draw().mesh


def _placement(mesh: Mesh) -> Placement:
    return Placement.fit(mesh.bounds, "m", "+x", "+z", None)
