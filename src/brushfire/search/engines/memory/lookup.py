"""Distances that stay packed: a state is packed to look it up, and unpacked to iterate."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.search.engines.memory.index_kernels import Index, row_of
from brushfire.search.engines.memory.nodes import index_of
from brushfire.search.engines.memory.table import places_for
from brushfire.search.problem import State
from brushfire.search.states import Layout, Words

_ROWS_AT_ONCE = 1 << 14


class PackedDistances:
    """Rows, and the distance of each."""

    def __init__(self, layout: Layout, rows: Words, distances: NDArray[Any]) -> None:
        self._layout, self._rows, self._distances = layout, rows, distances

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def _index(self) -> Index:
        words, places = self._layout.key_words, places_for(len(self))
        return index_of(self._rows, np.empty(0, np.uint8), words, places, lambda: None)

    def distance_of(self, key: Hashable) -> Any:
        """Return the distance of a key, or `None`."""
        words = self._layout.key_row(key)
        row = -1 if words is None else row_of(self._index, self._rows, np.array([words], np.uint64))
        return None if row < 0 else self._distances.item(row)

    def states(self) -> Iterator[State]:
        """Yield each state."""
        return chain.from_iterable(map(self._layout.decode, _parts(self._rows)))

    def distances(self) -> Iterator[Any]:
        """Yield each distance."""
        return chain.from_iterable(part.tolist() for part in _parts(self._distances))

    def table(self) -> tuple[Any, ...]:
        """Return the layout, the rows and their distances."""
        return self._layout, self._rows, self._distances


def _parts(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return (array[first : first + _ROWS_AT_ONCE] for first in range(0, len(array), _ROWS_AT_ONCE))
