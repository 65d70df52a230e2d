"""Wheels and their wells."""

import numpy as np

from smart_core.vehicles.design import CarDesign
from smart_core.vehicles.solids import Field, Grid, bell, intersect, subtract, unite

TYRE_SQUASH = 0.004
RIM_SHARE = 0.68  # of the wheel's radius


def with_wheels(solid: Field, design: CarDesign, grid: Grid) -> Field:
    """The grid's z is measured from the road."""
    if design.wheels == "none":
        return solid
    radius = design.wheel_radius
    outer = design.width / 2 + 0.6 * design.flare - design.wheel_inset
    inner = outer - design.wheel_width
    along = np.minimum(np.abs(grid.x - design.front_axle), np.abs(grid.x - design.rear_axle))
    above = grid.z - radius + TYRE_SQUASH
    radial, angle = np.hypot(along, above), np.arctan2(along, -above)
    dish = 0.005 * bell((radial / (0.6 * radius)) ** 2, 1)
    tread = radial * np.cos(_off_ray(angle, design.tyre_facets)) - radius
    tyre = intersect(tread, np.maximum(grid.y - outer + dish, inner - grid.y), design.tyre_shoulder)
    if design.rim_depth:
        tyre = subtract(tyre, _rim_hollow(design, radial, angle, outer - grid.y), 0.002)
    if design.wheels == "stubs":
        return unite(solid, tyre, 0.02)
    # A square well runs straight down from the axle, and has corners above it.
    square = np.maximum(along, above)
    arch = radial + design.well_corners * (square - radial) - radius - design.well_gap
    back = inner - design.well_gap - design.well_depth
    body = subtract(solid, intersect(arch, back - grid.y, 0.005), 0.003)
    if design.wheels == "empty":
        return body
    axle = np.maximum(radial - 0.014, grid.y - inner - 0.01)
    return np.minimum(body, np.minimum(tyre, axle))


def _off_ray(angle: Field, rays: int) -> Field:
    """The angle to the nearest of some evenly spread rays; zero without any."""
    if not rays:
        return np.zeros_like(angle)
    return np.abs((angle + np.pi / rays) % (2 * np.pi / rays) - np.pi / rays)


def _rim_hollow(design: CarDesign, radial: Field, angle: Field, depth: Field) -> Field:
    """A recess in the wheel's face and, between any spokes, holes right through."""
    rim = radial - RIM_SHARE * design.wheel_radius
    recess = np.maximum(rim, depth - design.rim_depth)
    if not design.spokes:
        return recess
    spokes = np.minimum(radial * np.sin(_off_ray(angle, design.spokes)) - 0.006, radial - 0.017)
    spokes = np.maximum(spokes, np.minimum(depth - design.rim_depth - 0.014, radial - 0.017))
    return np.minimum(recess, np.maximum(rim, -spokes))
