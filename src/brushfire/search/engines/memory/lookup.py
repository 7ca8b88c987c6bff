"""States that stay packed: one is packed to look it up, and unpacked when it is asked for."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.search.engines.memory.index_kernels import Index, rows_of
from brushfire.search.engines.memory.nodes import index_of
from brushfire.search.engines.memory.table import places_for
from brushfire.search.problem import State
from brushfire.search.states import Layout, Words

_ROWS_AT_ONCE = 1 << 14


class PackedStates:
    """Rows by their numbers, which are given as arrays or ranges."""

    def __init__(self, layout: Layout, rows: Words) -> None:
        self.layout, self.rows = layout, rows

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def _index(self) -> Index:
        words, places = self.layout.key_words, places_for(len(self))
        return index_of(self.rows, np.empty(0, np.uint8), words, places, lambda: None)

    def number_of(self, key: Hashable) -> int | None:
        """Return the number of the state that has a key, if there is one."""
        words = self.layout.key_row(key)
        number = -1 if words is None else self.numbers_of(np.array([words], np.uint64)).item()
        return None if number < 0 else number

    def numbers_of(self, keys: Words) -> NDArray[np.int64]:
        """Return the same for rows, with -1 where there is none."""
        rows_of(self._index, self.rows, keys, numbers := np.empty(len(keys), np.int64))
        return numbers

    def at(self, numbers: Any) -> Iterator[State]:
        """Yield some states."""
        return chain.from_iterable(self.layout.decode(self.rows[e]) for e in _parts(numbers))

    def keys_at(self, numbers: Any) -> list[Hashable]:
        """Return the keys of some states."""
        return self.layout.decode_keys(self.rows[numbers])

    def with_distances(self, numbers: Any, distances: NDArray[Any]) -> "PackedDistances":
        """Return some of the states, in their order, each with a distance."""
        is_all = len(numbers) == len(self)
        return PackedDistances(
            self if is_all else PackedStates(self.layout, self.rows[numbers]), distances
        )


class PackedDistances:
    """States, and the distance of each."""

    def __init__(self, states: PackedStates, distances: NDArray[Any]) -> None:
        self._states, self._distances = states, distances

    def __len__(self) -> int:
        return len(self._states)

    def distance_of(self, key: Hashable) -> Any:
        """Return the distance of a key, or `None`."""
        number = self._states.number_of(key)
        return None if number is None else self._distances.item(number)

    def states(self) -> Iterator[State]:
        """Yield each state."""
        return chain.from_iterable(map(self._states.layout.decode, _parts(self._states.rows)))

    def distances(self) -> Iterator[Any]:
        """Yield each distance."""
        return chain.from_iterable(part.tolist() for part in _parts(self._distances))

    def table(self) -> tuple[Any, ...]:
        """Return the layout, the rows and their distances."""
        return self._states.layout, self._states.rows, self._distances


def _parts(items: Any) -> Iterator[Any]:
    return (items[first : first + _ROWS_AT_ONCE] for first in range(0, len(items), _ROWS_AT_ONCE))
