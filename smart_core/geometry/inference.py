"""Working out a file's nose, top, ground and units by comparing it with the training shapes."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from smart_core.geometry.atlas import FOREIGN, OUTLINE_POINTS, Atlas
from smart_core.geometry.clues import cut_planes, has_wheels, with_image
from smart_core.geometry.placement import (
    AXES,
    METRES_PER_UNIT,
    Placement,
    PlacementOptions,
    axis_vector,
)
from smart_core.geometry.rays import RayCaster
from smart_core.geometry.sampling import Region, sample_surface
from smart_core.geometry.shapes import Mesh
from smart_core.threads import on_each

# The best orientation must beat the next by this factor.
CLEAR_LEAD = 1.1
# A match counts as this much closer for following a habit of real files. A ground at zero can
# settle which way is up; the usual axes alone never make a clear lead.
GROUND_BONUS, USUAL_AXES_BONUS = 0.88, 0.96
# A mesh is a half when, mirrored, it is at most this far from the training shapes, by comparison.
WHOLE_LEAD = 0.7
# In body lengths. Where the lowest point may be if the file's ground is at zero:
ON_WHEELS = (-0.012, 0.0)
WITHOUT_WHEELS = (0.008, 0.1)
USUAL_CLEARANCE = 0.025  # a passenger car's
# In metres. Shapes like the Ahmed body are short, and tested at one height.
LONGEST_TEST_BODY, TEST_BODY_HEIGHT = 2.0, 0.05
TEST_BODY_CLEARANCES = (0.04, 0.065)  # in body lengths, for one of another size
# A unit fits when it gives a length within this factor of similar training shapes'.
LENGTH_LEEWAY = 1.7


@dataclass
class Inference:
    mesh: Mesh
    placement: Placement
    caster: RayCaster  # in the placement's frame
    assumptions: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


class _Glance(NamedTuple):
    """A rough look at a mesh, before anything is known of its placement."""

    found: Inference  # provisional
    points: np.ndarray  # wetted, in the file's coordinates
    normals: np.ndarray


def infer_placement(mesh: Mesh, options: PlacementOptions, atlas: Atlas) -> Inference:
    """Settle all that `options` leaves open. A half model comes back whole."""
    found, points, normals = _glance(mesh)
    matches = _orientations(mesh.bounds, points, options, atlas)
    for axis, plane in [] if options.free_air else cut_planes(mesh):
        whole = _glance(with_image(mesh, axis, plane))
        better = _orientations(whole.found.mesh.bounds, whole.points, options, atlas, across=axis)
        if better and better[0][0] < min(WHOLE_LEAD * matches[0][0], FOREIGN):
            (found, points, normals), matches = whole, better
            where = f"{'xyz'[axis]} = {round(plane, 6):z.4g}"
            found.assumptions.append(f"a half model, mirrored about {where}")
            break
    turned = _choose_orientation(found, matches, options)
    points, normals = turned.to_body(points), normals @ turned.rotation.T
    likely_length = atlas.likely_length(points)
    units = options.units or _choose_units(found, turned.size, likely_length)
    length, bounds = turned.size * METRES_PER_UNIT[units], found.mesh.bounds
    axes = turned.flow_axis, turned.up_axis
    if options.free_air:
        placement = Placement.aloft(bounds, units, *axes)
    elif options.ride_height is None:
        lowest = float((bounds @ turned.rotation[2]).min()) / turned.size
        on_wheels = has_wheels(points, normals)
        clearance = _choose_clearance(found, lowest, on_wheels, length, likely_length)
        placement = Placement.fit(bounds, units, *axes, clearance)
    else:
        placement = Placement.fit(bounds, units, *axes, options.ride_height / length)
    if matches[0][0] > FOREIGN:
        # A shape that fits in no orientation is foreign to the model, and not ambiguous.
        found.doubts.clear()
    return replace(
        found, placement=placement, caster=found.caster.reframed(found.placement, placement)
    )


def _glance(mesh: Mesh) -> _Glance:
    shortest, _, longest = np.argsort(np.ptp(mesh.bounds, axis=0), kind="stable")
    frame = Placement.fit(mesh.bounds, "m", AXES[2 * longest], AXES[2 * shortest], 0.01)
    placed = frame.place(mesh)
    caster = RayCaster(placed)
    sample = sample_surface(caster, Region(placed.bounds, frame.floor), OUTLINE_POINTS)[0]
    points, normals = frame.to_file(sample.points), frame.vectors_to_file(sample.normals)
    return _Glance(Inference(mesh, frame, caster), points, normals)


def _orientations(
    bounds: np.ndarray,
    points: np.ndarray,
    options: PlacementOptions,
    atlas: Atlas,
    across: int | None = None,
) -> list[tuple[float, Placement]]:
    """The orientations that `options` allows, best match first."""
    extent = np.ptp(bounds, axis=0)
    flows = [axis for axis in AXES if axis[1] != (options.up_axis or "  ")[1]]
    longest = max(extent @ np.abs(axis_vector(axis)) for axis in flows)
    flows = [axis for axis in flows if extent @ np.abs(axis_vector(axis)) == longest]
    allowed = []
    for flow, up in product([options.flow_axis] if options.flow_axis else flows, AXES):
        if flow[1] == up[1] or options.up_axis not in (None, up):
            continue
        placement = Placement.fit(bounds, "m", flow, up, 0)
        if across is None or placement.rotation[1, across]:
            allowed.append(placement)
    scores = on_each(partial(_mismatch, bounds, points, atlas), allowed)
    return sorted(zip(scores, allowed, strict=True), key=lambda match: match[0])


def _mismatch(bounds: np.ndarray, points: np.ndarray, atlas: Atlas, placement: Placement) -> float:
    lowest = (bounds @ placement.rotation[2]).min() / placement.size
    score = atlas.strangeness(placement.to_body(points))
    score *= GROUND_BONUS if ON_WHEELS[0] <= lowest <= WITHOUT_WHEELS[1] else 1
    is_usual = (placement.flow_axis, placement.up_axis) == ("+x", "+z")
    return score * (USUAL_AXES_BONUS if is_usual else 1)


def _choose_orientation(
    found: Inference, matches: list[tuple[float, Placement]], options: PlacementOptions
) -> Placement:
    (score, best), *others = matches
    if not others:
        return best
    if score > FOREIGN:
        # It is no vehicle in any orientation, so the usual axes are as good as any.
        flow = options.flow_axis or ("+y" if options.up_axis in ("+x", "-x") else "+x")
        up = options.up_axis or ("+y" if flow[1] == "z" else "+z")
        best = Placement.fit(found.mesh.bounds, "m", flow, up, 0)
    elif others[0][0] < CLEAR_LEAD * score:
        rival = others[0][1]
        found.doubts.append(
            f"its orientation is unclear: set --flow-axis {best.flow_axis} --up-axis "
            f"{best.up_axis}, or --flow-axis {rival.flow_axis} --up-axis {rival.up_axis}"
        )
    found.assumptions.append(f"wind along {best.flow_axis}, {best.up_axis} up")
    return best


def _choose_units(found: Inference, size: float, likely_length: float) -> str:
    full_size = [
        units
        for units in ("m", "mm", "in", "cm")
        if 1 / LENGTH_LEEWAY < size * METRES_PER_UNIT[units] / likely_length < LENGTH_LEEWAY
    ]
    # Otherwise it is a scale model, or of a kind that comes in many sizes.
    units = full_size[0] if full_size else "m" if size < 25 else "mm" if size > 600 else None
    if units is None:
        units = "in"
        found.doubts.append(f"its units are unclear at a length of {size:.4g}: set --units")
    found.assumptions.append(f"units {units}")
    return units


def _choose_clearance(
    found: Inference, lowest: float, has_wheels: bool, length: float, likely_length: float
) -> float | None:
    low, high = ON_WHEELS if has_wheels else WITHOUT_WHEELS
    if low <= lowest <= high:
        found.assumptions.append("the file's ground at zero")
        return None
    if has_wheels:
        found.assumptions.append("standing on its wheels")
        return 0.0
    clearance = USUAL_CLEARANCE
    if likely_length < LONGEST_TEST_BODY:
        clearance = float(np.clip(TEST_BODY_HEIGHT / length, *TEST_BODY_CLEARANCES))
    found.assumptions.append(f"no wheels, so {clearance * length:.3g} m above the ground")
    return clearance
