"""What searches return."""

import heapq
from collections.abc import Callable, Hashable, ItemsView, Iterator, Mapping, Sequence, ValuesView
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, cast

from brushfire.search.problem import State

if TYPE_CHECKING:
    from brushfire.search.accounts import Account, Trace

T = TypeVar("T")

FARTHEST_SAMPLE = 100

Note = str | Callable[[], str | None] | None


class _Later(Generic[T]):
    """A field that may be given a function, which is called when the field is first read."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, result: object, _: type) -> T:
        if result is None:
            raise AttributeError(self._name)  # which tells a dataclass that it has no default
        if callable(value := vars(result)[self._name]):
            value = vars(result)[self._name] = value()
        return cast(T, value)

    def __set__(self, result: object, value: T | Callable[[], T]) -> None:
        vars(result)[self._name] = None if value is self else value


class _NoteField(_Later[str | None]):
    """Learning that rules would not compile takes far longer than a small search does."""

    _name = "engine_note"


class Noted:
    engine_note = _NoteField()

    @property
    def _was_refused(self) -> bool:
        """Whether the note gives a reason that was met with, not one still to be found out."""
        note = vars(self)["engine_note"]
        return isinstance(note, str) and "worth compiling" not in note

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in vars(self)}


class _Accounted(Noted):
    """A result that prints as a short account, and is a table in a notebook."""

    def _account(self) -> "Account":
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._account().summary()}>"

    def __str__(self) -> str:
        return self._account().table().text()

    def _repr_html_(self) -> str:
        return self._account().table().html()


@dataclass(frozen=True, repr=False)
class Solution(_Accounted):
    """A way from a start to a goal. It is always truthy, even with no moves.

    It prints as numbered steps, with what changed in each.

    Attributes:
        states: Every state on the way, the start and the goal included.
        steps: Each move in words.
        cost: The sum of the moves' costs, or their number where moves have none.
        engine: The engine that finished the work.
        engine_note: Why the rules were not compiled, where they were not.
        labels: The label of each move, where `moves` yields them.
        optimal: Whether the method proves that there is no better one.
        expanded: How many states' moves the search took. It may differ between engines.
        score: The score of the last state, from `maximize`.
        method: The search that `solve` ran, such as `"IDA*"`.
    """

    states: list[State]
    steps: _Later[list[str]] = _Later()
    cost: Any  # type: ignore[misc]  # `steps` has no default
    engine: str = field(default="python", compare=False)
    engine_note: _NoteField = field(default=_NoteField(), compare=False)
    labels: list[Any] | None = None
    optimal: bool = field(default=False, compare=False)
    expanded: int = field(default=0, compare=False)
    score: Any = None
    method: str | None = field(default=None, compare=False)

    @property
    def length(self) -> int:
        """The number of moves."""
        return len(self.states) - 1

    def __getstate__(self) -> dict[str, Any]:
        """Leave out `draw`, which may be a function that cannot be pickled."""
        return super().__getstate__() | {"_draw": None}

    def _present(self, has_words: bool, draw: Callable[[State], object] | None) -> None:
        """Note whether `steps` say more than the states do, and how to draw a state."""
        vars(self).update(_has_words=has_words, _draw=draw)

    def _trace(self) -> "Trace":
        from brushfire.search.accounts import Trace

        words = self.steps if vars(self).get("_has_words", True) else None
        return Trace(self.states, words, vars(self).get("_draw"))

    def _account(self) -> "Account":
        from brushfire.search.accounts import SolutionAccount

        return SolutionAccount(self._trace(), self.cost, self.score)


@dataclass(frozen=True, repr=False)
class Exploration(_Accounted):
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
    engine_note: _NoteField = field(default=_NoteField(), compare=False)

    @property
    def state_count(self) -> int:
        """The number of states."""
        return sum(self.layer_sizes)

    @property
    def depth(self) -> int:
        """The most moves that any state needs."""
        return len(self.layer_sizes) - 1

    def _account(self) -> "Account":
        from brushfire.search.accounts import ExplorationAccount

        return ExplorationAccount(self.layer_sizes, self.farthest)


@dataclass(frozen=True, repr=False)
class Verdict(_Accounted):
    """What `check` found. It is true if nothing is broken, and prints the way to any fault.

    Attributes:
        broken: The name of the broken property, or its keyword, `"assert"` or `"deadlock"`.
        trace: A shortest way to the fault, and then round any loop. A `sometimes` has none.
        state_count: How many states were checked.
        complete: Whether every state was. `max_moves` or a fault in one state cuts that short.
        message: How the property is broken, where its name does not say all.
        engine: The engine that finished the work.
        engine_note: Why the rules were not compiled, where they were not.
        loop: For a run that goes on for ever, the place in `trace.states` that its last repeats.
        max_moves: What the check was given.
    """

    broken: str | None
    trace: Solution | None
    state_count: int
    complete: bool
    message: str | None = None
    engine: str = field(default="python", compare=False)
    engine_note: _NoteField = field(default=_NoteField(), compare=False)
    loop: int | None = None
    max_moves: int | None = field(default=None, compare=False)

    @property
    def holds(self) -> bool:
        """Whether nothing is broken."""
        return self.broken is None

    def __bool__(self) -> bool:
        return self.holds

    def require(self) -> None:
        """Raise `AssertionError` with the account, unless all holds and the search was complete.

        >>> import brushfire as bf
        >>> clock = bf.Problem(0, lambda hour: [(hour + 5) % 12])
        >>> bf.check(clock, lambda hour: hour < 12).require()
        >>> bf.check(clock, {"early": lambda hour: hour < 9}).require()
        Traceback (most recent call last):
        AssertionError: Broken: early, after 2 moves.
        start  0
            1  0 → 5
            2  5 → 10
        """
        __tracebackhide__ = True  # pytest then points at the caller
        if not self.holds:
            raise AssertionError(str(self))
        if not self.complete:
            raise AssertionError(f"The check is not complete: raise max_moves.\n{self}")

    def _account(self) -> "Account":
        from brushfire.search.accounts import FaultAccount, PassAccount

        if self.broken is None:
            return PassAccount(self.state_count, self.complete, self.max_moves)
        trace = None if self.trace is None else self.trace._trace()._replace(loop=self.loop)
        return FaultAccount(str(self.broken), self.message, trace, self.state_count)


class Store(Protocol):
    """Where a `Distances` keeps its states."""

    def __len__(self) -> int: ...

    def distance_of(self, key: Hashable) -> Any:
        """Return the distance of a key, or `None`."""

    def states(self) -> Iterator[State]:
        """Yield each state."""

    def distances(self) -> Iterator[Any]:
        """Yield each distance, in the same order."""

    def table(self) -> tuple[Any, ...]:
        """Return a dict of the keys' distances; or a layout, its rows and their distances."""


