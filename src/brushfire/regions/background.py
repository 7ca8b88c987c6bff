"""Compiles in a copy of this process, while Python goes on in this one.

So a program that ends soon, or that does not compile, loses next to nothing by the attempt.
"""

import gc
import marshal
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any, NoReturn

from brushfire.compiler.program.refusals import Obstacle, Refusal
from brushfire.regions.plans import Code, Order
from brushfire.runtime.errors import NotCompilable

SOON = "soon"  # the front end has taken a region

_MOST_SECONDS = 60
_HEADER_BYTES = 8
_SPARE_FRAMES = 1000
_DIED = Obstacle("", 0, "the compiler ended without an answer", "please report it")

Answer = Code | Obstacle | str


class Job:
    """Tries some orders in turn, until one compiles. `apart` hides the user's own modules."""

    def __init__(
        self, orders: Sequence[Order], apart: Callable[[], AbstractContextManager[Any]]
    ) -> None:
        self.orders, self.is_near = list(orders), False
        self._source, sink = os.pipe()
        try:
            with warnings.catch_warnings(action="ignore"):  # the child takes no lock of any thread
                self._child = os.fork()
            if not self._child:
                _serve(self.orders, sink, apart)
        except OSError:
            os.close(self._source)
            raise
        finally:
            os.close(sink)
        for order in self.orders:
            order.forget_start()

    def answers(self) -> Iterator[tuple[Order, Answer]]:
        """Yield those that have come. The job has ended when it has no more `orders`."""
        while self.orders:
            os.set_blocking(self._source, False)
            try:
                header = os.read(self._source, _HEADER_BYTES)
            except BlockingIOError:
                return
            order, answer = self.orders[0], self._answer(int.from_bytes(header))
            self.is_near = answer is SOON
            if not self.is_near:
                del self.orders[0]
            if isinstance(answer, Code) or answer is _DIED or not self.orders:
                self.cancel()
            yield order, answer

    def _answer(self, size: int) -> Answer:
        os.set_blocking(self._source, True)
        content = b""
        while len(content) < size and (more := os.read(self._source, size - len(content))):
            content += more
        if not content or len(content) < size:
            return _DIED
        word, fields = marshal.loads(content)
        return SOON if word == SOON else {"code": Code, "obstacle": Obstacle}[word](*fields)

    def cancel(self) -> None:
        """End the child."""
        self.orders = []
        if self._child:
            with suppress(ProcessLookupError, ChildProcessError):
                if os.waitpid(self._child, os.WNOHANG) == (0, 0):
                    os.kill(self._child, signal.SIGKILL)
                    os.waitpid(self._child, 0)
            os.close(self._source)
            self._child = 0


def _serve(
    orders: Sequence[Order], sink: int, apart: Callable[[], AbstractContextManager[Any]]
) -> NoReturn:
    """Nothing of the user's may run here, and nothing may be flushed or held open."""

    def send(word: str, fields: Sequence[Any] = ()) -> None:
        content = marshal.dumps((word, tuple(fields)))
        pipe.write(len(content).to_bytes(_HEADER_BYTES) + content)
        pipe.flush()

    try:
        gc.disable()
        _close_all_but(sink)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(_MOST_SECONDS)
        sys.setrecursionlimit(sys.getrecursionlimit() + _SPARE_FRAMES)
        with open(sink, "wb") as pipe, apart():
            for order in orders:
                try:
                    send("code", order.fill(lambda: send(SOON)))
                    break
                except NotCompilable as error:
                    if error.__cause__ and "BRUSHFIRE_VERIFY" in os.environ:
                        raise
                    send("obstacle", obstacle_of(error))
    except Exception:
        if "BRUSHFIRE_VERIFY" in os.environ:
            sys.__excepthook__(*sys.exc_info())
    finally:
        os._exit(0)


def obstacle_of(error: NotCompilable) -> Obstacle:
    """Return what a refusal says."""
    return error.obstacle if isinstance(error, Refusal) else Obstacle("", 0, str(error))


def _close_all_but(sink: int) -> None:
    is_watched = "BRUSHFIRE_PRINT" in os.environ or "BRUSHFIRE_VERIFY" in os.environ
    nothing = os.open(os.devnull, os.O_RDWR)
    for number in {0, 1, *(() if is_watched else (2,))} - {sink}:
        os.dup2(nothing, number)
    os.closerange(3, sink)
    os.closerange(max(sink + 1, 3), os.sysconf("SC_OPEN_MAX"))
