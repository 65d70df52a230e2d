"""Giving a bare point cloud a surface.

Each point proposes a fan of triangles to its Voronoi neighbours within its own tangent plane,
after Boltcheva and Lévy. That keeps the two sides of a narrow gap, such as a wheel well, apart.
"""

import numpy as np
from scipy.spatial import KDTree

from smart_core.errors import SmartError
from smart_core.geometry.shapes import Mesh, bounds_of

LEAST_POINTS = 3000
CELLS_ALONG = 250  # the points in a cell are merged, which also averages out a scanner's noise
JITTER = 0.01  # of a cell, so that the points of a regular grid agree on their diagonals
SEARCHES = (20, 80, 400)  # neighbours, for ever fewer points whose fan is still in doubt
PLANE_NEIGHBOURS = 12
PLANE_SLOPE = 0.2  # a neighbour that rises more steeply is likely on another part of the surface
MOST_SPOKES = 14
PATCHING_ROUNDS = 3
PAIRS_AT_ONCE = 80_000


def triangulated(cloud: np.ndarray) -> Mesh:
    points = _merged(cloud)
    if len(cloud) < LEAST_POINTS or len(points) < LEAST_POINTS / 2:
        raise SmartError(
            f"a point cloud with no faces, and its {len(points):,} distinct points are too few to "
            f"describe a surface ({LEAST_POINTS:,} are needed)"
        )
    tree, hubs, proposed = KDTree(points), np.arange(len(points)), []
    for count in SEARCHES:
        blocks = np.array_split(hubs, len(hubs) * count // PAIRS_AT_ONCE + 1)
        fans = [_fans(tree, block, count) for block in blocks]
        faces, hubs = map(np.concatenate, zip(*fans, strict=True))
        proposed.append(faces if count == SEARCHES[-1] else faces[~np.isin(faces[:, 0], hubs)])
    return Mesh(points, _agreed(np.concatenate(proposed), len(points)))


def _merged(points: np.ndarray) -> np.ndarray:
    low, high = bounds_of(points)
    side = (high - low).max() / CELLS_ALONG
    cells = np.ravel_multi_index(((points - low) / side).astype(int).T, [CELLS_ALONG + 1] * 3)
    _, members, counts = np.unique(cells, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(members, column) / counts for column in points.T])
    return means + np.random.default_rng(0).uniform(-JITTER, JITTER, means.shape) * side


def _fans(tree: KDTree, hubs: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Triangles that start with their hub, and the hubs that should look further."""
    distances, near = tree.query(tree.data[hubs], range(2, count + 2), workers=-1)
    directions = (tree.data[near] - tree.data[hubs, None]) / distances[..., None]
    # Inverted about the hub, its Voronoi neighbours are the convex hull, which is then walked.
    inverted = directions @ _tangents(directions[:, :PLANE_NEIGHBOURS]) @ [1, 1j] / distances
    rows, faces = np.arange(len(hubs)), []
    here = first = np.abs(inverted).argmax(axis=1)
    edge = 1j * inverted[rows, first]
    walking, in_doubt = np.ones(len(hubs), dtype=bool), np.zeros(len(hubs), dtype=bool)
    for _ in range(MOST_SPOKES):
        edges = inverted - inverted[rows, here, None]
        turns = np.angle(edges * edge.conj()[:, None]) % (2 * np.pi)
        turns[rows, here] = np.inf
        ahead = turns.argmin(axis=1)
        edge = edges[rows, ahead]
        # The diameter of the triangle's circle is the edge's length over this.
        spread = (edge * inverted[rows, here].conj()).imag
        in_doubt |= walking & (np.abs(edge) > spread * distances[:, -1])
        fan = np.column_stack([hubs, near[rows, here], near[rows, ahead]])
        faces.append(fan[walking & (spread > 0)])
        here, walking = ahead, walking & (ahead != first)
    return np.concatenate(faces), hubs[in_doubt]


def _tangents(directions: np.ndarray) -> np.ndarray:
    """(n, 3, 2): the plane that most of each point's unit `directions` lie in."""
    weights = np.ones_like(directions[..., :1])
    for _ in range(3):
        axes = np.linalg.eigh((weights * directions).mT @ directions).eigenvectors
        weights = (1 + (directions @ axes[..., :1] / PLANE_SLOPE) ** 2) ** -2
    return axes[..., 1:]


def _agreed(proposed: np.ndarray, points: int) -> np.ndarray:
    """The triangles that two corners propose, and those that close a hole between them."""
    proposed = np.sort(proposed, axis=1)
    keys = np.ravel_multi_index(proposed.T, [points] * 3)
    _, firsts, votes = np.unique(keys, return_index=True, return_counts=True)
    faces, kept = proposed[firsts], votes > 1
    edges = np.unique(faces[:, [0, 0, 1]] * points + faces[:, [1, 2, 2]], return_inverse=True)[1]
    for _ in range(PATCHING_ROUNDS):
        is_open = np.bincount(edges[kept].ravel(), minlength=edges.size) == 1
        kept |= is_open[edges].sum(axis=1) > 1
    return faces[kept]
