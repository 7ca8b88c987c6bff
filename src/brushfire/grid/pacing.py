"""Keeps Ctrl-C prompt, however large the grid."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from brushfire.grid import kernels
from brushfire.grid.kernels.shared import Array

T = TypeVar("T")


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
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.1)  # on Windows, a wait with no end ignores Ctrl-C
    return outcome.result()
