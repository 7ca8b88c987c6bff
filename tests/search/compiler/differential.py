"""Runs one function both ways on many states."""

import brushfire as bf
from brushfire.search.compiler import status
from brushfire.search.engines.choice import Run
from brushfire.search.engines.contract import Needs
from brushfire.search.engines.rule_calls import EXPAND


def compare(moves, states, wide=False):
    """Require Python's successors wherever compiled rules give any. Return the other states."""
    session = Run(bf.Problem(states[0], moves), {}).session(Needs())
    program = session.program
    if wide:
        from brushfire.search.compiler import fitting
        program._fit = fitting.fitted(program._rules, program.layout, program._fit.translation.settings._replace(bits=256), False)
        program._compile()
    session.code = program.code
    expected = {}
    for state in states:
        try:
            expected[state] = list(moves(state))
        except (
            ArithmeticError,
            AssertionError,
            LookupError,
            TypeError,
            ValueError,
            StopIteration,
            RuntimeError,
        ):
            expected[state] = None
    session.admit(
        [*states, *(s for after in expected.values() for s in after or () if max(map(abs,s)) < 2**248)]
    )
    lane, faults = session.lane(4096, 1), []
    for state, successors in expected.items():
        if lane.call(EXPAND, session.layout.encode([state])):
            assert session.layout.decode(lane.made(1)[0]) == successors, state
        elif successors is not None:
            assert lane.status >= status.MISFIT, state
            faults.append(state)
    return faults
