"""What a translation knows of the world outside the rules, and the tables that it will read."""

import math
from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from types import NoneType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from brushfire.search.compiler.refusals import Postponed
from brushfire.search.compiler.watches import FEW_ITEMS, Watches

T = TypeVar("T")

_ALIGNMENT = 32
_SECONDS_FOR_A_STEP = 22e-6
_MORE_TO_COME = 3  # the whole effort, as a multiple of what has shown when it is cut short

# What it takes to put an item of a table in native form. An object needs a watch of its own.
_SECONDS_FOR_A_SCALAR, _SECONDS_FOR_A_WORD = 0.25e-6, 2.5e-6
_SECONDS_FOR_A_TUPLE, _SECONDS_FOR_AN_OBJECT = 0.7e-6, 10e-6
_ITEMS_SAMPLED, _DEPTH_SAMPLED = 4, 2


def _effort_for(count: int, items: Iterable[Any], is_whole: bool, depth: int = 0) -> float:
    """Return about how many seconds it takes to convert so many items, from the first few.

    Unless it `is_whole`, that leaves out the inner tables that are priced when they are read.
    """

    def of_one(item: Any) -> float:
        kind = type(item)
        if kind in (int, bool, float, NoneType) or (kind is str and len(item) == 1):
            return _SECONDS_FOR_A_SCALAR
        if kind is str:
            return _SECONDS_FOR_A_WORD
        own = _SECONDS_FOR_A_TUPLE if kind is tuple else _SECONDS_FOR_AN_OBJECT
        is_table = kind in (tuple, list, set, frozenset, dict) and depth < _DEPTH_SAMPLED
        if is_table and (is_whole or len(item) <= FEW_ITEMS):
            return own + _effort_for(len(item), item, is_whole, depth + 1)
        return own

    sample = list(map(of_one, islice(items, _ITEMS_SAMPLED)))
    return count * sum(sample) / max(len(sample), 1)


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
        own, whole = (_effort_for(len(table), read(table), each) for each in (False, True))
        if isinstance(table, dict) and read is iter:  # its values are read next
            whole += _effort_for(len(table), dict.values(table), True)
        self.spend(own, whole - own)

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
