"""A path through a `Problem`, written as the number of each move among those on offer."""

from collections.abc import Hashable, Iterable
from itertools import islice
from typing import Any

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem
from brushfire.studio import limits

_MOST_YIELDS = 100_000  # repeats are skipped, and rules might yield them for ever


class Walk:
    """The `states` that a `path` passes, and its `steps` in words."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.states = [problem.start]
        self.path: list[int] = []
        self.steps: list[str] = []
        self.costs: list[float] = []

    @property
    def here(self) -> Any:
        return self.states[-1]

    def key(self, state: Any) -> Hashable:
        key: Hashable = self.problem.key(state) if self.problem.key else state
        return key

    def options(self, state: Any) -> dict[Hashable, Any]:
        """Return the states one move away, by key, in the order that the rules give them."""
        own, found = self.key(state), {}
        for after in islice(self.problem.moves(state), _MOST_YIELDS):
            if (key := self.key(after)) != own and key not in found:
                found[key] = after
                if len(found) == limits.MOST_NEXT_MOVES:
                    break
        return found

    def words(self, before: Any, after: Any) -> str:
        describe = self.problem.describe
        return str(describe(before, after))[:500] if describe else f"go to {brief(after)}"

    def cost(self, before: Any, after: Any) -> float:
        return float(self.problem.cost(before, after)) if self.problem.cost else 1

    def is_at_goal(self) -> bool:
        goal = self.problem.goal
        if callable(goal):
            return bool(goal(self.here))
        return goal is not None and self.key(goal) == self.key(self.here)

    def follow(self, path: Any) -> None:
        """Walk `path` from the start, going back only to where it leaves the present one."""
        if not isinstance(path, list) or len(path) > limits.MOST_PATH_MOVES:
            raise InvalidInput(
                f"the studio follows paths of up to {limits.MOST_PATH_MOVES:,} moves"
            )
        while self.path != path[: len(self.path)]:
            del self.states[-1], self.path[-1], self.steps[-1], self.costs[-1]
        for choice in path[len(self.path) :]:
            options = list(self.options(self.here).values())
            if not (isinstance(choice, int) and 0 <= choice < len(options)):
                raise InvalidInput(
                    f"move {len(self.path) + 1} of the path in the address is not possible, "
                    "so the path is shown up to there"
                )
            after = options[choice]
            words, cost = self.words(self.here, after), self.cost(self.here, after)
            self.steps.append(words)
            self.costs.append(cost)
            self.path.append(choice)
            self.states.append(after)

    def path_of(self, states: Iterable[Any]) -> list[int]:
        """Return the path that passes `states`, of which the first is the start."""
        return self._choices(self.problem.start, map(self.key, islice(states, 1, None)))

    def extended(self, keys: Iterable[Hashable]) -> list[int]:
        """Return the present path, followed by moves to the states that have these keys."""
        return self.path + self._choices(self.here, keys)

    def _choices(self, state: Any, keys: Iterable[Hashable]) -> list[int]:
        choices = []
        for key in islice(keys, limits.MOST_PATH_MOVES + 1):
            options = self.options(state)
            if key not in options:
                raise InvalidInput(
                    f"the way on from {brief(state)} is not among its first "
                    f"{limits.MOST_NEXT_MOVES} moves, which are all that the studio offers"
                )
            choices.append(list(options).index(key))
            state = options[key]
        return choices
