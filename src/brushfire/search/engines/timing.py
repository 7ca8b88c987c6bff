"""When `auto` leaves Python for the compiled engine, and when it goes back.

Nobody knows how long a search will last. So Python gets a head start, which finishes small searches
and is small beside the gain on large ones. After that, compiling has an *allowance*: a little that
may be lost, and the time that Python seems to have left. The compiler prices each piece of work
before it does it. What the allowance does not cover is postponed, and Python goes on meanwhile.
"""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from brushfire.compiler.program.refusals import Postponed
from brushfire.runtime.errors import NotCompilable
from brushfire.search.engines.line_counts import LineCounter
from brushfire.search.problem import State
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.rules.cache.shelf import Shelf
    from brushfire.search.states import Layout

HEAD_START = 0.07  # seconds
HEAD_START_IF_COMPILED = 0.001
HEAD_START_IF_KEPT = 0.01  # after which the cache on disk is asked about the search
LEAST_WIDTH = 32  # of the layers of a search that returns to Python after each

_AT_RISK = 0.3  # seconds of compiling that may prove wasted
_SHARE_AT_RISK = 0.1  # and so much more for each second of the search
_LEFT_IF_NO_END_SHOWS, _MOST_LEFT = 0.5, 4  # as multiples of the time spent
_PATIENCE = 4  # head starts, for a search that may well end soon
_HEAD_START_IF_DOUBTFUL = 15  # head starts, beside which loading the compiler in vain is little
_RECENT_LAYERS = 32
_SECONDS_FOR_MANY_SEARCHES = 0.2
_TRIES_FOR_CLOSURES = 3  # the last of so many in a row gives code that they all share
_MOST_MET = 2000

# Where the clock may not be asked, time is told by moves, and by the lines that some of them run.
_COUNTED_HEAD_START = 0.1
_SECONDS_FOR_A_MOVE = 3e-6  # where lines are not counted, or may hide much work
_SECONDS_FOR_A_BARE_MOVE, _SECONDS_FOR_A_LINE = 1e-6, 30e-9
_MOST_SECONDS_FOR_A_LINE = 100e-9  # where they hide none; the search's own share is included
_FEW_NUMBERS = 4
_MOVES_BEFORE_COUNTING_LINES = 512

_LEAST_SECONDS_FOR_A_MOVE = 0.5e-6
_NATIVE_SECONDS_FOR_A_SLOT = (
    7e-9  # of a successor, with a margin, as a small gain is not worth a try
)


@dataclass
class _Account:
    """The time that short searches with the same rules have spent in Python, and may spend."""

    spent: float = 0.0
    allowed: float = _SECONDS_FOR_MANY_SEARCHES
    tries: int = 0


_accounts: WeakKeyDictionary[Any, _Account] = WeakKeyDictionary()


def _is_a_few_numbers(state: State) -> bool:
    parts = state if isinstance(state, tuple) else (state,)
    return len(parts) <= _FEW_NUMBERS and all(isinstance(part, int) for part in parts)


class Losing(NotCompilable):
    """A native search has come to cost more than it saves, though a later one may not."""


