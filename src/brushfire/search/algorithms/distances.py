"""Every state's distance from the starts: its least cost, or with no costs its fewest moves.

The states come nearest first, and in a tie by fewest moves and then in the order met.
"""

from itertools import chain, repeat
from typing import TYPE_CHECKING

from brushfire.search.algorithms.best_first import CHEAPEST
from brushfire.search.algorithms.best_first.plain import COST, KEY, STATE, BestFirst
from brushfire.search.algorithms.breadth import Keep, plain
from brushfire.search.engines.contract import Algorithm
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem
from brushfire.search.results import HeldDistances, Store
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session


class MoveDistances(Algorithm[Store]):
    def plain(self, space: Space) -> Store:
        search = plain.Breadth(space, Keep.STATES)
        search.finish()
        depths = chain.from_iterable(map(repeat, range(len(search.sizes)), search.sizes))
        by_key = search.parents
        by_key.update(zip(by_key, depths, strict=True))
        return HeldDistances(search.states, by_key)

    def native(self, session: "Session") -> Store:
        import numpy as np

        from brushfire.search.algorithms.breadth.native import Breadth
        from brushfire.search.engines.memory.lookup import PackedDistances, PackedStates

        search = Breadth(session, Keep.STATES)
        search.finish()
        depths = np.arange(len(search.sizes), dtype=np.min_scalar_type(len(search.sizes)))
        return PackedDistances(
            PackedStates(session.layout, search.rows()), np.repeat(depths, search.sizes)
        )


class CostDistances(Algorithm[Store]):
    def needs(self, problem: Problem) -> Needs:
        return CHEAPEST.needs(goal=False)

    def plain(self, space: Space) -> Store:
        search, held = BestFirst(space, CHEAPEST), HeldDistances([], {})
        states, by_key = held.in_order, held.by_key
        for node in search.taken(goals_only=False):
            if node[KEY] not in by_key:
                by_key[node[KEY]] = node[COST]
                states.append(node[STATE])
        costs = {units: search.units.cost(units) for units in set(by_key.values())}
        by_key.update(zip(by_key, map(costs.get, by_key.values()), strict=True))
        while by_key[next(reversed(by_key))] > space.max_cost:  # within a ceiling's slack
            by_key.popitem()
            states.pop()
        return held

    def native(self, session: "Session") -> Store:
        import numpy as np

        from brushfire.search.algorithms.best_first.native import BestFirst
        from brushfire.search.engines.memory.lookup import PackedDistances, PackedStates
        from brushfire.search.engines.memory.table import firsts

        search = BestFirst(session, CHEAPEST, keeps_order=True)
        search.next_goal()
        rows, costs = search.settled()
        if len(rows) > session.budget.state_count:  # max_moves has kept several ways to a state
            first = firsts(rows, session.layout.key_words)
            rows, costs = rows[first], costs[first]
        is_float = session.program.is_float("cost") or session.space.has_float_costs
        return PackedDistances(
            PackedStates(session.layout, rows), costs if is_float else costs.astype(np.int64)
        )
