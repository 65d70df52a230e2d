"""Numbered vehicles: the same number always gives the same shape."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from smart_core.geometry.polydata import decimated, symmetrised
from smart_core.geometry.shapes import Mesh
from smart_core.settings import checked
from smart_core.vehicles.bluff import BluffDesign, build_bluff, changed_bluff, random_bluff
from smart_core.vehicles.car import build_car
from smart_core.vehicles.design import CarDesign, random_car, small_change
from smart_core.vehicles.finishes import (
    body_alone,
    boxy,
    hollow,
    production,
    road_going,
    sharpened,
    skirted,
    sleek,
)

# The styles take turns. Seventeen turns share no factor with the campaign's cycle.
TURNS = (
    *("fastback", "bluff", "suv", "saloon", "van", "hatchback", "bluff", "sports", "estate"),
    *("truck", "saloon", "bluff", "pickup", "fastback", "bus", "bluff", "hatchback"),
)
_ON_THE_ROAD = (
    *("saloon", "hatchback", "suv", "van", "fastback", "estate", "truck", "hatchback", "sports"),
    *("saloon", "pickup", "fastback", "bus"),
)
_OFTEN_HOLLOW = (
    *("suv", "saloon", "van", "hatchback", "suv", "pickup", "estate", "van", "suv", "truck"),
    "fastback",
)
# Each family's finish, its styles, and the share of it that has few triangles.
FINISHES = {
    "faceted": (sharpened, ("van", "truck", "suv", "saloon", "van", "truck", "hatchback"), 1),
    "sleek": (sleek, ("saloon", "fastback", "hatchback", "saloon", "estate", "sports", "suv"), 0),
    "boxy": (boxy, ("van", "truck", "van", "pickup", "van", "truck", "suv"), 1),
    "road-going": (road_going, _ON_THE_ROAD, 0.5),
    "production": (production, _ON_THE_ROAD, 0),
    "body alone": (body_alone, _ON_THE_ROAD, 0),
    "hollow": (hollow, _OFTEN_HOLLOW, 0),
    "skirted": (skirted, _OFTEN_HOLLOW, 0),
}
FACETS = (900, 5000)


@dataclass(frozen=True)
class Vehicle:
    style: str
    mesh: Mesh  # metres, flow +x, up +z, ground at z = 0
    change: str | None  # the one dimension in which a variant differs from its base shape


def vehicle(number: int, variant: int = 0, changes: dict[str, Any] | None = None) -> Vehicle:
    """Variants 1 and 2 each differ from the base shape in another dimension."""
    style = TURNS[number % len(TURNS)]
    random = np.random.default_rng([2027, number])
    if style == "bluff":
        bluff = random_bluff(random)
        change, bluff = changed_bluff(bluff, variant) if variant else (None, bluff)
        return Vehicle(
            style, build_bluff(replace(bluff, **checked(changes or {}, BluffDesign))), change
        )
    car = random_car(style, random)
    change, car = small_change(car, random, variant) if variant else (None, car)
    mesh = build_car(replace(car, **checked(changes or {}, CarDesign)))
    return Vehicle(style, Mesh(mesh.vertices * car.length, mesh.faces), change)


def finished_vehicle(number: int, finish: str) -> Vehicle:
    """One of a family in `FINISHES`."""
    finished, styles, faceted_share = FINISHES[finish]
    style = styles[number % len(styles)]
    random = np.random.default_rng([2027, number])
    car = finished(random_car(style, random), random)
    mesh = build_car(car)
    triangles = int(np.exp(random.uniform(*np.log(FACETS))))
    if random.random() < faceted_share:
        mesh = symmetrised(decimated(mesh, triangles))  # decimation does not keep the symmetry
    return Vehicle(style, Mesh(mesh.vertices * car.length, mesh.faces), None)
