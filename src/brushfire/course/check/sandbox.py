"""Runs the checks in a child process, which can always be stopped.

The child is sent the file, and then the name of a check with a list of scenes, again and again. It
answers the file, and each scene, with a fault or `None`, and with the class's name if it is new.
This guards against mistakes, not malice: the learner's code can do whatever any program can.
"""

import contextlib
import pickle
import queue
import subprocess
import sys
import threading
import time
from dataclasses import replace
from typing import IO

import psutil

from brushfire.course.check.faults import Fault
from brushfire.course.check.scenes import Scene
from brushfire.runtime.memory import format_size

# The child stops an ordinary endless loop itself. These catch what runs no lines of Python.
MOST_SECONDS = 15.0
MOST_BYTES = 1_000_000_000
_POLL_SECONDS = 0.05

_Reply = tuple[Fault | None, str | None]


class Sandbox:
    """Starts the child again whenever a fault has ended it."""

    def __init__(self, path: str, source: str, is_python2: bool) -> None:
        self._file = (path, source, is_python2)
        self._child: subprocess.Popen[bytes] | None = None
        self._replies: queue.SimpleQueue[_Reply | None] = queue.SimpleQueue()

    def load(self) -> _Reply:
        """Run the file. Return its error and its class's name: it may have either, or both."""
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._replies = queue.SimpleQueue()
        relay = threading.Thread(target=_relay, args=(self._child.stdout, self._replies))
        relay.daemon = True
        relay.start()
        self._send(self._file)
        return self._receive("running the file")

    def run(self, check: str, scenes: list[Scene]) -> list[Fault]:
        """Return the faults that a check finds in the scenes, up to the first that is fatal."""
        if self._child is None and (failure := self.load()[0]) and failure.is_fatal:
            return [failure]
        self._send((check, scenes))
        faults = []
        for scene in scenes:
            if fault := self._receive(check)[0]:
                faults.append(replace(fault, scene=fault.scene or scene))
                if fault.is_fatal:
                    break
        return faults

    def close(self) -> None:
        """Stop the child."""
        if self._child is not None:
            child, self._child = self._child, None
            child.kill()
            child.wait()
            if child.stdin:
                with contextlib.suppress(OSError):
                    child.stdin.close()

    def _send(self, request: object) -> None:
        if self._child and self._child.stdin:
            with contextlib.suppress(OSError):  # `_receive` notices a child that has died
                self._child.stdin.write(pickle.dumps(request))
                self._child.stdin.flush()

    def _receive(self, doing: str) -> _Reply:
        fault, name = self._wait(doing)
        if fault and fault.is_fatal:
            self.close()
        return fault, name

    def _wait(self, doing: str) -> _Reply:
        deadline = time.monotonic() + MOST_SECONDS
        while True:
            with contextlib.suppress(queue.Empty):
                reply = self._replies.get(timeout=_POLL_SECONDS)
                return reply or (Fault("exit", f"{doing} made Python stop", is_fatal=True), None)
            if time.monotonic() > deadline:
                amount = f"{MOST_SECONDS:g} seconds"
            elif self._child and _resident(self._child.pid) > MOST_BYTES:
                amount = f"{format_size(MOST_BYTES)} of memory"
            else:
                continue
            message = f"{doing} was stopped after {amount}: is there an endless loop?"
            return Fault("hung", message, is_fatal=True), None


def _relay(pipe: IO[bytes], replies: "queue.SimpleQueue[_Reply | None]") -> None:
    """Pass on each reply, then `None`. A pipe cannot be read with a timeout on Windows."""
    with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(pipe))
    replies.put(None)


def _resident(pid: int) -> int:
    try:
        # On Windows a virtual environment's python is only a launcher for the real one.
        process = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (process, *process.children()))
    except psutil.Error:
        return 0
