"""What a translation knows of the world outside the rules, and the tables that it will read."""

import math
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from brushfire.search.compiler.watches import Watches

T = TypeVar("T")

_ALIGNMENT = 32
_SECONDS_FOR_A_STEP = 22e-6


class World(Watches):
    """Keeps what is computed from constants. That is valid for as long as it `is_current`."""

    def __init__(self, allowance: float = math.inf) -> None:
        super().__init__()
        self.allowance, self.steps = allowance, 0
        self._results: dict[Hashable, tuple[object, Any]] = {}
        self._made: dict[int, object] = {}
        self._tables: list[tuple[int, NDArray[Any]]] = []
        self._size, self._data = 0, np.zeros(0, np.uint8)

    @property
    def effort(self) -> float:
        """About how many seconds translating has taken. It goes by counts, and so is repeatable."""
        return self.steps * _SECONDS_FOR_A_STEP

    def once(self, what: Hashable, subject: object, compute: Callable[[], T]) -> T:
        """Compute something about an object, unless that has been done."""
        if (found := self._results.get((what, id(subject)))) is None:
            found = self._results[what, id(subject)] = subject, compute()
        result: T = found[1]
        return result

    def mark_made(self, value: T) -> T:
        """Note that the translator made a set, whose order may therefore not be Python's."""
        self._made[id(value)] = value
        return value

    def was_made(self, value: object) -> bool:
        """Tell whether `mark_made` has been called on a set."""
        return id(value) in self._made

    def place(self, table: NDArray[Any]) -> int:
        """Return where an array will lie in the data."""

        def add() -> int:
            self._tables.append((self._size, table))
            self._size += -(-(table.nbytes + 8) // _ALIGNMENT) * _ALIGNMENT
            return self._tables[-1][0]

        return self.once("place", table, add)

    def data(self) -> NDArray[np.uint8]:
        """Return all the tables as one array."""
        if len(self._data) < self._size:
            self._data = data = np.zeros(self._size, np.uint8)
            for offset, table in self._tables:
                part = data[offset : offset + table.nbytes]
                part.view(table.dtype).reshape(table.shape)[...] = table
        return self._data