@dataclass
class HeldDistances:
    """Distances by key, and the state of each key in the same order."""

    in_order: list[State]
    by_key: dict[Hashable, Any]

    def __len__(self) -> int:
        return len(self.in_order)

    def distance_of(self, key: Hashable) -> Any:
        return self.by_key.get(key)

    def states(self) -> Iterator[State]:
        return iter(self.in_order)

    def distances(self) -> Iterator[Any]:
        return iter(self.by_key.values())

    def table(self) -> tuple[Any, ...]:
        return (self.by_key,)


class Distances(Noted, Mapping[State, Any]):
    """A read-only mapping from states to distances, which looks states up by their keys.

    Attributes:
        engine: The engine that finished the work.
        engine_note: Why the rules were not compiled, where they were not.
    """

    def __init__(
        self, key: Callable[[State], Hashable] | None, store: Store, engine: str, note: Note
    ) -> None:
        self._key, self._distance_of, self._store = key, store.distance_of, store
        self.engine, self.engine_note = engine, note

    def __getitem__(self, state: State) -> Any:
        distance = self._distance_of(state if self._key is None else self._key(state))
        if distance is None:
            raise KeyError(state)
        return distance

    def __iter__(self) -> Iterator[State]:
        return self._store.states()

    def __len__(self) -> int:
        return len(self._store)

    def __repr__(self) -> str:
        return f"<distances of {len(self):,} states>"

    def items(self) -> ItemsView[State, Any]:
        return _Items(self)

    def values(self) -> ValuesView[Any]:
        return _Values(self)

    def _table(self) -> tuple[Any, ...]:
        """Return the key function and the store's table, from which compiled rules read."""
        return self._key, *self._store.table()


class _Items(ItemsView[State, Any]):
    """Iterates without looking each state up."""

    _mapping: Distances

    def __iter__(self) -> Iterator[tuple[State, Any]]:
        return zip(self._mapping, self._mapping.values(), strict=True)


class _Values(ValuesView[Any]):
    _mapping: Distances

    def __iter__(self) -> Iterator[Any]:
        return self._mapping._store.distances()


def are_integers(states: Sequence[State]) -> bool:
    """Tell whether states are all integers, or all plain tuples of them."""
    kinds = set(map(type, states))
    if kinds == {tuple}:
        return all(issubclass(kind, int) for kind in set(map(type, chain.from_iterable(states))))
    return kinds <= {int}


def sample_of(layer: Sequence[State]) -> list[State]:
    """Choose `Exploration.farthest` from a whole layer."""
    if are_integers(layer):
        return heapq.nsmallest(FARTHEST_SAMPLE, layer)
    return list(layer[:FARTHEST_SAMPLE])
