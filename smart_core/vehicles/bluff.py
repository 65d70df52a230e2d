"""Ahmed-like bluff bodies, with exact edges. Dimensions are in metres and angles in degrees."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import ConvexHull

from smart_core.geometry.shapes import MIRROR, Mesh


@dataclass(frozen=True)
class BluffDesign:
    """The defaults are Ahmed's own body with a 25° slant."""

    length: float = 1.044
    height: float = 0.288
    width: float = 0.389
    nose_radius: float = 0.1
    slant_length: float = 0.2012
    slant_height: float = 0.0938
    clearance: float = 0.05
    diffuser_angle: float = 0.0
    boat_tail_angle: float = 0.0
    edge_radius: float = 0.0  # of the four long edges


def random_bluff(random: np.random.Generator) -> BluffDesign:
    """Six in ten lie in AhmedML's family, a little beyond its range; the rest add to it."""
    height = random.uniform(0.24, 0.325)
    slant_length = random.uniform(0.07, 0.255)
    steepest = min(70.0, math.degrees(math.atan(0.86 * height / slant_length)))
    design = BluffDesign(
        length=random.uniform(0.78, 1.22),
        height=height,
        width=random.uniform(0.29, 0.51),
        nose_radius=random.uniform(0.075, min(0.125, 0.49 * height)),
        slant_length=slant_length,
        slant_height=slant_length * math.tan(math.radians(random.uniform(3, steepest))),
    )
    if random.random() < 0.6:
        return design
    return replace(
        design,
        nose_radius=design.nose_radius * random.uniform(0.45, 1),
        slant_height=min(design.slant_height, 0.6 * height),
        clearance=random.uniform(0.03, 0.08),
        diffuser_angle=random.choice([0, random.uniform(2, 12)]),
        boat_tail_angle=random.choice([0, random.uniform(3, 14)]),
        edge_radius=random.choice([0, random.uniform(0.01, 0.04)]),
    )


def changed_bluff(design: BluffDesign, variant: int) -> tuple[str, BluffDesign]:
    """The design with one dimension changed, and that dimension's name."""
    if variant > 1:
        return "boat_tail_angle", replace(
            design, boat_tail_angle=0 if design.boat_tail_angle else 7
        )
    step = 0.03 if design.slant_height < 0.06 else -0.03
    return "slant_height", replace(design, slant_height=design.slant_height + step)


def build_bluff(design: BluffDesign) -> Mesh:
    """The body is convex, so it is the hull of its cross-sections."""
    radius, taper_start = design.nose_radius, design.length - design.slant_length
    stations = [*(radius * (1 - np.cos(np.linspace(0, np.pi / 2, 25)))), taper_start, design.length]
    corner = np.linspace(0, np.pi / 2, 9)
    points = []
    for x in stations:
        inset = radius - math.sqrt(max(radius**2 - max(radius - x, 0) ** 2, 0))
        run = max(x - taper_start, 0)
        side = design.width / 2 - inset - run * math.tan(math.radians(design.boat_tail_angle))
        floor = design.clearance + inset + run * math.tan(math.radians(design.diffuser_angle))
        roof = design.clearance + design.height - inset
        roof -= run * design.slant_height / design.slant_length
        edge = min(design.edge_radius, (roof - floor) / 2)
        y, dz = side - edge * (1 - np.cos(corner)), edge * (1 - np.sin(corner))
        points += [np.column_stack(np.broadcast_arrays(x, y, z)) for z in (roof - dz, floor + dz)]
    half = np.concatenate(points)
    vertices = np.unique(np.concatenate([half, half * MIRROR]), axis=0)
    hull = ConvexHull(vertices)
    a, b, c = vertices[hull.simplices].transpose(1, 0, 2)
    outward = np.einsum("ij,ij->i", np.cross(b - a, c - a), hull.equations[:, :3]) > 0
    return Mesh(vertices, np.where(outward[:, None], hull.simplices, hull.simplices[:, ::-1]))
