"""A path through a `Problem`, written as the number of each move among those on offer."""

import contextlib
import dataclasses
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from typing import Any

from brushfire import search
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput, LimitReached
from brushfire.runtime.limits import Budget
from brushfire.search import Problem
from brushfire.search.space import Move, Space
from brushfire.search.spelling import spelt
from brushfire.studio import limits

_MOST_YIELDS = 100_000  # rules might yield moves for ever
_TOO_LONG = f"the studio follows paths of up to {limits.MOST_PATH_MOVES:,} moves"

CHOOSING: Any = object()  # the place before the first of several starts is chosen


class Walk:
    """The moves that a `path` makes, and its `steps` in words.

    Where there are several starts, the path's first number chooses one, at no cost.
    """

    def __init__(self, problem: Problem) -> None:
        def bounded(state: Any) -> Any:
            given = problem.moves(state)
            return list(islice(given, _MOST_YIELDS)) if isinstance(given, Iterator) else given

        self.problem = problem
        self._bounded = dataclasses.replace(problem, moves=bounded)
        starts = self.space().starts
        self.lead = int(len(starts) > 1)
        key, start = (CHOOSING, CHOOSING) if self.lead else next(iter(starts.items()))
        self.made = [Move(start, key, 0)]
        self.path: list[int] = []
        self.steps: list[str] = []

    def space(self) -> Space:
        """Return the rules, with their checks. Each thread needs its own."""
        return Space(self._bounded, Budget())

    @property
    def here(self) -> Move:
        """The last move, which has the present `state` and its `key`."""
        return self.made[-1]

    @property
    def states(self) -> list[Any]:
        return [move.state for move in self.made[self.lead :]]

    def onward(self) -> Problem:
        """Return the problem of going on from here."""
        if self.here.state is CHOOSING:
            return self.problem
        return dataclasses.replace(self.problem, start=self.here.state)

    def options(self, state: Any) -> dict[Hashable, Move]:
        """Return the moves from a state, by key, in the order that the rules give them."""
        space = self.space()
        if state is CHOOSING:
            moves = {key: Move(start, key, 0) for key, start in space.starts.items()}
        else:
            with space.hashing():
                moves = space.best_moves(state)
        return dict(islice(moves.items(), limits.MOST_NEXT_MOVES))

    def words(self, before: Any, move: Move) -> str:
        if before is CHOOSING:
            return f"start at {brief(move.state)}"
        if describe := self.problem.describe:
            return str(describe(before, move.state))[:500]
        has_label = "label" in self.problem.parts
        return str(move.label)[:500] if has_label else f"go to {brief(move.state)}"

    def is_at_goal(self) -> bool:
        state, key, *_ = self.here
        return state is not CHOOSING and self.space().is_goal(state, key)

    def estimate(self) -> float | None:
        """Return what the heuristic says here, if there is one."""
        if (heuristic := self.problem.heuristic) is None:
            return None
        space, starts = self.space(), self.onward().starts
        return float(min(space.measure("heuristic", heuristic, state) for state in starts))

    def follow(self, path: Any) -> None:
        """Walk `path` from the start, going back only to where it leaves the present one."""
        if not isinstance(path, list) or len(path) > limits.MOST_PATH_MOVES:
            raise InvalidInput(_TOO_LONG)
        while self.path != path[: len(self.path)]:
            del self.made[-1], self.path[-1], self.steps[-1]
        for choice in path[len(self.path) :]:
            options = list(self.options(self.here.state).values())
            if not (isinstance(choice, int) and 0 <= choice < len(options)):
                raise InvalidInput(
                    f"move {len(self.path) + 1} of the path in the address is not possible, "
                    "so the path is shown up to there"
                )
            self.steps.append(self.words(self.here.state, options[choice]))
            self.path.append(choice)
            self.made.append(options[choice])

    def retrace(self, other: "Walk", most_states: int) -> bool:
        """Go to where a walk under other rules stands, and say whether that could be done.

        Its moves are made for as long as they are legal, unless another way there lies within
        `most_states`. States are compared as text, since their classes may have been made anew.
        """
        wanted = list(map(spelt, other.states))
        if not wanted:
            return True
        if self.lead or spelt(self.here.state) == wanted[0]:
            for text in wanted[1 - self.lead :]:
                offered = [spelt(move.state) for move in self.options(self.here.state).values()]
                if text not in offered:
                    break
                self.follow([*self.path, offered.index(text)])
            else:
                return True
        if not other.path:  # nobody has moved, so the new start is what is wanted
            return True
        finding = dataclasses.replace(
            self._bounded,
            goal=lambda state: spelt(state) == wanted[-1],
            heuristic=None,
            impossible=None,
        )
        with contextlib.suppress(LimitReached):
            if way := search.solve(finding, engine="python", max_states=most_states):
                self.follow(self.path_of(way.states))
                return True
        return False

    def path_of(self, states: Iterable[Any]) -> list[int]:
        """Return the path that passes `states`, of which the first is a start."""
        keys = map(self.space().key_of, islice(states, 1 - self.lead, None))
        return self._choices(self.made[0].state, keys)

    def extended(self, keys: Iterable[Hashable]) -> list[int]:
        """Return the present path, followed by moves to the states that have these keys."""
        return self.path + self._choices(self.here.state, keys)

    def _choices(self, state: Any, keys: Iterable[Hashable]) -> list[int]:
        choices = []
        for key in keys:
            options = self.options(state)
            if key not in options:
                raise InvalidInput(
                    f"the way on from {brief(state)} is not among its first "
                    f"{limits.MOST_NEXT_MOVES} moves, which are all that the studio offers"
                )
            choices.append(list(options).index(key))
            state = options[key].state
            if len(choices) > limits.MOST_PATH_MOVES:
                raise InvalidInput(_TOO_LONG)
        return choices
