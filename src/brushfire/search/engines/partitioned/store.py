"""What a place that holds layers must do."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from brushfire.search.engines.partitioned.buckets import MOST_BITS, Pulse
from brushfire.search.engines.partitioned.job import Job
from brushfire.search.problem import Problem
from brushfire.search.states import Layout, Words

L = TypeVar("L")
R = TypeVar("R")

# A bucket's table then stays within the processor's caches.
_ROWS_FOR_A_BUCKET = 1 << 16
_OLD_ROWS_FOR_A_BUCKET = 1 << 23
# More buckets than this are made only if memory demands it, as each slice is cut that many ways.
_USUAL_BITS = 11


@dataclass
class Checkpoint(Generic[L]):
    """A search between two layers. `layers` holds, by depth, those that are still needed.

    The last `unchecked` layers were made without a look at any but the two before each, so they may
    hold stale states. Once that has happened the search `falls_back`, and looks at all every time.
    """

    layout: Layout
    sizes: list[int] = field(default_factory=list)
    layers: dict[int, L] = field(default_factory=dict)
    branching: float = 1.0
    is_finished: bool = False
    unchecked: int = 0
    falls_back: bool = False

    @property
    def checked_sizes(self) -> list[int]:
        """The sizes of the layers that are known to be exact."""
        return self.sizes[: len(self.sizes) - self.unchecked]


@dataclass(frozen=True)
class Round(Generic[L]):
    """The making of one layer from `source`, which has `size` rows and about `expected` moves."""

    job: Job
    source: L
    size: int
    expected: int
    recent: Sequence[L]
    older: Sequence[L]
    bits: int


@dataclass(frozen=True)
class Audit(Generic[L]):
    """A count of the distinct states among the `size` rows of `layers`, less the start."""

    job: Job
    layers: Sequence[L]
    size: int
    bits: int


def bits_for(rows_in_tables: int, old_rows: int) -> int:
    """Return how finely to divide a layer. It depends on counts alone, and so does the result."""
    buckets = max(rows_in_tables // _ROWS_FOR_A_BUCKET, old_rows // _OLD_ROWS_FOR_A_BUCKET)
    return min(
        max(min(buckets.bit_length(), _USUAL_BITS), (rows_in_tables >> 22).bit_length()), MOST_BITS
    )


class Store(Protocol[L]):
    """Holds layers of some type, and runs the two passes on them."""

    name: str

    def shipped(self, problem: Problem, is_needed: bool) -> Callable[[], Problem]:
        """Return a function that gives the problem wherever the passes run."""

    def restore(self) -> Checkpoint[L] | None:
        """Return the last checkpoint, if there is one."""

    def commit(self, checkpoint: Checkpoint[L]) -> None:
        """Keep a checkpoint, and let go of all else."""

    def hold(self, rows: Words) -> L:
        """Return a layer of a few rows."""

    def make(self, work: Round[L]) -> tuple[L, int, int]:
        """Return the new layer, its size, and the number of candidates."""

    def audit(self, work: Audit[L]) -> int:
        """Return the count."""

    def scan(self, layer: L, function: Callable[[Iterable[Words], Pulse], list[R]]) -> list[R]:
        """Call a function on each part of a layer, and join the results."""
