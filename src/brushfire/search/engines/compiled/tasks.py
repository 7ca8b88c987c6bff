"""The compiled engine's side of each task. The Python engine's functions say what each returns."""

from collections.abc import Hashable, Iterator

import numpy as np

from brushfire.runtime.errors import NotCompilable
from brushfire.search.engines import python, sides
from brushfire.search.engines.compiled.best_first import BestFirst
from brushfire.search.engines.compiled.best_first_kernels import SETTLED
from brushfire.search.engines.compiled.breadth import Breadth, Keep
from brushfire.search.engines.compiled.dense import Chooser, Dense, Misfit
from brushfire.search.engines.compiled.lookup import PackedDistances
from brushfire.search.engines.compiled.program import Program
from brushfire.search.problem import State
from brushfire.search.results import Distances


def _from_start(program: Program, keep: Keep) -> Breadth:
    return Breadth(program, program.space.problem.start, keep)


def explore(program: Program) -> tuple[list[int], list[State]]:
    """Hash until a dense table is worth its memory, and go back to hashing if a state misfits."""
    search = _from_start(
        program, Keep.LAST_LAYERS if program.space.problem.reversible else Keep.KEYS
    )
    chooser = Chooser(program)
    while search.step():
        while ranking := chooser.ranking(search.count, len(search.sizes)):
            dense = Dense(chooser, ranking)
            try:
                return dense.explore()
            except Misfit as misfit:
                chooser.learn(ranking, misfit.successors, dense.count)
            del dense
    return search.sizes, program.coding.least_states([search.layer()], program.budget.check)


def fewest_moves(program: Program) -> list[Hashable] | None:
    search = _from_start(program, Keep.PARENTS)
    while search.step():
        pass
    return None if search.found is None else search.path_to(search.found)


def _two_sides(program: Program, keep: Keep) -> tuple[Breadth, Breadth]:
    backward = Breadth(program, program.space.problem.goal, keep)
    backward.is_reported = False
    return _from_start(program, keep), backward


def both_ends(program: Program) -> list[Hashable] | None:
    return sides.path(*_two_sides(program, Keep.PARENTS))


def corridor_from_both_ends(program: Program) -> set[Hashable]:
    return sides.corridor(*_two_sides(program, Keep.STATES), program.space.max_moves)


def corridor(program: Program) -> set[Hashable]:
    search = Breadth(program, program.space.problem.start, Keep.STATES, seeks_goal=False)
    while not len(goals := search.goals()):
        if len(search.sizes) > program.space.max_moves or not search.advance():
            return set()
    return search.ancestors(goals)


def cheapest(program: Program, deepest: bool = False) -> list[Hashable] | None:
    search = BestFirst(program, deepest)
    goal = search.next_goal()
    return None if goal is None else search.path_to(goal)


def depth_first(program: Program) -> list[Hashable] | None:
    return cheapest(program, deepest=True)


def cheapest_corridor(program: Program) -> set[Hashable]:
    search = BestFirst(program, ties=True)
    return search.ancestors(list(iter(search.next_goal, None)))


def distances(program: Program) -> Distances:
    if program.rules.has_cost:
        by_cost = BestFirst(program)
        by_cost.next_goal()
        order = by_cost.frontier.settled[: by_cost.frontier.counts[SETTLED]]
        rows, costs = by_cost.frontier.rows[order], by_cost.frontier.labels[order, 0]
        values = costs if program.rules.has_float_cost else costs.astype(np.int64)
    else:
        search = _from_start(program, Keep.STATES)
        while search.step():
            pass
        depths = np.arange(len(search.sizes), dtype=np.min_scalar_type(len(search.sizes)))
        rows, values = search.rows(), np.repeat(depths, search.sizes)
    packed = PackedDistances(program, rows, values)
    return Distances(program.space.key_of, packed.distance_of, packed.pairs, len(rows))


def layers_after(program: Program, behind: python.Breadth) -> Iterator[list[State]]:
    """Yield the layers that follow Python's. If this fails, Python is brought up to date first."""
    is_reversible = program.space.problem.reversible
    search = _from_start(program, Keep.LAST_LAYERS if is_reversible else Keep.STATES)
    while len(search.sizes) < len(behind.sizes) and search.advance():
        pass
    if search.sizes != behind.sizes or program.decode(search.layer()) != behind.layer:
        raise NotCompilable("the rules changed while their layers were being taken")
    try:
        while search.advance():
            program.budget.reserve(search.sizes[-1] * (64 + 8 * program.source.state_slots))
            yield program.decode(search.layer())
            if not program.rules.are_current():
                raise NotCompilable("the rules changed while their layers were being taken")
    except NotCompilable:
        for depth in range(len(behind.sizes), len(search.sizes)):
            is_held = not is_reversible or depth >= len(search.sizes) - 2
            behind.take_over(
                program.decode(search.layer(depth)) if is_held else [], search.sizes[depth]
            )
        raise
