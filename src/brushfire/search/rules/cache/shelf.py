"""Where compiled rules lie between runs: under a snapshot of all that they can read.

This imports little, since `auto` asks it whether to load NumPy and the rest.
"""

from collections.abc import Callable, Mapping
from functools import cached_property

from brushfire.compiler.program import classes
from brushfire.compiler.program.snapshots import Snapshot, Unaccountable
from brushfire.runtime import code_cache
from brushfire.runtime.code_cache import name_for
from brushfire.search.problem import Problem, State

# The seconds that a snapshot may take. Rules with larger tables are compiled in every run.
_ALLOWANCE_FOR_RULES, _ALLOWANCE_FOR_A_CALL = 0.05, 0.003
_STARTS_LOOKED_AT = 8


class Shelf:
    """The place for a problem's moves, and for the other rules that a `Program` is asked for.

    The `call` is all else that decides how the search goes, where that is known.
    """

    def __init__(
        self,
        problem: Problem,
        call: object,
        *,
        weighed: bool,
        goal: bool,
        tests: Mapping[str, Callable[[State], object]],
        measures: Mapping[str, Callable[[State], object]],
    ) -> None:
        self._problem, self._call, self.is_for_one_call = problem, call, call is not None
        self._rules = [
            *(problem.moves, problem.key, problem.parts, weighed and problem.cost, weighed),
            goal and (problem.goal if callable(problem.goal) else None),
            *(tuple(probes.items()) for probes in (tests, measures)),
        ]

    @cached_property
    def snapshot(self) -> Snapshot | None:
        """The rules as they were when this was first asked for, if they can be kept."""
        return self._look() if code_cache.is_on() else None

    @cached_property
    def rules_name(self) -> bytes | None:
        """The name of code that any search with these rules may use."""
        return name_for(self.snapshot.digest) if self.snapshot else None

    @cached_property
    def search_name(self) -> bytes | None:
        """The name of code that is for this very search."""
        rules, call = self.rules_name, self._call_name
        return code_cache.digest(rules + call) if rules and call else None

    def is_unchanged(self) -> bool:
        """Tell whether the rules are still as in the `snapshot`."""
        return bool(self.snapshot and (now := self._look()) and now.is_same(self.snapshot))

    def was_native(self) -> bool:
        """Tell whether an earlier run has noted this very search. Most need no `snapshot`."""
        noted = code_cache.recall(self._call_name) if self._call_name else None
        return noted is not None and noted == self.search_name

    def note(self) -> None:
        """Tell later runs that this search was worth compiling."""
        if self._call_name and self.search_name and not self.was_native():
            code_cache.keep(self._call_name, self.search_name)

    def _look(self) -> Snapshot | None:
        """The classes of states count as rules, since their methods are compiled too."""
        starts = self._problem.starts[:_STARTS_LOOKED_AT]
        try:
            things = Snapshot(starts, _ALLOWANCE_FOR_RULES, follows=False).things
            kinds = [e for e in things if isinstance(e, type) and classes.can_be_changed(e)]
            kinds.sort(key=lambda each: each.__qualname__)
            return Snapshot([*self._rules, *kinds], _ALLOWANCE_FOR_RULES)
        except Unaccountable:
            return None

    @cached_property
    def _call_name(self) -> bytes | None:
        """Functions count by their own code alone, so that no table is looked at."""
        if self._call is None or not code_cache.is_on():
            return None
        problem = self._problem
        moves = getattr(problem.moves, "__code__", None) or type(problem.moves)
        parts = [self._call, moves, problem.starts, problem.goals, problem.reversible]
        try:
            return name_for(Snapshot(parts, _ALLOWANCE_FOR_A_CALL, follows=False).digest)
        except Unaccountable:
            return None