class Timer:
    """Keeps the account of one search. `met` is a sample of its states, for the compiler.

    `recall_effort` gives the seconds that it takes to check rules that are compiled already.
    `make_shelf` gives the search's place in the cache. If that shows that an earlier run found
    compiling worth while, the next try comes at once, and has that `shelf`.
    """

    def __init__(
        self,
        space: Space,
        is_layered: bool,
        has_goal: bool,
        recall_effort: Callable[[], float | None],
        make_shelf: Callable[[], "Shelf"],
    ) -> None:
        self.met: list[State] = []
        self.is_narrow = self.is_postponed = False
        self.shelf: Shelf | None = None
        self._make_shelf, self._has_asked = make_shelf, False
        self._space, self._ask_recall_effort = space, recall_effort
        # In a corridor, to walk the solution takes Python as long as the whole search.
        self._least_width = LEAST_WIDTH if is_layered else min(LEAST_WIDTH, 2 * has_goal)
        self._began, self._first_work = space.budget.seconds, space.work
        moves = space.problem.moves
        self._rules = getattr(moves, "__code__", type(moves))
        self._needed = 0.0  # the allowance that the next try waits for
        self._keeps_met = self._has_tried = False
        self._outlay = self._seconds_for_a_state = self._seconds_at_try = 0.0
        self._counter: LineCounter | None = None
        self._work_at_count: int | None = None
        self._seconds_for_a_move = self._head_start_pace = _SECONDS_FOR_A_MOVE

    @property
    def seconds(self) -> float:
        """The time that Python has spent, by the clock."""
        return self._space.budget.seconds - self._began

    @property
    def allowance(self) -> float:
        """The seconds that compiling may take now."""
        if self.shelf:
            return math.inf
        seconds = self._python_seconds
        earlier = 0.0 if self.goes_by_counts else self._earlier_seconds
        if not (self.goes_by_counts or earlier) and seconds < HEAD_START:
            return 0.0  # only what is compiled already will do
        return _AT_RISK + earlier + seconds * (_SHARE_AT_RISK + self._share_left())

    def is_due(self, state: State) -> bool:
        """Take note of a state, and tell whether it is time to change engine."""
        if not self._keeps_met:
            self.met.append(state)
            if len(self.met) > _MOST_MET:
                del self.met[-2::-2]
        if self.is_postponed:
            return self.allowance >= self._needed
        if not (self._was_native() or self._is_worth_a_try()):
            return False
        budget = self._space.budget
        self.is_narrow = budget.state_count < self._least_width * len(budget.layer_sizes)
        return not self.is_narrow

    def _was_native(self) -> bool:
        """Ask the cache once, and not for each of many short searches."""
        if not self._has_asked and self.seconds >= HEAD_START_IF_KEPT:
            self._has_asked, account = True, _accounts.get(self._rules, _Account())
            if account.spent < HEAD_START_IF_KEPT and self._recall_effort is None:
                self.shelf = shelf if (shelf := self._make_shelf()).was_native() else None
        return self.shelf is not None

    def _is_worth_a_try(self) -> bool:
        has_moved_enough = self._moves * self._head_start_pace >= _COUNTED_HEAD_START
        is_time = self._is_time()
        if not (is_time or has_moved_enough):
            return False
        if not (has_moved_enough if self.goes_by_counts else is_time):
            return False
        if self._python_seconds < _HEAD_START_IF_DOUBTFUL * HEAD_START and self._is_doubtful:
            return False
        return self._table_effort <= max(self.allowance, _AT_RISK)

    def count_lines(self) -> None:
        """Find how slow the rules are without a clock. Call it at each pause, and then `close`."""
        if self._work_at_count is None:
            if self._moves >= _MOVES_BEFORE_COUNTING_LINES:
                self._work_at_count = self._space.work
                self._counter = LineCounter.of(self._space.problem) if self.goes_by_counts else None
        elif self._counter and (moves := self._space.work - self._work_at_count):
            lines, self._counter = self._counter.stop() / moves, None
            pace = _SECONDS_FOR_A_BARE_MOVE + _SECONDS_FOR_A_LINE * lines
            if self._lines_may_hide_work():
                self._head_start_pace = max(pace, _SECONDS_FOR_A_MOVE)
            else:
                self._head_start_pace = pace = min(pace, _MOST_SECONDS_FOR_A_LINE * max(lines, 1))
            self._seconds_for_a_move = pace

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Try the compiled engine. If it `is_postponed` afterwards, Python goes on for a while."""
        budget, self.is_postponed, self._has_tried = self._space.budget, False, True
        self._stop_counting()
        seconds, self._seconds_at_try = self.seconds, self._python_seconds
        self._seconds_for_a_state = self._seconds_at_try / max(budget.state_count, 1)
        try:
            yield
        except Postponed as postponed:
            self.is_postponed, self._needed = True, postponed.args[0] + _AT_RISK / 2
            self._keeps_met = self.allowance > 0  # to suit what was translated
        self._began, self.shelf = budget.seconds - seconds, None

    def require_a_gain(self, layout: "Layout") -> None:
        """Refuse states so large that writing them out takes as long as Python's whole move.

        What is no part of the key counts twice, since it is often a path, which goes on growing.
        """
        slots = layout.state_type.slots
        unkeyed = max(slots - (layout.key_type or layout.state_type).slots, 0)
        python = max(self._seconds_at_try / max(self._moves, 1), _LEAST_SECONDS_FOR_A_MOVE)
        if (slots + unkeyed) * _NATIVE_SECONDS_FOR_A_SLOT > python and not self.goes_by_counts:
            raise NotCompilable(
                f"the states have {slots:,} parts, and Python is as quick with so many: keep out"
                " of a state what does not change, and the way that led to it"
            )

    def afford(self, seconds: float) -> None:
        """Pay for a wider layout in a native search, or raise `Losing`.

        All that may be lost has gone on the first compiling. So this is paid from the time that
        Python would have taken to come as far as the native search has.
        """
        saved = self._seconds_for_a_state * self._space.budget.state_count
        share = _SHARE_AT_RISK + max(self._share_left(), _LEFT_IF_NO_END_SHOWS)
        if self._outlay + seconds > share * max(saved, self._seconds_at_try):
            self.is_postponed, self._keeps_met = True, False
            self._needed = max(_AT_RISK + 2 * (self._outlay + seconds), 1.5 * self._needed)
            raise Losing("the states kept outgrowing their compiled form, so Python was quicker")
        self._outlay += seconds

    def close(self) -> None:
        """Add the search to its rules' account, so that many short ones compile in the end."""
        self._stop_counting()
        account = _accounts.setdefault(self._rules, _Account())
        if self._has_tried and account.spent > account.allowed:
            account.tries += 1
            is_closure = getattr(self._space.problem.moves, "__closure__", None)
            if not is_closure or account.tries >= _TRIES_FOR_CLOSURES:
                account.allowed *= 2
                account.spent *= self.is_postponed
        if self.is_postponed or not self._has_tried:
            account.spent += self.seconds

    @cached_property
    def goes_by_counts(self) -> bool:
        """Sets may give their moves in another order natively, and a call must be repeatable."""
        from brushfire.search.rules.survey import may_iterate_sets

        return may_iterate_sets(self._space.problem, self.met)

    @property
    def _moves(self) -> int:
        return self._space.work - self._first_work

    @property
    def _python_seconds(self) -> float:
        return self._moves * self._seconds_for_a_move if self.goes_by_counts else self.seconds

    def _lines_may_hide_work(self) -> bool:
        """They leave out the work of a heap, and one of them can sort or copy a large state."""
        has_heap = self._space.has_costs or self._space.problem.heuristic is not None
        return has_heap or not all(map(_is_a_few_numbers, self.met[-4:]))

    def _stop_counting(self) -> None:
        if self._counter:
            self._counter.stop()
        self._counter, self._work_at_count = None, 0

    def _share_waiting(self) -> float:
        """Return how many states wait for each that has been expanded."""
        space, sizes = self._space, self._space.budget.layer_sizes
        count, taken = space.budget.state_count, self._moves // space.branching
        # A search of many layers has few of its states in any, and adding them up would be slow.
        done = sum(sizes[:-1]) if len(sizes) < 8 * _RECENT_LAYERS else count - sizes[-1]
        expanded = max(taken, done, 1)
        return max(count - expanded, 0) / expanded

    def _share_left(self) -> float:
        """Return the time that Python seems to have left, as a multiple of what it has spent."""
        recent = self._space.budget.layer_sizes[-_RECENT_LAYERS:]
        is_shrinking = bool(recent) and max(recent[-2:]) < 0.8 * max(recent)
        least = 0.0 if is_shrinking else _LEFT_IF_NO_END_SHOWS
        return min(max(self._share_waiting(), least), _MOST_LEFT)

    def _is_time(self) -> bool:
        seconds = self.seconds
        if seconds < min(HEAD_START, HEAD_START_IF_COMPILED):
            return False
        if self._recall_effort is not None:
            return seconds >= self._recall_effort
        if self._earlier_seconds or seconds >= HEAD_START * _PATIENCE:
            return True
        return seconds >= HEAD_START and not self._may_end_soon()

    def _may_end_soon(self) -> bool:
        """Tell whether the layers shrink so fast that less is left than has been done."""
        budget = self._space.budget
        if len(budget.layer_sizes) <= 3:
            return False
        before, between, last = budget.layer_sizes[-3:]
        is_dwindling = 2 * last * last < (before - last) * budget.state_count
        return before > between > last and is_dwindling

    @cached_property
    def _earlier_seconds(self) -> float:
        """What short searches with these rules have spent, once that is enough to compile for."""
        account = _accounts.get(self._rules)
        return account.spent if account and account.spent > account.allowed else 0.0

    @cached_property
    def _is_doubtful(self) -> bool:
        """Whether the rules look as if they will be refused, or gain little if they are not."""
        from brushfire.search.rules.survey import seem_to_need_python

        is_proved = self._earlier_seconds or self._recall_effort is not None
        return (self.goes_by_counts or not is_proved) and seem_to_need_python(self._space.problem)

    @cached_property
    def _table_effort(self) -> float:
        """The price of a table that is in plain sight, which spares loading the compiler to ask."""
        from brushfire.search.rules.survey import table_effort

        return table_effort(self._space.problem) if self._recall_effort is None else 0.0

    @cached_property
    def _recall_effort(self) -> float | None:
        is_loaded = "brushfire.search.engines.memory.session" in sys.modules
        return self._ask_recall_effort() if is_loaded else None
