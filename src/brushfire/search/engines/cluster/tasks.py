"""Starting Dask's tasks, waiting for them, and letting them go."""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakValueDictionary

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import BrushfireError, InvalidInput
from brushfire.runtime.limits import Budget
from brushfire.runtime.threads import watched
from brushfire.search import mistakes
from brushfire.search.engines.cluster import worker
from brushfire.search.engines.cluster.connection import load_dask
from brushfire.search.engines.partitioned.row_rules import Setback
from brushfire.search.engines.partitioned.store import LayersLost

RETRIES = 3
_POLL_SECONDS = 0.2
_SECONDS_BETWEEN_HEADCOUNTS = 1.0
_HANDOVER_SECONDS = 30


class Tasks:
    """One search's tasks. `count` is how many were started since the last `detached`."""

    def __init__(self, client: Any, budget: Budget) -> None:
        self._dask = load_dask()
        if not isinstance(client, self._dask.Client):
            raise InvalidInput(f"client must be a dask.distributed.Client, not {brief(client)}")
        self._client, self._budget = client, budget
        self._futures: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self._has_warned = False
        self._next_headcount = 0.0
        self.count = 0

    def close(self, error: BaseException | None) -> None:
        """Let go of every task, even those that a traceback still refers to."""
        for future in list(self._futures.values()):
            future.release()
        if self._is_disconnection(error):
            raise BrushfireError(
                "the cluster has closed, cannot be reached or has cancelled the search, and it"
                f" keeps no checkpoint: connect again and start afresh ({error})"
            ) from error

    def threads(self) -> list[str]:
        """Return a worker's name for each of the cluster's threads."""
        workers = sorted(self._client.nthreads().items())
        self._budget.advice = "" if workers else f"{self._no_workers()}."
        return [name for name, count in workers for _ in range(count)]

    def submit(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        on: str | None = None,
        priority: int = 0,
    ) -> Any:
        """Start a task. `on` is only a wish, so any worker may take over from one that is lost."""
        wish = {"workers": [on], "allow_other_workers": True} if on else {}
        with self._losses():
            future = self._client.submit(
                function, *arguments, pure=False, retries=RETRIES, priority=priority, **wish
            )
        self._futures[future.key] = future
        self.count += 1
        return future

    def scatter(self, value: object) -> Any:
        """Send data to some worker, and return its future."""
        with self._losses():
            (future,) = watched(
                lambda: self._client.scatter([value], hash=False), _POLL_SECONDS, self._watch
            )
        self._futures[future.key] = future
        return future

    def results(self, futures: list[Any]) -> list[Any]:
        """Wait, watching the limits. The first task to have failed, or met a setback, raises.

        Another thread does the fetching. A timeout of Dask's own would abandon any fetch that is
        slower than the poll, and leave the client unable to make the next.
        """
        self._budget.check()
        self._next_headcount = time.monotonic() + _SECONDS_BETWEEN_HEADCOUNTS
        with self._losses():
            found = watched(lambda: [each.result() for each in futures], _POLL_SECONDS, self._watch)
        for result in found:
            if isinstance(result, Setback):
                raise result
        return found

    def detached(self, futures: list[Any]) -> list[Any]:
        """Return the same data with no past, so that the scheduler can forget the tasks behind it.

        It stays where it is, but Dask can no longer make it again.
        """
        names = [f"brushfire-{uuid.uuid4().hex}" for _ in futures]
        variables = [self._dask.Variable(name, client=self._client) for name in names]
        try:
            self.results(
                [self.submit(worker.hand_over, *pair) for pair in zip(futures, names, strict=True)]
            )
            with self._losses():
                copies = [each.get(timeout=_HANDOVER_SECONDS) for each in variables]
        finally:
            for variable in variables if self._client.status == "running" else ():
                variable.delete()
        self._futures.update({future.key: future for future in copies})
        self.count = 0
        return copies

    def _watch(self) -> None:
        if time.monotonic() > self._next_headcount:
            has_workers = bool(self.threads())
            if not (has_workers or self._has_warned):
                mistakes.warn(f"{self._no_workers()}. The search waits for them")
            self._has_warned = not has_workers
            self._next_headcount = time.monotonic() + _SECONDS_BETWEEN_HEADCOUNTS
        self._budget.check()

    def _no_workers(self) -> str:
        address = self._client.scheduler.address
        return f"The cluster has no workers: start some, as with `dask worker {address}`"

    @contextmanager
    def _losses(self) -> Iterator[None]:
        try:
            yield
        except self._dask.KilledWorker as error:
            raise BrushfireError(
                f"one task ended several workers, which may lack memory: {error}"
            ) from error
        except self._dask.client.FutureCancelledError as error:
            if self._client.status == "running" and "connection" not in str(error):
                raise LayersLost from error
            raise

    def _is_disconnection(self, error: BaseException | None) -> bool:
        """Tell the end of the cluster from the search's own errors and from those of the rules."""
        if not isinstance(error, Exception) or isinstance(error, BrushfireError):
            return False
        signs = self._dask.client.FutureCancelledError, self._dask.comm.CommClosedError
        return not hasattr(error, "__notes__") and (
            isinstance(error, signs) or self._client.status != "running"
        )
