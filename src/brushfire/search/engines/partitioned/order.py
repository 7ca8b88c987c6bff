"""The compiler's proof that no set's order can reach a state."""

from dataclasses import replace

from brushfire.runtime.errors import NotCompilable
from brushfire.search.compiler.context import Plans, Settings
from brushfire.search.compiler.order import ORDER_SHOWS
from brushfire.search.compiler.program import moves_of
from brushfire.search.compiler.refusals import Constant
from brushfire.search.compiler.rules import Moves, Probe
from brushfire.search.compiler.translation import translate
from brushfire.search.compiler.world import World
from brushfire.search.problem import Problem
from brushfire.search.states import Layout


class _Orderless(World):
    """Holds constant sets to the limits on those that the rules make, whose order is nobody's."""

    def was_made(self, value: object) -> bool:
        return isinstance(value, set | frozenset)


def is_order_free(problem: Problem, has_goal: bool, layout: Layout) -> bool:
    """Tell whether hashes can change nothing but the order of moves, for the states of a layout."""
    units: list[Moves | Probe] = [moves_of(problem, weighed=False)]
    if has_goal and callable(problem.goal):
        units.append(Probe(problem.goal, True))
    try:
        for unit in units:
            usual = translate(unit, layout, Settings())
            lender = replace(usual, world=_Orderless(), plans=Plans())
            faults = translate(unit, layout, usual.settings, earlier=lender).faults.values()
            if any(ORDER_SHOWS in fault.reason for fault in faults):
                return False  # some states may be left to Python, where hashes decide
    except (NotCompilable, Constant):
        return False
    return True
