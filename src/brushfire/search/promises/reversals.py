"""Trying whether moves can be undone, throughout a search that relies on it.

States are numbered as a search expands them. Many moves of each of the first are tried, and then
one move of every so many states, which costs two expansions: a twentieth of the search.
"""

from collections.abc import Sequence
from itertools import islice

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.search.problem import State
from brushfire.search.promises.pairs import outcome
from brushfire.search.space import BrokenPath, Space

FIRST_STATES, MOVES_OF_THE_FIRST = 512, 16
_NEAR_STATES = 8
STRIDE = 41  # a prime, so that it keeps step with no pattern in the states


def next_tried(number: int) -> int:
    """Return the number of the first state from this one on whose moves are tried."""
    return number if number < FIRST_STATES else (number + STRIDE - 1) // STRIDE * STRIDE


def moves_tried(number: int, count: int) -> tuple[int, int]:
    """Return the first and the end of the moves that are tried, modulo how many a state has."""
    if number < FIRST_STATES:
        first = number * MOVES_OF_THE_FIRST if count > MOVES_OF_THE_FIRST else 0
        return first, first + min(count, MOVES_OF_THE_FIRST)
    return number // STRIDE, number // STRIDE + min(count, 1)


class Reversals:
    """Tries the moves of one search. Those from the goals may lie where nothing can be reached."""

    def __init__(self, space: Space, is_from_goals: bool = False) -> None:
        self._space, self._error = space, BrokenPath if is_from_goals else InvalidInput

    def try_near_starts(self) -> None:
        """Try the moves of the first few states."""
        near = list(self._space.starts.values())
        for state in islice(near, _NEAR_STATES):
            near += self.try_moves(state)

    def try_among(self, states: Sequence[State], first: int) -> None:
        """Try the sample among some states, whose numbers begin at `first`."""
        number = next_tried(first)
        while number < first + len(states):
            self.try_moves(states[number - first], number)
            number = next_tried(number + 1)

    def try_moves(self, state: State, number: int = 0) -> list[State]:
        """Try some moves of the state of this number, and return where they all lead.

        One that cannot be undone is an `InvalidInput`.
        """
        space = self._space
        with space.aside():
            own, (states, keys) = space.key_of(state), space.successors(state)
            for move in range(*moves_tried(number, len(states))):
                after, key = states[move % len(states)], keys[move % len(states)]
                back = outcome(space.successors, after)
                if key != own and not isinstance(back, Exception) and own not in back[1]:
                    raise self._error(
                        f"reversible=True, but no move leads back from {brief(after)} to"
                        f" {brief(state)}: leave reversible out, or add the move"
                    )
        return states
