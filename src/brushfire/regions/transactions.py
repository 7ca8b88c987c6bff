"""Runs a region natively as a transaction: either Python gets all that it did, or nothing happened.

Native code works on a copy. If it meets what only Python can do, it is run once more, as far as the
last place at which Python can take over. That repeats it exactly, and costs nothing until then.
"""

import gc
import sys
from array import array
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

from brushfire.compiler import library
from brushfire.compiler.exchange import programs
from brushfire.compiler.exchange.packing import Misfit
from brushfire.compiler.exchange.programs import Program
from brushfire.compiler.exchange.unpacking import Unpacker
from brushfire.compiler.ir import context
from brushfire.compiler.program.moments import Unavailable
from brushfire.compiler.program.outlines import Outline
from brushfire.compiler.program.refusals import CALLED_OFF, LEFT, OVERFLOW, Obstacle, Refusal
from brushfire.compiler.types.heap import PRINTS, REPEATABLE
from brushfire.compiler.types.scalars import NO_VALUE
from brushfire.regions import starts
from brushfire.regions.extents import AT_THE_HEAD, BY_HANDLER
from brushfire.regions.plans import Plan
from brushfire.regions.runs import TOO_MANY_REQUESTS, Interrupts, Machine, Run
from brushfire.regions.sites import Record
from brushfire.regions.starts import Start
from brushfire.runtime import machine_code

BY_INTERRUPT = -4  # an exit that the code does not know of
_BY_ERRORS = context.BY_ERROR, BY_HANDLER
_CHANGED = Obstacle("", 0, "its data was of other types than when it was compiled")
_NOT_REPEATABLE = Obstacle("", 0, "Python had begun it, and native code might not have done alike")
_SEEN_EXIT = Obstacle(
    "",
    0,
    "it called exit() within a `try` or a `with`, which could show Python's own traceback",
    "return the answer, and exit afterwards",
)
_UNKNOWN_STREAM = Obstacle("", 0, "prints to an object of the program's own", "print to sys.stdout")


class Declined(Exception):
    """Nothing has happened but for output, which Python will not repeat. It holds the reason."""


class Ending(NamedTuple):
    """How a region was left, once Python has been given all that it did."""

    exit: int
    result: Any
    error: BaseException | None


class Outcome:
    """A run that has left its region by an `exit`, and has yet to be written back."""

    def __init__(self, run: Run, start: Start, number: int, interrupts: Interrupts) -> None:
        self._run, self._start, self.exit, self._interrupts = run, start, number, interrupts

    def commit(self, frame: FrameType | None, is_read: bool = True) -> Ending:
        """Give it to Python, and to the `frame` of its site. It is dropped if nothing `is_read`."""
        run, extent, number = self._run, self._start.extent, self.exit
        for tap, position in run.service.positions.items():
            tap.move_to(position)
        self._start.moment.close()
        was_collecting, result = gc.isenabled(), None
        with self._interrupts.held():
            gc.disable()
            try:
                if number != extent.needless and (is_read or number != BY_INTERRUPT):
                    result = self._write_back(frame)
            finally:
                if was_collecting:
                    gc.enable()
        run.service.close()
        del self._run
        if self._interrupts.is_pending:
            return Ending(number, result, KeyboardInterrupt())
        return Ending(number, result, result if number in _BY_ERRORS else None)

    def _write_back(self, frame: FrameType | None) -> Any:
        run, extent, number = self._run, self._start.extent, self.exit
        dead = extent.dead.get(number, extent.dead.get(BY_HANDLER, ()))
        if frame and dead and number != BY_INTERRUPT:
            bound = starts.variables_of(frame).keys() & dead
            starts.assign(frame, dict.fromkeys(bound))
        unpacker = Unpacker()
        values: tuple[Any, ...] = (None,)
        unpacker.take_back(run.packer.batches)
        if number != BY_INTERRUPT:
            place, form = run.program.exits[number]
            values = unpacker.at(run.words[context.STATICS] + 8 * place, form)
        unpacker.finish()
        if frame and (names := extent.saved.get(number)):
            pairs = zip(names, values[1:], strict=True)
            starts.assign(frame, {name: each for name, each in pairs if each is not NO_VALUE})
        return values[0]


