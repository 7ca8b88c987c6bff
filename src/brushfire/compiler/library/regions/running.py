"""How a region is entered and left, and how it asks Python for something meanwhile."""

import _sitebuiltins
import sys
import time
from collections.abc import Sequence
from typing import Any, NoReturn

from brushfire.compiler.ir.context import (
    ANSWER,
    BY_ERROR,
    BY_RETURN,
    CLOCK,
    EXIT,
    INTERRUPT,
    LAST_STEP,
    SERVICE,
    STEP,
    STEP_EXIT,
)
from brushfire.compiler.library.primitives import (
    MISSING,
    call_address,
    context,
    deoptimise,
    enter,
    get_field,
    has_field,
    instruction,
    knows,
    learn,
    peek,
    poke,
    set_field,
    statics,
)
from brushfire.compiler.library.protocols import Cell
from brushfire.compiler.library.table import (
    REGION_IMPORTERS,
    Column,
    Fields,
    fills,
    folded,
    imports,
    in_regions,
    inline,
    machine,
)
from brushfire.compiler.program.definitions import Variable
from brushfire.compiler.program.moments import Moment
from brushfire.compiler.program.refusals import CALLED_OFF, LEFT
from brushfire.compiler.types.heap import HANDLES_EXITS, UNSTEADY
from brushfire.compiler.types.scalars import NO_VALUE

CLOCKS = (time.time, time.perf_counter, time.monotonic, time.process_time)


class Outer(Cell, represents=Variable):
    """A variable outside the region."""


@imports(Variable, table=REGION_IMPORTERS)
def _import(variables: Sequence[Variable], moment: Moment) -> tuple[type, dict[str, Column]]:
    held = map(moment.value, variables)
    return Outer, {"contents": [NO_VALUE if each is MISSING else each for each in held]}


@fills(Outer)
def _fill(fields: Fields, variables: list[Variable]) -> None:
    for variable, value in zip(variables, fields.column("contents"), strict=True):
        variable.set(value)


@inline
@machine
def own(place: int) -> int:
    """Return one of the context's words."""
    return peek(context() + 8 * place)


@inline
@machine
def set_own(place: int, word: int) -> None:
    """Write one of the context's words."""
    poke(context() + 8 * place, word)


def ask(request: int, first: int = 0, second: int = 0, third: int = 0) -> None:
    """Have Python do something."""
    if call_address(own(SERVICE), request, first, second, third):
        deoptimise(CALLED_OFF)


def run(function: Any, inputs: Any, job: int, _1: int, _2: int, _3: int, _4: int, _5: int) -> int:
    """Run a region. It always ends by stopping."""
    if not knows(None, HANDLES_EXITS):
        leave(BY_RETURN, enter(function, inputs))
    try:
        result = enter(function, inputs)
    except (KeyboardInterrupt, SystemExit) as error:
        leave(BY_ERROR, error)
    leave(BY_RETURN, result)


def stopped(job: int, fault: int) -> int:
    return fault


@folded
def field_for(number: int) -> str:
    """Return the name of the field that holds what an exit leaves with."""
    return f"exit {number}"


def leave(number: Any, *values: Any) -> NoReturn:
    """Leave by an exit, with a result and the values of the variables that Python may read."""
    set_field(statics(), field_for(number), values)
    set_own(EXIT, number)
    deoptimise(LEFT)


@inline
@machine
def is_due(number: int) -> bool:
    """Count a place at which Python could take over, and tell whether it is to do so here."""
    set_own(STEP, step := own(STEP) + 1)
    set_own(STEP_EXIT, number)
    return step == own(LAST_STEP)


@inline
def heed() -> None:
    """Raise what Ctrl-C does, if it has been pressed."""
    if own(INTERRUPT):
        set_own(INTERRUPT, 0)
        raise KeyboardInterrupt


def caught(name: Any, bare: Any) -> Any:
    """Return the exception that a handler gets: the user's own, or else only its class."""
    if not has_field(statics(), name) or (error := get_field(statics(), name)) is None:
        return bare
    set_field(statics(), name, None)
    return error


@in_regions(sys.exit)
def _exit(code: Any = None, /) -> NoReturn:
    if isinstance(code, tuple):
        deoptimise("exit() was given a tuple")
    raise SystemExit() if code is None else SystemExit(code)


@in_regions(_sitebuiltins.Quitter.__call__)
def _quit(self: Any, code: Any = None) -> NoReturn:
    raise SystemExit(code)


def _add_clock(number: int) -> None:
    @in_regions(CLOCKS[number])
    def read() -> Any:
        learn(None, UNSTEADY)
        ask(CLOCK, number)
        return instruction("bits_float", own(ANSWER))


for _number in range(len(CLOCKS)):
    _add_clock(_number)
