"""Telling the air around a body from its inside, with no need for a closed or oriented mesh.

A place is in the air when enough rays from it get away, bouncing a few times. Bounces let
rays out of wheel wells and ducts, while few find a small hole from inside the cabin.
"""

import numpy as np

from smart_core.geometry.rays import SKIN, RayCaster
from smart_core.geometry.shapes import spread_directions, unit

FIRST_BOUNCES, SURFACE_BOUNCES = 2, 5
# The air deep in a wheel well takes many bounces to find, and must not be taken for solid.
VOLUME_BOUNCES = 24
OPEN_SHARE = 0.15
FIRST_RAYS, SECOND_RAYS, MORE_RAYS = 3, 5, 24


def sides_in_air(caster: RayCaster, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """(2, n): whether air reaches each surface point from its normal's side, and from the other."""
    normals = np.concatenate([normals, -normals])
    origins = np.concatenate([points, points]) + 2 * SKIN * normals
    share = _escaping_share(caster, origins, normals, FIRST_RAYS, FIRST_BOUNCES)
    # Dry on both sides is either hidden or, by bad luck, in a wheel well.
    dry = np.tile(~share.reshape(2, -1).any(axis=0), 2)
    share[dry] = _escaping_share(caster, origins[dry], normals[dry], SECOND_RAYS, SURFACE_BOUNCES)
    return _settled(caster, origins, normals, share, SURFACE_BOUNCES).reshape(2, -1)


def in_air(caster: RayCaster, points: np.ndarray) -> np.ndarray:
    """Whether each point in space is outside the body."""
    normals = np.zeros_like(points)
    share = _escaping_share(caster, points, normals, FIRST_RAYS, VOLUME_BOUNCES)
    return _settled(caster, points, normals, share, VOLUME_BOUNCES)


def _settled(
    caster: RayCaster, origins: np.ndarray, normals: np.ndarray, share: np.ndarray, bounces: int
) -> np.ndarray:
    unsure = (share > 0) & (share < 1)
    share[unsure] = _escaping_share(caster, origins[unsure], normals[unsure], MORE_RAYS, bounces)
    return share > OPEN_SHARE


def _escaping_share(
    caster: RayCaster, origins: np.ndarray, normals: np.ndarray, count: int, bounces: int
) -> np.ndarray:
    spread = spread_directions(count)
    flying = np.arange(len(origins) * count)
    starts, leaning = origins.repeat(count, axis=0), normals.repeat(count, axis=0)
    # The two sides of a body scatter as each other's mirror image, and so agree.
    sides = np.where(starts[:, 1] < 0, -1, 1)
    for bounce in range(bounces + 1):
        if not len(flying):
            break
        # A unit vector added to a normal scatters diffusely about it.
        scatter = np.roll(spread, bounce, axis=1)[(flying + bounce) % count]
        scatter[:, 1] *= sides[flying]
        hits = caster.first_hits(starts, unit(leaning + 0.99 * scatter))
        flying, leaning = flying[hits.rays], hits.normals
        starts = hits.points + 2 * SKIN * leaning
    return 1 - np.bincount(flying // count, minlength=len(origins)) / count
