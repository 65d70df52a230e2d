"""The dimensions of a road vehicle, and how they are drawn at random for each body style.

Lengths are fractions of the vehicle's length and angles are in degrees. Heights in the body are
measured at its design ride height, which `lift` then changes.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np


@dataclass(frozen=True)
class CarDesign:
    style: str
    detail_seed: int  # for bumps, warps, creases and underbody parts
    length: float  # metres
    width: float
    height: float
    clearance: float
    wheel_radius: float
    front_axle: float
    rear_axle: float
    belt: float  # height of the bonnet's rear edge, as a share of the height
    nose: float  # height of the bonnet's front edge, as a share of the belt
    deck: float  # height of the boot lid or bed, as a share of the belt
    cowl: float  # where the windscreen starts
    windscreen_angle: float
    roof_end: float
    backlight_angle: float
    roof_drop: float
    roof_blend: float
    crown: float
    tumblehome: float
    cabin_inset: float
    side_bulge: float
    nose_sweep: float
    nose_rake: float
    nose_radius: float
    front_corner: float
    tail_sweep: float
    tail_rake: float
    tail_radius: float
    rear_corner: float
    boat_tail: float
    shoulder_radius: float
    sill_radius: float
    approach_angle: float
    diffuser_angle: float
    diffuser_length: float
    wheels: str  # wells, empty (wells), stubs (faired into the body) or none
    wheel_width: float
    wheel_inset: float
    well_gap: float
    flare: float
    bumper: float
    intake: float
    mirror: float
    spoiler: float
    wing: float  # height above the tail
    wing_angle: float
    splitter: float
    cargo_box: float  # how far it stands above the cab
    underbody_parts: int
    creases: int
    roughness: float
    warp: float
    lift: float = 0.0
    tuck_under: float = 0.0  # how far the sills lie inside the waist
    tyre_shoulder: float = 0.01
    tyre_facets: int = 0  # round the tread; none is round
    rim_depth: float = 0.0
    spokes: int = 0
    well_depth: float = 0.0  # beyond the gap behind the tyre
    well_corners: float = 0.0  # from a round arch at 0 to a square one at 1
    grille: float = 0.0  # the depth of the hollow behind it
    panels: int = 0
    roof_parts: int = 0
    floor_parts: int = 0
    apron: float = 0.0  # how far the front bumper stands out
    air_dam: float = 0.0  # how far it hangs below the floor
    front_bay: float = 0.0  # the depths of hollows that open to the road
    rear_bay: float = 0.0
    bull_bar: float = 0.0  # its distance from the nose
    spare_wheel: float = 0.0  # how far it stands out of the tail


Range = tuple[float, float]

_COMMON: dict[str, Range] = {
    "length": (4.2, 5.0),
    "width": (0.36, 0.42),
    "height": (0.275, 0.33),
    "clearance": (0.022, 0.045),
    "wheel_radius": (0.064, 0.076),
    "front_axle": (0.17, 0.21),
    "rear_axle": (0.76, 0.81),
    "belt": (0.6, 0.7),
    "nose": (0.62, 0.88),
    "deck": (0.98, 1.12),
    "cowl": (0.2, 0.32),
    "windscreen_angle": (23, 40),
    "roof_end": (0.66, 0.75),
    "backlight_angle": (20, 40),
    "roof_drop": (0.005, 0.03),
    "roof_blend": (0.01, 0.07),
    "crown": (0.003, 0.022),
    "tumblehome": (0.2, 0.6),
    "cabin_inset": (0.002, 0.022),
    "side_bulge": (0.002, 0.016),
    "nose_sweep": (0.015, 0.09),
    "nose_rake": (-0.1, 0.4),
    "nose_radius": (0.015, 0.075),
    "front_corner": (0.025, 0.1),
    "tail_sweep": (0.0, 0.05),
    "tail_rake": (-0.15, 0.35),
    "tail_radius": (0.002, 0.03),
    "rear_corner": (0.005, 0.07),
    "boat_tail": (0.0, 0.04),
    "shoulder_radius": (0.012, 0.045),
    "sill_radius": (0.003, 0.03),
    "approach_angle": (0, 10),
    "diffuser_angle": (0, 15),
    "diffuser_length": (0.1, 0.26),
    "wheel_width": (0.04, 0.06),
    "wheel_inset": (-0.003, 0.012),
    "well_gap": (0.007, 0.018),
    "wing_angle": (2, 18),
}
_UPRIGHT_TAIL: dict[str, Range] = {"tail_rake": (-0.05, 0.15), "roof_drop": (0.0, 0.025)}
_BOXY = _UPRIGHT_TAIL | {
    "tumblehome": (0.0, 0.22),
    "cabin_inset": (0.0, 0.008),
    "nose_sweep": (0.0, 0.05),
    "tail_sweep": (0.0, 0.015),
    "boat_tail": (0.0, 0.015),
    "crown": (0.0, 0.012),
    "side_bulge": (0.0, 0.008),
    "shoulder_radius": (0.004, 0.035),
    "rear_corner": (0.003, 0.03),
    "roof_blend": (0.003, 0.04),
    "roof_drop": (0.0, 0.008),
}
_SQUARE_BACK: dict[str, Range] = {"roof_end": (0.97, 1.02), "backlight_angle": (72, 88)}

STYLES: dict[str, dict[str, Range]] = {
    "saloon": {},
    "fastback": {"roof_end": (0.58, 0.7), "backlight_angle": (10, 21), "roof_drop": (0.005, 0.02)},
    "estate": _UPRIGHT_TAIL | {"roof_end": (0.88, 0.96), "backlight_angle": (38, 70)},
    "hatchback": {
        "length": (3.5, 4.4),
        "width": (0.4, 0.47),
        "height": (0.33, 0.42),
        "wheel_radius": (0.072, 0.082),
        "rear_axle": (0.81, 0.86),
        "cowl": (0.15, 0.27),
        "roof_end": (0.78, 0.93),
        "backlight_angle": (25, 62),
    },
    "suv": _UPRIGHT_TAIL
    | {
        "width": (0.38, 0.45),
        "height": (0.34, 0.43),
        "clearance": (0.04, 0.068),
        "wheel_radius": (0.074, 0.088),
        "nose": (0.78, 0.95),
        "windscreen_angle": (28, 58),
        "roof_end": (0.82, 0.97),
        "backlight_angle": (28, 78),
        "tumblehome": (0.12, 0.42),
    },
    "van": _BOXY
    | _SQUARE_BACK
    | {
        "length": (4.4, 6.2),
        "width": (0.33, 0.5),
        "height": (0.37, 0.54),
        "clearance": (0.035, 0.08),
        "belt": (0.45, 0.6),
        "cowl": (0.06, 0.22),
        "windscreen_angle": (33, 65),
        "nose_radius": (0.005, 0.06),
        "front_corner": (0.008, 0.08),
    },
    "pickup": _BOXY
    | {
        "length": (5.0, 6.0),
        "width": (0.33, 0.39),
        "height": (0.32, 0.37),
        "clearance": (0.042, 0.065),
        "belt": (0.64, 0.72),
        "nose": (0.82, 0.96),
        "deck": (0.98, 1.06),
        "windscreen_angle": (32, 55),
        "roof_end": (0.54, 0.68),
        "backlight_angle": (70, 86),
        "tumblehome": (0.15, 0.4),
    },
    "sports": {
        "length": (3.9, 4.7),
        "width": (0.4, 0.47),
        "height": (0.235, 0.29),
        "clearance": (0.018, 0.03),
        "belt": (0.64, 0.73),
        "nose": (0.42, 0.7),
        "cowl": (0.18, 0.38),
        "windscreen_angle": (20, 32),
        "roof_end": (0.58, 0.7),
        "backlight_angle": (11, 26),
        "tumblehome": (0.4, 0.9),
        "cabin_inset": (0.012, 0.04),
        "nose_sweep": (0.04, 0.11),
    },
    "truck": _BOXY
    | _SQUARE_BACK
    | {
        "length": (4.8, 8.0),
        "width": (0.3, 0.52),
        "height": (0.33, 0.46),
        "clearance": (0.045, 0.09),
        "wheel_radius": (0.06, 0.09),
        "belt": (0.52, 0.68),
        "nose": (0.8, 0.98),
        "cowl": (0.01, 0.2),
        "windscreen_angle": (48, 82),
        "nose_radius": (0.003, 0.04),
        "front_corner": (0.004, 0.05),
    },
    "bus": _BOXY
    | _SQUARE_BACK
    | {
        "length": (8.0, 13.0),
        "width": (0.2, 0.3),
        "height": (0.25, 0.35),
        "clearance": (0.022, 0.038),
        "wheel_radius": (0.04, 0.052),
        "wheel_width": (0.028, 0.04),
        "belt": (0.35, 0.5),
        "nose": (0.95, 1.0),
        "cowl": (0.0, 0.01),
        "windscreen_angle": (68, 86),
        "nose_sweep": (0.003, 0.025),
        "nose_radius": (0.005, 0.02),
        "front_corner": (0.012, 0.04),
        "tumblehome": (0.0, 0.08),
    },
}


def random_car(style: str, random: np.random.Generator) -> CarDesign:
    def sometimes(chance: float, low: float, high: float) -> float:
        size = random.uniform(low, high)
        return size if random.random() < chance else 0.0

    heavy = style in ("van", "pickup", "truck", "bus")
    sporty = {"sports": 0.45, "fastback": 0.2, "saloon": 0.12, "hatchback": 0.1}.get(style, 0.0)
    drawn: dict[str, Any] = {
        name: random.uniform(*limits) for name, limits in (_COMMON | STYLES[style]).items()
    }
    return CarDesign(
        style=style,
        detail_seed=int(random.integers(2**31)),
        wheels=str(random.choice(["wells", "stubs", "none"], p=[0.6, 0.15, 0.25])),
        flare=sometimes(0.65, 0.002, 0.012),
        bumper=sometimes(0.7, 0.003, 0.026 if heavy else 0.014),
        intake=sometimes(0.5, 0.004, 0.016),
        mirror=sometimes(0.65, 0.8, 1.5 if heavy else 1.2),
        spoiler=sometimes(0.1 if heavy else 0.35, 0.008, 0.024),
        wing=sometimes(sporty, 0.028, 0.06),
        splitter=sometimes(sporty, 0.005, 0.02),
        cargo_box=sometimes({"truck": 0.7, "van": 0.1}.get(style, 0.0), 0.01, 0.12),
        underbody_parts=int(sometimes(0.7 if heavy else 0.3, 1, 6)),
        creases=int(sometimes(0.75, 1, 6)),
        roughness=sometimes(0.75, 0.1, 1.0),
        warp=sometimes(0.85, 0.001, 0.009),
        **drawn,
    )


def small_change(
    design: CarDesign, random: np.random.Generator, variant: int
) -> tuple[str, CarDesign]:
    """The design with one dimension changed, and that dimension's name."""

    def towards_far_end(name: str, step: float) -> float:
        low, high = (_COMMON | STYLES[design.style])[name]
        value: float = getattr(design, name)
        return value + (step if value < (low + high) / 2 else -step)

    changes: dict[str, Any] = {
        "spoiler": 0.0 if design.spoiler else random.uniform(0.012, 0.026),
        "wing": 0.0 if design.wing else random.uniform(0.03, 0.055),
        "mirror": 0.0 if design.mirror else 1.2,
        "lift": random.uniform(0.008, 0.018),
        "diffuser_angle": towards_far_end("diffuser_angle", 7),
        "boat_tail": max(towards_far_end("boat_tail", 0.025), 0),
        "roof_drop": design.roof_drop + 0.02,
        "front_corner": design.front_corner + 0.04,
    }
    for _ in range(variant):
        name = str(random.choice(list(changes)))
        value = changes.pop(name)
    return name, replace(design, **{name: value})
