"""What translated rules have read from outside, and the tables that they will read natively."""

import math
import operator
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

MISSING: Any = type("Missing", (), {})()
_ALIGNMENT = 32
_EMPTY_WHEN_MADE = (int, list, set, dict, tuple, frozenset, str)
_SECONDS_FOR_A_STEP = 22e-6


def _are_same(now: Iterable[Any], then: tuple[Any, ...]) -> bool:
    return all(map(operator.is_, now, then))


class World:
    """Remembers every look at the world, so as to tell later whether any would go differently."""

    def __init__(self, allowance: float = math.inf) -> None:
        self.allowance, self.steps = allowance, 0
        self._checks: dict[Hashable, Callable[[], bool]] = {}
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

    def read(self, what: Hashable, look: Callable[[], T]) -> T:
        """Take a value from outside the rules."""
        value = look()

        def is_same() -> bool:
            now = look()
            is_scalar = type(now) is type(value) and type(now) in (int, str)
            return now is value or (is_scalar and now == value)

        self._checks.setdefault(what, is_same)
        return value

    def watch(self, what: Hashable, is_same: Callable[[], bool]) -> None:
        """Add a test that must go on passing."""
        self._checks.setdefault(what, is_same)

    def items(self, container: Any) -> tuple[Any, ...]:
        """Return what iterating over a built-in container gives."""
        if type(container) is tuple:
            return container
        return self.once("items", container, lambda: self._watched(container, iter))

    def values(self, mapping: Any) -> tuple[Any, ...]:
        """Return the values of a dict."""
        return self.once("values", mapping, lambda: self._watched(mapping, type(mapping).values))

    def _watched(self, container: Any, read: Callable[[Any], Iterable[Any]]) -> tuple[Any, ...]:
        seen = tuple(read(container))
        if getattr(container, "default_factory", None) in _EMPTY_WHEN_MADE:
            # Python's own calls of the rules add empty values, which mean what their absence did.
            self._checks[id(seen)] = lambda: (
                len(container) >= len(seen)
                and _are_same(read(container), seen)
                and all(
                    type(value) is container.default_factory and not value
                    for value in islice(container.values(), len(seen), None)
                )
            )
        elif isinstance(container, list | set | dict | deque):
            self._checks[id(seen)] = lambda: (
                len(container) == len(seen) and _are_same(read(container), seen)
            )
        elif isinstance(container, bytearray):
            self._checks[id(seen)] = lambda: tuple(container) == seen
        return seen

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

    def is_current(self) -> bool:
        """Tell whether all that was read is as it was."""
        try:
            return all(check() for check in self._checks.values())
        except (AttributeError, LookupError, RuntimeError, ValueError):  # it is gone, or changing
            return False
