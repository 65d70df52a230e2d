"""Numbered vehicles: the same number always gives the same shape."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from smart_core.geometry.clues import with_image
from smart_core.geometry.polydata import decimated, from_polydata, to_polydata
from smart_core.geometry.shapes import Mesh
from smart_core.settings import checked
from smart_core.vehicles.bluff import BluffDesign, build_bluff, changed_bluff, random_bluff
from smart_core.vehicles.car import build_car
from smart_core.vehicles.design import CarDesign, random_car, sharpened, small_change

# The styles take turns. Seventeen turns share no factor with the campaign's cycle.
TURNS = (
    *("fastback", "bluff", "suv", "saloon", "van", "hatchback", "bluff", "sports", "estate"),
    *("truck", "saloon", "bluff", "pickup", "fastback", "bus", "bluff", "hatchback"),
)
FACETED_TURNS = ("van", "truck", "suv", "saloon", "van", "truck", "hatchback")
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


def faceted_vehicle(number: int) -> Vehicle:
    """A hard-edged vehicle of few triangles. Air separates from its edges."""
    style = FACETED_TURNS[number % len(FACETED_TURNS)]
    random = np.random.default_rng([2027, number])
    car = sharpened(random_car(style, random), random)
    triangles = int(np.exp(random.uniform(*np.log(FACETS))))
    # Decimation does not keep the symmetry, so one side serves for both.
    whole = to_polydata(decimated(build_car(car), triangles))
    half = whole.clip("y", origin=(0, 0, 0), invert=False)
    mesh = with_image(from_polydata(half.triangulate()), 1, 0.0)
    return Vehicle(style, Mesh(mesh.vertices * car.length, mesh.faces), None)
