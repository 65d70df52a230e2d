"""Vehicles at the two ends of the drag range, which independent random dimensions rarely reach."""

from dataclasses import replace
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


def _redrawn(design: CarDesign, ranges: dict[str, Range], random: np.random.Generator) -> CarDesign:
    drawn: dict[str, Any] = {name: random.uniform(*limits) for name, limits in ranges.items()}
    return replace(design, **drawn)
