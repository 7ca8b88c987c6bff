"""Exploring and solving layer by layer, on any store."""

import traceback
from collections.abc import Callable, Hashable
from functools import partial
from typing import Generic, TypeVar

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import BrushfireError
from brushfire.search.engines.choice import Run
from brushfire.search.engines.partitioned.buckets import aligned
from brushfire.search.engines.partitioned.layers import Layers
from brushfire.search.engines.partitioned.preparation import Preparation
from brushfire.search.engines.partitioned.promises import Promises
from brushfire.search.engines.partitioned.resuming import Resumption
from brushfire.search.engines.partitioned.row_rules import RowRules, Setback
from brushfire.search.engines.partitioned.store import Checkpoint, L, LayersLost, Scan, Store
from brushfire.search.problem import State
from brushfire.search.space import BrokenPath
from brushfire.search.states import Layout, Words

R = TypeVar("R")

_GROWTH_FOR_AN_AUDIT = 4
_LOSSES_WITHOUT_GAIN = 3


class Search(Generic[L]):
    """One call. `now` is the store's last checkpoint, and each step can be taken again from it."""

    def __init__(self, run: Run, store: Store[L], has_goal: bool) -> None:
        self._run, self._store, self._max_moves = run, store, run.space.max_moves
        self._keeps_all = has_goal or not run.problem.reversible
        self._promises = Promises(run.space)
        self._now: Checkpoint[L] | None = None
        run.engine = store.name
        self._prepared = Preparation(run, has_goal, self._restore)
        if self._now and (doubt := store.doubt):
            self._resume(Resumption(run, self._prepared, self._now, doubt))

    def explore(self) -> tuple[list[int], list[State]]:
        """Return the sizes of the layers, and a sample of the last."""
        return self._persistently(self._explore)

    def solve(self) -> list[Hashable] | None:
        """Return the keys of a shortest solution."""
        return self._persistently(self._solve)

    def _explore(self) -> tuple[list[int], list[State]]:
        while self._advance():
            pass
        depth = int(min(self.now.depth, self._max_moves))
        rows = self._least(self._layer_at(depth), RowRules.least)
        return self.now.sizes[: depth + 1], self.now.layout.decode(rows)

    def _solve(self) -> list[Hashable] | None:
        """Stale states do no harm: none is a goal, or has a move to a state of the last layer."""
        if self.now.depth > self._max_moves:  # an earlier call found no goal as near as that
            return None
        while not len(found := self._least(self.now.newest, RowRules.least_goals)):
            if not self._advance():
                return None
        path = [found[:1]]
        for depth in reversed(range(self.now.depth)):
            parents = partial(RowRules.least_parents, child=path[-1])
            if not len(found := self._least(self.now.layers[depth], parents)):
                raise BrokenPath(
                    f"no move leads to {brief(*self.now.layout.decode(path[-1]))} any more:"
                    " the rules must give the same moves every time"
                )
            path.append(found[:1])
        return [self._run.space.key_of(*self.now.layout.decode(row)) for row in reversed(path)]

    @property
    def now(self) -> Checkpoint[L]:
        """The last checkpoint."""
        assert self._now is not None
        return self._now

    @property
    def _layers(self) -> Layers[L]:
        starts = list(self._run.space.starts.values())
        return Layers(self._store, self._prepared.rules, starts, self._keeps_all, self._promises)

    def _restore(self, like: Layout) -> Layout | None:
        self._now = self._store.restore(like)
        problem = self._run.problem  # whose keys may be hashes, which are others here
        return self._now.layout.widened(problem.starts, problem.key) if self._now else None

    def _resume(self, resumption: Resumption[L]) -> None:
        settled = resumption.settled(lambda: self._layers, self._report)
        if settled is None:
            self._store.start_afresh()
            self._now = None
        elif settled is not self._now:
            self._commit(settled)

    def _commit(self, checkpoint: Checkpoint[L]) -> None:
        self._store.commit(checkpoint)
        self._now = checkpoint

    def _persistently(self, work: Callable[[], R]) -> R:
        """Do work that goes on from the last checkpoint, again after each setback or loss."""
        deepest = losses = 0
        while True:
            try:
                if self._now is None:
                    self._commit(self._layers.first())
                elif self.now.layout is not self._prepared.rules.layout:
                    self._adopt_layout()
                self._review()
                return work()
            except Setback as setback:
                traceback.clear_frames(setback.__traceback__)  # they hold the threads' buffers
                self._prepared.mend(setback)
            except LayersLost as loss:
                depth, self._now = self._now.depth if self._now else 0, None
                deepest, losses = max(depth, deepest), 1 + losses * (depth <= deepest)
                if losses > _LOSSES_WITHOUT_GAIN:
                    raise BrushfireError(
                        f"workers were lost {losses} times with no gain past depth {deepest:,}:"
                        " they may lack memory"
                    ) from loss

    def _adopt_layout(self) -> None:
        if self.now.layout != self._prepared.rules.layout:
            self._commit(self._layers.repacked(self.now))

    def _advance(self) -> bool:
        """Go one layer deeper than before, and return whether there was one."""
        depth = self.now.depth
        while self.now.depth <= depth and not self._has_ended():
            self._commit(self._layers.following(self.now))
            self._review()
        return self.now.depth > depth

    def _has_ended(self) -> bool:
        return self.now.is_finished or self.now.depth >= self._max_moves

    def _review(self) -> None:
        """Check the newest layers if it is time to, and report."""
        if self._needs_audit():
            self._commit(self._layers.audited(self.now))
        self._report(self.now)

    def _report(self, now: Checkpoint[L]) -> None:
        budget, exact = self._run.budget, now.checked_sizes
        budget.unchecked_sizes = now.sizes[len(exact) :]
        exact = exact[: int(min(len(exact), self._max_moves + 1))]
        budget.reach(exact, sum(exact))

    def _needs_audit(self) -> bool:
        """Audit at growing intervals, which bounds both audits and wasted layers."""
        now, most = self.now, self._run.budget.max_states
        exact, count = now.checked_sizes, sum(now.sizes)
        is_ending = self._has_ended() or (most is not None and count > most)
        has_grown = count >= _GROWTH_FOR_AN_AUDIT * sum(exact) or now.unchecked >= len(exact)
        return now.unchecked > 0 and (is_ending or has_grown)

    def _least(self, layer: L, choose: Scan[Words]) -> Words:
        """Return the least of the rows that a function chooses from each part of a layer."""
        rules = self._prepared.rules
        parts = map(aligned, self._store.scan(rules, layer, choose))
        return rules.layout.least_rows(parts, self._run.budget.check)

    def _layer_at(self, depth: int) -> L:
        """Return a layer. One that an earlier and deeper call has let go is made again."""
        if depth in self.now.layers:
            return self.now.layers[depth]
        layers = self._layers
        again = layers.first()
        while again.depth < depth:
            before, again = again, layers.following(again)
            if again.is_finished:
                raise BrokenPath("the rules must give the same moves every time, but did not")
            for gone in before.layers.keys() - again.layers.keys():
                self._store.release(before.layers[gone])
        return again.newest
