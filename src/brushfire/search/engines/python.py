"""The engine that runs any rules, in plain Python.

The compiled engine has functions of the same names, which meet states in the same order.
"""

import heapq
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

from brushfire.search.engines import sides
from brushfire.search.graph import StateGraph
from brushfire.search.problem import State
from brushfire.search.results import Distances, sample_of
from brushfire.search.space import Space, Weight

_ROOT: Any = object()
_KEPT_ANYWAY = 1 << 16


class Breadth:
    """A breadth-first search from one state. `parents` maps each key met to the key before it."""

    def __init__(self, space: Space, root: State, forget: bool = False) -> None:
        self.space = space
        self.layer, self.keys = [root], [space.key_of(root)]
        self.parents: dict[Hashable, Hashable] = {self.keys[0]: _ROOT}
        self.sizes = [1]
        self.count = 1
        self._forgettable: deque[list[Hashable]] | None = deque([self.keys]) if forget else None

    def advance(
        self, others: int = 0, is_goal: Callable[[State, Hashable], bool] | None = None
    ) -> bool:
        """Find the next layer, or as much as ends in a goal. `others` more states count as held.

        Return whether there is such a layer; if not, the last one stays.
        """
        space, parents, budget = self.space, self.parents, self.space.budget
        layer: list[State] = []
        keys: list[Hashable] = []
        held = self.count + others
        room = space.most_states - held
        for state, parent in zip(self.layer, self.keys, strict=True):
            budget.state_count = held + len(layer)
            for after, key in zip(*space.successors(state), strict=True):
                if key not in parents:
                    parents[key] = parent
                    layer.append(after)
                    keys.append(key)
                    if len(layer) > room:
                        budget.check(held + len(layer))
                    if is_goal is not None and is_goal(after, key):
                        return self._adopt(layer, keys)
        return self._adopt(layer, keys)

    def take_over(self, layer: list[State], size: int) -> None:
        """Take the next layer from another engine, or only its size if that has forgotten it."""
        keys = [self.space.key_of(state) for state in layer]
        self.parents.update(dict.fromkeys(keys))
        if not self._adopt(layer, keys):
            self.sizes.append(size)
            self.count += size

    def _adopt(self, layer: list[State], keys: list[Hashable]) -> bool:
        if not layer:
            return False
        self.layer, self.keys = layer, keys
        self.sizes.append(len(layer))
        self.count += len(layer)
        if (old := self._forgettable) is not None:
            old.append(keys)
            while len(old) > 2 and len(self.parents) > _KEPT_ANYWAY:
                for key in old.popleft():
                    del self.parents[key]
        return True

    def meeting(self, other: "Breadth") -> list[Hashable]:
        """Return the keys of the newest layer that the other search has met too."""
        return [key for key in self.keys if key in other.parents]

    def path(self, key: Hashable) -> list[Hashable]:
        """Return the keys from the root to a key."""
        return _trace(self.parents, key)

    def leading_to(self, keys: list[Hashable]) -> set[Hashable]:
        """Return the keys on shortest ways to some of the newest layer, by undoing moves."""
        order = iter(self.parents)
        depth_of = {
            next(order): depth for depth, size in enumerate(self.sizes) for _ in range(size)
        }
        found = set(keys)
        layer = {
            key: state for key, state in zip(self.keys, self.layer, strict=True) if key in found
        }
        for depth in reversed(range(len(self.sizes) - 1)):
            layer = {
                key: before
                for state in layer.values()
                for before, key in zip(*self.space.successors(state), strict=True)
                if depth_of.get(key) == depth
            }
            found.update(layer)
        return found


def _trace(parents: dict[Hashable, Hashable], key: Hashable) -> list[Hashable]:
    path = []
    while key is not _ROOT:
        path.append(key)
        key = parents[key]
    return path[::-1]


def from_start(space: Space, forget: bool = False) -> Breadth:
    """Return a search from the start, whose layers the budget reports."""
    search = Breadth(space, space.problem.start, forget)
    space.budget.layer_sizes = search.sizes
    return search


def explore(space: Space) -> tuple[list[int], list[State]]:
    """Return the sizes of all layers, and a sample of the last."""
    search = from_start(space, forget=space.problem.reversible)
    while search.advance():
        pass
    return search.sizes, sample_of(search.layer)


def fewest_moves(space: Space) -> list[Hashable] | None:
    """Return the keys of the first shortest solution."""
    search = from_start(space)
    found: list[Hashable] = []

    def is_goal(state: State, key: Hashable) -> bool:
        if space.is_goal(state, key):
            found.append(key)
        return bool(found)

    is_goal(search.layer[0], search.keys[0])
    while not found and search.advance(is_goal=is_goal):
        pass
    return search.path(found[0]) if found else None


