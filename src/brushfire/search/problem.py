"""A puzzle or a model, stated as states and moves."""

import copy
import json
from collections.abc import Callable, Hashable, Iterable
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, Protocol

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.search import mistakes

State = Any

_UNSAID = mistakes.Unsaid("state")
_PARTS = ("state", "cost", "label")
_RULES = ("moves", "cost", "heuristic", "describe", "draw", "key")


@dataclass(frozen=True)
class AnyOf:
    """Several starts or several goals, as `any_of` gives them."""

    states: tuple[State, ...]

    def __repr__(self) -> str:
        return f"any_of({brief(list(self.states))})"


def any_of(states: Iterable[State]) -> AnyOf:
    """Stand for several states, as a problem's `start` or its `goal`.

    Starts all lie at distance 0, and are tried in the order given.

    >>> import brushfire as bf
    >>> doubling = bf.Problem(bf.any_of([3, 5]), lambda n: [2 * n], bf.any_of([20, 48]))
    >>> bf.solve(doubling).states
    [5, 10, 20]
    """
    if not isinstance(states, Iterable):
        raise InvalidInput(f"any_of takes a collection of states, not {brief(states)}")
    return AnyOf(tuple(states))


class Sharpener(Protocol):
    """Gives a built-in puzzle a better heuristic, whose tables take seconds to build."""

    @property
    def patience(self) -> int:
        """How many states to expand before that is worth it."""

    def heuristic(self, **options: Any) -> Callable[[State], Any]:
        """Build it, by searches with these options."""


@dataclass(frozen=True, eq=False)
class Problem:
    """A start, the moves from any state, and perhaps a goal.

    Args:
        start: The first state, or `any_of` several.
        moves: Yields or returns a state's moves. Repeats and the state itself are ignored.
        goal: A state, `any_of` several, or a predicate on states.
        yields: What each item from `moves` is: `state`, and any of `cost` and `label`, in their
            order, as in `"label, state"`. With two parts, a mapping gives its items.
        cost: `cost(before, after)`, zero or more. With costs, "best" means cheapest.
        heuristic: `heuristic(state)`, never more than the least cost from there to a goal.
            Infinity marks a dead end.
        describe: `describe(before, after)`, a move in words.
        draw: `draw(state)`, a text picture.
        key: What makes two states the same: for unhashable states, and for symmetry.
        reversible: A promise that every move can be undone by one move.
        impossible: A known reason why the goal cannot be reached. With one, nothing is searched.

    >>> import brushfire as bf
    >>> bf.solve(bf.Problem(1, lambda n: (n + 1, n * 2), goal=10)).states
    [1, 2, 4, 5, 10]
    """

    start: State
    moves: Callable[[State], Iterable[Any]]
    goal: State | Callable[[State], object] = None
    _: KW_ONLY
    yields: str = _UNSAID
    cost: Callable[[State, State], Any] | None = None
    heuristic: Callable[[State], Any] | None = None
    describe: Callable[[State, State], str] | None = None
    draw: Callable[[State], str] | None = None
    key: Callable[[State], Hashable] | None = None
    reversible: bool = False
    impossible: str | None = None
    _identity: str | None = field(default=None, init=False, repr=False)
    _has_final_goals = False  # as in a game: `moves` must never be asked of one

    def __post_init__(self) -> None:
        for name in _RULES:
            rule = getattr(self, name)
            if not callable(rule) and (rule is not None or name == "moves"):
                raise InvalidInput(f"{name} must be a function, not {brief(rule)}")
        if not isinstance(self.impossible, str | None):
            raise InvalidInput(f"impossible is a reason in words, not {brief(self.impossible)}")
        self._check_parts()
        if not self.starts:
            raise InvalidInput("start is any_of no states: give it at least one")
        for start in self.starts:
            self._require_hashable("the start", start)
        if self.goals and not isinstance(self.goal, AnyOf):
            mistakes.check_goal(self.starts[0], self.goal, has_key=self.key is not None)
        for goal in self.goals:
            self._require_hashable("the goal", goal)

    @property
    def starts(self) -> tuple[State, ...]:
        """The start, or all of them."""
        return self.start.states if isinstance(self.start, AnyOf) else (self.start,)

    @property
    def goals(self) -> tuple[State, ...]:
        """The goal states. There are none where the goal is a predicate."""
        if isinstance(self.goal, AnyOf):
            return self.goal.states
        return () if self.goal is None or callable(self.goal) else (self.goal,)

    @property
    def parts(self) -> tuple[str, ...]:
        """The names in `yields`."""
        return tuple(self.yields.replace(",", " ").split())

    def named(self, name: str, arguments: object = None, *, version: int = 1) -> "Problem":
        """Return a copy that checkpoints know by this name, in place of its rules' source.

        `arguments` is plain data that tells instances apart. Raise `version` when the rules change.
        """
        try:
            identity = json.dumps([name, arguments, version], sort_keys=True)
        except (TypeError, ValueError) as error:
            raise InvalidInput(f"arguments must be plain data, as in JSON: {error}") from None
        twin = copy.copy(self)
        object.__setattr__(twin, "_identity", identity)
        return twin

    @property
    def _arguments(self) -> dict[str, Any]:
        """What makes a plain `Problem` like this one."""
        return {each.name: getattr(self, each.name) for each in fields(Problem) if each.init}

    @property
    def _has_costs(self) -> bool:
        return self.cost is not None or "cost" in self.parts

    @property
    def _is_built_in(self) -> bool:
        """Whether it is one of our puzzles, unchanged, whose promises our tests have proved."""
        home = getattr(self.moves, "__module__", None) or ""
        return self._identity is not None and home.startswith("brushfire.puzzles.")

    @property
    def _sharpener(self) -> Sharpener | None:
        return None

    def _check_parts(self) -> None:
        parts = self.parts if isinstance(self.yields, str) else ()
        if "state" not in parts or len(set(parts) & set(_PARTS)) < len(parts):
            raise InvalidInput(
                'yields names "state", and any of "cost" and "label", once each and in the order'
                f' that moves gives them, as in "state, cost"; not {brief(self.yields)}'
            )
        if "cost" in parts and self.cost is not None:
            raise InvalidInput("moves yield their costs, and cost= gives them too: leave one out")

    def _key_of(self, state: State) -> Hashable:
        key: Hashable = state if self.key is None else apply_rule("key", self.key, state)
        return key

    def _require_hashable(self, what: str, state: State) -> None:
        key = self._key_of(state)
        try:
            hash(key)
        except TypeError:
            if self.key is None:
                several = (
                    "; for several states, write any_of(…)"
                    if what.startswith("the") and isinstance(state, list | set)
                    else ""
                )
                raise InvalidInput(
                    f"{what}, {brief(state)}, is not hashable: use tuples and frozensets in place"
                    " of lists and sets, or give key= a function that does, such as"
                    f" key=tuple{several}"
                ) from None
            raise InvalidInput(
                f"key returned {brief(key)} for {what}, which is not hashable:"
                " return a tuple, a frozenset or a string"
            ) from None


def apply_rule(name: str, rule: Callable[..., Any], *states: State) -> Any:
    """Call one of the user's functions. Its exceptions pass through, naming the states."""
    try:
        return rule(*states)
    except Exception as error:
        blame(error, name, *states)
        raise


def blame(error: Exception, name: str, *states: State) -> None:
    """Attach to an exception the call of the user's function that raised it."""
    which = "state" if len(states) == 1 else "states"
    error.add_note(f"raised by {name} for the {which} {' and '.join(map(brief, states))}")
