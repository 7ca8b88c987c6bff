"""What a translation knows of the world outside the rules, and the tables that it will read."""

import math
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from brushfire.search.compiler.prices import effort_for, whole_effort
from brushfire.search.compiler.refusals import Postponed
from brushfire.search.compiler.watches import Watches

T = TypeVar("T")

_ALIGNMENT = 32
_SECONDS_FOR_A_STEP = 22e-6
_MORE_TO_COME = 3  # the whole effort, as a multiple of what has shown when it is cut short


class World(Watches):
    """Keeps what is computed from constants. That is valid for as long as it `is_current`."""

    def __init__(self, allowance: float = math.inf) -> None:
        super().__init__()
        self.allowance = allowance
        self.effort = 0.0  # about how many seconds translating has taken: by counts, so repeatable
        self._results: dict[Hashable, tuple[object, Any]] = {}
        self._made: dict[int, object] = {}
        self._tables: list[tuple[int, NDArray[Any]]] = []
        self._size, self._data = 0, np.zeros(0, np.uint8)

    def spend(self, seconds: float, to_follow: float = 0.0) -> None:
        """Count work beforehand, or raise `Postponed` if it and what follows cost too much."""
        self.effort += seconds
        if self.effort + to_follow > self.allowance:
            raise Postponed(self.effort + to_follow)

    def step(self, count: int) -> None:
        """Count so many instructions as translated."""
        self.effort += count * _SECONDS_FOR_A_STEP
        if self.effort > self.allowance:
            raise Postponed(_MORE_TO_COME * self.effort)

    def foresee(self, table: Any, read: Callable[[Any], Iterable[Any]]) -> None:
        """Price a table. Those within it are only foreseen, as each is priced when it is read."""
        own = effort_for(len(table), read(table), False)
        self.spend(own, whole_effort(table) - own if read is iter else 0.0)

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
