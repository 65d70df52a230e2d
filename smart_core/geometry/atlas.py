"""The shapes that a model was trained on, for recognising and judging new ones."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from smart_core.geometry.shapes import SurfaceSample

OUTLINE_POINTS = 2048
NEIGHBOURS = 3
# A shape stranger than this is of another kind than the training shapes.
FOREIGN = 2.0
# How much a body's proportions count beside its outline within its bounding box.
PROPORTION_WEIGHT = 0.05
# Intricacy is measured over patches of this many points. The margin keeps a narrow family's own
# kind from counting as too intricate by the luck of a sample.
PATCH_POINTS, INTRICACY_MARGIN = 5, 0.015
# A quantile. The training shapes beyond it are too few to teach such detail well.
USUAL_INTRICACY = 0.85

# The bounding box leaves out this share of the points on each side: aerials, mirrors, stilts.
TRIM = 0.02

# Probes lie a little beyond the box, where the gaps between sample points do not show.
_PROBES = np.array(
    list(product(np.linspace(-0.06, 1.06, 12), *[np.linspace(-0.15, 1.15, 5)] * 2)), np.float32
)
# Distances are measured with the bounding box stretched to the proportions of a usual car.
_USUAL_SIZE = np.array([1.0, 0.4, 0.33], dtype=np.float32)
_SLICE = 30  # places


def outline(points: np.ndarray) -> np.ndarray:
    """A vector for a surface sample that is close for similar shapes, whatever their details."""
    points = points[:OUTLINE_POINTS]
    low, high = np.quantile(points, [TRIM, 1 - TRIM], axis=0).astype(np.float32)
    extent = np.maximum(high - low, 1e-3 * (high - low).max())
    points, probes = (points - low) / extent * _USUAL_SIZE, _PROBES * _USUAL_SIZE
    squared = np.concatenate([rows.min(axis=1) for rows in _squared_distances(probes, points)])
    distances = np.sqrt(np.maximum(squared, 0))
    proportions = PROPORTION_WEIGHT * np.log(extent[1:] / extent[0])
    return np.concatenate([distances / np.sqrt(len(probes)), proportions])


@lru_cache(maxsize=8)  # trust asks again in every wind
def _outline_of(sample: SurfaceSample) -> np.ndarray:
    return outline(sample.points)


@lru_cache(maxsize=8)
def intricacy(sample: SurfaceSample) -> float:
    """How far neighbouring normals disagree: 0 on a plane, and more for edges and small parts."""
    sample = sample.first(OUTLINE_POINTS)
    patches = np.concatenate(
        [
            rows.argpartition(PATCH_POINTS - 1)[:, :PATCH_POINTS].copy()
            for rows in _squared_distances(sample.points, sample.points)
        ]
    )
    return float(1 - np.linalg.norm(sample.normals[patches].mean(axis=1), axis=1).mean())


def _squared_distances(places: np.ndarray, points: np.ndarray) -> Iterator[np.ndarray]:
    """In slices too small for BLAS to start its threads, which would then spin against torch's."""
    squares, doubled = (points**2).sum(axis=1), 2 * points.T
    for some in np.array_split(places, len(places) // _SLICE + 1):
        yield squares - some @ doubled + (some**2).sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Atlas:
    outlines: np.ndarray  # one row a training shape
    lengths: np.ndarray  # metres
    intricacies: np.ndarray  # none in a model file before version 3

    def __post_init__(self) -> None:
        _ = self._usual_distance  # as the model loads, and not while its first body waits

    def strangeness(self, points: np.ndarray) -> float:
        """Distance to the nearest training shapes; 19 in 20 of those score 1 or less."""
        return self._strangeness(outline(points))

    def strangeness_of(self, sample: SurfaceSample) -> float:
        return self._strangeness(_outline_of(sample))

    def likely_length(self, points: np.ndarray) -> float:
        """The length in metres of the most similar training shapes."""
        return float(np.median(self.lengths[self._nearest(outline(points))[1][:NEIGHBOURS]]))

    def is_too_intricate(self, sample: SurfaceSample) -> bool:
        if not len(self.intricacies):
            return False
        usual = np.quantile(self.intricacies, USUAL_INTRICACY)
        return bool(intricacy(sample) > usual + INTRICACY_MARGIN)

    def distance(self, sample: SurfaceSample) -> float:
        """What widens a shape's intervals. Being too intricate counts as reaching the edge."""
        return math.hypot(self.strangeness_of(sample), self.is_too_intricate(sample))

    def _strangeness(self, query: np.ndarray) -> float:
        return float(self._nearest(query)[0][:NEIGHBOURS].mean() / self._usual_distance)

    def _nearest(self, query: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distances = np.linalg.norm(self.outlines - query, axis=1)
        order = np.argsort(distances)
        return distances[order], order

    @cached_property
    def _usual_distance(self) -> float:
        rows = self.outlines[:: max(1, len(self.outlines) // 200)]
        to_others = [self._nearest(row)[0][1 : NEIGHBOURS + 1].sum() / NEIGHBOURS for row in rows]
        # Near-identical shapes, or very few, must not make their own kind look foreign.
        return max(float(np.quantile(to_others, 0.95)), 0.01 + 0.012 / len(rows))
