"""What a place that holds layers must do."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from brushfire.search.engines.partitioned.buckets import MOST_BITS, Pulse
from brushfire.search.engines.partitioned.merges import Merged, Watch
from brushfire.search.engines.partitioned.row_rules import RowRules
from brushfire.search.states import Layout, Words

L = TypeVar("L")
R = TypeVar("R")
Scan = Callable[[RowRules, Iterable[Words], Pulse], list[R]]

# A bucket's table then stays within the processor's caches.
_ROWS_FOR_A_BUCKET = 1 << 16
_OLD_ROWS_FOR_A_BUCKET = 1 << 23
# More buckets than this are made only if memory demands it, as each slice is cut that many ways.
_USUAL_BITS = 11

STATES_ON_TRIAL = 256  # of a named problem, which are tried for a dependence on hashes all the same
SECONDS_WORTH_A_WARNING = 5.0


class LayersLost(Exception):
    """A store has lost some of its layers, so the search must start again."""


@dataclass(frozen=True)
class Doubt:
    """Why the layers in `place` may not be those that the rules give here, in words.

    Attributes:
        changes: The ways in which the rules may be others than they were.
        has_gaps: Whether one of those will hold at every resumption.
        hashes: What the rules do that may depend on hashes, if those are not as they were.
        is_vouched_for: Whether the problem is `named`.
    """

    place: str
    changes: Sequence[str]
    has_gaps: bool
    hashes: str | None
    is_vouched_for: bool


@dataclass
class Checkpoint(Generic[L]):
    """A search between two layers. `layers` holds, by depth, those that are still needed.

    The last `unchecked` layers were made without a look at any but the two before each, so they may
    hold stale states. Once that has happened the search `falls_back`, and looks at all every time.
    """

    layout: Layout
    sizes: list[int]
    layers: dict[int, L]
    branching: float = 1.0
    is_finished: bool = False
    unchecked: int = 0
    falls_back: bool = False

    @property
    def depth(self) -> int:
        """The depth of the newest layer."""
        return len(self.sizes) - 1

    @property
    def newest(self) -> L:
        """The deepest layer."""
        return self.layers[self.depth]

    @property
    def checked_sizes(self) -> list[int]:
        """The sizes of the layers that are known to be exact."""
        return self.sizes[: len(self.sizes) - self.unchecked]


@dataclass(frozen=True)
class Round(Generic[L]):
    """The making of one layer from `source`, which has `size` rows and about `expected` moves."""

    rules: RowRules
    source: L
    size: int
    expected: int
    recent: Sequence[L]
    older: Sequence[L]
    bits: int
    watch: Watch


@dataclass(frozen=True)
class Made(Generic[L]):
    """A new layer of `size` rows, from so many `moves`, and the pairs that were merged."""

    layer: L
    size: int
    moves: int
    merged: Merged


@dataclass(frozen=True)
class Audit(Generic[L]):
    """A count of the distinct states among the `size` rows of `layers`, less the root."""

    rules: RowRules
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
    doubt: Doubt | None  # about what was restored

    def restore(self, like: Layout) -> Checkpoint[L] | None:
        """Return the last checkpoint, if there is one. `like` supplies the user's classes."""

    def commit(self, checkpoint: Checkpoint[L]) -> None:
        """Go on from a checkpoint, and let go of all else."""

    def start_afresh(self) -> None:
        """Let the checkpoint that was restored stand only until another is as deep."""

    def hold(self, rows: Words) -> L:
        """Return a layer of a few rows."""

    def release(self, layer: L) -> None:
        """Let go of a layer that is in no checkpoint."""

    def make(self, work: Round[L]) -> Made[L]:
        """Make a layer."""

    def audit(self, work: Audit[L]) -> int:
        """Return the count."""

    def scan(self, rules: RowRules, layer: L, function: Scan[R]) -> list[R]:
        """Call a function on each part of a layer, and join the results."""