def both_ends(space: Space) -> list[Hashable] | None:
    """Return the keys of a shortest solution, searching from the goal as well."""
    return sides.path(from_start(space), Breadth(space, space.problem.goal))


def corridor_from_both_ends(space: Space) -> set[Hashable]:
    """Return the keys of all states on shortest solutions, searching from the goal as well."""
    return sides.corridor(from_start(space), Breadth(space, space.problem.goal), space.max_moves)


def corridor(space: Space) -> set[Hashable]:
    """Return the keys of all states on shortest solutions."""
    graph = StateGraph(space)
    space.budget.layer_sizes = sizes = [1]
    layer = range(1)
    while layer and not any(graph.is_goal[layer.start :]) and len(sizes) <= space.max_moves:
        for _ in layer:
            graph.expand()
        layer = range(layer.stop, len(graph.states))
        sizes.append(len(layer))
    return _leading_to(graph, [here for here in layer if graph.is_goal[here]], range(layer.start))


def cheapest_corridor(space: Space) -> set[Hashable]:
    """Return the keys of all states on cheapest solutions of fewest moves."""
    graph = StateGraph(space, weighed=True)
    settled: list[int] = []
    goals: list[int] = []
    while (here := graph.nearest()) is not None:
        if goals and graph.labels[here] > graph.labels[goals[0]]:
            break
        (goals if graph.is_goal[here] else settled).append(here)
        graph.expand()
    return _leading_to(graph, goals, settled)


def _leading_to(graph: StateGraph, goals: list[int], settled: Sequence[int]) -> set[Hashable]:
    useful, labels = set(goals), graph.labels
    for here in reversed(settled):
        moves = zip(graph.successors[here], graph.weights[here], strict=True)
        if any(to in useful and labels[here] + weight == labels[to] for to, weight in moves):
            useful.add(here)
    return {graph.keys[here] for here in useful}


def _best_first(
    space: Space, parents: dict[Hashable, Hashable], deepest: bool = False
) -> Iterator[tuple[State, Hashable, Weight, int]]:
    """Yield each state with its key, weight and moves: cheapest first, or as a stack does."""
    start = space.problem.start
    root = space.key_of(start)
    parents[root] = _ROOT
    known: dict[Hashable, tuple[Weight, int]] = {root: (0, 0)}
    heap = [(0, 0, 0, root, start)]
    while heap:
        label, _, moves, here, state = heapq.heappop(heap)
        if label != known[here][0]:
            continue
        yield state, here, label, moves
        for key, (after, weight) in space.choices(state, weighed=not deepest).items():
            further = label - 1 if deepest else label + weight
            least, number = known.get(key) or (None, len(known))
            if least is None or (further < least and not deepest):
                known[key], parents[key] = (further, number), here
                heapq.heappush(heap, (further, number, moves + 1, key, after))
        space.budget.state_count = len(known)
        if len(known) > space.most_states:
            space.budget.check(int(space.most_states) + 1)


def cheapest(space: Space, deepest: bool = False) -> list[Hashable] | None:
    """Return the keys of a cheapest solution of fewest moves."""
    parents: dict[Hashable, Hashable] = {}
    for state, key, _, _ in _best_first(space, parents, deepest):
        if space.is_goal(state, key):
            return _trace(parents, key)
    return None


def depth_first(space: Space) -> list[Hashable] | None:
    """Return the keys of the solution that a stack finds."""
    return cheapest(space, deepest=True)


def distances(space: Space) -> Distances:
    """Return every state's distance: in cost where moves have one, and otherwise in moves."""
    found: Iterable[tuple[State, Hashable, Any]]
    if space.problem.cost is None:
        found = _by_layer(from_start(space))
    else:
        found = (
            (state, key, space.cost_in(weight, moves))
            for state, key, weight, moves in _best_first(space, {})
        )
    states, distance_of = [], {}
    for state, key, distance in found:
        states.append(state)
        distance_of[key] = distance

    def pairs() -> Iterator[tuple[State, Any]]:
        return zip(states, distance_of.values(), strict=True)

    return Distances(space.key_of, distance_of.get, pairs, len(states))


def _by_layer(search: Breadth) -> Iterator[tuple[State, Hashable, int]]:
    while True:
        for state, key in zip(search.layer, search.keys, strict=True):
            yield state, key, len(search.sizes) - 1
        if not search.advance():
            return
