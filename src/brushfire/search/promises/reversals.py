"""Trying whether moves can be undone, throughout a search that relies on it.

All the moves near the starts are tried first. Then states are numbered as the search expands them,
and one move of every so many is tried. That costs two expansions: a twentieth of the search.
"""

from collections.abc import Hashable, Sequence

from brushfire.runtime.errors import InvalidInput
from brushfire.search.likeness import shown
from brushfire.search.problem import State
from brushfire.search.promises.pairs import outcome
from brushfire.search.space import BrokenPath, Space

STRIDE = 41  # a prime, so that it keeps step with no pattern in the states

_FIRST_STATES, _FIRST_MOVES = 512, 4096


def next_tried(number: int) -> int:
    """Return the number of the first state from this one on of which a move is tried."""
    return (number + STRIDE - 1) // STRIDE * STRIDE


class Reversals:
    """Tries the moves of one search. Those from the goals may lie where nothing can be reached.

    A move to a state whose own moves raise is passed over: the search may never come there.
    """

    def __init__(self, space: Space, is_from_goals: bool = False) -> None:
        self._space, self._error = space, BrokenPath if is_from_goals else InvalidInput

    def try_near_starts(self) -> None:
        """Try every move breadth first, for a while."""
        space, tried = self._space, 0
        with space.aside(), space.hashing():
            starts = list(space.starts.items())[:_FIRST_STATES]
            queue = [(key, state, outcome(space.successors, state)) for key, state in starts]
            ways: dict[Hashable, object] = {key: moves for key, _, moves in queue}
            for own, state, moves in queue:
                for after, key in () if isinstance(moves, Exception) else zip(*moves, strict=True):
                    if key not in ways:
                        ways[key] = outcome(space.successors, after)
                        queue.append((key, after, ways[key]))
                    self._require_way_back(state, own, after, key, ways[key])
                    if (tried := tried + 1) == _FIRST_MOVES or len(ways) > _FIRST_STATES:
                        return

    def try_among(self, states: Sequence[State], first: int) -> None:
        """Try the sample among some states, whose numbers begin at `first`."""
        for number in range(next_tried(first), first + len(states), STRIDE):
            self.try_moves(states[number - first], number)

    def try_moves(self, state: State, number: int) -> None:
        """Try one move of a state, which its number chooses."""
        space = self._space
        with space.aside():
            states, keys = space.successors(state)
            if states:
                move = number // STRIDE % len(states)
                back = outcome(space.successors, states[move])
                self._require_way_back(state, space.key_of(state), states[move], keys[move], back)

    def _require_way_back(
        self, state: State, own: Hashable, after: State, key: Hashable, back: object
    ) -> None:
        if key != own and isinstance(back, tuple) and own not in back[1]:
            raise self._error(
                f"reversible=True, but no move leads back from {shown(after)} to {shown(state)}:"
                " leave reversible out, or add the move"
            )
