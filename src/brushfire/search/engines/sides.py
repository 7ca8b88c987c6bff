"""Search from both ends, for any engine's breadth-first search."""

import math
from collections.abc import Hashable
from typing import Protocol, Self, TypeVar


class Side(Protocol):
    """A breadth-first search from the start or from the goal."""

    sizes: list[int]

    @property
    def count(self) -> int:
        """The number of states met."""

    def advance(self, others: int = 0) -> bool:
        """Find the next layer, and return whether there is one."""

    def meeting(self, other: Self) -> list[Hashable]:
        """Return the keys of the newest layer that the other side has met too."""

    def path(self, key: Hashable) -> list[Hashable]:
        """Return the keys from the root to a key of the newest layer."""

    def leading_to(self, keys: list[Hashable]) -> set[Hashable]:
        """Return the keys on all shortest ways from the root to some of the newest layer."""


S = TypeVar("S", bound=Side)


def _meet(forward: S, backward: S, max_moves: float = math.inf) -> list[Hashable]:
    """Advance the narrower side until they touch, which they first do in both newest layers."""
    near, far = forward, backward
    while not (common := near.meeting(far)):
        narrow = (forward.sizes[-1], forward.count) <= (backward.sizes[-1], backward.count)
        near, far = (forward, backward) if narrow else (backward, forward)
        if len(near.sizes) + len(far.sizes) - 2 >= max_moves or not near.advance(far.count):
            break
    return common


def path(forward: S, backward: S) -> list[Hashable] | None:
    """Return the keys of a shortest path from one root to the other."""
    common = _meet(forward, backward)
    return forward.path(common[0]) + backward.path(common[0])[-2::-1] if common else None


def corridor(forward: S, backward: S, max_moves: float) -> set[Hashable]:
    """Return the keys on all shortest paths between the roots, if they are short enough."""
    common = _meet(forward, backward, max_moves)
    return forward.leading_to(common) | backward.leading_to(common) if common else set()
