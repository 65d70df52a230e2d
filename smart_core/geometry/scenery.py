"""What a file holds beside its body: a ground or shadow, a tunnel's walls, stray specks.

They would set the body's length and ride height. Each search starts with a look at the vertices
alone, which is all that a clean file costs.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from smart_core.geometry.shapes import Mesh, bounds_of, compacted

# As shares of the longest side.
SPECK_GAP, THICKEST_GROUND, SUNK_TYRES, ON_WALL = 0.01, 0.03, 0.012, 1e-4
SPECK_AREA = 1e-3  # of the whole
# A ground spans this much of the bounds, across and along, and reaches past what stands on it.
GROUND_SPAN, GROUND_MARGIN, JOINED_GROUND_MARGIN = (0.6, 0.8), 1.02, 1.2
FLAT_SHARE = 0.9  # of a ground's area
LEAST_WALLS, MOST_BLOCKAGE = 5, 0.25
_GLANCE, _PARTS = 20_000, 3  # vertices, and loose parts at a side
_NONE = np.zeros(0, dtype=bool)


class _Side(NamedTuple):
    """Of the bounding box."""

    axis: int
    depths: np.ndarray  # of the vertices, as shares of the longest side


def without_scenery(mesh: Mesh) -> tuple[Mesh, list[str]]:
    """With words for what was left out."""
    for what, unwanted in _searches(mesh):
        if unwanted.any():
            # One kind can hide another.
            mesh, more = without_scenery(compacted(Mesh(mesh.vertices, mesh.faces[~unwanted]))[0])
            return mesh, sorted({f"without {what}", *more})
    return mesh, []


def _searches(mesh: Mesh) -> Iterator[tuple[str, np.ndarray]]:
    yield "stray specks", _specks(mesh)
    sides = [*_spanned_sides(mesh)]
    planes = [
        side for side in sides if _spans(mesh.vertices[side.depths < ON_WALL], mesh, side.axis)
    ]
    yield "a box round it", _walls(mesh, planes)
    for side in sides:
        yield "a ground plane", _loose_ground(mesh, side)
    for side in planes:
        yield "a ground plane", _joined_ground(mesh, side)


def _specks(mesh: Mesh) -> np.ndarray:
    """Triangles beyond the body, that an empty slab parts from it or that have no area."""
    some = mesh.vertices[:: len(mesh.vertices) // _GLANCE + 1]
    gap = SPECK_GAP * np.ptp(some, axis=0).max()
    steps = np.diff(np.sort(np.vstack([some, mesh.bounds]), axis=0), axis=0)
    if not len(axes := np.flatnonzero(steps.max(axis=0) > gap)):
        return _NONE
    corners = mesh.vertices[:, axes].take(mesh.faces.T, axis=0)
    areas = np.linalg.norm(mesh.area_vectors, axis=1)
    lows, highs, is_body = corners.min(axis=0), corners.max(axis=0), areas > 0
    for low, high in zip(lows.T, highs.T, strict=True):
        order = np.flatnonzero(is_body)[low[is_body].argsort()]
        reached = np.maximum.accumulate(high[order])
        groups = np.cumsum(low[order] - np.roll(reached, 1) > gap)
        is_body[order] = np.bincount(groups, areas[order])[groups] > SPECK_AREA * areas.sum()
    if not is_body.any():
        return _NONE
    low, high = bounds_of(lows[is_body])[0] - gap, bounds_of(highs[is_body])[1] + gap
    return np.asarray(((lows < low) | (highs > high)).any(axis=1))


def _walls(mesh: Mesh, sides: list[_Side]) -> np.ndarray:
    """A plain box, round something much smaller that is not one."""
    if len(sides) < LEAST_WALLS:
        return _NONE
    is_wall = np.any([(side.depths < ON_WALL)[mesh.faces].all(axis=1) for side in sides], axis=0)
    inner = compacted(Mesh(mesh.vertices, mesh.faces[~is_wall]))[0]
    areas = np.abs(inner.area_vectors)
    if areas.max(axis=1, initial=0).sum() >= (1 - ON_WALL) * areas.sum():
        return _NONE
    section = np.sort(np.ptp(inner.bounds, axis=0) / np.ptp(mesh.bounds, axis=0))[1:]
    return is_wall if section.prod() < MOST_BLOCKAGE else _NONE


def _loose_ground(mesh: Mesh, side: _Side) -> np.ndarray:
    """A flat plate, which is larger than whatever else comes near it."""
    axis, depths = side
    is_near = depths < THICKEST_GROUND
    for rows in _loose_parts(mesh, is_near):
        plate, used = compacted(Mesh(mesh.vertices, mesh.faces[rows]))
        areas = np.abs(plate.area_vectors)
        is_flat = areas[:, axis].sum() > FLAT_SHARE * np.linalg.norm(areas, axis=1).sum()
        if not (is_flat and depths[used].min() < SUNK_TYRES and len(rows) < len(mesh.faces)):
            continue
        others = mesh.vertices[np.setdiff1d(np.flatnonzero(is_near), used)]
        covered = _sizes(others, axis) if len(others) else 0
        if _spans(plate.vertices, mesh, axis) and all(
            _sizes(plate.vertices, axis) > GROUND_MARGIN * covered
        ):
            return np.isin(np.arange(len(mesh.faces)), rows)
    return _NONE


def _joined_ground(mesh: Mesh, side: _Side) -> np.ndarray:
    """A plane that the tyres are cut into, as a solver's walls are. It reaches well past them."""
    is_plane = (side.depths < ON_WALL)[mesh.faces].all(axis=1)
    if is_plane.all() or not is_plane.any():
        return _NONE
    plane, rest = (mesh.vertices[mesh.faces[rows].ravel()] for rows in (is_plane, ~is_plane))
    is_wide = all(_sizes(plane, side.axis) > JOINED_GROUND_MARGIN * _sizes(rest, side.axis))
    return is_plane if is_wide else _NONE