class Transaction:
    """One try at a region from a start. If Python has gone on from there, `age` says how long.

    A `SystemExit` from native code has no traceback, so Python must raise one that `is_exit_seen`.
    """

    def __init__(
        self, record: Record, start: Start, age: float | None, is_exit_seen: Callable[[], bool]
    ) -> None:
        self._record, self._start, self._age, self._is_exit_seen = record, start, age, is_exit_seen
        self._times, self._interrupts = array("d"), Interrupts()
        self.seconds = 0.0  # for which native code has run

    def attempt(self) -> Outcome:
        """Run it, or raise `Declined`. That may leave a wish for other code in the record."""
        library.load(for_regions=True)
        for plan in reversed(self._record.plans):
            if program := self._bound(plan):
                self._require_repeatable(program)
                try:
                    run = self._ready(program, plan)
                except Misfit:
                    continue
                with self._interrupts.held():
                    outcome = self._finish(run, plan)
                if isinstance(outcome, Outcome):
                    return outcome
                if self._interrupts.is_pending:
                    raise KeyboardInterrupt
                raise Declined(outcome)
        self._record.wants_code = True
        raise Declined(_CHANGED)

    def _bound(self, plan: Plan) -> Program | None:
        moment, record = self._start.moment, self._record
        outline = Outline(self._start.function, moment, plan.extras)
        if outline.digest != plan.digest or plan.code.is_unbounded < record.is_unbounded:
            return None
        program = programs.loaded(plan.code.content, outline)
        unlike = {e.name for e, value in program.folded if not _is_same(moment.value(e), value)}
        record.varying |= unlike
        if unlike or program.target != machine_code.target():
            return None
        own = (e.value for e in program.entries if id(e.value) not in outline.numbers)
        moment.adopt(each for each in own if type(each) in (dict, list))
        return program

    def _require_repeatable(self, program: Program) -> None:
        positions = self._start.positions
        is_counted = positions is not None and all(tap.is_open for tap in positions)
        streams = {id(sys.stdout), id(sys.stderr)}
        if PRINTS in program.facts and not (
            is_counted and streams == {id(e.stream) for e in positions or ()}
        ):
            raise Declined(_UNKNOWN_STREAM if self._age is None else _NOT_REPEATABLE)
        if self._age is not None and not (
            REPEATABLE in program.facts and self._start.moment.is_steady()
        ):
            raise Declined(_NOT_REPEATABLE)

    def _ready(self, program: Program, plan: Plan) -> Run:
        plan.loaded = plan.loaded or Machine(program)
        positions = self._start.positions if PRINTS in program.facts else None
        try:
            return Run(program, plan.loaded, self._start.moment, positions or {}, self._times)
        except Unavailable:
            raise Declined(_NOT_REPEATABLE) from None
        except Refusal as refusal:
            raise Declined(refusal.obstacle) from None

    def _finish(self, run: Run, plan: Plan) -> Outcome | Obstacle:
        program, least = run.program, (self._age or 0.0) / 4
        run.go(self._interrupts, least_seconds=least)
        self.seconds += run.seconds
        fault, step, number = run.fault, run.words[context.STEP], run.words[context.STEP_EXIT]
        if fault and fault.reason == LEFT and self._has_exited(run) and self._is_exit_seen():
            fault = _SEEN_EXIT
        if fault is None or fault.reason in (LEFT, CALLED_OFF):
            return self._left(run)
        self._record.stop = fault
        if fault.reason == OVERFLOW and not plan.code.is_unbounded:
            self._record.is_unbounded = self._record.wants_code = True
        # Python may be further on in a loop that it has begun than native code came.
        is_behind = self._age is not None and number == AT_THE_HEAD
        if not step or is_behind or number in program.hindrances or self._interrupts.is_pending:
            return fault
        run.service.close()
        del run.packer
        run = self._ready(program, plan)
        run.go(self._interrupts, step, float("inf"))
        return self._left(run)

    def _has_exited(self, run: Run) -> bool:
        return run.words[context.EXIT] in _BY_ERRORS and not self._interrupts.count

    def _left(self, run: Run) -> Outcome | Obstacle:
        service, number = run.service, run.words[context.EXIT]
        if isinstance(service.error, TimeoutError):
            self._record.refusal = TOO_MANY_REQUESTS
        if run.fault is None or service.error or service.is_called_off:
            return Obstacle("", 0, f"Python could not do what it asked ({service.error!r})")
        number = number if run.fault.reason == LEFT else BY_INTERRUPT
        hindrances = run.program.hindrances
        if what := hindrances.get(programs.AT_ANY_TIME if number == BY_INTERRUPT else number):
            return Obstacle("", 0, f"it left {what} where Python could find it")
        try:
            service.drain()
        except Exception as error:
            return Obstacle("", 0, f"its output could not be written ({error!r})")
        return Outcome(run, self._start, number, self._interrupts)


def _is_same(now: Any, then: Any) -> bool:
    """Compare with a constant, which is an atom or a tuple of them."""
    if type(now) is not type(then):
        return False
    if type(then) is tuple:
        return len(now) == len(then) and all(map(_is_same, now, then))
    return bool(repr(now) == repr(then) if type(then) in (float, complex, range) else now == then)
