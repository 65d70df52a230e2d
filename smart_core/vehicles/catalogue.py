"""Numbered vehicles: the same number always gives the same shape."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from smart_core.geometry.shapes import Mesh
from smart_core.settings import checked
from smart_core.vehicles.bluff import BluffDesign, build_bluff, changed_bluff, random_bluff
from smart_core.vehicles.car import build_car
from smart_core.vehicles.design import CarDesign, random_car, small_change

# The styles take turns. Seventeen turns share no factor with the campaign's cycle.
TURNS = (
    *("fastback", "bluff", "suv", "saloon", "van", "hatchback", "bluff", "sports", "estate"),
    *("truck", "saloon", "bluff", "pickup", "fastback", "bus", "bluff", "hatchback"),
)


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
