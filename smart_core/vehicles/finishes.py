"""Families of vehicles that independent random dimensions rarely reach."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from smart_core.vehicles.design import CarDesign, Range

_SLEEK: dict[str, Range] = {
    "nose_radius": (0.035, 0.085),
    "front_corner": (0.06, 0.14),
    "nose_sweep": (0.04, 0.1),
    "windscreen_angle": (23, 33),
    "roof_blend": (0.03, 0.09),
    "crown": (0.008, 0.024),
    "shoulder_radius": (0.02, 0.055),
    "boat_tail": (0.012, 0.05),
    "tail_sweep": (0.015, 0.06),
    "tail_radius": (0.003, 0.045),
    "rear_corner": (0.015, 0.09),
    "diffuser_angle": (3, 13),
    "well_gap": (0.007, 0.012),
}
_BOXY: dict[str, Range] = {
    "width": (0.36, 0.5),
    "height": (0.38, 0.56),
    "clearance": (0.055, 0.11),
    "wheel_radius": (0.07, 0.105),
    "front_axle": (0.15, 0.22),
    "belt": (0.48, 0.68),
    "nose": (0.68, 0.98),
    "cowl": (0.07, 0.27),
    "windscreen_angle": (52, 86),
    "nose_sweep": (0.0, 0.02),
    "nose_rake": (-0.05, 0.25),
    "tumblehome": (0.0, 0.15),
    "side_bulge": (0.0, 0.004),
    "crown": (0.0, 0.006),
    "approach_angle": (0, 6),
    "diffuser_angle": (0, 6),
    "nose_radius": (0.002, 0.016),
    "front_corner": (0.002, 0.02),
    "shoulder_radius": (0.002, 0.016),
}
_ROAD_GOING: dict[str, Range] = {
    "wheel_width": (0.04, 0.075),
    "wheel_inset": (-0.018, 0.016),
    "tyre_shoulder": (0.001, 0.009),
    "well_gap": (-0.002, 0.02),
    "tuck_under": (-0.003, 0.022),
}
_FLUSH_WHEELS: dict[str, Range] = {
    "wheel_inset": (-0.004, 0.012),
    "tyre_shoulder": (0.003, 0.01),
    "well_gap": (0.005, 0.018),
    "tuck_under": (0.0, 0.01),
    "grille": (0.01, 0.08),
    "nose_radius": (0.012, 0.05),
}
_UPRIGHT_BUMPER: dict[str, Range] = {
    "nose_radius": (0.006, 0.03),
    "approach_angle": (0, 3),
    "front_bay": (0.025, 0.08),
}
_FRONT_BAY = (0.035, 0.4)
_EDGES = ("nose_radius", "front_corner", "tail_radius", "rear_corner", "shoulder_radius")


def sleek(design: CarDesign, random: np.random.Generator) -> CarDesign:
    """Rounded, tapered and smooth underneath, as a car leaves the wind tunnel."""
    return replace(
        _redrawn(design, _SLEEK, random),
        wheels=str(random.choice(["wells", "stubs", "none"], p=[0.45, 0.1, 0.45])),
        roughness=design.roughness / 2,
        spoiler=design.spoiler / 2,
        wing=0.0,
        splitter=0.0,
        underbody_parts=0,
    )


def sharpened(design: CarDesign, random: np.random.Generator) -> CarDesign:
    """With flat panels and hard edges, as early and low-polygon CAD has them."""
    keep = random.uniform(0.1, 0.6)
    smaller: dict[str, Any] = {
        name: keep * getattr(design, name) for name in (*_EDGES, "sill_radius", "roof_blend")
    }
    return replace(design, **smaller, roughness=0.0, creases=0)


def boxy(design: CarDesign, random: np.random.Generator) -> CarDesign:
    """Tall and hard-edged on a high chassis, with an upright windscreen behind a bonnet."""
    upright = sharpened(_redrawn(design, _BOXY, random), random)
    return replace(upright, wheels="wells", warp=design.warp / 3)


def road_going(design: CarDesign, random: np.random.Generator) -> CarDesign:
    """With the wheels, wells, floor and trim of a real vehicle, or of an artist's model of one."""
    sometimes = partial(_sometimes, random)
    tall = design.style in ("van", "truck", "bus")
    if not tall and random.random() < 0.5:
        design = _redrawn(design, _SLEEK, random)
    design = _redrawn(design, _ROAD_GOING, random)
    return replace(
        design,
        wheels=str(random.choice(["wells", "empty"], p=[0.9, 0.1])),
        wheel_width=design.wheel_width * min(5.5 / design.length, 1),
        wheel_inset=design.wheel_inset * min(5.5 / design.length, 1),
        tyre_facets=2 * int(sometimes(0.35, 5, 10)),
        rim_depth=sometimes(0.7, 0.003, 0.018),
        spokes=int(sometimes(0.4, 4, 7)),
        well_depth=sometimes(0.5, 0.005, 0.05),
        well_corners=sometimes(0.35, 0.1, 1 if design.height > 0.36 else 0.3),
        panels=int(sometimes(0.75, 1, 8)),
        roof_parts=int(sometimes(0.6 if tall else 0.15, 1, 4)),
        floor_parts=int(sometimes(0.5, 4, 16)),
        roughness=design.roughness / 3,
        warp=design.warp / 2,
        wing=0.0,
    )


