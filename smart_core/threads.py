"""Sharing rows of work between the cores, for code that lets go of the interpreter."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

# With more threads or fewer rows each, they mostly wait for the interpreter.
MOST_THREADS, LEAST_ROWS = min(os.cpu_count() or 1, 8), 500


def on_each[Result](
    work: Callable[..., Result], *items: Iterable, threads: int = MOST_THREADS
) -> list[Result]:
    """As `map`. The work must not share itself out again, or the threads wait for each other."""
    threads = min(threads, MOST_THREADS)
    return [*(_pool(os.getpid(), threads).map if threads > 1 else map)(work, *items)]


def in_parts(
    work: Callable[..., np.ndarray], *arrays: np.ndarray, threads: int = MOST_THREADS
) -> np.ndarray:
    """`work(*arrays)`, where each row of the result depends on that row of the arrays alone."""
    count = min(threads, MOST_THREADS, len(arrays[0]) // LEAST_ROWS)
    if count < 2:
        return work(*arrays)
    parts = (np.array_split(array, count) for array in arrays)
    return np.concatenate(on_each(work, *parts, threads=threads))


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads."""
    return ThreadPoolExecutor(threads, "smart-part")
