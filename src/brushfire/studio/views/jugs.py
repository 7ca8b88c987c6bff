"""The Jugs view."""

from collections.abc import Callable
from typing import Any

from brushfire.puzzles.jugs import Jugs, Levels
from brushfire.runtime.checks import whole
from brushfire.search import Problem
from brushfire.studio.faults import blame
from brushfire.studio.protocol import Message
from brushfire.studio.views.explorer import Explorer

MOST_JUGS = 12


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _statement(jugs: Jugs, has_tap: bool) -> str:
    """State the puzzle in a sentence."""
    sizes = [jugs.spell(size) for size in jugs.capacities]
    held = _listed([jugs.spell(level) for level in jugs.start]) if any(jugs.start) else "nothing"
    given = f"Jugs of {_listed(sizes)} hold" if len(sizes) > 1 else f"A jug of {sizes[0]} holds"
    wanted = [
        f"{jugs.spell(level)} in the {size}-jug"
        for level, size in zip(jugs.goal or (), sizes, strict=False)
        if level is not None
    ]
    aim = f"to leave {_listed(wanted)}" if wanted else "as you like"
    return f"{given} {held}: {'fill, empty and pour' if has_tap else 'pour'} {aim}."


class JugsView(Explorer):
    """Its address has `jugs`, and may have `start`, `goal` and `tap`."""

    QUICK_STATES = 50_000

    def read(self, puzzle: dict[str, str]) -> tuple[Problem, Message, Callable[[Any], Any]]:
        sizes, tap = puzzle.get("jugs", ""), bool(puzzle.get("tap"))
        start, goal = puzzle.get("start") or None, puzzle.get("goal") or None
        # Each part is added in turn, to learn which is at fault.
        with blame("jugs"):
            whole("the number of jugs", len(Jugs.read(sizes).capacities), 1, MOST_JUGS)
        with blame("start"):
            Jugs.read(sizes, start=start)
        with blame("goal"):
            self._jugs = jugs = Jugs.read(sizes, goal, start=start, tap=tap)
        wanted = jugs.goal or (None,) * len(jugs.capacities)
        facts = {
            "capacities": self._amounts(jugs.capacities),
            "goal": self._amounts(wanted),
            "tap": tap,
            "statement": _statement(jugs, tap),
            "defaults": {"start": jugs.spell(*jugs.start), "goal": jugs.spell(*jugs.goal or ())},
        }
        return jugs.problem(), facts, self._amounts

    def _amounts(self, amounts: tuple[Any, ...]) -> list[Any]:
        """Give each amount as a number to draw and as text to read."""
        return [None if each is None else [float(each), self._jugs.spell(each)] for each in amounts]

    def caption(self, before: Levels, after: Levels) -> Message:
        """Name the jug that loses and the one that gains. `None` is the tap, or the drain."""
        jugs = range(len(before))
        return {
            "source": next((jug for jug in jugs if after[jug] < before[jug]), None),
            "target": next((jug for jug in jugs if after[jug] > before[jug]), None),
        }

    def label(self, state: Levels) -> str:
        return " ".join(map(self._jugs.spell, state))
