"""The moves that have been made in a game for two players."""

import dataclasses
from collections.abc import Hashable
from typing import Any

from brushfire.search import Problem
from brushfire.search.graph.game import Outcome, final_value
from brushfire.search.graph.structure import Loops
from brushfire.search.space import Move, Space
from brushfire.studio.views.walk import Walk


class Match(Walk):
    """A walk from the first start, in which a move to the same state is a pass."""

    def __init__(self, problem: Problem, outcome: Outcome | None) -> None:
        self.outcome = outcome
        if len(problem.starts) > 1:
            problem = dataclasses.replace(problem, start=problem.starts[0])
        super().__init__(problem)
        moves = self._bounded.moves

        def until_over(state: Any) -> Any:
            return moves(state) if final_value(self.outcome, state) is None else []

        self._bounded = dataclasses.replace(self._bounded, moves=until_over)

    def space(self) -> Space:
        space = super().space()
        space.is_loop = Loops.ALL.test
        return space

    def options(self, state: Any) -> dict[Hashable, Move]:
        """Return all the moves, however many, since any of them may be the only good one."""
        with (space := self.space()).hashing():
            return space.best_moves(state)

    def words(self, before: Any, move: Move) -> str:
        words = super().words(before, move)
        if move.key != self.space().key_of(before):
            return words
        if not (self.problem.describe or "label" in self.problem.parts):
            return "pass"
        return words if "pass" in words.lower() else f"{words} (a pass)"

    @property
    def has_passed(self) -> bool:
        """Whether the last move was a pass."""
        return len(self.made) > 1 and self.made[-2].key == self.here.key

    @property
    def is_repeated(self) -> bool:
        """Whether the player to move has been in this position before."""
        return any(move.key == self.here.key for move in self.made[-3::-2])
