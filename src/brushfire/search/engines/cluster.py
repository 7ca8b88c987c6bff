"""Layers in the memory of Dask's workers.

Every piece is the result of a plain, deterministic task. So Dask can spill it, move it, and compute
it again from the tasks before it when a worker is lost.
"""

import asyncio
import logging
import operator
import pickle
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from brushfire.runtime.checks import brief, whole
from brushfire.runtime.errors import BrushfireError, InvalidInput
from brushfire.runtime.limits import Budget
from brushfire.search.engines.compiled.codecs import Words
from brushfire.search.engines.partitioned import buckets
from brushfire.search.engines.partitioned.buckets import Held, Pulse, Sifting
from brushfire.search.engines.partitioned.job import Job
from brushfire.search.engines.partitioned.store import Audit, Checkpoint, Round
from brushfire.search.problem import Problem

if TYPE_CHECKING:
    from distributed import Client

R = TypeVar("R")

MOST_LOCAL_WORKERS = 256
_BYTES_FOR_A_TASK = 1 << 27
_LEAST_BYTES_FOR_A_TASK = 1 << 20
_POLL_SECONDS = 0.2
_CONNECT_SECONDS = 10
_STOP_SECONDS = 0.4


def _dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise InvalidInput(
            "a cluster needs Dask distributed, which comes with brushfire's extra `cluster`:"
            ' run pip install ".[cluster]" in a clone, or pip install "dask[distributed]"'
        ) from None
    return distributed


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put Ctrl-C off until the block ends: Dask cannot close a cluster that is half started."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught = []
    handler = signal.signal(signal.SIGINT, lambda *_: caught.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            raise KeyboardInterrupt


@contextmanager
def connect(address: str | None, workers: int | None) -> Iterator["Client"]:
    """Yield a client of the scheduler at an address, or of new workers on this machine."""
    dask = _dask()
    with ExitStack() as stack:
        if address is None:
            with _uninterrupted():
                local = dask.LocalCluster(
                    n_workers=whole("workers", workers, 1, MOST_LOCAL_WORKERS),
                    threads_per_worker=1,
                    processes=True,
                    host="127.0.0.1",
                    dashboard_address="127.0.0.1:0",
                    scheduler_kwargs={"dashboard": False},
                    silence_logs=logging.CRITICAL,
                )
                address = stack.enter_context(local).scheduler_address
                stack.push(lambda failure, *_: _stop_workers(local) if failure else None)
        try:
            client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InvalidInput(f"no Dask scheduler answers at {address}: {error}") from None
        yield stack.enter_context(client)


def _stop_workers(local: Any) -> None:
    """End workers whose results nobody wants. Dask would wait some seconds for their tasks."""

    async def stop() -> None:
        closing = [nanny.close(timeout=_STOP_SECONDS) for nanny in local.workers.values()]
        await asyncio.gather(*closing, return_exceptions=True)

    local.sync(stop)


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

    def home(self, bucket: int, bits: int) -> str | None:
        """Name a bucket's worker. Left to itself, Dask moves all work to where most data is."""
        return self.threads[bucket * len(self.threads) >> bits] if self.threads else None


class Cluster:
    """A store on a Dask cluster, to be used in a `with` block. The client sees only counts."""

    name = "cluster"

    def __init__(self, client: Any, budget: Budget) -> None:
        self._dask = _dask()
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
        parts = self._results([self._submit(_scan, function, piece.future) for piece in layer])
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
                        _expand, *arguments, on=home((piece.low + piece.high) // 2, piece.bits)
                    )
                )
        counts = [self._submit(_count_moves, each, priority=1) for each in slices]
        pieces = []
        for place, (low, high) in enumerate(ranges):
            parts = [self._submit(operator.getitem, each, place, priority=1) for each in slices]
            old = [
                _overlapping(layers, work.bits, low, high) for layers in (work.recent, work.older)
            ]
            pieces.append(
                self._submit(
                    _sift,
                    work.job,
                    parts,
                    *old,
                    work.bits,
                    low,
                    high,
                    on=home((low + high) // 2, work.bits),
                )
            )
        del slices, parts  # so that each is freed as soon as it is used
        sizes = [self._submit(getattr, piece, "size", priority=1) for piece in pieces]
        moves, found = sum(self._results(counts)), self._results(sizes)
        layer = [
            _Remote(p, work.bits, *r, size)
            for p, r, size in zip(pieces, ranges, found, strict=True)
        ]
        return layer, sum(found), moves

    def audit(self, work: Audit[Layer]) -> int:
        """Return how many distinct states some layers have, besides the start."""
        plan, counts = self._plan(work.job, work.size, work.bits), []
        for low, high in plan.ranges:
            span = work.bits, low, high
            arguments = work.job.root, _overlapping(work.layers, *span), span, _no_pulse
            on = plan.home((low + high) // 2, work.bits)
            counts.append(self._submit(buckets.count_distinct, *arguments, on=on))
        return sum(self._results(counts))

    def _plan(self, job: Job, rows: int, bits: int) -> _Plan:
        threads = [
            name for name, count in sorted(self._client.nthreads().items()) for _ in range(count)
        ]
        tasks = _tasks_for(8 * job.coding.layout.width * rows, max(len(threads), 1))
        edges = sorted({(task << bits) // tasks for task in range(tasks + 1)})
        return _Plan(threads, tasks, list(pairwise(edges)))

    def _results(self, futures: list[Any]) -> list[Any]:
        """Wait, watching the limits. The first task to have failed raises.

        Another thread does the fetching. A timeout of Dask's own would abandon any fetch that is
        slower than the poll, and leave the client unable to make the next.
        """
        fetched: Future[list[Any]] = Future()

        def fetch() -> None:
            try:
                fetched.set_result([future.result() for future in futures])
            except BaseException as error:
                fetched.set_exception(error)

        self._budget.check()
        threading.Thread(target=fetch, name="brushfire", daemon=True).start()
        while not wait([fetched], _POLL_SECONDS).done:
            self._budget.check()
        try:
            return fetched.result()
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


def _no_pulse() -> None:
    """Let a task run on: Dask cannot interrupt one."""


def _expand(
    job: Job, piece: Held, start: int, stop: int, ranges: list[tuple[int, int]], bits: int
) -> list[list[Held]]:
    """Return the successors of a slice, as the pieces for each range of buckets."""
    room = np.empty(_BYTES_FOR_A_TASK // 32, np.uint64)
    parts: list[list[Held]] = [[] for _ in ranges]
    for candidates in job.candidates(piece.chunks(start, stop), bits, room, _no_pulse):
        kept = replace(candidates, rows=candidates.rows.copy())
        for part, (low, high) in zip(parts, ranges, strict=True):
            part.append(kept.part(low, high))
    return parts


def _count_moves(parts: list[list[Held]]) -> int:
    return sum(piece.size for part in parts for piece in part)


def _sift(
    job: Job,
    parts: list[list[Held]],
    recent: list[Held],
    older: list[Held],
    bits: int,
    low: int,
    high: int,
) -> Held:
    candidates = [piece for part in parts for piece in part]
    sifting = Sifting(job.root, candidates, recent, older)
    return sifting.piece(bits, low, high, _no_pulse)


def _scan(function: Callable[[Iterable[Words], Pulse], list[R]], piece: Held) -> list[R]:
    return function(piece.chunks(0, piece.size), _no_pulse)
