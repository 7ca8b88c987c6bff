"""Threads for kernels that release the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from brushfire.runtime.checks import whole

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """Check a `threads` argument. `None` is one for each processor that this process may use."""
    if threads is not None:
        return whole("threads", threads, 1, MOST_THREADS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    """A pool that belongs to one piece of work, so concurrent callers and `fork` are safe."""

    def __init__(self, threads: int | None = None) -> None:
        self.count = thread_count(threads)
        self._pool: ThreadPoolExecutor | None = None

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Return `work(item)` for each item, in order. Ctrl-C drops the items not yet begun."""
        jobs = list(items)
        if self.count == 1 or len(jobs) <= 1:
            return [work(job) for job in jobs]
        if self._pool is None:
            self._pool = ThreadPoolExecutor(self.count, thread_name_prefix="brushfire")
        return list(self._pool.map(work, jobs))

    def close(self) -> None:
        """End the threads, once their running items are done."""
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
