"""Exploring and solving layer by layer, on any store."""

import os
import traceback
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Generic, TypeVar

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput, NotCompilable
from brushfire.search.compiler import Source
from brushfire.search.compiler.form import MOST_SLOTS
from brushfire.search.engines.choice import Run
from brushfire.search.engines.contract import Needs
from brushfire.search.engines.expander import Outgrown
from brushfire.search.engines.partitioned.job import Job
from brushfire.search.engines.partitioned.store import Audit, Checkpoint, L, Round, Store, bits_for
from brushfire.search.problem import State
from brushfire.search.results import sample_of
from brushfire.search.space import BrokenPath
from brushfire.search.states import Layout

R = TypeVar("R")
Folder = str | os.PathLike[str] | None

_GROWTH_FOR_AN_AUDIT = 4
_WIDE_FAN, _MOVES_WORTH_A_SAMPLE = 16, 1 << 20
_PACKABLE = (
    f"on disk or on a cluster, states are integers or flat tuples of up to {MOST_SLOTS} of them"
)


def explore(run: Run, workdir: Folder, client: Any) -> tuple[list[int], list[State]]:
    """Return the sizes of all layers, and a sample of the last."""
    return _perform(run, "explore", workdir, client, _Search.explore)


def solve(run: Run, workdir: Folder, client: Any) -> list[Hashable] | None:
    """Return the keys of a shortest solution."""
    return _perform(run, "solve", workdir, client, _Search.solve)


def _perform(
    run: Run, task: str, workdir: Folder, client: Any, finish: "Callable[[_Search[Any]], R]"
) -> R:
    if workdir is not None and client is not None:
        raise InvalidInput(
            "give workdir or client, not both: a cluster's workers spill to their own disks"
        )
    try:
        Layout.of(run.problem.starts, run.problem.key)
    except NotCompilable as error:
        raise InvalidInput(f"{_PACKABLE}, but {error}") from None
    with _store(run, task, workdir, client) as store, _packable():
        return finish(_Search(run, task, store, store.restore()))


def _store(run: Run, task: str, workdir: Folder, client: Any) -> AbstractContextManager[Store[Any]]:
    if workdir is None:
        from brushfire.search.engines.cluster import Cluster

        return Cluster(client, run.budget)
    from brushfire.search.engines.disk import Disk

    return Disk(workdir, run.problem, task, run.budget, run.threads)


@contextmanager
def _packable() -> Iterator[None]:
    try:
        yield
    except NotCompilable as error:
        error.add_note(_PACKABLE)
        raise


