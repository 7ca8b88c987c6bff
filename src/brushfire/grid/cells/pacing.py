"""Keeps Ctrl-C prompt, however large the grid."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from threading import Event
from typing import Any, TypeVar, cast

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.kernels.shared import Array

T = TypeVar("T")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

_WORTH_THREADS = 1 << 16  # cells, in all the pieces of work
_SAMPLE, _LOW_SHARE = 512, 16
_GOLDEN_RATIO = 0.6180339887498949  # its multiples fall in step with no pattern of a map

abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)
"""A worker thread gets no Ctrl-C. Its kernels stop once the event that it puts here is set."""


def stoppable(kernel: F) -> F:
    """Return a kernel that will not start once this thread's work is `abandoned`."""
    if (event := abandoned.get()) is None:
        return kernel

    def unless_abandoned(*arguments: Any) -> Any:
        if event.is_set():
            raise KeyboardInterrupt
        return kernel(*arguments)

    return cast(F, unless_abandoned)


def side_by_side(
    work: Callable[[T], R], items: Sequence[T], size: int, threads: int | None
) -> list[R]:
    """Return `work(item)` for each item, of `size` cells, on threads that Ctrl-C stops."""
    if threads is None and len(items) * size < _WORTH_THREADS:
        return [work(item) for item in items]
    from brushfire.runtime.threads import Workers

    finished = Event()

    def run(item: T) -> R:
        token = abandoned.set(finished)
        try:
            return work(item)
        finally:
            abandoned.reset(token)

    with Workers(threads) as workers:
        try:
            return workers.map(run, items)
        finally:
            finished.set()


def batches(count: int, size: int | None = None) -> Iterator[tuple[int, int]]:
    """Split a range into pieces between which Ctrl-C is noticed."""
    step = max(kernels.BATCH if size is None else size, 1)
    return ((start, min(start + step, count)) for start in range(0, count, step))


def fill(flat: Array, value: float) -> Array:
    """Fill a flat array, and return it. Fresh memory can take a second for each gigabyte."""
    step = 32 * kernels.BATCH
    for start in range(0, len(flat), step):
        flat[start : start + step].fill(value)
    return flat


def unsplit(work: Callable[[], T], size: int) -> T:
    """Do work that cannot be split, such as a sort. If it is large, Ctrl-C leaves it behind."""
    if size <= 4 * kernels.BATCH:
        return work()
    from brushfire.runtime.threads import watched

    return watched(work, 0.1)


def low_sample(size: int, values_at: Callable[[Array], Array]) -> float:
    """Return a value that few of the positive, finite ones lie below, by a sample; or else 0."""
    values = values_at((np.arange(min(size, _SAMPLE)) * _GOLDEN_RATIO % 1 * size).astype(np.intp))
    values = np.sort(values[(values > 0) & (values < np.inf)])
    return values.item(len(values) // _LOW_SHARE) if len(values) else 0.0
