"""Keeps Ctrl-C prompt, however large the grid."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from brushfire.grid import kernels
from brushfire.grid.kernels.shared import Array
from brushfire.runtime.threads import watched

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
    return work() if size <= 4 * kernels.BATCH else watched(work, 0.1)
