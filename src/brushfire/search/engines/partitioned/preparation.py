"""Keeps a search's layout and code fit for the states that it meets."""

import time
from collections.abc import Callable, Iterable
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from brushfire.runtime.errors import LimitReached, NotCompilable
from brushfire.search.engines.choice import Run
from brushfire.search.engines.partitioned.buckets import aligned
from brushfire.search.engines.partitioned.copies import faithful
from brushfire.search.engines.partitioned.row_rules import Misfit, RowRules, Setback
from brushfire.search.needs import Needs
from brushfire.search.problem import State
from brushfire.search.space import BrokenPath
from brushfire.search.states import Layout

if TYPE_CHECKING:
    from brushfire.search.rules import Program

T = TypeVar("T")

# Widening repacks every layer, so Python first looks a little further for what else will come.
_STATES_AHEAD, _SECONDS_AHEAD = 2000, 0.1


class Preparation:
    """`rules` is replaced whenever a setback has been mended."""

    def __init__(
        self, run: Run, has_goal: bool, restore: Callable[[Layout], Layout | None]
    ) -> None:
        """`restore` is given the layout that is inferred now, and may return a stored one."""
        self._run, self._has_goal = run, has_goal
        self._program: Program | None = None
        self._faults: frozenset[int] = frozenset()
        starts, key = list(run.space.starts.values()), run.problem.key
        ahead = self._ahead(starts)
        try:
            layout = faithful(Layout.of([*starts, *ahead], key), [*starts, *ahead], run.space)
        except NotCompilable:
            layout, ahead = Layout.of(starts, key), []
        stored = restore(layout)
        if run.wanted != "python":
            run.note = None
            self._program = self._unless_refused(
                lambda: run.compile(Needs(goal=has_goal), () if stored else ahead, stored)
            )
        self._use(stored or layout)

    def mend(self, setback: Setback) -> None:
        """Widen the layout, or change the code."""
        program, layout = self._program, self.rules.layout
        if isinstance(setback, Misfit):
            space, parents = self._run.space, layout.decode(aligned(setback.args[0]))
            needed = [after for state in parents for after in space.successors(state)[0]]
            if self._widened(layout, needed) is layout:
                raise BrokenPath("the rules must give the same moves every time, but did not")
            states = [*needed, *self._ahead(needed)]
            try:
                layout = layout.widened(states, space.problem.key)
            except NotCompilable:
                layout, states = self._widened(layout, needed), needed
            if program:
                self._unless_refused(lambda: program.cover(states))
                self._faults = frozenset()
        elif program:
            is_replaced = self._unless_refused(lambda: program.learn(setback.args[0], at_once=True))
            self._faults = frozenset() if is_replaced else self._faults | {setback.args[0]}
        self._use(layout)

    def _use(self, layout: Layout) -> None:
        program, problem = self._program, self._run.problem
        layout = program.layout if program else layout
        root = layout.encode(problem.starts[:1], problem.key)[0, : layout.key_words].copy()
        source = program.source if program else None
        self.rules = RowRules(layout, root, source, lambda: problem, self._has_goal, self._faults)

    def _widened(self, layout: Layout, states: list[State]) -> Layout:
        try:
            return layout.widened(states, self._run.problem.key)
        except NotCompilable as error:
            error.add_note("on disk or on a cluster, every state is kept as a packed row")
            raise

    def _unless_refused(self, work: Callable[[], T]) -> T | None:
        """Do some compiling. After a refusal the search goes on in Python, if it may."""
        try:
            return work()
        except NotCompilable as refusal:
            if self._run.wanted == "compiled":
                raise
            self._program, self._run.note = None, str(refusal)
            return None

    def _ahead(self, states: Iterable[State]) -> list[State]:
        """Return some states that follow these. They may lie past the search's end."""
        space, end = self._run.space, time.monotonic() + _SECONDS_AHEAD
        queue = list(islice(states, _STATES_AHEAD))
        seen, given = set(), len(queue)
        for state in queue:
            if len(queue) - given >= _STATES_AHEAD or time.monotonic() > end:
                break
            try:
                for after in islice(space.next_states(state), _STATES_AHEAD):
                    if (key := space.key_of(after)) not in seen:
                        seen.add(key)
                        queue.append(after)
            except (LimitReached, Warning):
                raise
            except Exception:  # the search will raise it, if it comes so far
                continue
        return queue[given:]
