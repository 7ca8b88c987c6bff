"""Distances that stay packed: a state is packed to look it up, and unpacked to iterate."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.search.engines.compiled import best_first_kernels as kernels
from brushfire.search.engines.compiled.best_first import index_of
from brushfire.search.engines.compiled.codecs import Words
from brushfire.search.engines.compiled.coding import CHUNK
from brushfire.search.engines.compiled.program import Program
from brushfire.search.problem import State


class PackedDistances:
    """Rows, and the distance of each."""

    def __init__(self, program: Program, rows: Words, distances: NDArray[Any]) -> None:
        self._program, self._rows, self._distances = program, rows, distances
        coding = program.coding
        self._packing, self._form = coding.packings[-1], coding.key_form or coding.state_form

    @cached_property
    def _index(self) -> kernels.Index:
        return index_of(self._rows, self._packing.words, len(self._rows))

    def distance_of(self, key: Hashable) -> Any:
        """Return the distance of a key, or `None`."""
        slots = self._form.row(key) or self._form.row(_as_integers(key))
        words = slots and self._packing.pack_one(slots)
        if not words:
            return None
        place = kernels.place_of(self._index, self._rows, np.array([words], np.uint64), 0)
        number = self._index.places.item(place)
        return self._distances.item(number - 1) if number else None

    def pairs(self) -> Iterator[tuple[State, Any]]:
        """Yield each state and its distance."""
        for first in range(0, len(self._rows), CHUNK):
            states = self._program.decode(self._rows[first : first + CHUNK])
            yield from zip(states, self._distances[first : first + CHUNK].tolist(), strict=True)


def _as_integers(key: Any) -> Any:
    """Return the key of plain integers that a dict would take this one for, such as 1 for 1.0."""
    hash(key)
    try:
        twin = tuple(map(int, key)) if isinstance(key, tuple) else int(key)
    except (TypeError, ValueError, OverflowError):
        return None
    return twin if twin == key else None
