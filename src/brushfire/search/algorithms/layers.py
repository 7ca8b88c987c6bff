"""The layers of a breadth-first search, one at a time.

The caller's code runs between two layers, and may change the rules or the tables that they read.
Each layer follows the rules as they are when it is asked for. Compiled rules are therefore used
only just after a check that they are current. Where that check would take longer than the layer,
as with a large table and a narrow layer, Python makes the moves and nothing is checked.
"""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from brushfire.runtime.errors import NotCompilable
from brushfire.search.algorithms.breadth import Keep, plain
from brushfire.search.engines.choice import Run
from brushfire.search.needs import Needs
from brushfire.search.problem import State
from brushfire.search.promises.pairs import follow_merges

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session

_BYTES_FOR_A_STATE, _BYTES_FOR_A_WORD = 64, 128  # of Python's objects, roughly
_WORTH_A_CHECK = 0.001  # the seconds that Python takes for a layer
_QUICK_CHECK = 0.0001


def layers(run: Run) -> Iterator[list[State]]:
    """Return the layers, which change engine between two of them when that pays."""
    session = run.session(Needs()) if run.wanted == "compiled" else None
    follow_merges(run.space, Needs())  # of the starts
    if session:
        run.engine, run.note = "compiled", None
    return _layers(run, session)


def _layers(run: Run, session: "Session | None") -> Iterator[list[State]]:
    is_reversible, may_compile = run.problem.reversible, run.wanted != "python"
    keep = Keep.LAST_LAYERS if is_reversible else Keep.STATES if may_compile else Keep.KEYS
    search, timer = plain.Breadth(run.space, keep), run.timer(Needs(), is_layered=True)
    previous: list[State] = []
    seconds = 0.0
    while True:
        yield search.layer.copy()
        is_due = may_compile and timer.is_due(search.layer[-1])
        if session or (is_due and (seconds > _WORTH_A_CHECK or timer.goes_by_counts)):
            held = previous + search.layer if is_reversible else search.states
            with timer.trying(), run.or_python():
                met = held[:: len(held) // 1000 + 1]
                session = session or run.session(Needs(), met, timer)
                run.engine, run.note = "compiled", None
                with session.workers:
                    yield from _natively(session, search, held)
                return
            session, may_compile = None, timer.is_postponed
            if not (is_reversible or may_compile):
                search.keep, search.states = Keep.KEYS, []
        elif timer.is_narrow:
            run.stay_in_python("the layers were too narrow to be worth compiling")
        previous, began = search.layer, time.perf_counter()
        goes_on = search.advance()
        seconds = time.perf_counter() - began
        follow_merges(run.space, Needs())
        if not goes_on:
            return


class _Checker:
    """Decides who makes each layer's moves. `python_seconds` is Python's last time for a state."""

    def __init__(self, session: "Session") -> None:
        self.python_seconds = 0.0
        self._session, self._is_current, self._check_seconds = session, True, 0.0

    def allows_native(self, width: int) -> bool:
        """Check the rules, unless Python would make a layer of this width sooner."""
        program = self._session.program
        is_dear = self._check_seconds > max(width * self.python_seconds, _QUICK_CHECK)
        # With sets the two may differ in order, which must not depend on the clock.
        if not self._is_current or (is_dear and not program.iterates_sets):
            return False
        began = time.perf_counter()
        self._is_current = program.is_current()
        self._check_seconds = time.perf_counter() - began
        if not self._is_current and self._session.may_give_up:
            raise NotCompilable("the rules changed while their layers were being taken")
        return self._is_current


def _natively(
    session: "Session", behind: plain.Breadth, held: list[State]
) -> Iterator[list[State]]:
    """Yield the layers that follow Python's. If this fails, Python is brought up to date first."""
    from brushfire.search.algorithms.breadth.native import Breadth

    search = Breadth(session, behind.keep, held)
    search.resume(behind.sizes)
    layer, checker = behind.layer, _Checker(session)
    try:
        while len(search.sizes) <= session.space.max_moves:
            with session.space.aside():
                if is_current := checker.allows_native(len(layer)):
                    goes_on = search.advance()
                else:
                    began = time.perf_counter()
                    goes_on = search.advance_with(session.in_python(layer)[0])
                    checker.python_seconds = (time.perf_counter() - began) / len(layer)
                session.merges.follow(is_current)
            if not goes_on:
                return
            state_bytes = _BYTES_FOR_A_STATE + _BYTES_FOR_A_WORD * session.layout.width
            session.budget.reserve(search.sizes[-1] * state_bytes)
            layer = session.layout.decode(search.layer())
            yield layer.copy()
    except NotCompilable:
        for depth in range(len(behind.sizes), len(search.sizes)):
            is_held = behind.keep is Keep.STATES or depth >= len(search.sizes) - 2
            states = session.layout.decode(search.layer(depth)) if is_held else []
            behind.take_over(states, search.sizes[depth])
        raise
