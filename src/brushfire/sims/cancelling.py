"""Stopping in the middle of a long tick, on a thread that Ctrl-C does not reach."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar

_is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=lambda: False)


@contextmanager
def cancelled_when(is_cancelled: Callable[[], bool]) -> Iterator[None]:
    """Have a long tick within the block ask every so often whether it should stop."""
    token = _is_cancelled.set(is_cancelled)
    try:
        yield
    finally:
        _is_cancelled.reset(token)


def stop_if_cancelled() -> None:
    """Raise `CancelledError` if this thread's work is no longer wanted."""
    if _is_cancelled.get()():
        raise CancelledError
