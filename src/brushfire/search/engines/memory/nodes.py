"""The states of a search that takes them one at a time."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from brushfire.search.engines.memory import index_kernels as kernels
from brushfire.search.engines.memory.index_kernels import NODES, STATES, Index, Nodes
from brushfire.search.engines.memory.session import Session
from brushfire.search.engines.memory.table import MOST_LOAD, places_for
from brushfire.search.states import Words

A = TypeVar("A", bound=NDArray[Any])

_ROWS_AT_ONCE = 1 << 20
_LEAST_PLACES, _MOST_PLACES = 1 << 12, 1 << 32
_QUICK_GROWTH = 1 << 16


def index_of(
    rows: Words, flags: NDArray[np.uint8], words: int, places: int, pulse: Callable[[], object]
) -> Index:
    """Index rows by their first words."""
    index = Index(np.zeros(places, np.uint32), np.uint64(65 - places.bit_length()), words)
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        pulse()
        kernels.add_rows(index, rows, flags, first, min(first + _ROWS_AT_ONCE, len(rows)))
    return index


class Tree:
    """Nodes that grow, and follow the session's layout."""

    def __init__(self, session: Session) -> None:
        self.session, self._layout = session, session.layout
        self.nodes = Nodes(
            Index(np.zeros(0, np.uint32), np.uint64(0), 0),
            np.empty((0, session.layout.width), np.uint64),
            np.empty(0, np.uint32),
            np.empty(0, np.uint32),
            np.empty(0, np.uint8),
            np.zeros(2, np.int64),
        )

    @property
    def count(self) -> int:
        """The number of nodes."""
        return self.nodes.counts.item(NODES)

    def report(self) -> None:
        """Tell the budget how many states have been met."""
        self.session.budget.reach([], self.nodes.counts.item(STATES))

    def grown(self, array: A, used: int, size: int) -> A:
        """Return an array of at least that size, which begins as this one does."""
        if len(array) >= size:
            return array
        self.session.budget.reserve(size * array.itemsize * int(np.prod(array.shape[1:])))
        larger: Any = np.zeros((size, *array.shape[1:]), array.dtype)
        larger[:used] = array[:used]
        return larger  # type: ignore[no-any-return]

    def make_room(self, incoming: int) -> None:
        """Make sure that so many more nodes fit, in the session's layout."""
        session, count, layout = self.session, self.count, self.session.layout
        if layout is self._layout and count + incoming <= len(self.nodes.rows):
            return
        places = max(places_for(count + incoming), _LEAST_PLACES)
        places *= 2 if count and places < _QUICK_GROWTH else 1
        if places > _MOST_PLACES:
            raise session.budget.stop("max_states", f"{count:,} states, the most that fit here")
        size = int(places * MOST_LOAD)
        arrays: list[Any] = list(self.nodes[1:-1])
        counts = self.nodes.counts
        del self.nodes  # one array at a time, so that the old and the new seldom add up
        if layout is not self._layout:
            arrays[0], self._layout = layout.recoded(arrays[0][:count], self._layout), layout
        for at in range(len(arrays)):
            arrays[at] = self.grown(arrays[at], count, size)[:size]
        rows, parents, moves, flags = arrays
        session.budget.reserve(4 * places)
        index = index_of(rows[:count], flags, layout.key_words, places, session.pulse)
        self.nodes = Nodes(index, rows, parents, moves, flags, counts)

    def keys(self, numbers: list[int]) -> list[Hashable]:
        """Return the keys of some nodes."""
        return self._layout.decode_keys(self.nodes.rows[numbers])

    def path_to(self, node: int) -> list[Hashable]:
        """Return the keys from a root to a node."""
        numbers, parents = [node], self.nodes.parents
        while (parent := parents.item(numbers[-1])) != numbers[-1]:
            numbers.append(parent)
        return self.keys(numbers[::-1])
