"""Places that the mesh must not reach. The mesher closes any gap that leads to one.

A real car's panels rarely meet, and the mesh would otherwise fill its cabin.
"""

import numpy as np

from smart_core.geometry.body import Geometry

TRIES, MOST_PLACES = 4000, 8
# In body lengths.
LEAST_DEPTH, SPACING = 0.025, 0.12


def places_inside(geometry: Geometry, half: bool) -> np.ndarray:
    """The deepest that lie apart, so that the cabin, engine bay and boot each get one."""
    low, high = geometry.mesh.bounds
    low = np.maximum(low, [-np.inf, 0 if half else -np.inf, 0])
    tried = np.random.default_rng(0).uniform(low, high, (TRIES, 3)).astype(np.float32)
    inside = tried[~geometry.in_air(tried)]
    depths, chosen = geometry.sample_tree.query(inside)[0], list[int]()
    while len(chosen) < MOST_PLACES and (depths > LEAST_DEPTH).any():
        chosen.append(int(depths.argmax()))
        depths[np.linalg.norm(inside - inside[chosen[-1]], axis=1) < SPACING] = 0
    return inside[chosen]
