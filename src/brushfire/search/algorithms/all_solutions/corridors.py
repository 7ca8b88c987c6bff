"""The keys of all the states that lie on a best solution of fewest moves. None is an empty set."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from brushfire.search.algorithms import both_ends
from brushfire.search.algorithms.all_solutions.neighbourhood import Neighbourhood
from brushfire.search.algorithms.best_first import CHEAPEST
from brushfire.search.algorithms.breadth import Keep
from brushfire.search.engines.contract import Algorithm
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session

Keys = set[Hashable]


class Shortest(Algorithm[Keys]):
    """Go breadth first to the first layer that holds a goal, and then back."""

    is_layered = True

    def needs(self, problem: Problem) -> Needs:
        return Needs(goal=True)

    def plain(self, space: Space) -> Keys:
        graph = Neighbourhood(space, rooted=False)
        layer = range(len(graph.states))
        space.budget.layer_sizes = sizes = [len(layer)]
        while layer and not any(graph.is_goal[layer.start :]) and len(sizes) <= space.max_moves:
            for _ in layer:
                graph.expand()
            layer = range(layer.stop, len(graph.states))
            sizes.append(len(layer))
        goals = [here for here in layer if graph.is_goal[here]]
        return _leading_to(graph, goals, range(layer.start))

    def native(self, session: "Session") -> Keys:
        from brushfire.search.algorithms.breadth.native import Breadth
        from brushfire.search.engines.rule_calls import GOAL

        search = Breadth(session, Keep.STATES)
        while not len(goals := session.all_passing(GOAL, search.layer())):
            if not search.advance():
                return set()
        return search.ancestors(search.layer()[goals])


class FromBothEnds(Algorithm[Keys]):
    """Go from the starts and from the goals until they meet, and then back on each side."""

    is_layered = True

    def plain(self, space: Space) -> Keys:
        return _between(*both_ends.plain_sides(space), space.max_moves)

    def native(self, session: "Session") -> Keys:
        return _between(*both_ends.native_sides(session, Keep.STATES), session.space.max_moves)


class Cheapest(Algorithm[Keys]):
    """Go cheapest first, keeping every equally good way to a state. `max_moves` is not heeded."""

    def needs(self, problem: Problem) -> Needs:
        return CHEAPEST.needs(goal=True)

    def plain(self, space: Space) -> Keys:
        graph = Neighbourhood(space, weighed=True, rooted=False)
        settled: list[int] = []
        goals: list[int] = []
        while (here := graph.nearest()) is not None:
            if goals and graph.labels[here] > graph.labels[goals[0]]:
                break
            (goals if graph.is_goal[here] else settled).append(here)
            graph.expand()
        return _leading_to(graph, goals, settled)

    def native(self, session: "Session") -> Keys:
        from brushfire.search.algorithms.best_first.native import BestFirst

        search = BestFirst(session, CHEAPEST, keeps_ties=True)
        goals = list(iter(search.next_goal, None))
        return search.ancestors(goals) if goals else set()


def _between(forward: both_ends.S, backward: both_ends.S, max_moves: float) -> Keys:
    common = both_ends.meet(forward, backward, max_moves)
    return forward.leading_to(common) | backward.leading_to(common) if common else set()


def _leading_to(graph: Neighbourhood, goals: list[int], settled: Sequence[int]) -> Keys:
    useful, labels = set(goals), graph.labels
    for here in reversed(settled):
        moves = zip(graph.successors[here], graph.weights[here], strict=True)
        if any(to in useful and labels[here] + weight == labels[to] for to, weight in moves):
            useful.add(here)
    return {graph.keys[here] for here in useful}
