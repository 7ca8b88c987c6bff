"""A solution of fewest moves, by breadth-first search from the starts and from the goals.

It needs goal states, and moves that can be undone. The narrower side advances, a whole layer at a
time. Of the states where the sides meet, the first in the newest layer is taken.

Moves out of a goal that cannot be reached need not be reversible. So a one-way move on that side is
a `BrokenPath`, after which the caller searches from the starts alone.
"""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Protocol, Self, TypeVar

from brushfire.runtime.errors import LimitReached
from brushfire.search.algorithms.breadth import Keep, plain
from brushfire.search.engines.contract import Algorithm, Path
from brushfire.search.promises.reversals import Reversals
from brushfire.search.space import BrokenPath, Space

if TYPE_CHECKING:
    from brushfire.search.algorithms.breadth import native
    from brushfire.search.engines.memory.session import Session

_STATES_TO_A_POCKET, _STATES_TO_A_DEAD_END = 1 << 12, 1 << 17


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


def meet(forward: S, backward: S, max_moves: float) -> list[Hashable]:
    """Advance the narrower side until they touch, which they first do in both newest layers."""
    near, far = forward, backward
    while not (common := near.meeting(far)):
        narrow = (forward.sizes[-1], forward.count) <= (backward.sizes[-1], backward.count)
        near, far = (forward, backward) if narrow else (backward, forward)
        if len(near.sizes) + len(far.sizes) - 2 >= max_moves:
            break
        if not near.advance(far.count):
            if near is backward:
                _require_no_way_in(forward, backward)
            break
    return common


def _require_no_way_in(forward: S, backward: S) -> None:
    """Go on from the starts for a while, as the goals' side cannot see a one-way move into it.

    Rules often give a goal no moves, so that is looked into for longer.
    """
    most_states = _STATES_TO_A_DEAD_END if len(backward.sizes) == 1 else _STATES_TO_A_POCKET
    try:
        while forward.count < most_states and forward.advance(backward.count):
            if forward.meeting(backward):
                raise BrokenPath("a move leads to the goals' side, but none leads back")
    except LimitReached as stop:
        if stop.limit != "max_states":
            raise


def applies(space: Space) -> bool:
    """Tell whether a shortest solution can be sought from the goals as well."""
    if not (space.problem.reversible and space.goal_keys and not space.has_costs):
        return False
    if not space.problem._is_built_in:
        Reversals(space).try_near_starts()
    return True


def plain_sides(space: Space) -> tuple[plain.Breadth, plain.Breadth]:
    """Return searches from the starts and from the goals."""
    forward = plain.Breadth(space, Keep.PARENTS, undoes=True)
    return forward, plain.Breadth(space, Keep.PARENTS, space.problem.goals, undoes=True)


def native_sides(session: "Session", keep: Keep) -> tuple["native.Breadth", "native.Breadth"]:
    """Return searches from the starts and from the goals."""
    from brushfire.search.algorithms.breadth.native import Breadth

    backward = Breadth(session, keep, session.space.problem.goals, undoes=True)
    return Breadth(session, keep, undoes=True), backward


class BothEnds(Algorithm[Path]):
    is_layered = True

    def plain(self, space: Space) -> Path:
        return _path(*plain_sides(space), space.max_moves)

    def native(self, session: "Session") -> Path:
        return _path(*native_sides(session, Keep.PARENTS), session.space.max_moves)


def _path(forward: S, backward: S, max_moves: float) -> Path:
    common = meet(forward, backward, max_moves)
    return forward.path(common[0]) + backward.path(common[0])[-2::-1] if common else None
