"""Threads for kernels that release the GIL."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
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


def watched(work: Callable[[], T], seconds: float, check: Callable[[], object] = lambda: None) -> T:
    """Do work that cannot be interrupted on another thread, and call `check` every so often.

    Ctrl-C, or an exception from `check`, leaves the work behind.
    """
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="brushfire", daemon=True).start()
    while not wait([outcome], seconds).done:  # on Windows, a wait with no end ignores Ctrl-C
        check()
    return outcome.result()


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
