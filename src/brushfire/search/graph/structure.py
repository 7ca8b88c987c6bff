"""Numbered states, and their moves in flat arrays."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import chain, pairwise, repeat
from typing import Any, Protocol

from brushfire.search.likeness import are_unlike
from brushfire.search.problem import State
from brushfire.search.results import HeldDistances, Store

BEYOND = (1 << 32) - 1  # the target of a move that leads out of a graph that was cut short


class Loops(IntEnum):
    """Which of the moves that keep a state's key are in a graph."""

    NONE = 0
    UNEQUAL = 1  # those that change the state
    ALL = 2

    @property
    def test(self) -> Callable[[State, State], bool] | None:
        """What tells those moves from their two states, as a space's `is_loop`."""
        return (None, are_unlike, lambda before, after: True)[self]


class States(Protocol):
    """Where a graph keeps its states. Numbers are given as arrays or ranges."""

    def __len__(self) -> int: ...

    def number_of(self, key: Hashable) -> int | None:
        """Return the number of the state that has a key, if there is one."""

    def at(self, numbers: Any) -> Iterator[State]:
        """Yield some states."""

    def keys_at(self, numbers: Any) -> list[Hashable]:
        """Return the keys of some states."""

    def with_distances(self, numbers: Any, distances: Any) -> Store:
        """Return some of the states, each with a distance."""


@dataclass
class HeldStates:
    """States as Python made them, and their keys in the same order."""

    states: list[State]
    keys: list[Hashable]
    numbers: dict[Hashable, int]

    def __len__(self) -> int:
        return len(self.states)

    def number_of(self, key: Hashable) -> int | None:
        return self.numbers.get(key)

    def at(self, numbers: Any) -> Iterator[State]:
        return map(self.states.__getitem__, numbers)

    def keys_at(self, numbers: Any) -> list[Hashable]:
        return list(map(self.keys.__getitem__, numbers))

    def with_distances(self, numbers: Any, distances: Any) -> Store:
        by_key = dict(zip(self.keys_at(numbers), distances.tolist(), strict=True))
        return HeldDistances(list(self.at(numbers)), by_key)


@dataclass
class Graph:
    """States in breadth-first order, the starts first. Its arrays are NumPy's or Python's own.

    Attributes:
        first: Where each state's moves begin among the `targets`, and where the last one's end.
        targets: The distinct next states of each state, in the order of `moves`.
        costs: The least cost of each of those, if they were weighed. Python's are in a list.
        is_goal: A byte for each state, if the goal was asked about.
        answers: The same for each test, by its name. For a measure, its value at each goal.
    """

    states: States
    first: Any
    targets: Any
    costs: Any
    layer_sizes: list[int]
    is_goal: Any
    answers: dict[str, Any] = field(default_factory=dict)
    has_float_costs: bool = False

    def __len__(self) -> int:
        return len(self.states)

    def depths(self) -> list[int]:
        """Return the fewest moves to each state."""
        return list(chain(*map(repeat, range(len(self.layer_sizes)), self.layer_sizes)))

    def successors(self) -> list[list[int]]:
        """Return each state's next states, for a method that works in Python."""
        targets: Sequence[int] = self.targets.tolist()
        return [list(targets[a:b]) for a, b in pairwise(self.first.tolist())]
