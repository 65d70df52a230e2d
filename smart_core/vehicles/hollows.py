"""Bodywork of sheet, and parts that stand off it.

A hollow that opens to the road takes the underbody's suction, though it lies just behind the nose.
"""

import numpy as np

from smart_core.vehicles.design import CarDesign
from smart_core.vehicles.solids import Field, Grid, intersect, subtract, unite

WALL = 0.0075  # the thinnest that the grid keeps whole
ABOVE_FLOOR = 0.04


def with_hollows(solid: Field, design: CarDesign, grid: Grid, random: np.random.Generator) -> Field:
    bare, bumper_top = solid, design.clearance + random.uniform(0.035, 0.09)
    if design.apron:
        solid = _with_apron(solid, design, grid, bumper_top)
    if design.air_dam:
        solid = unite(solid, _air_dam(solid, design, grid))
    if design.front_bay:
        tallest = design.belt * design.height
        top = bumper_top if random.random() < 0.3 else random.uniform(0.7, 1.1) * tallest
        solid = subtract(solid, _front_bay(solid, design, grid, top, random))
    if design.rear_bay:
        region = np.maximum(1 - design.rear_bay - grid.x, grid.z - bumper_top - 0.02)
        solid = subtract(solid, np.maximum(region, _within_walls(solid, design, grid)))
    if design.bull_bar:
        solid = unite(solid, _bull_bar(bare, design, grid, random))
    if design.spare_wheel:
        level = design.clearance + design.wheel_radius + random.uniform(0.03, 0.08)
        tread = np.hypot(grid.y, grid.z - level) - design.wheel_radius
        tyre = intersect(tread, np.abs(grid.x - 0.98) - 0.02 - design.spare_wheel, 0.01)
        solid = unite(solid, tyre)
    return solid


def _with_apron(solid: Field, design: CarDesign, grid: Grid, top: float) -> Field:
    band = np.maximum(np.maximum(grid.z - top, design.clearance - grid.z), grid.x - 0.1)
    # Only forwards, so that the car keeps its width.
    ahead = np.roll(solid, -round(design.apron / grid.spacing), axis=0)
    return unite(solid, intersect(ahead, band, 0.005))


def _air_dam(solid: Field, design: CarDesign, grid: Grid) -> Field:
    wall = np.abs(_within_walls(solid, design, grid) - WALL / 2) - WALL / 2
    below = np.maximum(
        design.clearance - design.air_dam - grid.z, grid.z - design.clearance - ABOVE_FLOOR
    )
    return np.maximum(wall, np.maximum(below, grid.x - design.front_axle))


def _front_bay(
    solid: Field, design: CarDesign, grid: Grid, top: float, random: np.random.Generator
) -> Field:
    draw, end = random.uniform, design.front_bay - design.apron
    bulkhead = end + design.nose_sweep * (2 * grid.y / design.width) ** 2.6
    region = np.maximum(grid.x - bulkhead, grid.z - top + WALL)
    bay = np.maximum(region, _within_walls(solid, design, grid))
    if end > 0.1 and random.random() < 0.3:
        tray_end = draw(0.3, 0.7) * end
        bay = subtract(bay, np.maximum(grid.x - tray_end, grid.z - design.clearance - 0.025))
    # The engine also holds the front axle.
    start = design.front_axle - draw(0.03, 0.1)
    low, high = design.wheel_radius - 0.02, design.wheel_radius + draw(0.02, 0.1)
    half = (0.4, draw(0.02, 0.09), (high - low) / 2)
    return subtract(bay, grid.box((start + 0.4, 0, (low + high) / 2), half, 0.008))


def _within_walls(solid: Field, design: CarDesign, grid: Grid) -> Field:
    """The inside, less its walls, which run straight down through the floor."""
    levels = grid.z.ravel()
    lowest = np.abs(levels - design.clearance - ABOVE_FLOOR).argmin()
    return solid[..., np.arange(len(levels)).clip(min=lowest)] + WALL


def _bull_bar(solid: Field, design: CarDesign, grid: Grid, random: np.random.Generator) -> Field:
    """Rails that follow the nose at a distance, on uprights that reach back into it."""
    draw, radius = random.uniform, random.uniform(0.004, 0.008)
    low = design.clearance + draw(0.015, 0.04)
    high = max(draw(0.7, 1.1) * design.nose * design.belt * design.height, low + 0.03)
    reach = draw(0.5, 0.9) * design.width / 2
    section = solid[..., [np.abs(grid.z - (low + high) / 2).argmin()]]
    off_nose = np.maximum(np.abs(section - design.bull_bar), grid.x - 0.12)
    heights = np.linspace(low, high, random.integers(1, 5), dtype=np.float32)
    off_rail = np.abs(grid.z[..., None] - heights).min(axis=-1)
    rails = np.maximum(np.hypot(off_nose, off_rail) - radius, grid.y - reach)
    post = np.abs(grid.y - draw(0.4, 0.9) * reach)
    posts = np.maximum(np.hypot(off_nose, post), np.maximum(low - grid.z, grid.z - high)) - radius
    stays = np.maximum(np.hypot(post, grid.z - low) - radius, section - design.bull_bar)
    return np.minimum(np.minimum(rails, posts), np.maximum(stays, grid.x - 0.07))
