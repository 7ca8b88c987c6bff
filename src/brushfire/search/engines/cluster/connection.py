"""Reaching a scheduler, or starting and stopping workers on this machine."""

import asyncio
import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from brushfire.runtime.checks import whole
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from distributed import Client

MOST_LOCAL_WORKERS = 256
_CONNECT_SECONDS = 10
_STOP_SECONDS = 0.4


def load_dask() -> Any:
    """Import Dask, or say how to get it."""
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
    dask = load_dask()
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
