"""The compiler's proof that no set's order can reach a state."""

from brushfire.runtime.errors import NotCompilable
from brushfire.search.problem import Problem
from brushfire.search.rules import facts
from brushfire.search.rules.units import Moves, NeedsConstants, Probe, Task, unit_for
from brushfire.search.states import Layout


def is_order_free(problem: Problem, has_goal: bool, layout: Layout) -> bool:
    """Tell whether hashes can change nothing but the order of moves, for the states of a layout."""
    rules: list[Moves | Probe] = [Moves.of(problem, weighed=False)]
    if has_goal and callable(problem.goal):
        rules.append(Probe(problem.goal, True))
    try:
        units = [unit_for(Task(each, layout, trusts_order=False)) for each in rules]
    except (NotCompilable, NeedsConstants):
        return False
    faults = (fault for unit in units for fault in unit.compiled.faults)
    # Where some states may be left to Python, hashes decide.
    return not any(facts.ORDER_SHOWS in fault.reason for fault in faults)
