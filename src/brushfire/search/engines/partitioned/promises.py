"""Holds a search to what `key` and `reversible` promise, a layer at a time.

Each layer is tried before it becomes a checkpoint, so stopping and resuming escapes nothing.
"""

from functools import partial

from brushfire.search.engines.expander import Expander
from brushfire.search.engines.memory.promises import follow_rows
from brushfire.search.engines.partitioned.merges import Merged, Watch
from brushfire.search.engines.partitioned.row_rules import RowRules
from brushfire.search.engines.partitioned.store import Checkpoint, L, Store
from brushfire.search.merges import FIRST_PAIRS
from brushfire.search.needs import Needs
from brushfire.search.promises.reversals import next_tried
from brushfire.search.space import Space

_STATES_FOR_A_STEP, _LEAST_STEPS, _MOST_STEPS = 48, 8, 1 << 16
_STEPS_FOR_THE_FIRST = 8192  # each layer with some of the first pairs gets a quarter of the rest
_MEMORY_FOR_A_WORD = 1024  # of each pair that is followed, which takes a sixteenth of it


class Promises:
    """What one search has tried so far."""

    def __init__(self, space: Space) -> None:
        self._space, self._is_trusted = space, space.problem._is_built_in
        self._met, self._reserve = 0, _STEPS_FOR_THE_FIRST
        self._follower: tuple[RowRules, Expander] | None = None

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
        if self._follower is None or self._follower[0] is not rules:
            space, code = self._space, rules.source.load() if rules.source else None
            needs, pulse = Needs(goal=rules.has_goal), space.budget.check
            self._follower = rules, Expander(rules.layout, code, needs, lambda: space, pulse)
        usual = int((merged.lots == 0).sum()) + _steps_for(size)
        steps = usual + self._reserve // 4 * (self._met < FIRST_PAIRS)
        steps = min(steps, self._space.budget.memory // (_MEMORY_FOR_A_WORD * rules.layout.width))
        natively, spare = rules.source is not None, min(steps, 2 * FIRST_PAIRS)
        taken = follow_rows(self._follower[1], merged.rows[:steps], steps, natively, spare)
        self._met, self._reserve = self._met + merged.met, self._reserve - max(taken - usual, 0)


def _steps_for(size: int) -> int:
    return min(size // _STATES_FOR_A_STEP + _LEAST_STEPS, _MOST_STEPS)
