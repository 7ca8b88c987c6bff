"""Every solution that repeats no state, in order, with polynomial work between two of them.

The method is Lawler's. The solutions not yet given are split into families, each made of those
that begin in one way. A family waits in a heap under a lower bound, is searched only when it comes
to the top, and is split again round the solution that it gives. So no dead end is walked twice.

The graph grows only as needed: a path may also end at the frontier, which is a lower bound for all
that lies beyond. When such a path comes to the top, the graph is doubled.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from brushfire.search.algorithms.all_solutions.neighbourhood import Neighbourhood
from brushfire.search.costs import Weight

_LEAST_GROWTH = 256
_STEPS_BETWEEN_CHECKS = 4096


@dataclass(order=True)
class _Family:
    """The solutions whose first `fixed` moves are those of `choices`, which are places in `moves`.

    Once searched, `choices` goes on to the family's best path, and `weight` is that path's.
    """

    weight: Weight
    choices: tuple[int, ...]
    fixed: int = field(compare=False)
    siblings: "Iterator[_Family] | None" = field(default=None, compare=False)
    searched_at: int | None = field(default=None, compare=False)


class Listing:
    """Lists the paths from state 0 of a graph to its goals."""

    def __init__(self, graph: Neighbourhood) -> None:
        self.graph = graph
        self.heaviest: Weight = math.inf
        self._most_moves = math.inf if graph.max_moves is None else graph.max_moves
        self._expanded = 0
        self._steps = 0
        self._weight_left: dict[int, Weight] = {}
        self._moves_left: dict[int, int] = {}

    def paths(self) -> Iterator[tuple[list[int], Weight]]:
        """Yield each path and its weight, until they weigh more than `heaviest`."""
        self._grow()
        heap = [_Family(0, (), 0)]
        while heap and heap[0].weight <= self.heaviest:
            family = heapq.heappop(heap)
            if family.siblings is not None:
                _push_next(heap, family.siblings)
            if family.searched_at is not None:
                path, weights = self._walk(family.choices)
                if self.graph.is_goal[path[-1]]:
                    yield path, family.weight
                    _push_next(heap, self._split(family, path, weights))
                    continue
                if family.searched_at == self._expanded:
                    self._grow()
            if best := self._search(family.choices[: family.fixed]):
                heapq.heappush(heap, _Family(*best, family.fixed, None, self._expanded))

    def _tick(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps >= _STEPS_BETWEEN_CHECKS:
            self._steps = 0
            self.graph.space.budget.check()

    def _grow(self) -> None:
        graph = self.graph
        most_states = graph.space.most_states
        for _ in range(max(self._expanded, _LEAST_GROWTH)):
            self._expanded += 1
            # Growing ahead of need must not be what passes the user's limit.
            if not graph.expand() or 2 * len(graph.states) > most_states + self._expanded:
                break
        into: list[list[tuple[int, Weight]]] = [[] for _ in graph.states]
        for here, successors in enumerate(graph.successors):
            self._tick()
            for there, weight in zip(successors, graph.weights[here], strict=True):
                into[there].append((here, weight))
        ends = [here for here in range(len(into)) if self._is_end(here)]
        self._weight_left = self._backwards(into, ends, graph.weighed)
        both = graph.weighed and graph.max_moves is not None
        self._moves_left = self._backwards(into, ends, False) if both else {}

    def _backwards(
        self, into: list[list[tuple[int, Weight]]], ends: list[int], weighed: bool
    ) -> dict[int, Weight]:
        """Return the least weight, or the fewest moves, from each state to one of `ends`."""
        left: dict[int, Weight] = {}
        heap = [(0, end) for end in ends]
        while heap:
            self._tick()
            rest, here = heapq.heappop(heap)
            if here not in left:
                left[here] = rest
                for before, weight in into[here]:
                    if before not in left:
                        heapq.heappush(heap, (rest + (weight if weighed else 1), before))
        return left

    def _is_end(self, here: int) -> bool:
        return self.graph.is_goal[here] or here in self.graph.frontier

    def _can_end(self, here: int, made: int) -> bool:
        """Tell whether a path that comes to `here` in `made` moves might end in time."""
        left = self._moves_left or self._weight_left
        return here in left and (
            self.graph.max_moves is None or made + left[here] <= self._most_moves
        )

    def _walk(self, choices: tuple[int, ...]) -> tuple[list[int], list[Weight]]:
        """Return the states that `choices` leads through, and the weight up to each."""
        self._tick(len(choices))
        path, weights = [0], [0]
        for choice in choices:
            weights.append(weights[-1] + self.graph.weights[path[-1]][choice])
            path.append(self.graph.successors[path[-1]][choice])
        return path, weights

    def _split(self, family: _Family, path: list[int], weights: list[Weight]) -> Iterator[_Family]:
        """Yield the families that leave `path` after the fixed moves, in the heap's order."""
        graph, choices = self.graph, family.choices
        place = {state: at for at, state in enumerate(path)}
        turns = []
        for at in range(family.fixed, len(choices)):
            for choice, there in enumerate(graph.successors[path[at]]):
                is_new = choice != choices[at] and place.get(there, at + 1) > at
                if is_new and self._can_end(there, at + 1):
                    bound = weights[at] + graph.weights[path[at]][choice] + self._weight_left[there]
                    # Turns before the path's own come first, early ones leading; the rest reversed.
                    order = at if choice < choices[at] else 2 * len(path) - at
                    turns.append((bound, order, choice, at))
        turns.sort()
        return (_Family(bound, (*choices[:at], choice), at + 1) for bound, _, choice, at in turns)

    def _search(self, fixed: tuple[int, ...]) -> tuple[Weight, tuple[int, ...]] | None:
        """Return the weight and the choices of the first best path that begins with `fixed`."""
        path, weights = self._walk(fixed)
        here = path.pop()
        if not self._can_end(here, len(fixed)):
            return None
        behind = set(path)
        rest = self._descend(here, behind)
        if rest is not None and len(fixed) + len(rest) <= self._most_moves:
            return weights[-1] + self._weight_left[here], (*fixed, *rest)
        detour = self._detour(here, len(fixed), behind)
        return detour and (weights[-1] + detour[0], (*fixed, *detour[1]))

    def _descend(self, here: int, behind: set[int]) -> list[int] | None:
        """Take the first best move each time. Give up if that runs into the path so far."""
        graph, left = self.graph, self._weight_left
        choices = []
        while not self._is_end(here):
            for choice, there in enumerate(graph.successors[here]):
                if (
                    there not in behind
                    and left.get(there) == left[here] - graph.weights[here][choice]
                ):
                    choices.append(choice)
                    here = there
                    break
            else:
                return None
        return choices

    def _detour(self, root: int, made: int, behind: set[int]) -> tuple[Weight, list[int]] | None:
        """Find the first best way on from `root` that avoids `behind`, by A*.

        With both costs and a limit on moves, a state is settled again if it is met in fewer moves.
        """
        graph, left = self.graph, self._weight_left
        fewest: dict[int, int] = {}
        settled: set[tuple[int, Weight]] = set()
        best = None
        order = count()
        heap = [(left[root], next(order), root, 0, made)]
        while heap and (best is None or heap[0][0] == best):
            self._tick()
            total, _, here, weight, moves = heapq.heappop(heap)
            if here in fewest and (not self._moves_left or fewest[here] <= moves):
                continue
            fewest[here] = moves
            settled.add((here, weight))
            if self._is_end(here):
                best = total
            for there, step in zip(graph.successors[here], graph.weights[here], strict=True):
                if there not in behind and self._can_end(there, moves + 1):
                    further = weight + step
                    heapq.heappush(
                        heap, (further + left[there], next(order), there, further, moves + 1)
                    )
        return None if best is None else (best, self._first_path(root, settled))

    def _first_path(self, root: int, settled: set[tuple[int, Weight]]) -> list[int]:
        """Return the first way to an end through settled (state, weight) pairs, using them up."""
        graph = self.graph
        trail, choices = [(root, 0)], [-1]
        while not self._is_end(trail[-1][0]):
            here, weight = trail[-1]
            choices[-1] = choice = choices[-1] + 1
            if choice == len(graph.successors[here]):
                del trail[-1], choices[-1]
            elif (
                step := (graph.successors[here][choice], weight + graph.weights[here][choice])
            ) in settled:
                settled.remove(step)
                trail.append(step)
                choices.append(-1)
        return choices[:-1]


def _push_next(heap: list[_Family], siblings: Iterator[_Family]) -> None:
    if (family := next(siblings, None)) is not None:
        family.siblings = siblings
        heapq.heappush(heap, family)