def production(design: CarDesign, random: np.random.Generator) -> CarDesign:
    """Road-going, with an open grille, and as tidy as a maker's wind tunnel leaves it."""
    design = _redrawn(road_going(design, random), _FLUSH_WHEELS, random)
    return replace(
        design,
        wheels="wells",
        tyre_facets=0,
        mirror=design.mirror or 1.0,
        panels=design.panels // 3,
        roof_parts=design.roof_parts * (design.height > 0.36),
        floor_parts=design.floor_parts // 2,
        splitter=0.0,
    )


def body_alone(design: CarDesign, random: np.random.Generator) -> CarDesign:
    """A production body whose wheels were left in another file."""
    design = production(design, random)
    return replace(
        design,
        wheels="empty",
        well_depth=random.uniform(0.0, 0.05),
        grille=design.grille * (random.random() < 0.3),
        mirror=design.mirror * (random.random() < 0.6),
    )


def hollow(design: CarDesign, random: np.random.Generator) -> CarDesign:
    """A production vehicle of sheet metal, which is open to the road behind its bumpers."""
    is_tall = design.style in ("suv", "van", "pickup", "truck")
    design = production(design, random)
    if is_tall and random.random() < 0.5:
        design = replace(_redrawn(design, _BOXY, random), nose_radius=random.uniform(0.005, 0.03))
    return replace(
        design,
        clearance=min(design.clearance, design.wheel_radius - 0.01),  # the floor holds the axles
        grille=design.grille * (random.random() < 0.4),
        apron=_sometimes(random, 0.5, 0.008, 0.032),
        front_bay=np.exp(random.uniform(*np.log(_FRONT_BAY))) * (random.random() < 0.9),
        rear_bay=_sometimes(random, 0.35, 0.04, 0.14),
        bull_bar=_sometimes(random, 0.35 if is_tall else 0.1, 0.014, 0.03),
        spare_wheel=_sometimes(random, 0.35 * (design.style == "suv"), 0.025, 0.05),
    )


def skirted(design: CarDesign, random: np.random.Generator) -> CarDesign:
    """Hollow, behind an upright bumper that reaches the floor's level and so leaves suction."""
    design = _redrawn(hollow(design, random), _UPRIGHT_BUMPER, random)
    return replace(
        design,
        air_dam=design.clearance * random.uniform(0.01, 0.6) ** 2,
        grille=design.grille * (random.random() < 0.5),
        bumper=0.0,
        intake=0.0,
    )


def _sometimes(random: np.random.Generator, chance: float, low: float, high: float) -> float:
    return random.uniform(low, high) if random.random() < chance else 0.0


def _redrawn(design: CarDesign, ranges: dict[str, Range], random: np.random.Generator) -> CarDesign:
    drawn: dict[str, Any] = {name: random.uniform(*limits) for name, limits in ranges.items()}
    return replace(design, **drawn)
