"""The succession of passes, in either engine."""

from collections.abc import Iterator
from typing import Any, Protocol

from brushfire.runtime.errors import LimitReached
from brushfire.search.engines.contract import Path
from brushfire.search.space import Space

MOST_REMEMBERED = 1 << 21  # states, in the table and again in the scout

_HEALTHY_GROWTH, _MOST_GROWTH = 2, 8
_LEAST_SCOUTING = 256


class OutOfPatience(Exception):
    """The next pass would take longer than was allowed."""


class Passes(Protocol):
    """One engine's IDA*. Its bounds are exact, and compare with each other."""

    def first_bound(self) -> Any:
        """Return the least estimate of a start, or `None` if all are dead ends."""

    def run(self, bound: Any) -> tuple[Path, Any]:
        """Return the first solution within a bound, and the least bound exceeded, if any."""

    def scout(self) -> Iterator[Any]:
        """Do A* in steps, each yielding `None` or the least cost. Raise at the memory's limit."""


def deepen(space: Space, passes: Passes, patience: float) -> Path:
    """Run passes until one finds a solution, or it is proved that none can."""
    bound, scout, before = passes.first_bound(), passes.scout(), 0
    is_scouting = True
    while bound is not None:
        began = space.expanded
        path, bound = passes.run(bound)
        work, ended = space.expanded - began, space.expanded
        if path is not None or bound is None:
            return path
        if work * min(work / max(before, 1), _MOST_GROWTH) + ended > patience:
            raise OutOfPatience
        if is_scouting and work < _HEALTHY_GROWTH * before:
            try:
                for least in scout:
                    if least is not None:
                        bound, is_scouting, scout = max(bound, least), False, iter(())
                    if least is not None or space.expanded - ended > work + _LEAST_SCOUTING:
                        break
                else:
                    return None
            except LimitReached as stop:
                if stop.limit != "memory":
                    raise
                is_scouting = False
        before = work
    return None