class _Search(Generic[L]):
    def __init__(self, run: Run, task: str, store: Store[L], saved: Checkpoint[L] | None) -> None:
        self.run, self.store, self.key_of = run, store, run.space.key_of
        self.keeps_all = task == "solve" or not run.problem.reversible
        self.needs = Needs(goal=task == "solve")
        run.engine = store.name
        self.source, layout = self._compile(saved.layout if saved else None)
        self.now = saved or Checkpoint(layout)
        self.rules = store.shipped(run.problem, is_needed=self.source is None)
        if not self.now.sizes:
            root = store.hold(self.now.layout.encode([run.problem.start], run.problem.key))
            self._commit(replace(self.now, sizes=[1], layers={0: root}))
        self._review()

    def _compile(self, layout: Layout | None) -> tuple[Source | None, Layout]:
        run = self.run
        if run.wanted != "python":
            try:
                program = run.compile(self.needs, layout=layout)
            except NotCompilable as refusal:
                if run.wanted == "compiled":
                    raise
                run.note = str(refusal)
            else:
                run.note = None
                return program.source, program.layout
        return None, layout or Layout.of(run.problem.starts, run.problem.key)

    def _job(self, layout: Layout | None = None) -> Job:
        layout = layout or self.now.layout
        root = layout.encode_keys([self.key_of(self.run.problem.start)])[0]
        return Job(layout, root, self.source, self.needs, self.rules)

    def _commit(self, checkpoint: Checkpoint[L]) -> None:
        self.store.commit(checkpoint)
        self.now = checkpoint

    def _review(self) -> None:
        """Check the newest layers if it is time to, and report."""
        if self._needs_audit():
            self._commit(self._audited())
        budget, exact = self.run.budget, self.now.checked_sizes
        budget.unchecked_sizes = self.now.sizes[len(exact) :]
        budget.reach(exact, sum(exact))

    def _needs_audit(self) -> bool:
        """Audit at growing intervals, which bounds both audits and wasted layers."""
        now, most = self.now, self.run.budget.max_states
        exact, count = now.checked_sizes, sum(now.sizes)
        is_ending = now.is_finished or (most is not None and count > most)
        has_grown = count >= _GROWTH_FOR_AN_AUDIT * sum(exact) or now.unchecked >= len(exact)
        return now.unchecked > 0 and (is_ending or has_grown)

    def _audited(self) -> Checkpoint[L]:
        """Accept the unchecked layers if no state occurs twice, and otherwise drop them all."""
        now, exact = self.now, self.now.checked_sizes
        size = sum(now.sizes)
        work = Audit(self._job(), list(now.layers.values()), size, bits_for(size, 0))
        if self.store.audit(work) == size - 1:
            return replace(now, unchecked=0)
        kept = {depth: now.layers[depth] for depth in range(len(exact))}
        return Checkpoint(now.layout, exact, kept, now.branching, falls_back=True)

    def _advance(self) -> bool:
        """Go one layer deeper than before, and return whether there was one."""
        depth = len(self.now.sizes)
        while len(self.now.sizes) <= depth and not self.now.is_finished:
            try:
                self._commit(self._following())
            except Outgrown as outgrown:
                traceback.clear_frames(outgrown.__traceback__)  # they hold the threads' buffers
                self._commit(self._widened(*outgrown.args))
            self._review()
        return len(self.now.sizes) > depth

    def _following(self) -> Checkpoint[L]:
        """Make the next layer. It holds all the states of its depth, and none that lies deeper."""
        now, depth = self.now, len(self.now.sizes) - 1
        older = [layer for at, layer in now.layers.items() if at < depth - 1]
        recent = {at: layer for at, layer in now.layers.items() if at >= depth - 1}
        expected = int(now.sizes[-1] * self._branching()) + 1
        bits = bits_for(expected + sum(now.sizes[-2:]), sum(now.sizes) if older else 0)
        sieved = older if now.falls_back else []
        work = Round(
            self._job(), recent[depth], now.sizes[-1], expected, list(recent.values()), sieved, bits
        )
        layer, size, moves = self.store.make(work)
        if not size:
            return replace(now, is_finished=True)
        kept = now.layers if self.keeps_all else {depth: recent[depth]}
        return replace(
            now,
            sizes=[*now.sizes, size],
            layers={**kept, depth + 1: layer},
            branching=moves / now.sizes[-1],
            unchecked=now.unchecked + (len(sieved) < len(older)),
        )

    def _branching(self) -> float:
        """Foresee the newest layer's moves for each state. A wide fan may end, so try a sample."""
        last = self.now.branching
        if last <= _WIDE_FAN or self.now.sizes[-1] * last <= _MOVES_WORTH_A_SAMPLE:
            return last
        sample = self.store.scan(self._newest(), self._job().some_move_counts)
        return min(last, 2 * sum(sample) / len(sample) + 1)

    def _widened(self, states: list[State]) -> Checkpoint[L]:
        """Repack every layer that is held. Their hashes change, so each is divided anew."""
        now = self.now
        layout = now.layout.widened(states, self.run.problem.key)
        if self.source:
            self.source = self._compile(layout)[0]
        job = replace(self._job(layout), earlier=now.layout)
        layers = {}
        for depth, layer in now.layers.items():
            size = now.sizes[depth]
            if depth:
                layers[depth] = self.store.make(
                    Round(job, layer, size, size, [], [], bits_for(size, 0))
                )[0]
            else:
                layers[depth] = self.store.hold(
                    layout.encode([self.run.problem.start], self.run.problem.key)
                )
        return replace(now, layout=layout, layers=layers)

    def _newest(self) -> L:
        return self.now.layers[len(self.now.sizes) - 1]

    def explore(self) -> tuple[list[int], list[State]]:
        while self._advance():
            pass
        return self.now.sizes, sample_of(self.store.scan(self._newest(), self._job().least_states))

    def solve(self) -> list[Hashable] | None:
        """Stale states do no harm: none is a goal, or has a move to a state of the last layer."""
        while not (found := self.store.scan(self._newest(), self._job().least_goal)):
            if not self._advance():
                return None
        keys = [min(found)]
        for depth in reversed(range(len(self.now.sizes) - 1)):
            parents = self.store.scan(
                self.now.layers[depth], partial(self._job().least_parent, keys[-1])
            )
            if not parents:
                raise BrokenPath(
                    f"no move leads to {brief(keys[-1])} any more:"
                    " the rules must give the same moves every time"
                )
            keys.append(min(parents))
        return keys[::-1]
