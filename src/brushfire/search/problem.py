"""A puzzle or a model, stated as states and moves."""

import copy
import json
from collections.abc import Callable, Hashable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

State = Any


@dataclass(frozen=True, eq=False)
class Problem:
    """A start, the moves from any state, and perhaps a goal.

    Args:
        start: The first state.
        moves: Yields or returns a state's next states. Repeats and the state itself are ignored.
        goal: A state, or a predicate on states.
        cost: `cost(before, after)`, zero or more. With it, "best" means cheapest.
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
    moves: Callable[[State], Iterable[State]]
    goal: State | Callable[[State], object] = None
    _: KW_ONLY
    cost: Callable[[State, State], Any] | None = None
    describe: Callable[[State, State], str] | None = None
    draw: Callable[[State], str] | None = None
    key: Callable[[State], Hashable] | None = None
    reversible: bool = False
    impossible: str | None = None
    _identity: str | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        for name in ("moves", "cost", "describe", "draw", "key"):
            rule = getattr(self, name)
            if not callable(rule) and (rule is not None or name == "moves"):
                raise InvalidInput(f"{name} must be a function, not {brief(rule)}")
        if not isinstance(self.impossible, str | None):
            raise InvalidInput(f"impossible is a reason in words, not {brief(self.impossible)}")
        self._require_hashable("the start", self.start)
        if self.goal is not None and not callable(self.goal):
            self._require_hashable("the goal", self.goal)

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

    def _key_of(self, state: State) -> Hashable:
        key: Hashable = state if self.key is None else apply_rule("key", self.key, state)
        return key

    def _require_hashable(self, what: str, state: State) -> None:
        key = self._key_of(state)
        try:
            hash(key)
        except TypeError:
            if self.key is None:
                raise InvalidInput(
                    f"{what}, {brief(state)}, is not hashable: use tuples and frozensets in place"
                    " of lists and sets, or give key= a function that does, such as key=tuple"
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
