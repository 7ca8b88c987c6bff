"""The two passes as Dask tasks."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar

from brushfire.runtime.limits import Budget
from brushfire.search.engines.cluster import worker
from brushfire.search.engines.cluster.placement import Placement, Slice
from brushfire.search.engines.cluster.tasks import Tasks
from brushfire.search.engines.partitioned import buckets
from brushfire.search.engines.partitioned.row_rules import RowRules
from brushfire.search.engines.partitioned.store import Audit, Checkpoint, Doubt, Made, Round, Scan
from brushfire.search.problem import Problem
from brushfire.search.states import Layout, Words

R = TypeVar("R")

_BYTES_FOR_A_TASK = 1 << 27
_LEAST_BYTES_FOR_A_TASK = 1 << 20
_TASKS_REMEMBERED = 24  # detaching costs about as much as one small layer


@dataclass
class _Remote:
    """A piece on some worker: `size` rows in the buckets from `low` up to `high`."""

    future: Any
    bits: int
    low: int
    high: int
    size: int
    is_detached: bool = False


Layer = list[_Remote]


@dataclass(frozen=True)
class _Plan:
    """A worker's name for each thread, the tasks that some rows need, and their buckets."""

    threads: list[str]
    tasks: int
    ranges: list[tuple[int, int]]

    def home(self, bits: int, low: int, high: int) -> str | None:
        """Name some buckets' worker. Left to itself, Dask moves all work to where most data is."""
        return self.threads[(low + high) // 2 * len(self.threads) >> bits] if self.threads else None


class Cluster:
    """A store on a Dask cluster, to be used in a `with` block."""

    name = "cluster"
    doubt: Doubt | None = None

    def __init__(self, client: Any, problem: Problem, has_goal: bool, budget: Budget) -> None:
        self._tasks = Tasks(client, budget)
        self._placement = Placement(self._tasks, problem, has_goal, budget)

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self._tasks.close(error)

    def restore(self, like: Layout) -> None:
        """Return nothing: a cluster keeps no search between calls."""
        self._tasks.threads()

    def start_afresh(self) -> None:
        """Do nothing, as nothing was restored."""

    def commit(self, checkpoint: Checkpoint[Layer]) -> None:
        """Now and then, have the scheduler forget how the layers were made."""
        if self._tasks.count >= _TASKS_REMEMBERED and not checkpoint.is_finished:
            pieces = [p for layer in checkpoint.layers.values() for p in layer if not p.is_detached]
            futures = self._tasks.detached([piece.future for piece in pieces])
            for piece, future in zip(pieces, futures, strict=True):
                piece.future, piece.is_detached = future, True

    def release(self, layer: Layer) -> None:
        """Do nothing: Dask drops a piece when the last reference to it goes."""

    def hold(self, rows: Words) -> Layer:
        """Return a layer of a few rows."""
        return [_Remote(self._tasks.submit(buckets.single, rows), 0, 0, 1, len(rows))]

    def scan(self, rules: RowRules, layer: Layer, function: Scan[R]) -> list[R]:
        """Call a function on each piece of a layer, where it lies, and join the results."""
        return self._placement.scan(rules, [Slice(p.future, 0, p.size) for p in layer], function)

    def make(self, work: Round[Layer]) -> Made[Layer]:
        """Make a layer."""
        plan = self._plan(work.rules, work.expected, work.bits)
        tasks, ranges, home = plan.tasks, plan.ranges, plan.home
        sources = []
        for piece in work.source:
            cuts = max(round(piece.size * tasks / work.size), 1)
            for rows in pairwise(piece.size * cut // cuts for cut in range(cuts + 1)):
                sources.append(Slice(piece.future, *rows, home(piece.bits, piece.low, piece.high)))
        slices = self._placement.expand(work.rules, sources, ranges, work.bits)
        pieces = []
        for place, (low, high) in enumerate(ranges):
            parts = [
                self._tasks.submit(operator.getitem, each, place, priority=1) for each in slices
            ]
            old = [
                _overlapping(layers, work.bits, low, high) for layers in (work.recent, work.older)
            ]
            pieces.append(
                self._tasks.submit(
                    worker.sift,
                    work.watch,
                    parts,
                    *old,
                    work.bits,
                    low,
                    high,
                    on=home(work.bits, low, high),
                )
            )
        del slices, parts  # so that each is freed as soon as it is used
        counts = [self._tasks.submit(worker.counts, piece, priority=1) for piece in pieces]
        found, moves, shares = zip(*self._tasks.results(counts), strict=True)
        layer = [
            _Remote(p, work.bits, *r, size)
            for p, r, size in zip(pieces, ranges, found, strict=True)
        ]
        return Made(layer, sum(found), sum(moves), work.watch.joined(shares))

    def audit(self, work: Audit[Layer]) -> int:
        """Return how many distinct states some layers have, besides the start."""
        plan, counts = self._plan(work.rules, work.size, work.bits), []
        for low, high in plan.ranges:
            span = work.bits, low, high
            arguments = work.rules.root, _overlapping(work.layers, *span), span, worker.no_pulse
            counts.append(
                self._tasks.submit(buckets.count_distinct, *arguments, on=plan.home(*span))
            )
        return sum(self._tasks.results(counts))

    def _plan(self, rules: RowRules, rows: int, bits: int) -> _Plan:
        threads = self._tasks.threads()
        tasks = _tasks_for(8 * rules.layout.width * rows, max(len(threads), 1))
        edges = sorted({(task << bits) // tasks for task in range(tasks + 1)})
        return _Plan(threads, tasks, list(pairwise(edges)))


def _tasks_for(size: int, threads: int) -> int:
    """Return how many tasks share so many bytes: if they are many, as many for every thread."""
    rounds = -(-size // (_BYTES_FOR_A_TASK * threads))
    return min(rounds * threads, size // _LEAST_BYTES_FOR_A_TASK + 1)


def _overlapping(layers: Iterable[Layer], bits: int, low: int, high: int) -> list[Any]:
    found = []
    for piece in (piece for layer in layers for piece in layer if piece.size):
        first, end = buckets.overlap(bits, low, high, piece.bits)
        found += [piece.future] if first < piece.high and piece.low < end else []
    return found
