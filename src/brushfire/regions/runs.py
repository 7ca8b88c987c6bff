"""One run of a region's machine code, on a copy of its data, in a thread with a large stack."""

import _thread
import ctypes
import signal
import sys
import time
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from brushfire.compiler.backend.heap import DEFAULT_CAP, Context
from brushfire.compiler.backend.loading import ENTRY, NATIVE, PREPARE
from brushfire.compiler.exchange.forms import Form
from brushfire.compiler.exchange.packing import Packer
from brushfire.compiler.exchange.programs import Program
from brushfire.compiler.ir import context
from brushfire.compiler.program.moments import Moment
from brushfire.compiler.program.refusals import CALLED_OFF, LEFT, Obstacle
from brushfire.compiler.types.heap import HANDLES_EXITS, UNSTEADY
from brushfire.regions.service import Service
from brushfire.regions.streams import Positions
from brushfire.runtime.object_code import ObjectCode

_SECONDS_BETWEEN_POLLS, _SECONDS_TO_RESPOND = 0.02, 0.5
_BYTES_FOR_A_FRAME, _SPARE_STACK, _MOST_STACK = 2048, 4 << 20, 2 << 30
_REQUESTS_FOR_A_SECOND, _FEW_REQUESTS = 100_000, 5000  # at a higher rate Python would be quicker
_UNLOADED = Obstacle("", 0, "a dict has a key that holds a NaN, or whose hash needs Python")
TOO_MANY_REQUESTS = Obstacle(
    "", 0, "asks for the time, or writes a float, very often", "do that once in many rounds"
)


class Machine:
    """A program's code in executable memory."""

    def __init__(self, program: Program) -> None:
        self._code, self._collector = ObjectCode(program.code), ObjectCode(program.collector)
        self.entry = NATIVE(self._code.address(ENTRY))
        self.prepare = NATIVE(self._code.address(PREPARE)) if program.must_prepare else None
        self.refill = self._collector.address(ENTRY)


class Interrupts:
    """Holds Ctrl-C back, so that it never comes between two steps that belong together."""

    def __init__(self) -> None:
        self.is_pending, self.count = False, 0

    def _note(self, *_: object) -> None:
        self.is_pending, self.count = True, self.count + 1

    @contextmanager
    def held(self) -> Iterator[None]:
        """Only note it, within."""
        try:
            is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
            is_ours = is_ours and bool(signal.signal(signal.SIGINT, self._note))
        except ValueError:  # only the main thread gets it
            is_ours = False
        try:
            yield
        finally:
            if is_ours:
                signal.signal(signal.SIGINT, signal.default_int_handler)


def _packed(program: Program, packer: Packer) -> "array[int]":
    """Write all the data, and return the table of constants."""
    entries = sorted(program.entries, key=lambda each: isinstance(each.value, Form))
    table = array("q", [0]) * (1 + sum(len(each.places) for each in entries))
    for value, form, places in entries:
        words = packer.words(packer.all_of(value) if isinstance(value, Form) else value, form)
        for at, place in places.items():
            table[place] = words[at]
    return table


class Run:
    """Its memory is filled at once, or it raises `Misfit`.

    Attributes:
        fault: Why the code stopped, once it has; or `None` if it never answered.
        seconds: How long it ran.
    """

    def __init__(
        self,
        program: Program,
        machine: Machine,
        moment: Moment,
        positions: Positions,
        times: "array[float]",
    ) -> None:
        self.program, self._machine, self.packer = program, machine, Packer(moment)
        self._table = _packed(program, self.packer)
        self._context = Context(self._table.buffer_info()[0], DEFAULT_CAP, machine.refill, machine)
        self._context.be_lavish()
        self.words = words = self._context.words
        roots = self.packer.roots
        words[context.ROOTS], words[context.ROOT_BYTES] = roots.buffer_info()[0], 8 * len(roots)
        words[context.ROOTED_BYTES] = sum(roots[1::2]) - sum(roots[::2])
        secret = (ctypes.c_int64 * 2).in_dll(ctypes.pythonapi, "_Py_HashSecret")
        words[context.SECRET], words[context.SECRET_END] = secret
        words[context.HASH_OF_NONE] = hash(None)
        words[context.STACK_BYTES] = min(_BYTES_FOR_A_FRAME * sys.getrecursionlimit(), _MOST_STACK)
        heeds, is_steady = HANDLES_EXITS in program.facts, UNSTEADY not in program.facts
        self.service = Service(words, positions, times, heeds, is_steady)
        self.fault: Obstacle | None = None
        self.seconds = 0.0

    def go(self, interrupts: Interrupts, last_step: int = 0, least_seconds: float = 0.0) -> None:
        """Run the code until it stops. It is not interrupted, but called off, before some time."""
        self.words[context.LAST_STEP], done = last_step, _thread.allocate_lock()
        heard = interrupts.count
        done.acquire()
        began, size = time.perf_counter(), self.words[context.STACK_BYTES] + _SPARE_STACK
        usual = _thread.stack_size(size & -(1 << 16))
        try:
            _thread.start_new_thread(self._work, (done,))
        finally:
            _thread.stack_size(usual)
        try:
            self._wait(done, interrupts, began + least_seconds)
            # If the run that has handled Ctrl-C comes to nothing, Python must still hear of it.
            is_lost = self.fault is None or self.fault.reason not in (LEFT, CALLED_OFF)
            interrupts.is_pending |= is_lost and interrupts.count > heard
        except BaseException:  # from another's handler of a signal
            self.service.is_called_off = self.words[context.ATTENTION] = True
            done.acquire(timeout=_SECONDS_TO_RESPOND)
            raise

    def _work(self, done: Any) -> None:
        """While this thread lives, so does the memory that it works in."""
        machine, job = self._machine, ctypes.c_int64(self._context.address)
        arguments = ctypes.addressof(job), 0, 0, 0, 0, 0
        try:
            if machine.prepare and machine.prepare(*arguments):
                self.fault = _UNLOADED
            else:
                began = time.perf_counter()
                self.fault = self.program.faults[machine.entry(*arguments)]
                self.seconds = time.perf_counter() - began
        finally:
            done.release()

    def _wait(self, done: Any, interrupts: Interrupts, earliest: float) -> None:
        service, began, deadline = self.service, time.perf_counter(), float("inf")
        is_given = False
        while not done.acquire(timeout=_SECONDS_BETWEEN_POLLS):
            now = time.perf_counter()
            if is_given and not (service.is_interrupted or self.words[context.INTERRUPT]):
                is_given, interrupts.is_pending, deadline = False, False, float("inf")
            elif is_given and self.words[context.INTERRUPT]:  # it is in a loop of the library's
                service.is_interrupted = True
            if interrupts.is_pending and not is_given:
                is_given, deadline = True, now + _SECONDS_TO_RESPOND
                setattr(service, "is_interrupted" if now >= earliest else "is_called_off", True)
                is_given = now >= earliest
            if service.requests > _FEW_REQUESTS + _REQUESTS_FOR_A_SECOND * (now - began):
                service.is_called_off, service.error = True, TimeoutError()
            if now > deadline:
                service.is_called_off = True
                return
            self.words[context.ATTENTION] = 1
        if is_given and not (service.is_interrupted or self.words[context.INTERRUPT]):
            interrupts.is_pending = False
