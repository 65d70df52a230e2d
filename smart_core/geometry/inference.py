"""Working out a file's nose, top, ground and units by comparing it with the training shapes."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np

from smart_core.geometry.atlas import FOREIGN, OUTLINE_POINTS, Atlas
from smart_core.geometry.placement import (
    AXES,
    METRES_PER_UNIT,
    Placement,
    PlacementOptions,
    axis_vector,
)
from smart_core.geometry.rays import RayCaster
from smart_core.geometry.sampling import sample_surface
from smart_core.geometry.shapes import Mesh, joined

# The best orientation must beat the next by this factor.
CLEAR_LEAD = 1.1
# A match counts as this much closer for each habit of real files that it follows.
HABIT_BONUS = 0.88
# In body lengths. Where the lowest point may be if the file's ground is at zero:
ON_WHEELS = (-0.012, 0.002)
WITHOUT_WHEELS = (0.008, 0.1)
USUAL_CLEARANCE = 0.035
LEAST_WHEEL_DROP = 0.013
CUT_TOLERANCE = 5e-4
# A unit fits when it gives a length within this factor of similar training shapes'.
LENGTH_LEEWAY = 1.7


@dataclass
class Inference:
    mesh: Mesh
    placement: Placement = field(default_factory=Placement)
    assumptions: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def infer_placement(mesh: Mesh, options: PlacementOptions, atlas: Atlas) -> Inference:
    """Settle all that `options` leaves open. A half model comes back whole."""
    found = Inference(mesh)
    points, normals = _rough_sample(mesh)
    matches = _orientations(mesh.bounds, points, options, atlas)
    for axis, plane in _cut_planes(mesh):
        whole, whole_points, whole_normals = _completed(mesh, points, normals, axis, plane)
        better = _orientations(whole.bounds, whole_points, options, atlas, across=axis)
        if better and better[0][0] < min(0.7 * matches[0][0], FOREIGN):
            found.mesh, points, normals, matches = whole, whole_points, whole_normals, better
            found.assumptions.append(f"a half model, mirrored about {'xyz'[axis]} = {plane:.4g}")
            break
    turned = _choose_orientation(found, matches, options)
    points, normals = turned.to_body(points), normals @ turned.rotation.T
    units = options.units or _choose_units(found, turned.size, atlas.likely_length(points))
    length = turned.size * METRES_PER_UNIT[units]
    if options.ride_height is None:
        lowest = float((found.mesh.bounds @ turned.rotation[2]).min()) / turned.size
        clearance = _choose_clearance(found, lowest, _has_wheels(points, normals), length)
    else:
        clearance = options.ride_height / length
    found.placement = Placement.fit(
        found.mesh.bounds, units, turned.flow_axis, turned.up_axis, clearance
    )
    return found


def _rough_sample(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """Wetted points and normals in the file's coordinates."""
    shortest, _, longest = np.argsort(np.ptp(mesh.bounds, axis=0), kind="stable")
    frame = Placement.fit(mesh.bounds, "m", AXES[2 * longest], AXES[2 * shortest], 0.01)
    placed = frame.place(mesh)
    sample = sample_surface(RayCaster(placed), placed.bounds, OUTLINE_POINTS)[0]
    return frame.to_file(sample.points), frame.vectors_to_file(sample.normals)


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
    matches = []
    for flow, up in product([options.flow_axis] if options.flow_axis else flows, AXES):
        if flow[1] == up[1] or options.up_axis not in (None, up):
            continue
        placement = Placement.fit(bounds, "m", flow, up, 0)
        if across is None or placement.rotation[1, across]:
            lowest = (bounds @ axis_vector(up)).min() / placement.size
            habits = int(ON_WHEELS[0] <= lowest <= WITHOUT_WHEELS[1]) + (
                up == "+z" and flow == "+x"
            )
            score = atlas.strangeness(placement.to_body(points)) * HABIT_BONUS**habits
            matches.append((score, placement))
    return sorted(matches, key=lambda match: match[0])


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
    found: Inference, lowest: float, has_wheels: bool, length: float
) -> float | None:
    low, high = ON_WHEELS if has_wheels else WITHOUT_WHEELS
    if low <= lowest <= high:
        found.assumptions.append("the file's ground at zero")
        return None
    if has_wheels:
        found.assumptions.append("standing on its wheels")
        return 0.0
    found.assumptions.append(f"no wheels, so {USUAL_CLEARANCE * length:.3g} m above the ground")
    return USUAL_CLEARANCE


def _has_wheels(points: np.ndarray, normals: np.ndarray) -> bool:
    """Whether, at both ends, something near the sides reaches well below the floor."""
    x, y, z = points.T
    sideways = np.abs(y) / np.abs(y).max()
    underside = (normals[:, 2] < -0.7) & (sideways < 0.6) & (np.abs(x - 0.5) < 0.3)
    if not underside.any():
        return False
    floor = np.median(z[underside])
    low = (z < floor - LEAST_WHEEL_DROP) & (z < (floor + z.min()) / 2)
    ends = low & (x < 0.45), low & (x > 0.55)
    return all(end.any() and np.median(sideways[end]) > 0.6 for end in ends)


def _cut_planes(mesh: Mesh) -> list[tuple[int, float]]:
    """Faces of the bounding box that the mesh touches from end to end, as a cut would leave it."""
    extent = np.ptp(mesh.bounds, axis=0)
    longest = int(extent.argmax())
    planes = []
    for axis in {0, 1, 2} - {longest}:
        spans = []
        for plane in mesh.bounds[:, axis]:
            touching = np.abs(mesh.vertices[:, axis] - plane) < CUT_TOLERANCE * extent[longest]
            spans.append(np.ptp(mesh.vertices[touching, longest]) / extent[longest])
        if max(spans) > 0.95 and max(spans) - min(spans) > 0.01:
            planes.append((axis, float(mesh.bounds[np.argmax(spans), axis])))
    return planes


def _completed(
    mesh: Mesh, points: np.ndarray, normals: np.ndarray, axis: int, plane: float
) -> tuple[Mesh, np.ndarray, np.ndarray]:
    """The mesh and its rough sample, each with its image in a plane."""
    flip = np.where(np.arange(3) == axis, -1.0, 1.0)
    shift = (1 - flip) * plane
    image = Mesh(mesh.vertices * flip + shift, mesh.faces[:, ::-1])
    off_plane = np.abs(points[:, axis] - plane) > CUT_TOLERANCE * np.ptp(mesh.bounds, axis=0).max()
    points, normals = points[off_plane], normals[off_plane]
    return (
        joined([mesh, image]),
        np.stack([points, points * flip + shift], axis=1).reshape(-1, 3),
        np.stack([normals, normals * flip], axis=1).reshape(-1, 3),
    )
