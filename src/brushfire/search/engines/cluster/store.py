"""The two passes as Dask tasks: planning them, and waiting for their counts."""

import operator
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import BrushfireError, InvalidInput
from brushfire.runtime.limits import Budget
from brushfire.runtime.threads import watched
from brushfire.search.engines.cluster import worker
from brushfire.search.engines.cluster.connection import load_dask
from brushfire.search.engines.partitioned import buckets
from brushfire.search.engines.partitioned.buckets import Pulse
from brushfire.search.engines.partitioned.job import Job
from brushfire.search.engines.partitioned.store import Audit, Checkpoint, Round
from brushfire.search.problem import Problem
from brushfire.search.states import Words

R = TypeVar("R")

_BYTES_FOR_A_TASK = 1 << 27
_LEAST_BYTES_FOR_A_TASK = 1 << 20
_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class _Remote:
    """A piece on some worker: `size` rows in the buckets from `low` up to `high`."""

    future: Any
    bits: int
    low: int
    high: int
    size: int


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
    """A store on a Dask cluster, to be used in a `with` block. The client sees only counts."""

    name = "cluster"

    def __init__(self, client: Any, budget: Budget) -> None:
        self._dask = load_dask()
        if not isinstance(client, self._dask.Client):
            raise InvalidInput(f"client must be a dask.distributed.Client, not {brief(client)}")
        self._client, self._budget = client, budget
        self._futures: WeakValueDictionary[str, Any] = WeakValueDictionary()

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        """Let go of every task, even those that a traceback still refers to."""
        for future in list(self._futures.values()):
            future.release()
        if self._is_loss(error):
            raise BrushfireError(
                "the cluster has closed, cannot be reached or has cancelled the search, and it"
                f" keeps no checkpoint: connect again and start afresh ({error})"
            ) from error

    def _is_loss(self, error: BaseException | None) -> bool:
        """Tell the end of the cluster from the search's own errors and from those of the rules."""
        if not isinstance(error, Exception) or isinstance(error, BrushfireError):
            return False
        signs = self._dask.client.FutureCancelledError, self._dask.comm.CommClosedError
        return not hasattr(error, "__notes__") and (
            isinstance(error, signs) or self._client.status != "running"
        )

    def _submit(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        on: str | None = None,
        priority: int = 0,
    ) -> Any:
        """Start a task. `on` is only a wish, so any worker may take over from one that is lost."""
        wish = {"workers": [on], "allow_other_workers": True} if on else {}
        future = self._client.submit(function, *arguments, pure=False, priority=priority, **wish)
        self._futures[future.key] = future
        return future

    def shipped(self, problem: Problem, is_needed: bool) -> Callable[[], Problem]:
        """Return a function that unpickles the problem, which is seldom needed if it compiles."""
        import cloudpickle

        bare = Problem(problem.start, problem.moves, problem.goal, key=problem.key)
        try:
            return partial(pickle.loads, cloudpickle.dumps(bare))
        except (pickle.PicklingError, TypeError) as error:
            reason = f"the rules cannot be sent to the workers: {error}"
        if is_needed:
            _refuse(reason)
        return partial(_refuse, reason)

    def restore(self) -> None:
        """Return nothing: a cluster keeps no search between calls."""

    def commit(self, checkpoint: Checkpoint[Layer]) -> None:
        """Do nothing: Dask drops a piece when the last reference to it goes."""

    def hold(self, rows: Words) -> Layer:
        """Return a layer of a few rows. It is a task, not scattered data, so it cannot be lost."""
        return [_Remote(self._submit(buckets.single, rows), 0, 0, 1, len(rows))]

    def scan(self, layer: Layer, function: Callable[[Iterable[Words], Pulse], list[R]]) -> list[R]:
        """Call a function on each piece of a layer, where it lies, and join the results."""
        parts = self._results(
            [self._submit(worker.scan, function, piece.future) for piece in layer]
        )
        return [result for part in parts for result in part]

    def make(self, work: Round[Layer]) -> tuple[Layer, int, int]:
        """Return the new layer, its size, and the number of candidates."""
        plan = self._plan(work.job, work.expected, work.bits)
        tasks, ranges, home = plan.tasks, plan.ranges, plan.home
        slices = []
        for piece in work.source:
            cuts = max(round(piece.size * tasks / work.size), 1)
            for rows in pairwise(piece.size * cut // cuts for cut in range(cuts + 1)):
                arguments = work.job, piece.future, *rows, ranges, work.bits
                slices.append(
                    self._submit(
                        worker.expand,
                        *arguments,
                        on=home(piece.bits, piece.low, piece.high),
                    )
                )
        pieces = []
        for place, (low, high) in enumerate(ranges):
            parts = [self._submit(operator.getitem, each, place, priority=1) for each in slices]
            old = [
                _overlapping(layers, work.bits, low, high) for layers in (work.recent, work.older)
            ]
            pieces.append(
                self._submit(
                    worker.sift,
                    work.job,
                    parts,
                    *old,
                    work.bits,
                    low,
                    high,
                    on=home(work.bits, low, high),
                )
            )
        del slices, parts  # so that each is freed as soon as it is used
        counts = [self._submit(worker.counts, piece, priority=1) for piece in pieces]
        found, moves = zip(*self._results(counts), strict=True)
        layer = [
            _Remote(p, work.bits, *r, size)
            for p, r, size in zip(pieces, ranges, found, strict=True)
        ]
        return layer, sum(found), sum(moves)

    def audit(self, work: Audit[Layer]) -> int:
        """Return how many distinct states some layers have, besides the start."""
        plan, counts = self._plan(work.job, work.size, work.bits), []
        for low, high in plan.ranges:
            span = work.bits, low, high
            arguments = work.job.root, _overlapping(work.layers, *span), span, worker.no_pulse
            counts.append(self._submit(buckets.count_distinct, *arguments, on=plan.home(*span)))
        return sum(self._results(counts))

    def _plan(self, job: Job, rows: int, bits: int) -> _Plan:
        threads = [
            name for name, count in sorted(self._client.nthreads().items()) for _ in range(count)
        ]
        tasks = _tasks_for(8 * job.layout.width * rows, max(len(threads), 1))
        edges = sorted({(task << bits) // tasks for task in range(tasks + 1)})
        return _Plan(threads, tasks, list(pairwise(edges)))

    def _results(self, futures: list[Any]) -> list[Any]:
        """Wait, watching the limits. The first task to have failed raises.

        Another thread does the fetching. A timeout of Dask's own would abandon any fetch that is
        slower than the poll, and leave the client unable to make the next.
        """
        self._budget.check()
        try:
            return watched(
                lambda: [future.result() for future in futures], _POLL_SECONDS, self._budget.check
            )
        except self._dask.KilledWorker as error:
            raise BrushfireError(
                f"one task ended several workers, which may lack memory: {error}"
            ) from error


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


def _refuse(reason: str) -> Problem:
    raise InvalidInput(reason)
