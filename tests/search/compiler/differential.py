"""Runs one function both ways on many states."""

import brushfire as bf
from brushfire.search.compiler import ir
from brushfire.search.engines.choice import Run
from brushfire.search.engines.compiled import expander as native


def compare(moves, states, wide=False):
    """Require Python's successors wherever compiled rules give any. Return the other states."""
    program = Run(bf.Problem(states[0], moves), {}).compile("explore", wide)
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
    form = program.rules.state_form
    program.cover(
        [*states, *(s for after in expected.values() for s in after or () if form.row(s))]
    )
    lane, faults = program.expander.lane(4096, 1), []
    for state, successors in expected.items():
        if native.run(lane, native.EXPAND, program.encode([state])):
            assert program.decode(native.made(lane, 1)) == successors, state
        elif successors is not None:
            assert lane.job[native.STATUS] >= ir.FIRST_FAULT, state
            faults.append(state)
    return faults
