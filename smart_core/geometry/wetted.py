"""Telling the air around a body from its inside, with no need for a closed or oriented mesh.

A place is in the air when enough rays from it get away, bouncing a few times. Bounces let
rays out of wheel wells and ducts, while few find a small hole from inside the cabin.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from smart_core.geometry.rays import SKIN, RayCaster
from smart_core.geometry.shapes import spread_directions, unit
from smart_core.threads import in_parts

FIRST_BOUNCES = 2
FIRST_RAYS, SECOND_RAYS, MORE_RAYS = 3, 5, 24


class Search(NamedTuple):
    bounces: int
    enough: int  # of MORE_RAYS, where the first rays disagree


SURFACE = Search(5, 4)
# The air deep in a wheel well takes many bounces to find. With so many, some leave a leaky cabin.
VOLUME = Search(24, 8)
# A deeper gap has no sample points, and would take the pressure of the skin over it.
DRAG = Search(8, 4)


def sides_in_air(caster: RayCaster, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """(2, n): whether air reaches each surface point from its normal's side, and from the other."""
    return in_parts(partial(_sides_in_air, caster), points, normals).T


def in_air(caster: RayCaster, points: np.ndarray, search: Search) -> np.ndarray:
    """Whether each point in space is outside the body."""
    return in_parts(partial(_in_air, caster, search), points)


def _sides_in_air(caster: RayCaster, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    normals = np.concatenate([normals, -normals])
    origins = np.concatenate([points, points]) + 2 * SKIN * normals
    escapes = _escapes(caster, origins, normals, FIRST_RAYS, FIRST_BOUNCES, FIRST_RAYS)
    # Dry on both sides is either hidden or, by bad luck, in a wheel well.
    dry = np.tile(~escapes.reshape(2, -1).any(axis=0), 2)
    escapes[dry] = _escapes(caster, origins[dry], normals[dry], SECOND_RAYS, SURFACE.bounces, 1) > 0
    return _settled(caster, origins, normals, escapes, SURFACE).reshape(2, -1).T


def _in_air(caster: RayCaster, search: Search, points: np.ndarray) -> np.ndarray:
    normals = np.zeros_like(points)
    escapes = _escapes(caster, points, normals, FIRST_RAYS, search.bounces, FIRST_RAYS)
    return _settled(caster, points, normals, escapes, search)


def _settled(
    caster: RayCaster, origins: np.ndarray, normals: np.ndarray, escapes: np.ndarray, search: Search
) -> np.ndarray:
    is_open, unsure = escapes == FIRST_RAYS, (escapes > 0) & (escapes < FIRST_RAYS)
    more = _escapes(caster, origins[unsure], normals[unsure], MORE_RAYS, *search)
    is_open[unsure] = more >= search.enough
    return is_open


def _escapes(
    caster: RayCaster,
    origins: np.ndarray,
    normals: np.ndarray,
    count: int,
    bounces: int,
    enough: int,
) -> np.ndarray:
    """How many of `count` rays from each origin get away. Past `enough`, the rest are given up."""
    spread, escapes = spread_directions(count), np.zeros(len(origins), dtype=int)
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
        escapes += np.bincount(np.delete(flying, hits.rays) // count, minlength=len(origins))
        flying = flying[hits.rays]
        going = np.flatnonzero(escapes[flying // count] < enough)
        flying, leaning = flying[going], hits.normals.take(going, axis=0)
        starts = hits.points.take(going, axis=0) + 2 * SKIN * leaning
    return escapes
