"""Holds a search to what `key` and `reversible` promise, a layer at a time.

Each layer is tried before it becomes a checkpoint, so stopping and resuming escapes nothing.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

from brushfire.search.engines.contract import Needs
from brushfire.search.engines.expander import Expander, Lane
from brushfire.search.engines.partitioned.merges import Merged, Watch
from brushfire.search.engines.partitioned.row_rules import SPARE_MOVES, RowRules
from brushfire.search.engines.partitioned.store import Checkpoint, L, Store
from brushfire.search.promises.kernels import NEEDS_PYTHON, PARTS
from brushfire.search.promises.merges import FIRST_PAIRS
from brushfire.search.promises.native import PackedMerges
from brushfire.search.promises.reversals import next_tried
from brushfire.search.space import Space
from brushfire.search.states import Words

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session

_STATES_FOR_A_STEP, _LEAST_STEPS, _MOST_STEPS = 48, 8, 1 << 16
_STEPS_FOR_THE_FIRST = 8192  # each layer with some of the first pairs gets a quarter of the rest
_MEMORY_FOR_A_WORD = 1024  # of each pair that is followed, which takes a sixteenth of it


class Promises:
    """What one search has tried so far."""

    def __init__(self, space: Space) -> None:
        self._space, self._is_trusted = space, space.problem._is_built_in
        self._met, self._reserve = 0, _STEPS_FOR_THE_FIRST
        self._follower: _Follower | None = None

    def try_reversals(self, store: Store[L], rules: RowRules, now: Checkpoint[L]) -> None:
        """Try a sample of the newest layer's moves."""
        end = sum(now.sizes)
        first = end - now.sizes[-1]
        if not self._is_trusted and next_tried(first) < end:
            store.scan(rules, now.newest, partial(RowRules.try_reversals, first=first))

    def watch(self, rules: RowRules, size: int) -> Watch:
        """Return the pairs to ask for, from the successors of so many states.

        Equal states that are unlike, as 1 and True, count too: which of them stays is chance here.
        """
        problem, layout = self._space.problem, rules.layout
        if layout.key is None or self._is_trusted:
            return rules.unwatched
        root = layout.encode(problem.starts[:1], problem.key)[0].copy()
        most = max(FIRST_PAIRS - self._met, 0) + _steps_for(size) // 2
        return Watch(root, layout.key_words, self._met, most)

    def follow(self, rules: RowRules, merged: Merged, size: int) -> None:
        """Follow the pairs that were asked for. A parting is an `InvalidInput`."""
        if not merged.met:
            return
        if self._follower is None or self._follower.rules is not rules:
            self._follower = _Follower(rules, self._space)
        usual = int((merged.lots == 0).sum()) + _steps_for(size)
        steps = usual + self._reserve // 4 * (self._met < FIRST_PAIRS)
        steps = min(steps, self._space.budget.memory // (_MEMORY_FOR_A_WORD * rules.layout.width))
        taken = self._follower.follow_rows(merged.rows[:steps], steps)
        self._met, self._reserve = self._met + merged.met, self._reserve - max(taken - usual, 0)


def _steps_for(size: int) -> int:
    return min(size // _STATES_FOR_A_STEP + _LEAST_STEPS, _MOST_STEPS)


class _Screen(Expander):
    """Is to `PackedMerges` what the session of a search in memory is."""

    def __init__(self, rules: RowRules, space: Callable[[], Space]) -> None:
        self.budget, code = space().budget, rules.source.load() if rules.source else None
        super().__init__(rules.layout, code, Needs(goal=rules.has_goal), space, self.budget.check)

    @cached_property
    def spare_lanes(self) -> tuple[Lane, Lane]:
        return self.lane(SPARE_MOVES, 1), self.lane(SPARE_MOVES, 1)


class _Follower(PackedMerges):
    def __init__(self, rules: RowRules, space: Space) -> None:
        super().__init__(cast("Session", _Screen(rules, lambda: space)))
        self.rules = rules

    def follow_rows(self, first: Words, steps: int) -> int:
        """Follow pairs, which lie one to a row, and return in how many steps."""
        if self.rules.source is None:
            return self._in_python(first, steps)
        followed, fates = self._screened(first, steps)
        if (fates == PARTS).any():  # from the beginning, to name the states that were merged
            self._in_python(first, steps)
        self._in_python(followed[fates == NEEDS_PYTHON][:FIRST_PAIRS], min(steps, 2 * FIRST_PAIRS))
        return len(fates)
