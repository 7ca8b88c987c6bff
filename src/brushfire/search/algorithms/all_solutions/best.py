"""The best solutions alone: listing them and counting them over layers."""

from collections.abc import Hashable, Iterator
from operator import itemgetter

from brushfire.search.algorithms.all_solutions.neighbourhood import Neighbourhood
from brushfire.search.problem import Problem, State, any_of
from brushfire.search.space import Space


class Corridor:
    """The moves that lie on a cheapest solution of fewest moves. They form no cycle or dead end."""

    def __init__(self, space: Space, keys: set[Hashable]) -> None:
        self.graph = graph = Neighbourhood(space, weighed=space.has_costs, within=keys).complete()
        self.onward = [
            [
                there
                for there, weight in zip(graph.successors[here], graph.weights[here], strict=True)
                if label + weight == graph.labels[there]
            ]
            for here, label in enumerate(graph.labels)
        ]

    def paths(self) -> Iterator[list[int]]:
        """Yield the solutions in the order of `moves`."""
        path: list[int] = []
        untried = [iter([0])]
        while untried:
            here = next(untried[-1], None)
            del path[len(untried) - 1 :]
            if here is None:
                untried.pop()
                continue
            path.append(here)
            untried.append(iter(self.onward[here]))
            if self.graph.is_goal[here]:
                yield path.copy()

    def count(self) -> int:
        """Count the solutions, layer by layer."""
        ways, total = {0: 1}, 0
        while ways:
            self.graph.space.budget.check()
            following: dict[int, int] = {}
            for here, count in ways.items():
                total += count if self.graph.is_goal[here] else 0
                for there in self.onward[here]:
                    following[there] = following.get(there, 0) + count
            ways = following
        return total


def cheapest_moves(
    space: Space, counts_moves: bool = False
) -> tuple[Neighbourhood, list[list[int]]]:
    """Return the graph up to the least cost of a goal, and the moves that waste no cost.

    Its solutions are exactly the cheapest ones, of any length. Free moves may form cycles in it.
    A space that `counts_moves` is one `with_move_counter`.
    """
    graph = Neighbourhood(space, weighed=True, real_key=itemgetter(0) if counts_moves else None)
    spent: dict[int, object] = {}
    least = None
    while (here := graph.nearest()) is not None:
        cost = graph.labels[here] - graph.depths[here]
        if least is not None and cost > least:
            break
        least = cost if graph.is_goal[here] else least
        spent[here] = cost
        graph.expand()
    return graph, [
        [
            there
            for there, weight in zip(graph.successors[here], graph.weights[here], strict=True)
            if spent.get(there) == label - graph.depths[here] + weight - 1
        ]
        for here, label in enumerate(graph.labels)
    ]


def with_move_counter(space: Space, max_moves: int) -> Problem:
    """Return the problem whose states are `(state, moves made)`, which ends at `max_moves`."""

    def moves(counted: tuple[State, int]) -> list[tuple[tuple[State, int], object]]:
        state, made = counted
        onward = space.best_moves(state).values() if made < max_moves else ()
        return [((move.state, made + 1), move.cost) for move in onward]

    return Problem(
        any_of((start, 0) for start in space.starts.values()),
        moves,
        lambda counted: space.is_goal(counted[0], space.key_of(counted[0])),
        yields="state, cost",
        key=lambda counted: (space.key_of(counted[0]), counted[1]),
    )
