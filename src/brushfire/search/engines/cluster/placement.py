"""Runs the rules where they give the states that the client's would.

Workers have hashes of their own. Compiled rules hold the client's order of every constant set, and
depend on no other, so they run anywhere. Where Python must run rules that may depend on hashes, a
worker leaves that slice to the client.
"""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from brushfire.runtime.limits import Budget
from brushfire.search import mistakes
from brushfire.search.engines.cluster import worker
from brushfire.search.engines.cluster.parcel import Parcel
from brushfire.search.engines.cluster.tasks import Tasks
from brushfire.search.engines.inspection import hashing
from brushfire.search.engines.inspection.fingerprint import Fingerprint, parts_of
from brushfire.search.engines.partitioned.buckets import MemoryPiece
from brushfire.search.engines.partitioned.row_rules import RowRules, Setback
from brushfire.search.engines.partitioned.store import (
    SECONDS_WORTH_A_WARNING,
    STATES_ON_TRIAL,
    Scan,
)
from brushfire.search.problem import Problem

R = TypeVar("R")


class Slice(NamedTuple):
    """Some rows of the piece in a future, and the worker that should take them."""

    future: Any
    start: int
    stop: int
    home: str | None = None


class Placement:
    """A named problem is vouched for, so the workers have it unless its first states differ."""

    def __init__(self, tasks: Tasks, problem: Problem, has_goal: bool, budget: Budget) -> None:
        self._tasks, self._budget = tasks, budget
        self._parts = parts_of(problem, has_goal).values()
        self._is_named = problem._identity is not None
        self._cause = None if self._is_named else self._dependence()
        self._states_on_trial = STATES_ON_TRIAL * self._is_named
        self._sent: tuple[RowRules, Parcel, Any] | None = None
        self._seconds_here = 0.0

    def _dependence(self) -> str | None:
        return hashing.dependence(list(map(Fingerprint, self._parts)))

    def expand(
        self, rules: RowRules, slices: Sequence[Slice], ranges: list[tuple[int, int]], bits: int
    ) -> list[Any]:
        """Return a future for each slice, of its successors in each range of buckets."""
        if self._states_on_trial > 0 and not (rules.source or rules.earlier):
            self._try(rules, slices[0])
        parcel, sent = self._parcel(rules)
        futures = [
            self._tasks.submit(worker.expand, sent, *each[:3], ranges, bits, on=each.home)
            for each in slices
        ]

        def expand_here(piece: MemoryPiece) -> object:
            return worker.expand(parcel, piece, 0, piece.size, ranges, bits, self._budget.check)

        for place in self._left_undone(futures):
            futures[place] = self._tasks.scatter(self._here(expand_here, slices[place]))
        return futures

    def scan(self, rules: RowRules, pieces: Sequence[Slice], function: Scan[R]) -> list[R]:
        """Call a function on whole pieces, and join the results."""
        sent = self._parcel(rules)[1]
        futures = [self._tasks.submit(worker.scan, sent, function, each.future) for each in pieces]
        undone = self._left_undone(futures)

        def scan_here(piece: MemoryPiece) -> list[R]:
            return function(rules, piece.chunks(0, piece.size), self._budget.check)

        parts = self._tasks.results([f for place, f in enumerate(futures) if place not in undone])
        parts += [self._here(scan_here, pieces[place]) for place in undone]
        return [result for part in parts for result in part]

    def _parcel(self, rules: RowRules) -> tuple[Parcel, Any]:
        """Return the rules as they are sent, which is once, and their future."""
        if self._sent is None or self._sent[0] is not rules or self._sent[2].cancelled():
            parcel = Parcel.of(rules, with_problem=not self._cause)
            self._sent = rules, parcel, self._tasks.submit(worker.keep, parcel)
        return self._sent[1:]

    def _left_undone(self, futures: list[Any]) -> list[int]:
        if not self._cause:
            return []
        answers = [self._tasks.submit(worker.needs_client, each, priority=1) for each in futures]
        return [place for place, is_left in enumerate(self._tasks.results(answers)) if is_left]

    def _here(self, work: Callable[[MemoryPiece], R], rows: Slice) -> R:
        (piece,) = self._tasks.results([self._tasks.submit(worker.some_rows, *rows[:3])])
        before, began = self._seconds_here, time.monotonic()
        result = work(piece)
        self._seconds_here += time.monotonic() - began
        if before <= SECONDS_WORTH_A_WARNING < self._seconds_here:
            remedy = ", or vouch that they give the same states anywhere with problem.named(…)"
            mistakes.warn(
                f"the rules {self._cause}, so this process runs all that does not compile, and the"
                f" workers wait. Make them compile (see explain){remedy * (not self._is_named)}"
            )
        return result

    def _try(self, rules: RowRules, rows: Slice) -> None:
        """Keep the problem here from now on if a worker's moves differ, and hashes may be why."""
        stop = min(rows.stop, rows.start + STATES_ON_TRIAL)
        few = self._tasks.submit(worker.some_rows, rows.future, rows.start, stop)
        (piece,) = self._tasks.results([few])
        expected = rules.move_checksums([piece.read(0, piece.size)], self._budget.check)
        try:
            is_same = (
                self.scan(rules, [Slice(few, 0, piece.size)], RowRules.move_checksums) == expected
            )
        except Setback:
            is_same = False
        self._states_on_trial -= max(piece.size, STATES_ON_TRIAL // 16)
        if not is_same:
            self._cause, self._sent, self._states_on_trial = self._dependence(), None, 0
