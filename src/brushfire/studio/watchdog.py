"""Calls into a user's own code, which may never return."""

import ctypes
import threading
from collections.abc import Callable
from typing import TypeVar

from brushfire.runtime.errors import BrushfireError
from brushfire.studio import limits

T = TypeVar("T")


class Interrupted(BaseException):
    """Not an `Exception`, so that the user's `except Exception` lets it by."""


class Stopped(BrushfireError):
    """A call was ended by Stop, or by the time limit."""


class Watchdog:
    """Runs one call at a time, which another thread or the time limit can stop."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._thread: int | None = None
        self._reason = ""

    def run(self, call: Callable[[], T], seconds: float | None = None) -> T:
        """Return what `call` returns. If it is stopped, the error's cause says where it was."""
        seconds = seconds or limits.MOST_CALL_SECONDS
        late = f"your code was stopped after {seconds:g} seconds: look for an endless loop"
        timer = threading.Timer(seconds, self.interrupt, (late,))
        timer.daemon = True
        try:
            try:
                self._thread = threading.get_ident()
                timer.start()
                return call()
            finally:
                with self._lock:
                    self._thread = None
                timer.cancel()
        except Interrupted as interrupted:
            raise Stopped(self._reason) from interrupted
        except (SystemExit, KeyboardInterrupt) as end:
            raise BrushfireError(f"your code raised {type(end).__name__}") from end

    def interrupt(self, reason: str = "your code was stopped") -> None:
        """Stop the call that is running, if any, at its next line of Python."""
        with self._lock:
            if self._thread is not None:
                self._reason = reason
                thread, self._thread = ctypes.c_ulong(self._thread), None
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Interrupted))
