"""Many runs of one model, a seed each, on threads."""

import threading
import time
from collections.abc import Callable, Generator
from typing import TypeVar

from brushfire.runtime.threads import Workers

R = TypeVar("R")

Advance = Callable[[Callable[[int], object], Callable[[], bool], int], None]

_BATCH_SECONDS = 0.05
_RUNS_A_THREAD = 2  # results that may wait at once, each perhaps as large as the map


def over_seeds(
    work: Callable[[int, Advance], R], seeds: range, threads: int | None
) -> Generator[R, None, None]:
    """Yield `work(seed, advance)` for each seed, in order.

    The work moves its model with `advance(run, has_ended, steps)`, which calls `run(ticks)` in
    short batches, so that Ctrl-C stops every thread.
    """
    cancelled = threading.Event()

    def advance(run: Callable[[int], object], has_ended: Callable[[], bool], steps: int) -> None:
        batch = 1
        while steps and not has_ended() and not cancelled.is_set():
            ticks, began = min(batch, steps), time.monotonic()
            run(ticks)
            steps, batch = steps - ticks, next_batch(ticks, time.monotonic() - began)

    with Workers(threads) as workers:
        try:
            size = workers.count * _RUNS_A_THREAD
            for first in range(seeds.start, seeds.stop, size):
                group = range(first, min(first + size, seeds.stop))
                yield from workers.map(lambda seed: work(seed, advance), group)
        finally:
            cancelled.set()


def next_batch(ticks: int, seconds: float) -> int:
    """Return how many ticks to take next, given how long the last `ticks` took.

    The clock only sizes batches: a run does not depend on how it is divided.
    """
    return 2 * ticks if seconds < _BATCH_SECONDS else (ticks + 1) // 2
