"""Converting many cases into a store, in parallel, and only those that it lacks."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from multiprocessing import get_context

from smart_core.data.store import CaseStore
from smart_core.datasets.conversion import convert
from smart_core.datasets.discovery import RawCase
from smart_core.errors import SmartError
from smart_core.geometry.atlas import Atlas

# Reading takes several times a file's size in memory, so large ones are read one at a time.
LARGE_BYTES = 2**30
CASES_A_WORKER = 4  # fewer do not repay starting one


def import_cases(
    cases: Sequence[RawCase],
    store: CaseStore,
    atlas: Atlas,
    most_points: int | None = None,
    workers: int | None = None,
) -> Iterator[str | None]:
    """Yields, as each case ends, why it was skipped, or None."""
    job = partial(_import_one, store=store, atlas=atlas, most_points=most_points)
    workers = workers or _usual_workers(cases)
    if workers == 1:
        yield from map(job, cases)
        return
    pool = ProcessPoolExecutor(workers, get_context("spawn"))
    try:
        for future in as_completed([pool.submit(job, case) for case in cases]):
            yield future.result()
    except BrokenProcessPool as error:
        raise SmartError(
            f"{store.folder}: a worker died, most likely for want of memory; go on with --workers 1"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _usual_workers(cases: Sequence[RawCase]) -> int:
    sizes = (sum(part.stat().st_size for part in case.volume) for case in cases)
    if max(sizes, default=0) > LARGE_BYTES:
        return 1
    return max(1, min(os.cpu_count() or 1, 8, len(cases) // CASES_A_WORKER))


def _import_one(
    raw: RawCase, store: CaseStore, atlas: Atlas, most_points: int | None
) -> str | None:
    try:
        case = convert(raw, atlas, most_points)[0]
    except SmartError as error:
        return str(error)
    store.add(case)
    return None
