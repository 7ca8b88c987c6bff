"""A game for two players, which knows how it ends."""

from collections.abc import Callable
from dataclasses import dataclass, field

from brushfire.search import Problem
from brushfire.search.problem import State


@dataclass(frozen=True, eq=False)
class TwoPlayer(Problem):
    """A problem for `solve_game`. It has no goal, and no moves once the game is over.

    Attributes:
        outcome: 1, -1 or 0 for the player to move once the game is over, and `None` before.
        players: The names of the player who is to move in a state, and of the other.
    """

    outcome: Callable[[State], int | None] = field(kw_only=True)
    players: Callable[[State], tuple[str, str]] = field(kw_only=True, repr=False)


def players_of(problem: Problem) -> tuple[str, str]:
    """Return the names of the player who moves first in any game, and of the other."""
    if isinstance(problem, TwoPlayer):
        return problem.players(problem.starts[0])
    return "the first player", "the second player"
