"""An even sample of the wetted surface that depends on the shape alone.

Points are where parallel rays along x, y and z cross the mesh, so tessellation, winding and the
order of the triangles play no part. Each point is taken from the axis nearest its normal.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from smart_core.errors import SmartError
from smart_core.geometry.rays import RayCaster
from smart_core.geometry.shapes import SurfaceSample, oriented
from smart_core.geometry.wetted import sides_in_air
from smart_core.threads import in_parts, on_each

SAMPLE_SIZE = 16384
# A tyre's contact patch, in body lengths above the ground, is not wetted.
CONTACT_HEIGHT = 5e-4

_PILOT_DENSITY, _SPARE = 1000.0, 1.05
# A variant's nose may reach ahead of its baseline's.
_TILE_START = -0.125
_MOST_RAYS = 4_000_000
_DRAG_RAYS = 5000
# Round a nose, pressure follows the normal. Matched by place, the drag would be 2% too low.
_DRAG_NORMAL_WEIGHT = 0.1
_AXES = np.eye(3, dtype=np.float32)
# Roberts' R2 sequence: every leading part covers the unit square evenly.
_R2_STEPS = 1.324717957244746 ** -np.array([1.0, 2.0])


class Region(NamedTuple):
    """Where in the body frame the rays go."""

    bounds: np.ndarray
    floor: float
    lift: float = 0.0  # the rays rise with the body, so its points are the same at any ride height


def sample_surface(
    caster: RayCaster, region: Region, size: int = SAMPLE_SIZE
) -> tuple[SurfaceSample, float]:
    """Sample a mesh that is in the body frame and lies within `region`.

    Also returns the share of the wetted surface that has air on both sides.
    """
    # Little of most bodies is hidden, so all their crossings tell how dense the rays must be.
    pilot = len(_crossings(caster, region, (0, _PILOT_DENSITY))[0])
    parts, found, done = [], 0, 0.0
    density = _PILOT_DENSITY * _SPARE * size / max(pilot, 1)
    while found < size:
        if density * _tile_side(region.bounds) ** 2 > _MOST_RAYS:
            raise SmartError("the shape is too thin or sparse to be a body")
        parts.append(_wetted_points(caster, region, (done, density)))
        found += len(parts[-1][0])
        done, density = density, density * _SPARE * size / max(found, 1)
    points, normals, ranks, on_sheet = map(np.concatenate, zip(*parts, strict=True))
    # A point on a sheet comes twice.
    two_sided = float(on_sheet.sum() / (2 * found - on_sheet.sum()))
    kept = np.argsort(ranks, kind="stable")[:size]
    area = size / float(ranks[kept[-1]])
    frontal_area = _frontal_area(caster, region, 3 * size)
    return SurfaceSample(points[kept], normals[kept], area, frontal_area), two_sided


def drag_areas(
    caster: RayCaster,
    region: Region,
    sample: SurfaceSample,
    in_air: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """The x component of each sample point's area vector, measured with rays along x.

    Few points of an even sample face the wind, so equal areas would put 2% of noise on the drag.
    """
    # Variants of one design get the same density, and so the same rays.
    density = 2.0 ** round(np.log2(_DRAG_RAYS / sample.frontal_area))
    count = min(int(density * _tile_side(region.bounds) ** 2), _MOST_RAYS)
    hits = caster.all_hits(_tile_rays(region, 0, count)[0], _AXES[0])
    order = np.argsort(hits.rays, kind="stable")
    points, normals = hits.points[order], hits.normals[order]
    # Between two crossings a ray is all in the air or all inside; beyond them it is in the air.
    gaps = np.flatnonzero(np.diff(hits.rays[order]) == 0)
    air = np.ones(len(points) + 1, dtype=bool)
    air[gaps + 1] = in_air((points[gaps] + points[gaps + 1]) / 2)
    ahead, behind = air[:-1], air[1:]
    points = np.concatenate([points[ahead], points[behind]])
    normals = np.concatenate([normals[ahead], -normals[behind]])
    known = oriented(sample.points, sample.normals, _DRAG_NORMAL_WEIGHT)
    tree = KDTree(known, balanced_tree=False, compact_nodes=False)
    nearest = tree.query(oriented(points, normals, _DRAG_NORMAL_WEIGHT), workers=-1)[1]
    return (
        np.bincount(nearest, np.sign(normals[:, 0]), len(sample))
        * _tile_side(region.bounds) ** 2
        / count
    )


def _wetted_points(
    caster: RayCaster, region: Region, densities: tuple[float, float]
) -> tuple[np.ndarray, ...]:
    """The points that appear between two densities.

    With each come its outward normal, that density, and whether air is on its other side too.
    """
    points, normals, ranks = _crossings(caster, region, densities)
    front, back = sides_in_air(caster, points, normals)
    kept = np.concatenate([np.flatnonzero(front), np.flatnonzero(back)])
    outward = np.concatenate([normals[front], -normals[back]])
    return points[kept], outward, ranks[kept], (front & back)[kept]


def _crossings(
    caster: RayCaster, region: Region, densities: tuple[float, float]
) -> list[np.ndarray]:
    """Points, normals and densities, in order of density so that each part is as much work."""
    along = on_each(partial(_crossings_along, caster, region, densities), (2, 1, 0))[::-1]
    points, normals, ranks = map(np.concatenate, zip(*along, strict=True))
    order = np.argsort(ranks, kind="stable")
    return [points[order], normals[order], ranks[order]]


def _crossings_along(
    caster: RayCaster, region: Region, densities: tuple[float, float], axis: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    done, density = densities
    side = _tile_side(region.bounds)
    # A surface can lean away from its nearest axis until only 1/√3 as many rays meet it.
    origins, order = _tile_rays(region, axis, int(density * np.sqrt(3) * side**2))
    hits = caster.all_hits(origins, _AXES[axis])
    # The nudge settles 45° faces, where rounding would otherwise pick the axis.
    nearest_axis = (np.abs(hits.normals) * [1.0, 1.001, 1.002]).argmax(axis=1)
    ranks = order[hits.rays] / side**2 * np.abs(hits.normals[:, axis])
    kept = (nearest_axis == axis) & (done < ranks) & (ranks <= density)
    kept &= hits.points[:, 2] > region.floor + CONTACT_HEIGHT
    return hits.points[kept], hits.normals[kept], ranks[kept]


def _tile_rays(region: Region, axis: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Origins of those of a tile's first rays that can meet the body, and their numbers.

    The tile is anchored to the frame, so that variants of one design share their points. It is
    mirrored in y, so that a body's mirror image gets the mirror image of its points.
    """
    bounds, floor, lift = region
    side, across, order = _tile_side(bounds), np.arange(3) != axis, np.arange(1, count + 1)
    origins = np.full((3, count), bounds[0, axis] - 0.01)
    corner = np.array([_TILE_START, 0, max(floor, -side / 2)])
    offsets = (side * _r2(order) + np.array([0, 0, lift])[across]) % side
    origins[across] = (corner[across] + offsets).T
    kept = []
    for sign in (1,) if axis == 1 else (1, -1):
        (first, second), (low, high) = (origins * [[1], [sign], [1]])[across], bounds[:, across]
        within = (first >= low[0]) & (first <= high[0]) & (second >= low[1]) & (second <= high[1])
        kept.append((origins[:, within].T * [1, sign, 1], order[within]))
    rays, numbers = map(np.concatenate, zip(*kept, strict=True))
    return rays, numbers


def _frontal_area(caster: RayCaster, region: Region, rays: int) -> float:
    bounds, floor, _ = region
    low = np.array([bounds[0, 1], max(bounds[0, 2], floor)])
    extent = bounds[1, 1:] - low
    origins = np.full((rays, 3), bounds[0, 0] - 0.01)
    origins[:, 1:] = low + extent * _r2(np.arange(rays))
    hits = in_parts(lambda some: caster.first_hits(some, _AXES[0]).rays, origins)
    return float(extent.prod()) * len(hits) / rays


def _tile_side(bounds: np.ndarray) -> float:
    reach = max(
        bounds[1, 0] - _TILE_START, np.abs(bounds[:, 1]).max(), bounds[1, 2], -2 * bounds[0, 2]
    )
    return float(np.ceil(reach / 1.25) * 1.25)


def _r2(order: np.ndarray) -> np.ndarray:
    steps = 0.5 + _R2_STEPS[:, None] * order
    return (steps - np.floor(steps)).T
