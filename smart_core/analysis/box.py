"""The probe box: the region of air that is queried."""

from dataclasses import dataclass

import numpy as np

from smart_core.errors import SmartError

Corner = tuple[float, ...]
SMALLEST_SIDE = 0.01  # body lengths
WHOLE_CAR = "Whole car"
PRESET_NAMES = (WHOLE_CAR, "Wake", "Front", "Underbody")


@dataclass(frozen=True)
class Box:
    """In the body frame."""

    low: Corner
    high: Corner
    floor: float = 0.0  # see `Placement.floor`

    @classmethod
    def between(
        cls, corner: np.ndarray | Corner, opposite: np.ndarray | Corner, floor: float = 0.0
    ) -> "Box":
        """The box between two corners, kept above the ground and not too thin to see."""
        low, high = np.minimum(corner, opposite), np.maximum(corner, opposite)
        if not np.isfinite(np.stack([low, high])).all():
            raise SmartError("the box's bounds must be finite numbers")
        low[2] = max(low[2], floor)
        return cls(
            tuple(low.tolist()), tuple(np.maximum(high, low + SMALLEST_SIDE).tolist()), floor
        )

    @property
    def corners(self) -> np.ndarray:
        return np.array([self.low, self.high])

    @property
    def size(self) -> np.ndarray:
        return np.subtract(self.high, self.low)

    @property
    def centre(self) -> np.ndarray:
        return self.corners.mean(axis=0)

    def contains(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(((points >= self.low) & (points <= self.high)).all(axis=1))

    def moved(self, shift: np.ndarray) -> "Box":
        """The same size elsewhere; it stops on the ground."""
        shift = np.maximum(shift, [-np.inf, -np.inf, self.floor - self.low[2]])
        return Box.between(self.low + shift, self.high + shift, self.floor)

    def with_face(self, side: int, axis: int, position: float) -> "Box":
        """With its low (0) or high (1) face along an axis moved, but not past the other."""
        corners = self.corners
        limit = corners[1 - side, axis] + (SMALLEST_SIDE if side else -SMALLEST_SIDE)
        corners[side, axis] = max(position, limit) if side else min(position, limit)
        return Box.between(corners[0], corners[1], self.floor)

    def counts(self, count: int, flat_axis: int | None = None) -> np.ndarray:
        """The points along each side of a lattice."""
        spread = np.arange(3) != flat_axis
        spacing = (self.size[spread].prod() / count) ** (1 / spread.sum())
        return np.clip(np.round(self.size / spacing), 2, count // 4).astype(int)

    def lattice(self, count: int, flat_axis: int | None = None) -> np.ndarray:
        """About `count` points in near-cubic cells, (nx, ny, nz, 3); or one plane of them."""
        spread, counts = np.arange(3) != flat_axis, self.counts(count, flat_axis)
        lines = [
            np.linspace(self.low[i], self.high[i], counts[i]) if spread[i] else self.centre[i]
            for i in range(3)
        ]
        return np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1)


def preset_boxes(bounds: np.ndarray, floor: float = 0.0) -> dict[str, Box]:
    """For a body with these bounds."""
    side, top = bounds[1, 1:]
    bottom = max(floor, bounds[0, 2] - 0.25)
    belly = max(bounds[0, 2], floor + 0.02)
    corners = (
        ((-0.18, -side - 0.1, bottom), (1.55, side + 0.1, top + 0.11)),
        ((0.88, -side - 0.05, bottom), (1.6, side + 0.05, top + 0.05)),
        ((-0.2, -side - 0.08, bottom), (0.45, side + 0.08, top + 0.06)),
        ((-0.1, -side - 0.04, bottom), (1.2, side + 0.04, belly + 0.03)),
    )
    return {
        name: Box.between(*pair, floor) for name, pair in zip(PRESET_NAMES, corners, strict=True)
    }
