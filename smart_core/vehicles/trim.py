"""The small parts that a real vehicle carries, and that a styling model leaves off."""

import numpy as np

from smart_core.vehicles.design import CarDesign
from smart_core.vehicles.solids import Field, Grid, intersect, subtract, unite


def with_trim(solid: Field, design: CarDesign, grid: Grid, random: np.random.Generator) -> Field:
    for _ in range(design.panels):
        solid = _with_panel(solid, design, grid, random)
    for _ in range(design.roof_parts):
        solid = _with_roof_part(solid, design, grid, random)
    for _ in range(design.floor_parts):
        solid = _with_floor_part(solid, design, grid, random)
    return _with_grille(solid, design, grid, random) if design.grille else solid


def _with_grille(solid: Field, design: CarDesign, grid: Grid, random: np.random.Generator) -> Field:
    """Slots in the nose, and a blind hollow behind them."""
    draw = random.uniform
    low = design.clearance + draw(0.012, 0.03)
    high = max(draw(0.8, 1) * design.nose * design.belt * design.height, low + 0.04)
    centre, half = (0, 0, (low + high) / 2), (0.02 + design.grille, draw(0.2, 0.36) * design.width)
    hollow = grid.box(centre, (*half, (high - low) / 2), 0.004)
    pitch = draw(0.013, 0.024)
    slots = np.abs(grid.z % pitch - pitch / 2) - (pitch - 0.006) / 2
    if random.random() < 0.5:
        slots = np.maximum(slots, np.abs(grid.y % (2 * pitch) - pitch) - pitch + 0.003)
    # The slots stop short of the bonnet, the floor and the wings.
    slots = np.maximum(slots, np.maximum(hollow + 0.004, grid.x - 0.05))
    return subtract(solid, np.maximum(hollow, np.minimum(slots, solid + draw(0.007, 0.025))))


def _with_panel(solid: Field, design: CarDesign, grid: Grid, random: np.random.Generator) -> Field:
    """A patch of the skin set in or out: a grille, lamp, bumper, window or step."""
    half_width, draw = design.width / 2, random.uniform
    level = draw(design.clearance + 0.015, 0.85 * design.height)
    centre: tuple[float, ...]
    if random.random() < 0.35:
        centre, half = (draw(0.25, 0.8), half_width, level), (draw(0.04, 0.25), 0.07)
    else:
        end = random.choice([0.0, 1.0], p=[0.7, 0.3])
        level = min(level, draw(design.clearance + 0.015, design.belt * design.height))
        centre = (end, random.choice([0, 0.7]) * half_width, level)
        half = (draw(0.07, 0.13), draw(0.2, 1.1) * half_width)
    patch = grid.box(centre, (*half, draw(0.008, 0.03)), 0.006)
    relief = draw(0.003, 0.013)
    if random.random() < 0.6:
        return subtract(solid, np.maximum(patch, -solid - relief))
    return unite(solid, np.maximum(patch, solid - relief))


def _with_roof_part(
    solid: Field, design: CarDesign, grid: Grid, random: np.random.Generator
) -> Field:
    """A rail, light bar, sign or cooler."""
    half_width, draw = design.width / 2, random.uniform
    station = draw(design.cowl + 0.15, max(design.roof_end - 0.08, design.cowl + 0.16))
    if random.random() < 0.35:
        side, half = 0.55 * half_width, (draw(0.08, 0.16), 0.007)
    else:
        side, half = 0.0, (draw(0.015, 0.09), draw(0.25, 0.7) * half_width)
    column = solid[np.abs(grid.x - station).argmin(), np.abs(grid.y - side).argmin()]
    roof = float(grid.z.ravel()[column < 0].max())
    part = grid.box((station, side, roof), (*half, 0.04), 0.003)
    return unite(solid, intersect(part, solid - draw(0.008, 0.028), draw(0.002, 0.008)))


def _with_floor_part(
    solid: Field, design: CarDesign, grid: Grid, random: np.random.Generator
) -> Field:
    """A pipe or rail along the floor, a member across it, or a hollow in it."""
    side, draw = 0.38 * design.width, random.uniform
    short, reach = draw(0.007, 0.03), draw(0.2, 1)
    half = (0.25 * reach, short) if random.random() < 0.5 else (short, reach * side)
    centre = (draw(0.1 + half[0], 0.88 - half[0]), draw(0, side - half[1]), design.clearance)
    if random.random() < 0.5:
        return subtract(solid, grid.box(centre, (*half, draw(0.008, 0.035)), 0.005))
    centre = (*centre[:2], design.clearance + 0.02)
    return unite(solid, grid.box(centre, (*half, 0.02 + draw(0.1, 0.45) * design.clearance), 0.005))
