"""A problem's states and solutions as the commands show them: in words, pictures and JSON."""

import dataclasses
import enum
import math
import shutil
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, ClassVar

from brushfire.cli.output import results, say
from brushfire.puzzles.notation import count, spell
from brushfire.render.bars import TO_ASCII, picture_width, side_by_side
from brushfire.search import Problem, Solution

GAP = 4


@dataclass(frozen=True)
class Subject:
    """The problem that a command works on."""

    problem: Problem
    more_keys: ClassVar[tuple[str, ...]] = ("optimal", "expanded", "engine", "engine_note")

    @property
    def has_words(self) -> bool:
        """Whether a solution's steps say more than its states do."""
        return self.problem.describe is not None or "label" in self.problem.parts

    def picture(self, state: Any) -> str:
        """Return a state's picture, or failing that its `repr`."""
        if self.problem.draw is not None:
            return str(self.problem.draw(state))
        if "__repr__" not in _written_for(state) and getattr(state, "__dict__", None):
            parts = ", ".join(f"{name}={value!r}" for name, value in vars(state).items())
            return f"{type(state).__name__}({parts})"
        return repr(state)

    def label(self, state: Any) -> str:
        """Return the text of a state's box in a graph."""
        return self.picture(state)

    def state_data(self, state: Any) -> Any:
        """Return a state for JSON."""
        return plain(state)

    def cost_data(self, cost: Any) -> Any:
        """Return a cost for JSON."""
        return plain(cost)

    def cost_words(self, cost: Any) -> str:
        """Put a cost in words."""
        return f"cost {spell(cost) if isinstance(cost, Fraction) else cost}"

    def solution_data(self, solution: Solution) -> dict[str, Any]:
        """Return a solution for JSON."""
        extras = {"labels": solution.labels, "score": solution.score}
        return {
            "states": [self.state_data(state) for state in solution.states],
            "steps": solution.steps,
            "length": solution.length,
            "cost": self.cost_data(solution.cost),
            **{name: plain(value) for name, value in extras.items() if value is not None},
            **{name: getattr(solution, name) for name in self.more_keys},
        }

    def show_solution(self, solution: Solution, title: str) -> None:
        """Print each step beside the state that it leads to."""
        cost = "" if not self.problem._has_costs else f", {self.cost_words(solution.cost)}"
        say(f"{title} {count(solution.length, 'move')}{cost}:")
        pictures = [self.picture(state) for state in solution.states]
        steps = ["start", *solution.steps] if self.has_words else [""] * len(pictures)
        digits, width = len(str(solution.length)) + 2, max(map(picture_width, pictures))
        is_tall = any("\n" in picture.strip() for picture in pictures)
        for number, (picture, step) in enumerate(zip(pictures, steps, strict=True)):
            row = side_by_side([f"{number:>{digits}}", picture, step], (0, width))
            show("\n" * is_tall + row)

    def show_some(self, states: Sequence[Any], total: int, noun: str, more: str = "") -> None:
        """Draw a few of `total` states under a title, side by side if they are tall."""
        if not (pictures := [self.picture(state) for state in states]):
            return
        some = f"{len(pictures)} of the {total:,}" if len(pictures) < total else "The"
        say(f"\n{some} {noun}{'s' * (total > 1)}{more}:")
        is_tall = any("\n" in picture for picture in pictures)
        across = shutil.get_terminal_size().columns // (max(map(picture_width, pictures)) + GAP)
        across = max(across, 1) if is_tall else 1
        for first in range(0, len(pictures), across):
            show("\n" * is_tall + side_by_side(pictures[first : first + across], gap=GAP))


def _written_for(state: object) -> set[str]:
    return {name for kind in type(state).__mro__[:-1] for name in vars(kind)}


def show(text: str) -> None:
    """Print a drawing, in ASCII if the output has no block characters."""
    try:
        "█▏·".encode(results().encoding or "utf-8")
    except UnicodeError:
        text = text.translate(TO_ASCII)
    say(text)


def plain(value: Any) -> Any:
    """Return the nearest thing to a value that JSON can hold.

    >>> plain((Fraction(3, 2), frozenset("ba"), {1: math.inf}))
    [1.5, ['a', 'b'], {'1': None}]
    """
    if isinstance(value, enum.Enum):
        return value.name
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, Fraction) and value.denominator == 1:
        return value.numerator
    if isinstance(value, float | Fraction | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, Set):
        try:
            return plain(sorted(value))
        except TypeError:
            return plain(sorted(value, key=repr))
    if isinstance(value, Sequence):
        return [plain(item) for item in value]
    if dataclasses.is_dataclass(value):
        return {part.name: plain(getattr(value, part.name)) for part in dataclasses.fields(value)}
    return plain(value.tolist()) if hasattr(value, "tolist") else repr(value)