def _spanned_sides(mesh: Mesh) -> Iterator[_Side]:
    """Those that have vertices close by, nearly from edge to edge."""
    longest = float(np.ptp(mesh.bounds, axis=0).max())
    for axis, column in enumerate(mesh.vertices.T):
        low, high = mesh.bounds[:, axis].tolist()
        for plane, near in (
            (low, column < low + SUNK_TYRES * longest),
            (high, column > high - SUNK_TYRES * longest),
        ):
            if _spans(mesh.vertices[near], mesh, axis):
                yield _Side(axis, np.abs(column - plane) / longest)


def _loose_parts(mesh: Mesh, is_within: np.ndarray) -> list[np.ndarray]:
    """The triangles of the largest few connected parts that have only such vertices."""
    within = is_within[mesh.faces]
    rows = np.flatnonzero(within.any(axis=1))
    layer = compacted(Mesh(mesh.vertices, mesh.faces[rows]))[0]
    # A file may repeat a vertex for each triangle.
    faces = np.unique(layer.vertices, axis=0, return_inverse=True)[1][layer.faces]
    edges = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    links = coo_array((np.ones(faces.size), edges), shape=(len(layer.vertices),) * 2)
    parts = connected_components(links, directed=False)[1][faces[:, 0]]
    areas = np.bincount(parts, np.linalg.norm(layer.area_vectors, axis=1))
    areas[parts[~within[rows].all(axis=1)]] = 0
    return [rows[parts == part] for part in np.argsort(-areas)[:_PARTS] if areas[part]]


def _spans(points: np.ndarray, mesh: Mesh, axis: int) -> bool:
    whole = _sizes(mesh.bounds, axis)
    order = whole.argsort()
    return len(points) > 0 and all(_sizes(points, axis)[order] > whole[order] * GROUND_SPAN)


def _sizes(points: np.ndarray, axis: int) -> np.ndarray:
    """Along the other two axes."""
    return np.delete(np.ptp(bounds_of(points), axis=0), axis)
