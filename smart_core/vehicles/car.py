"""Building a road vehicle's surface from its design."""

import math

import numpy as np

from smart_core.geometry.shapes import Mesh
from smart_core.vehicles.design import CarDesign
from smart_core.vehicles.hollows import with_hollows
from smart_core.vehicles.solids import Field, Grid, bell, intersect, ramp, subtract, unite
from smart_core.vehicles.trim import with_trim
from smart_core.vehicles.wheels import with_wheels

SPACING = 0.004
# Correlation length and height at full roughness.
BUMPS = ((0.018, 0.0008), (0.035, 0.0018), (0.08, 0.004))


def build_car(design: CarDesign, spacing: float = SPACING) -> Mesh:
    return _Car(design, spacing).mesh()


def _slope(degrees: float) -> float:
    return math.tan(math.radians(degrees))


class _Car:
    def __init__(self, design: CarDesign, spacing: float) -> None:
        self.design = design
        self.half_width = design.width / 2
        self.belt = design.belt * design.height
        top = design.height + design.cargo_box + design.wing + design.lift + 0.05
        self.grid = Grid(self.half_width + 0.08, top, spacing)
        # The body rides on its springs; wheels use the grid as it is.
        self.road_z = self.grid.z
        self.grid.z = self.grid.z - design.lift
        self.x, self.y, self.z = self.grid.x, self.grid.y, self.grid.z
        self.across = np.minimum(self.y / self.half_width, 1.3) ** 2

    def mesh(self) -> Mesh:
        design = self.design
        solid = self._shell()
        random = self._random(0)
        for length, height in BUMPS:
            scale = design.roughness * height * random.uniform(0, 1.4)
            solid = solid + scale * self.grid.noise(random, length)
        for add_parts in (self._bed, self._underbody, self._tail_parts, self._mirrors):
            solid = add_parts(solid)
        solid = with_trim(solid, design, self.grid, self._random(5))
        solid = with_hollows(solid, design, self.grid, self._random(6))
        self.grid.z = self.road_z
        return self._warped(self.grid.surface(with_wheels(solid, design, self.grid)))

    def _random(self, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.design.detail_seed, stream])

    def _shell(self) -> Field:
        design, x = self.design, self.x
        side = self.y - self._side_line()
        aft = np.clip(x * 2 - 0.5, 0, 1)
        shoulder = design.shoulder_radius
        lower = intersect(side, self.z - self._bonnet_and_deck(), shoulder)
        cabin_side = side + design.cabin_inset + design.tumblehome * ramp(self.z - self.belt, 0.02)
        upper = intersect(cabin_side, self._roof(), shoulder)
        solid = unite(lower, upper, 0.008)
        if design.cargo_box:
            start, top = min(design.cowl + 0.24, 0.4), design.height + design.cargo_box
            centre = (start + 0.5, 0, (top + self.belt / 2) / 2)
            half = (0.5, self.half_width + 0.008, (top - self.belt / 2) / 2)
            solid = unite(solid, self.grid.box(centre, half, shoulder / 2))
        # Each end's edge is rounded by one radius in plan and by another in profile.
        plan = bell(np.minimum(side, 0), 0.06)
        front_radius = design.nose_radius + (design.front_corner - design.nose_radius) * plan
        rear_radius = design.tail_radius + (design.rear_corner - design.tail_radius) * plan
        ends = np.maximum(self._nose_line() - x, x - self._tail_line())
        solid = intersect(solid, ends, front_radius * (1 - aft) + rear_radius * aft)
        return intersect(solid, self._floor() - self.z, design.sill_radius)

    def _side_line(self) -> Field:
        design, x, z = self.design, self.x, self.z
        waist = (self.belt + design.clearance) / 2
        bulge = np.minimum(((z - waist) / (self.belt - waist)) ** 2, 1.5)
        line = self.half_width - design.side_bulge * bulge
        line = line - design.tuck_under * bell(np.maximum(z - design.clearance, 0), 0.04)
        line = line - design.boat_tail * (ramp(x - 0.65, 0.05) / 0.35) ** 2
        line = line - 0.25 * design.nose_sweep * (ramp(0.3 - x, 0.05) / 0.3) ** 2
        for axle in (design.front_axle, design.rear_axle):
            beyond_tyre = np.hypot(x - axle, z - design.wheel_radius) - design.wheel_radius
            line = line + design.flare * bell(np.maximum(beyond_tyre - 0.012, 0), 0.02)
        random = self._random(1)
        for _ in range(design.creases):
            level = random.uniform(0.25, 1.05) * self.belt + random.uniform(-0.03, 0.07) * (x - 0.5)
            ridge = np.exp(-np.abs(z - level) / random.uniform(0.005, 0.02))
            extent = bell(x - random.uniform(0.3, 0.7), random.uniform(0.2, 0.6))
            line = line + random.uniform(-0.006, 0.006) * ridge * extent
        return line

    def _bonnet_and_deck(self) -> Field:
        design, x = self.design, self.x
        forward = np.clip(1 - x / max(design.cowl + 0.08, 0.1), 0, 1.2)
        line = self.belt * (1 - (1 - design.nose) * (0.35 * forward + 0.65 * forward**2.5))
        line = line + self.belt * (design.deck - 1) * np.clip((x - 0.35) / 0.5, 0, 1)
        line = line - design.crown * self.across
        if design.wheels == "wells":
            wing_top = 2 * design.wheel_radius + design.well_gap + 0.014
            for axle in (design.front_axle, design.rear_axle):
                hump = bell(x - axle, 0.13) * bell(self.y - self.half_width, 0.1)
                line = line + ramp(wing_top - line, 0.005) * hump
        return line

    def _roof(self) -> Field:
        """Distance to the windscreen, roof and backlight."""
        design, x, z = self.design, self.x, self.z

        def pane(run: Field, foot: float, degrees: float) -> Field:
            angle = math.radians(degrees)
            return (z - foot + design.crown * self.across) * math.cos(angle) - run * math.sin(angle)

        sweep = 0.7 * design.nose_sweep * self.across
        windscreen = pane(x - design.cowl - sweep, self.belt, design.windscreen_angle)
        header = design.cowl + (design.height - self.belt) / _slope(design.windscreen_angle)
        crest = header + 0.3 * max(design.roof_end - header, 0)
        fall = design.roof_drop * ((x - crest) / max(design.roof_end - crest, 0.15)) ** 2
        roof = z - design.height + fall + design.crown * self.across
        run = design.roof_end - x - design.tail_sweep * self.across
        backlight = pane(run, design.height - design.roof_drop, design.backlight_angle)
        # A steep backlight meets the roof at an edge, as it does on real square backs.
        rear_blend = design.roof_blend * (1 if design.backlight_angle < 40 else 0.25)
        front = ramp(windscreen - roof, 0.5 * design.roof_blend) + roof
        return ramp(backlight - front, 0.5 * rear_blend) + front

    def _nose_line(self) -> Field:
        design, z = self.design, self.z
        level = design.clearance + 0.35 * (design.nose * self.belt - design.clearance)
        above = np.minimum(ramp(z - level, 0.02), self.belt - level)
        line = design.nose_sweep * self.across**1.3 + design.nose_rake * (above - 0.02)
        line = line + design.bumper * (1 - bell(((z - level) / 0.022) ** 2, 1))
        opening = bell(((z - level - 0.04) / 0.018) ** 2, 1) * bell(self.across**2, 0.1)
        return line + design.intake * opening

    def _tail_line(self) -> Field:
        design, z = self.design, self.z
        level = design.clearance + 0.4 * (self.belt - design.clearance)
        above = np.minimum(ramp(z - level, 0.02), 0.2)
        line = 1 - design.tail_sweep * self.across**1.3 - design.tail_rake * (above - 0.02)
        return line - 0.8 * design.bumper * (1 - bell(((z - level) / 0.025) ** 2, 1))

    def _floor(self) -> Field:
        design, x = self.design, self.x
        approach = _slope(design.approach_angle) * ramp(0.12 - x, 0.03)
        diffuser = _slope(design.diffuser_angle) * ramp(x - 1 + design.diffuser_length, 0.02)
        return design.clearance + approach + diffuser

    def _bed(self, solid: Field) -> Field:
        design = self.design
        if design.style != "pickup" or self._random(2).random() < 0.25:
            return solid
        start, end = design.roof_end + 0.05, 0.945
        floor = max(0.65 * self.belt, 2 * design.wheel_radius + 0.02)
        half = ((end - start) / 2, self.half_width - 0.038, 0.3)
        return subtract(solid, self.grid.box(((start + end) / 2, 0, floor + 0.3), half, 0.008))

    def _underbody(self, solid: Field) -> Field:
        design, random = self.design, self._random(3)
        for _ in range(design.underbody_parts):
            centre = (random.uniform(0.2, 0.8), random.choice([0, 0.5]) * self.half_width)
            depth = random.uniform(0.2, 0.45) * design.clearance
            half = (random.uniform(0.02, 0.12), random.uniform(0.12, 0.35) * self.half_width, depth)
            part = self.grid.box((*centre, design.clearance + 0.002), half, 0.008)
            solid = unite(solid, part) if random.random() < 0.65 else subtract(solid, part)
        if design.splitter:
            plan = intersect(
                design.nose_sweep * self.across**1.3 - design.splitter - self.x,
                self.y - 0.85 * self.half_width,
                0.04,
            )
            plate = np.maximum(np.abs(self.z - design.clearance - 0.008) - 0.007, self.x - 0.14)
            solid = unite(solid, intersect(plan, plate, 0.003), 0.006)
        return solid

    def _tail_parts(self, solid: Field) -> Field:
        design = self.design
        square_back = design.roof_end > 0.77 and design.backlight_angle > 33
        station = min(design.roof_end - 0.025, 0.93) if square_back else 0.94
        top, reach = self._section(solid, station)
        run = self.x - station + design.tail_sweep * self.across * 0.6
        rise = self.z - top + design.crown * self.across
        if design.spoiler:
            length = 0.03 + (1.5 * design.spoiler if square_back else 0)
            kick = (0.3 if square_back else 1) * design.spoiler / length
            wedge = np.maximum((rise - kick * run) / math.hypot(1, kick), run - length)
            wedge = np.maximum(wedge, np.maximum(0.25 * run - rise - 0.03, -run - 0.02))
            solid = unite(solid, intersect(wedge, self.y - 0.88 * reach, 0.004), 0.004)
        if design.wing:
            chord, height = self.x - station, self.z - top - design.wing
            camber = height - _slope(design.wing_angle) * chord - 2 * chord**2
            foil = (np.hypot(chord / 0.036, camber / 0.008) - 1) * 0.008
            solid = unite(solid, intersect(foil, self.y - 0.95 * reach, 0.003))
            centre = (station, 0.55 * reach, top + design.wing / 2 - 0.015)
            solid = unite(solid, self.grid.box(centre, (0.016, 0.006, design.wing / 2 + 0.015), 1))
        return solid

    def _section(self, solid: Field, station: float) -> tuple[float, float]:
        """The solid's top at an x, and its half-width a little below that."""
        inside = solid[np.abs(self.x - station).argmin()] < 0
        top = np.flatnonzero(inside.any(axis=0))[-1]
        below = top - round(0.035 / self.grid.spacing)
        return float(self.z[0, 0, top]), float(self.y[0, inside[:, below], 0].max())

    def _mirrors(self, solid: Field) -> Field:
        design = self.design
        if not design.mirror:
            return solid
        size = design.mirror * math.sqrt(min(4.6 / design.length, 1))
        station = design.cowl + 0.7 * design.nose_sweep + 0.05 / _slope(design.windscreen_angle)
        station, level = max(station, 0.06), self.belt + 0.012
        middle = self.half_width - design.cabin_inset + 0.022 * size
        half = (0.012 * size, 0.021 * size, 0.014 * size * (1.5 if design.height > 0.4 else 1))
        housing = self.grid.box((station, middle, level), half, 0.011 * size)
        stalk = self.grid.box((station, middle - 0.05, level - 0.008), (0.008, 0.05, 0.006), 0.005)
        return unite(solid, unite(housing, stalk))

    def _warped(self, mesh: Mesh) -> Mesh:
        """Bend the whole vehicle by a few long waves that keep it symmetric and on the ground."""
        random = self._random(4)
        x, y, z = mesh.vertices.T
        shift = np.zeros_like(mesh.vertices)
        for _ in range(4):
            kx, ky, kz = random.normal(0, (5, 6, 6))
            wave = np.sin(kx * x + kz * z + random.uniform(0, 2 * np.pi)) * np.cos(ky * y)
            shift += wave[:, None] * random.normal(0, 0.6 * self.design.warp, 3)
        shift[:, 1] *= y / self.half_width
        shift[:, 2] *= np.clip(z / self.design.height, 0, 1)
        return Mesh(mesh.vertices + shift, mesh.faces)
