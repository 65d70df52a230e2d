"""Streamlines, integrated directly on a flow and only within a box."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from smart_core.analysis.box import Box
from smart_core.errors import CancelledError
from smart_core.flow import Flow
from smart_core.geometry.shapes import unit

# Shares of the free stream. Slower air gets seeds of its own; stiller air ends a line.
SLOW = 0.3
STILL = 0.004
WAKE_PROBES = 6000  # when all the seeds are to be in slow air
RAKE_MARGIN = 0.03  # body lengths around the body's outline
SEEDS = 60
# Of the seeds, slow air gets this many times its share of the box, up to the most.
SLOW_AIR_FAVOUR, MOST_SLOW_SHARE = 8, 0.6
USUAL_TURN = 0.015  # radians; a step that would turn by more is shortened, by less lengthened
GROWTH = 1.3  # from one step to the next, at most

Seeding = Literal["both", "rake", "wake"]


class Detail(NamedTuple):
    steps_across: int  # the box's longest side, so a smaller box gives finer lines
    stretch: float = 1.0  # how many times longer or shorter a step may be


COARSE, FINE = Detail(20), Detail(140, stretch=3.0)


@dataclass(frozen=True, eq=False)
class Streamlines:
    points: np.ndarray  # body frame, one line after another
    values: np.ndarray  # Cp and velocity there
    lengths: np.ndarray  # points in each line


def find_seeds(flow: Flow, box: Box, count: int = SEEDS, seeding: Seeding = "both") -> np.ndarray:
    """A rake where the wind enters the box, and points in slow air, which no rake reaches."""
    tried = {"rake": 0, "both": SLOW_AIR_FAVOUR * count, "wake": WAKE_PROBES}[seeding]
    probes = box.low + box.size * np.random.default_rng(0).random((tried, 3))
    probes = probes[flow.geometry.in_air(probes)]
    slow = probes[flow.field.volume(probes)[:, 1] < SLOW]
    if seeding == "wake":
        return slow[:count]
    slow = slow[: int(MOST_SLOW_SHARE * count)]
    rake = _rake(flow, box, count - len(slow))
    return np.concatenate([rake[flow.geometry.in_air(rake)], slow])


def _rake(flow: Flow, box: Box, count: int) -> np.ndarray:
    wind = flow.conditions.direction
    drift = (box.low[0] - 0.5) * wind / wind[0] * [0, 1, 1]
    aimed = flow.geometry.mesh.bounds + drift + [[-RAKE_MARGIN], [RAKE_MARGIN]]
    low, high = np.maximum(aimed[0], box.low)[1:], np.minimum(aimed[1], box.high)[1:]
    if (high - low < 0.3 * np.minimum(box.size, np.ptp(aimed, axis=0))[1:]).any():
        low, high = box.corners[:, 1:]
    spacing = np.sqrt((high - low).prod() / count)
    counts = np.clip(np.round((high - low) / spacing), 1, count).astype(int)
    y, z = np.meshgrid(*((np.arange(n) + 0.5) / n for n in counts))
    across = low + (high - low) * np.column_stack([y.ravel(), z.ravel()])
    return np.column_stack([np.full(len(across), box.low[0] + 1e-4), across])


def trace(
    flow: Flow,
    box: Box,
    seeds: np.ndarray,
    detail: Detail,
    is_stale: Callable[[], bool] = lambda: False,
) -> Streamlines:
    """Follow the flow both ways from each seed. A line ends where it would meet the body."""
    steps_across, stretch = detail
    usual, most_steps = box.size.max() / steps_across, int(1.3 * steps_across)
    steps = np.full((2 * len(seeds), 1), usual)
    signs = np.repeat([1.0, -1.0], len(seeds))[:, None]
    paths = np.full((most_steps, 2 * len(seeds), 7), np.nan)
    alive, points, previous = np.arange(2 * len(seeds)), np.tile(seeds, (2, 1)), None
    for row in paths:
        if is_stale():
            raise CancelledError
        if not len(alive):
            break
        values = flow.field.volume(points)
        velocity = values[:, 1:]
        speed = np.linalg.norm(velocity, axis=1, keepdims=True)
        row[alive] = np.column_stack([points, values])
        heading = signs[alive] * unit(velocity)
        previous = heading if previous is None else previous
        bending = (heading - previous) / steps
        curvature = np.linalg.norm(bending, axis=1, keepdims=True) + 1e-9
        # Short steps would spend a line in the first turn of an eddy.
        shortest = np.where(speed > SLOW, usual / stretch, usual)
        wanted = np.minimum(np.sqrt(USUAL_TURN * usual / curvature), GROWTH * steps)
        steps = wanted.clip(shortest, usual * stretch)
        # Adams-Bashforth: second order for one query a step.
        ahead = _within(box, points, steps * (heading + bending * steps / 2))
        going = (np.abs(ahead - points).max(axis=1) > 1e-3 * usual) & (speed[:, 0] > STILL)
        # A line that doubles back has stepped over still air, and would zigzag there in a knot.
        going &= (heading * previous).sum(axis=1) > 0
        going[going] = ~flow.geometry.caster.crosses(points[going], ahead[going])
        alive, points, previous, steps = (rows[going] for rows in (alive, ahead, heading, steps))
    forward, backward = np.split(paths, 2, axis=1)
    lines = np.concatenate([backward[:0:-1], forward]).transpose(1, 0, 2)
    reached = np.isfinite(lines[..., -1])
    reached &= reached.sum(axis=1, keepdims=True) > 2
    lengths = reached.sum(axis=1)
    return Streamlines(lines[reached][:, :3], lines[reached][:, 3:], lengths[lengths > 0])


def _within(box: Box, points: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """Where each move ends, or meets a face of the box."""
    room = np.where(moves > 0, box.high - points, points - box.low)
    shares = (room / (np.abs(moves) + 1e-30)).min(axis=1, keepdims=True).clip(0, 1)
    return (points + shares * moves).clip(box.low, box.high)
