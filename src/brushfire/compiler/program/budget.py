"""Counts the work of compiling, so that it can be put off while it would not pay."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from brushfire.compiler.program.prices import effort_for, whole_effort
from brushfire.compiler.program.refusals import Postponed
from brushfire.compiler.program.watches import Watches

_SECONDS_FOR_A_STEP = 12e-6
_MORE_TO_COME = 3  # the whole effort, as a multiple of what has shown when it is cut short


class Budget(Watches):
    """Watches that also price what is read. `effort` is in seconds: by counts, so repeatable."""

    def __init__(self, allowance: float = math.inf, within: Watches | None = None) -> None:
        super().__init__()
        self.allowance, self.effort = allowance, 0.0
        if within:
            self.watch("all", within, within.is_current)
            self.caches = within.caches

    def spend(self, seconds: float, to_follow: float = 0.0) -> None:
        """Count work beforehand, or raise `Postponed` if it and what follows cost too much."""
        self.effort += seconds
        if self.effort + to_follow > self.allowance:
            raise Postponed(self.effort + to_follow)

    def step(self, count: int) -> None:
        """Count so many instructions as translated."""
        self.effort += count * _SECONDS_FOR_A_STEP
        if self.effort > self.allowance:
            raise Postponed(_MORE_TO_COME * self.effort)

    def foresee(self, table: Any, read: Callable[[Any], Iterable[Any]]) -> None:
        """Price a table. Those within it are only foreseen, as each is priced when it is read."""
        own = effort_for(len(table), read(table), False)
        self.spend(own, whole_effort(table) - own if read is iter else 0.0)
