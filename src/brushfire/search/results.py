"""What searches return."""

import heapq
from collections.abc import Callable, Hashable, ItemsView, Iterator, Mapping, Sequence, ValuesView
from dataclasses import dataclass, field
from typing import Any

from brushfire.search.problem import State

FARTHEST_SAMPLE = 100


@dataclass(frozen=True)
class Solution:
    """A way from the start to a goal. It is always truthy, even with no moves.

    Attributes:
        states: Every state on the way, the start and the goal included.
        steps: Each move in words.
        cost: The sum of the moves' costs, or their number where moves have none.
        engine: The engine that finished the work.
        engine_note: Why the rules were not compiled, where they were not.
    """

    states: list[State]
    steps: list[str]
    cost: Any
    engine: str = field(default="python", compare=False)
    engine_note: str | None = field(default=None, compare=False, repr=False)

    @property
    def length(self) -> int:
        """The number of moves."""
        return len(self.states) - 1


@dataclass(frozen=True)
class Exploration:
    """All that can be reached from the start.

    Attributes:
        layer_sizes: How many states lie at 0, 1, 2… moves.
        farthest: Up to 100 states of the last layer: the least, where states are made of integers.
        engine: The engine that finished the work.
        engine_note: Why the rules were not compiled, where they were not.
    """

    layer_sizes: list[int]
    farthest: list[State]
    engine: str = field(default="python", compare=False)
    engine_note: str | None = field(default=None, compare=False, repr=False)

    @property
    def state_count(self) -> int:
        """The number of states."""
        return sum(self.layer_sizes)

    @property
    def depth(self) -> int:
        """The most moves that any state needs."""
        return len(self.layer_sizes) - 1


class Distances(Mapping[State, Any]):
    """A read-only mapping from states to distances, which looks states up by their keys."""

    def __init__(
        self,
        key_of: Callable[[State], Hashable],
        distance_of: Callable[[Hashable], Any],
        pairs: Callable[[], Iterator[tuple[State, Any]]],
        count: int,
    ) -> None:
        self._key_of, self._distance_of = key_of, distance_of
        self._pairs, self._count = pairs, count

    def __getitem__(self, state: State) -> Any:
        distance = self._distance_of(self._key_of(state))
        if distance is None:
            raise KeyError(state)
        return distance

    def __iter__(self) -> Iterator[State]:
        return (state for state, _ in self._pairs())

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<distances of {self._count:,} states>"

    def items(self) -> ItemsView[State, Any]:
        return _Items(self)

    def values(self) -> ValuesView[Any]:
        return _Values(self)


class _Items(ItemsView[State, Any]):
    """Iterates without looking each state up."""

    _mapping: Distances

    def __iter__(self) -> Iterator[tuple[State, Any]]:
        return self._mapping._pairs()


class _Values(ValuesView[Any]):
    _mapping: Distances

    def __iter__(self) -> Iterator[Any]:
        return (distance for _, distance in self._mapping._pairs())


def sample_of(layer: Sequence[State]) -> list[State]:
    """Choose `Exploration.farthest` from a whole layer."""
    if all(type(state) is int for state in layer) or all(
        type(state) is tuple and all(isinstance(slot, int) for slot in state) for state in layer
    ):
        return heapq.nsmallest(FARTHEST_SAMPLE, layer)
    return list(layer[:FARTHEST_SAMPLE])
