"""Breadth-first search in Python, as quick as a set and a loop."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, filterfalse, islice
from typing import Any

from brushfire.search.algorithms.breadth import Keep
from brushfire.search.problem import State
from brushfire.search.space import Space

ROOT: Any = object()  # the parent of a root
_LAYER_END: Any = object()
_KEPT_ANYWAY = 1 << 16
_STATES_BETWEEN_CHECKS = 1 << 12


class Breadth:
    """A search from the starts, or from other `roots`.

    Attributes:
        parents: Maps each key met to the key before it.
        layer, keys: The newest layer.
        states: All the layers in one list, where `keep` is `STATES`.
        found: If the search `seeks_goal`, the key of the first goal, at which it ends.
    """

    def __init__(
        self,
        space: Space,
        keep: Keep,
        roots: Sequence[State] | None = None,
        seeks_goal: bool = False,
    ) -> None:
        first = space.starts if roots is None else space.distinct(roots)
        self.space, self.keep = space, keep
        self.layer, self.keys = list(first.values()), list(first)
        self.parents: dict[Hashable, Hashable] = dict.fromkeys(first, ROOT)
        self.states = self.layer.copy()
        self.sizes, self.count = [len(first)], len(first)
        self.found = list(
            islice((key for key in first if seeks_goal and space.is_goal(first[key], key)), 1)
        )
        self._seeks_goal, self._others = seeks_goal, 0
        self._recent = deque([self.keys])
        self._layers = self._grow()
        if roots is None:
            space.budget.layer_sizes = self.sizes
        if self.count > space.most_states:
            space.budget.reach(self.sizes, self.count)

    def advance(self, others: int = 0) -> bool:
        """Find the next layer, and return whether there is one. `others` count as held too."""
        self._others = others
        return next(self._layers, False)

    def finish(self) -> None:
        """Find all the layers, or those up to a goal."""
        deque(self._layers, maxlen=0)

    def close(self) -> None:
        """Let go of the search's memory at once, not when the garbage collector next runs."""
        self._layers = iter(())

    def _grow(self) -> Iterator[bool]:
        """Yield after each layer. All moves form one stream, which C sifts and cuts into parts."""
        space, budget, parents = self.space, self.space.budget, self.parents
        here, parent = self.layer[0], self.keys[0]

        def moves() -> Iterator[Iterable[State]]:
            nonlocal here, parent
            while True:
                waiting = zip(self.layer, self.keys, strict=True)
                for _ in range(len(self.layer) // _STATES_BETWEEN_CHECKS):
                    for here, parent in islice(waiting, _STATES_BETWEEN_CHECKS):  # noqa: B007
                        yield space.next_states(here)
                    budget.check()  # dead ends put nothing in the stream
                for here, parent in waiting:  # noqa: B007
                    yield space.next_states(here)
                yield (_LAYER_END,)

        key_of = space.problem.key
        goal_keys = space.goal_keys if self._seeks_goal else None
        is_goal = space.problem.goal if self._seeks_goal and goal_keys is None else None
        stream, stride = chain.from_iterable(moves()), 0
        layer: list[State] = []
        keys = layer if key_of is None else []
        room = space.most_states - self.count - self._others
        if self.found or len(self.sizes) > space.max_moves:
            return
        while True:
            budget.state_count = self.count + self._others + len(layer)
            stride = space.pause(here, stride)
            part: Iterator[State] = islice(stream, stride)
            try:
                for after in filterfalse(parents.__contains__, part) if key_of is None else part:
                    if after is _LAYER_END:
                        space.expanded += len(self.layer)
                        if not layer:
                            return
                        self._adopt(layer, keys)
                        yield True
                        if len(self.sizes) > space.max_moves:
                            return
                        layer = []
                        keys = layer if key_of is None else []
                        room = space.most_states - self.count - self._others
                        continue
                    if key_of is None:
                        key = after
                    elif (key := key_of(after)) in parents:
                        continue
                    else:
                        keys.append(key)
                    parents[key] = parent
                    layer.append(after)
                    if len(layer) > room:
                        budget.check(self.count + self._others + len(layer))
                    if key in goal_keys if goal_keys else is_goal is not None and is_goal(after):
                        space.expanded += self.keys.index(parent) + 1
                        self.found.append(key)
                        return
            except Exception as error:
                space.diagnose(error, here, lambda: self._examine(here))
                raise

    def _examine(self, state: State) -> None:
        for after, key in zip(*self.space.successors(state), strict=True):
            hash(key)
            if self._seeks_goal:
                self.space.is_goal(after, key)

    def take_over(self, layer: list[State], size: int) -> None:
        """Take the next layer from another engine, or only its size if that has forgotten it."""
        self.close()
        self._layers = self._grow()
        if layer:
            keys = list(map(self.space.key_of, layer))
            self.parents.update(dict.fromkeys(keys))
            self._adopt(layer, keys)
        else:
            self.sizes.append(size)
            self.count += size

    def _adopt(self, layer: list[State], keys: list[Hashable]) -> None:
        self.layer, self.keys = layer, keys
        self.sizes.append(len(layer))
        self.count += len(layer)
        if self.keep is Keep.STATES:
            self.states += layer
        elif self.keep is Keep.LAST_LAYERS:
            self._recent.append(keys)
            while len(self._recent) > 2 and len(self.parents) > _KEPT_ANYWAY:
                deque(map(self.parents.pop, self._recent.popleft()), maxlen=0)

    def meeting(self, other: "Breadth") -> list[Hashable]:
        """Return the keys of the newest layer that the other search has met too."""
        return list(filter(other.parents.__contains__, self.keys))

    def path(self, key: Hashable) -> list[Hashable]:
        """Return the keys from a root to a key."""
        return trace(self.parents, key)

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


def trace(parents: dict[Hashable, Hashable], key: Hashable) -> list[Hashable]:
    """Return the keys from a root to a key."""
    path = []
    while key is not ROOT:
        path.append(key)
        key = parents[key]
    return path[::-1]
