"""A puzzle that comes with a heuristic."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from brushfire.search import Problem
from brushfire.search.problem import Sharpener


@dataclass(frozen=True, eq=False)
class Guided(Problem):
    """Its heuristic holds only for its own moves and goal, so a copy with others has none.

    Without that, `dataclasses.replace(puzzle, goal=…)` would give solutions that are not the best.
    """

    sharpener: Sharpener | None = field(default=None, kw_only=True, repr=False)
    made_for: tuple[Callable[..., Any], ...] = field(default=(), kw_only=True, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        rules: Any = self.heuristic, self.moves, self.goal, self.cost, self.key, self.yields
        if not self.made_for:
            object.__setattr__(self, "made_for", rules)
        elif rules != self.made_for:
            object.__setattr__(self, "sharpener", None)
            if self.heuristic is self.made_for[0]:
                object.__setattr__(self, "heuristic", None)

    @property
    def _sharpener(self) -> Sharpener | None:
        return self.sharpener
