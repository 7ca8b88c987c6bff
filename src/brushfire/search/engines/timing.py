"""When `auto` leaves Python for the compiled engine.

Compiling costs a few tenths of a second, and nobody knows how long a search will last. So Python
gets a head start, which finishes small searches and is small beside the gain on large ones. Rules
that take longer to compile wait until the states not yet expanded would repay the difference.
"""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from brushfire.search.compiler.refusals import Postponed
from brushfire.search.problem import State
from brushfire.search.space import Space

HEAD_START = 0.07  # seconds
HEAD_START_IF_COMPILED = 0.002
HEAD_START_IN_MOVES = 50_000  # for rules whose answer may depend on the engine
LEAST_WIDTH = 32  # of the layers of a search that returns to Python after each

_AT_RISK = 0.3  # seconds of compiling that may prove wasted
_LONG_ENOUGH = 1.0  # seconds after which a search compiles, whatever that costs
_SECONDS_FOR_A_MOVE = 3e-6  # where the clock may not be asked
_PATIENCE_NEAR_THE_END = 4
_SECONDS_FOR_MANY_SEARCHES = 0.4
_MOST_MET = 2000


@dataclass
class _Account:
    """The time that short searches with the same rules have spent in Python, and may spend."""

    spent: float = 0.0
    allowed: float = _SECONDS_FOR_MANY_SEARCHES


_accounts: WeakKeyDictionary[Any, _Account] = WeakKeyDictionary()


class Timer:
    """Watches one plain search. `met` is a sample of its states, for the compiler."""

    def __init__(self, space: Space, is_layered: bool, is_compiled: Callable[[], bool]) -> None:
        self.met: list[State] = []
        self.is_narrow = self.is_postponed = False
        self._needed = 0.0
        self._space, self._is_layered, self._ask_if_compiled = space, is_layered, is_compiled
        self._began, self._work = space.budget.seconds, space.work
        moves = space.problem.moves
        self._rules = getattr(moves, "__code__", type(moves))

    @property
    def seconds(self) -> float:
        """The time spent so far."""
        return self._space.budget.seconds - self._began

    @property
    def allowance(self) -> float:
        """The seconds that compiling may take now."""
        space = self._space
        moves = space.work - self._work
        expanded = max(moves // space.branching, sum(space.budget.layer_sizes[:-1]), 1)
        seconds = moves * _SECONDS_FOR_A_MOVE if self.goes_by_counts else self.seconds
        if seconds > _LONG_ENOUGH or self._is_cheap:
            return math.inf
        waiting = max(space.budget.state_count - expanded, 0)
        return _AT_RISK + seconds * min(waiting / expanded, _PATIENCE_NEAR_THE_END)

    @contextmanager
    def postponing(self) -> Iterator[None]:
        """Let Python go on for a while, if compiling is found to cost more than its allowance."""
        self.is_postponed = False
        try:
            yield
        except Postponed as postponed:
            self.is_postponed, self._needed = True, postponed.args[0] - _AT_RISK / 2

    def is_due(self, state: State) -> bool:
        """Take note of a state, and tell whether it is time to change engine."""
        if self.is_postponed:  # `met` stays as it was, and so suits what was translated for it
            return self.allowance >= self._needed + _AT_RISK
        self.met.append(state)
        if len(self.met) > _MOST_MET:
            del self.met[-2::-2]
        has_moved_enough = self._space.work - self._work >= HEAD_START_IN_MOVES
        is_time = self._is_time()
        if not (is_time or has_moved_enough):
            return False
        if not (has_moved_enough if self.goes_by_counts else is_time):
            return False
        budget = self._space.budget
        widths = LEAST_WIDTH * len(budget.layer_sizes)
        self.is_narrow = self._is_layered and budget.state_count < widths
        return not self.is_narrow

    def close(self, has_compiled: bool) -> None:
        """Add the search to its rules' account, so that many short ones compile in the end."""
        account = _accounts.setdefault(self._rules, _Account())
        if not has_compiled:
            account.spent += self.seconds
        elif account.spent > account.allowed:
            account.spent, account.allowed = 0.0, 2 * account.allowed

    def _is_time(self) -> bool:
        seconds = self.seconds
        if seconds < min(HEAD_START, HEAD_START_IF_COMPILED):
            return False
        sizes = self._space.budget.layer_sizes
        is_ending = len(sizes) > 3 and sizes[-3] > sizes[-2] > sizes[-1] and self._is_dwindling()
        return self._is_cheap or seconds >= HEAD_START * (_PATIENCE_NEAR_THE_END**is_ending)

    def _is_dwindling(self) -> bool:
        """Tell whether the layers shrink so fast that less is left than has been done."""
        *_, before, _, last = self._space.budget.layer_sizes[-3:]
        return 2 * last * last < (before - last) * self._space.budget.state_count

    @cached_property
    def _is_cheap(self) -> bool:
        account = _accounts.get(self._rules)
        if account and account.spent > account.allowed:
            return True
        return "brushfire.search.engines.memory.session" in sys.modules and self._ask_if_compiled()

    @cached_property
    def goes_by_counts(self) -> bool:
        """Sets may give their moves in another order natively, and a call must be repeatable."""
        from brushfire.search.compiler.survey import may_iterate_sets

        return may_iterate_sets(self._space.problem, self.met)
