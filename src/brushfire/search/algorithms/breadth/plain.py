"""Breadth-first search in Python, as quick as a set and a `deque`."""

import math
from collections import deque
from collections.abc import Hashable, Sequence
from itertools import islice, repeat
from typing import Any

from brushfire.search.algorithms.breadth import Keep
from brushfire.search.problem import State
from brushfire.search.promises.reversals import Reversals
from brushfire.search.space import Space

ROOT: Any = object()  # the parent of a root
_KEPT_ANYWAY = 1 << 16


class Breadth:
    """A search from the starts, or from other `roots`.

    If it `undoes` moves, or keeps only its last layers, it tries whether they can be undone.

    Attributes:
        parents: Maps each key met to the key before it. If only the keys matter, it is a set.
        layer, keys: The newest complete layer, unless the search `seeks_goal`.
        states: All the layers in one list, where `keep` is `STATES`.
        found: If the search `seeks_goal`, the key of the first goal, at which it ends.
    """

    def __init__(
        self,
        space: Space,
        keep: Keep,
        roots: Sequence[State] | None = None,
        seeks_goal: bool = False,
        undoes: bool = False,
    ) -> None:
        first = space.starts if roots is None else space.distinct(roots)
        self.space, self.keep = space, keep
        self.layer, self.keys = list(first.values()), list(first)
        is_set = keep in (Keep.KEYS, Keep.LAST_LAYERS) and space.problem.key is None
        self.parents: Any = set(first) if is_set else dict.fromkeys(first, ROOT)
        self.states, self.sizes = self.layer.copy(), [len(first)]
        self.found = list(
            islice((key for key in first if seeks_goal and space.is_goal(first[key], key)), 1)
        )
        self._seeks_goal, self._has_ended = seeks_goal, bool(self.found)
        self._recent, self._forgotten = deque([self.keys]), 0
        self._reversals = None
        if (undoes or keep is Keep.LAST_LAYERS) and not space.problem._is_built_in:
            self._reversals = Reversals(space, undoes and roots is not None)
        if roots is None:
            space.budget.layer_sizes = self.sizes
        if self.count > space.most_states:
            space.budget.reach(self.sizes, self.count)

    @property
    def count(self) -> int:
        """The number of states met."""
        return len(self.parents) + self._forgotten

    def advance(self, others: int = 0) -> bool:
        """Find the next layer, and return whether there is one. `others` count as held too."""
        depth = len(self.sizes)
        self._grow(depth, others)
        return len(self.sizes) > depth

    def finish(self) -> None:
        """Find all the layers, or those up to a goal."""
        self._grow(math.inf, 0)

    def _grow(self, depth: float, others: int) -> None:
        """Find the layers up to a depth. Every operation in the inner loops shows in the time."""
        space, parents, sizes = self.space, self.parents, self.sizes
        key_of, depth = space.successor_key, min(depth, space.max_moves)
        if self._has_ended or len(sizes) > depth:
            return
        is_sought, tests_key = space.goal_test if self._seeks_goal else (None, False)
        queue, key_queue = deque(self.layer), deque(self.keys if key_of else ())
        take, put, last = queue.popleft, queue.append, queue[-1]
        add = getattr(parents, "add", None)
        is_simple = key_of is None and self.keep in (Keep.KEYS, Keep.PARENTS)
        only_counts = is_simple and self._seeks_goal and depth == math.inf and not self._reversals
        before, here = self.count - len(queue), queue[0]
        try:
            while True:
                room = self._room(others)
                stride, next_states = space.pause_for_states(here), space.next_states
                try:
                    for _ in repeat(None, stride):
                        here = take()
                        if add is not None:
                            for after in next_states(here):
                                if after not in parents:
                                    add(after)
                                    put(after)
                                    if len(parents) > room:
                                        room = self._room(others)
                        elif key_of is None:
                            for after in next_states(here):
                                if after not in parents:
                                    parents[after] = here
                                    put(after)
                                    if len(parents) > room:
                                        room = self._room(others)
                                    if is_sought is not None and is_sought(after):
                                        self.found.append(after)
                                        return
                        else:
                            parent = key_queue.popleft()
                            for after in next_states(here):
                                if (key := key_of(after)) not in parents:
                                    parents[key] = parent
                                    put(after)
                                    key_queue.append(key)
                                    if len(parents) > room:
                                        room = self._room(others)
                                    if is_sought and is_sought(key if tests_key else after):
                                        self.found.append(key)
                                        return
                        if here is last:
                            if only_counts and queue:  # in a corridor, every state ends a layer
                                last = queue[-1]
                                sizes.append(len(queue))
                                continue
                            if self._reversals:
                                first = self.count - len(queue) - len(self.layer)
                                self._reversals.try_among(self.layer, first)
                            if not queue:
                                self._has_ended = True
                                return
                            last = queue[-1]
                            if is_simple:
                                self.layer = self.keys = [*queue]
                                sizes.append(len(queue))
                            else:
                                self._adopt([*queue], [*(key_queue or queue)])
                                room = self._room(others)
                            if len(sizes) > depth:
                                return
                except Exception as error:
                    space.diagnose(error, here, lambda: self._examine(here))  # noqa: B023
                    raise
        finally:
            space.expanded += self.count - len(queue) - before

    def _room(self, others: int) -> int:
        """Heed `max_states`, and return the size of `parents` at which to look again."""
        return self.space.room(len(self.parents), self._forgotten + others)

    def _examine(self, state: State) -> None:
        for after, key in zip(*self.space.successors(state), strict=True):
            hash(key)
            if self._seeks_goal:
                self.space.is_goal(after, key)

    def take_over(self, layer: list[State], size: int) -> None:
        """Take the next layer from another engine, or only its size if that has forgotten it."""
        if layer:
            keys = list(map(self.space.key_of, layer))
            self.parents.update(dict.fromkeys(keys))
            self._adopt(layer, keys)
        else:
            self.sizes.append(size)
            self._forgotten += size

    def _adopt(self, layer: list[State], keys: list[Hashable]) -> None:
        self.layer, self.keys = layer, keys
        self.sizes.append(len(layer))
        if self.keep is Keep.STATES:
            self.states += layer
        elif self.keep is Keep.LAST_LAYERS:
            self._recent.append(keys)
            while len(self._recent) > 2 and len(self.parents) > _KEPT_ANYWAY:
                self._forgotten += len(self._recent[0])
                forget = getattr(self.parents, "remove", self.parents.pop)
                deque(map(forget, oldest := self._recent.popleft()), maxlen=0)
                if self.space.merges is not None:
                    self.space.merges.forget(oldest)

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
