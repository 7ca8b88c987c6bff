"""A problem's rules as Python runs them: counted, within the budget, and with clear errors."""

import math
import numbers
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from itertools import islice, pairwise
from typing import Any

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.limits import Budget
from brushfire.search.problem import Problem, State, apply_rule, blame

# A weight is `cost * COST_UNIT + 1`. Every float times the unit is whole, with 40 bits to spare for
# the moves, so sums of weights are exact and order paths by cost and then by length.
_UNIT_BITS = 1074 + 40
COST_UNIT = 1 << _UNIT_BITS
MOST_MOVES = (1 << 40) - 1
Weight = Any  # an int, or a Fraction where costs are

_CHECK_SECONDS = 0.01
_MOVES_AT_ONCE = 1 << 14
_REVERSALS_TRIED = 32


class BrokenPath(InvalidInput):
    """A path that the search found does not follow the rules when it is walked again."""


class Space:
    """Calls the user's functions for one search.

    `work` counts the moves tried. `on_large` is called once, when it first passes `large`.
    """

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.budget = problem, budget
        self.key_of = problem._key_of
        self.has_goal_state = problem.goal is not None and not callable(problem.goal)
        self.goal_key = self.key_of(problem.goal) if self.has_goal_state else None
        self.most_states = budget.max_states or math.inf
        self.max_moves = math.inf  # where the search for a corridor gives up
        self.work = 0
        self.large = math.inf
        self.on_large: Callable[[], None] = lambda: None
        self.has_float_costs = False
        self._due = 0.0
        self._latest: list[State] = []

    def successors(self, state: State) -> tuple[list[State], list[Hashable]]:
        """Return the next states as the rules give them, repeats included, and their keys."""
        if self.work > self.large:
            self.large = math.inf
            self.on_large()
        if time.monotonic() > self._due:
            self.budget.check()
            self._due = time.monotonic() + _CHECK_SECONDS
        try:
            given = self.problem.moves(state)
        except Exception as error:
            blame(error, "moves", state)
            raise
        try:
            stream = iter(given)
        except TypeError:
            raise InvalidInput(
                f"moves returned {brief(given)} for the state {brief(state)}:"
                " yield the next states, or return a list of them"
            ) from None
        found: list[State] = []
        while True:  # in parts, so that endless moves meet the limits
            count = len(found)
            try:
                found += islice(stream, _MOVES_AT_ONCE)
            except Exception as error:
                blame(error, "moves", state)
                raise
            if len(found) - count < _MOVES_AT_ONCE:
                break
            self._check_endless(found)
        self.work += len(found) + 1
        self._latest = found
        return found, found if self.problem.key is None else [self.key_of(s) for s in found]

    def _check_endless(self, found: list[State]) -> None:
        self._latest = found
        many = len(found) > self.most_states and len(found).bit_count() == 1
        self.budget.check(len(set(map(self.key_of, found))) if many else None)

    def choices(self, state: State, weighed: bool) -> dict[Hashable, tuple[State, Weight]]:
        """Return the distinct moves by key, in order. Of repeats, the first cheapest stands."""
        own = self.key_of(state)
        best: dict[Hashable, tuple[State, Weight]] = {}
        for after, key in zip(*self.successors(state), strict=True):
            if key == own or (key in best and (not weighed or self.problem.key is None)):
                continue
            weight = self._weight(state, after) if weighed else 1
            if weight is not None and (key not in best or weight < best[key][1]):
                best[key] = after, weight
        return best

    def is_goal(self, state: State, key: Hashable) -> bool:
        """Tell whether a state, whose key is known, ends a solution."""
        if self.has_goal_state:
            return key == self.goal_key
        goal = self.problem.goal
        return goal is not None and bool(apply_rule("goal", goal, state))

    def cost_of(self, before: State, after: State) -> Any:
        """Return a move's cost, checked."""
        if self.problem.cost is None:
            return 1
        cost: Any = apply_rule("cost", self.problem.cost, before, after)
        if type(cost) is not int and isinstance(cost, numbers.Real):
            plain: Any = int if isinstance(cost, numbers.Integral) else float
            cost = cost if isinstance(cost, Fraction) else plain(cost)  # NumPy's numbers overflow
        if not isinstance(cost, int | float | Fraction | Decimal) or cost != cost or cost < 0:
            raise InvalidInput(
                f"cost returned {brief(cost)} for the move from {brief(before)} to"
                f" {brief(after)}: a cost is a number, zero or more"
            )
        return cost

    def _weight(self, before: State, after: State) -> Weight:
        """Return a move's weight, or `None` if its cost is infinite."""
        cost = self.cost_of(before, after)
        if type(cost) is int:
            return (cost << _UNIT_BITS) + 1
        if cost == math.inf:
            return None
        if isinstance(cost, float):
            self.has_float_costs = True
            top, bottom = cost.as_integer_ratio()
            return (top << (_UNIT_BITS + 1 - bottom.bit_length())) + 1
        return Fraction(cost) * COST_UNIT + 1

    def cost_in(self, weight: Weight, moves: int) -> Any:
        """Return the cost of a path of so many moves and so much weight."""
        scaled = weight - moves
        if self.has_float_costs:
            return float(scaled / COST_UNIT)
        return Fraction(scaled, COST_UNIT) if scaled % COST_UNIT else scaled // COST_UNIT

    def total_cost(self, states: Sequence[State]) -> Any:
        """Return the cost of a path. Floats are summed exactly and rounded once."""
        if self.problem.cost is None:
            return len(states) - 1
        costs = [self.cost_of(*move) for move in pairwise(states)]
        return math.fsum(costs) if any(isinstance(c, float) for c in costs) else sum(costs)

    def steps(self, states: Sequence[State]) -> list[str]:
        """Return a path's moves in words."""
        describe = self.problem.describe or _arrow
        return [str(apply_rule("describe", describe, *move)) for move in pairwise(states)]

    def replay(self, keys: Iterable[Hashable]) -> list[State]:
        """Walk a path of keys from the start through the rules, and return its real states."""
        states = [self.problem.start]
        for key in islice(keys, 1, None):
            choice = self.choices(states[-1], self.problem.cost is not None).get(key)
            if choice is None:
                raise BrokenPath(
                    f"the move from {brief(states[-1])} to {brief(key)} was found, but the rules"
                    " do not give it again. They must give the same moves every time, never change"
                    " a state in place, and treat states with the same key alike"
                )
            states.append(choice[0])
        return states

    def check_reversible(self) -> None:
        """Try the promise that moves can be undone on the first few, before relying on it."""
        queue, seen = [self.problem.start], {self.key_of(self.problem.start)}
        tried = 0
        for state in queue:
            own = self.key_of(state)
            for key, (after, _) in self.choices(state, weighed=False).items():
                if own not in self.successors(after)[1]:
                    raise InvalidInput(
                        f"reversible=True, but no move leads back from {brief(after)} to"
                        f" {brief(state)}: leave reversible out, or add the move"
                    )
                if (tried := tried + 1) == _REVERSALS_TRIED:
                    return
                if key not in seen:
                    seen.add(key)
                    queue.append(after)

    @contextmanager
    def hashing(self) -> Iterator[None]:
        """Explain a `TypeError` that comes of an unhashable state."""
        try:
            yield
        except TypeError as error:
            if not hasattr(error, "__notes__"):
                for state in self._latest:
                    self.problem._require_hashable("a state that moves gave", state)
            raise


def _arrow(before: State, after: State) -> str:
    try:
        return f"{before!r} → {after!r}"
    except ValueError:  # an int has more digits than Python will write
        return f"{brief(before)} → {brief(after)}"
