"""A small state space as a picture."""

import math
import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brushfire.render.text import printable, wrapped
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.files import whole_file
from brushfire.search import Problem, Solution, solve
from brushfire.search.calls import graph
from brushfire.search.spelling import spelt

if TYPE_CHECKING:
    from brushfire.render.graph import Drawing

MOST_STATES = 5000
_BOX_COLUMNS, _CAPTION_COLUMNS = 40, 24
_MOST_CAPTIONS = 6  # for the moves from one state to another


class Diagram:
    """Every state and move of a small problem, in columns by their moves from the start.

    States are shown whole, and moves have their labels or descriptions, and any costs. A notebook
    shows it as it stands.

    Args:
        label: Gives the text in a state's box. The default is the problem's `draw`, or the state.
        max_states: A larger space is `LimitReached`.
        limits: `max_seconds`, `memory` and `progress`, as for `solve`.

    >>> diagram = Diagram(Problem(0, lambda n: [(n + 1) % 3], goal=2))
    >>> "1 -> 2" in diagram.dot(), diagram.svg().startswith("<svg")
    (True, True)
    """

    def __init__(
        self,
        problem: Problem,
        *,
        label: Callable[[Any], object] | None = None,
        max_states: int | None = MOST_STATES,
        **limits: Any,
    ) -> None:
        self._problem, self._label = problem, label
        self._graph = graph(problem, engine="python", max_states=max_states, **limits)

    def svg(self, solution: Solution | None = None) -> str:
        """Return the picture as SVG, with `solution` marked, or else a best one."""
        return self._drawing(solution).svg()

    def dot(self, solution: Solution | None = None) -> str:
        """Return the picture in Graphviz's DOT language."""
        return self._drawing(solution).dot()

    def save(self, path: str | os.PathLike[str], solution: Solution | None = None) -> None:
        """Write a `.svg` or a `.dot` file."""
        text = self.svg(solution) if suffix_of(path) == ".svg" else self.dot(solution)
        with whole_file(path) as file:
            file.write(text.encode())

    def _repr_svg_(self) -> str:
        return self.svg()

    def _drawing(self, solution: Solution | None) -> "Drawing":
        from brushfire.render.graph import Drawing
        from brushfire.render.layout import lay_out

        graph, structure = self._graph, self._graph._structure
        goals = {state for state, is_goal in enumerate(structure.is_goal) if is_goal}
        if goals and solution is None:
            solution = solve(self._problem, engine="python")
        return Drawing(
            lay_out(structure.depths(), structure.successors()),
            self._boxes(),
            goals,
            [graph.index(state) for state in solution.states] if solution else [],
            self._captions(),
        )

    def _boxes(self) -> list[str]:
        """Return the text for each state. Where `draw` gives two the same, they are written too."""
        draw, states = self._label or self._problem.draw or spelt, list(self._graph.states)
        pictures = [_fitted(str(draw(state)), _BOX_COLUMNS) for state in states]
        if draw is not self._problem.draw:
            return pictures
        uses = Counter(pictures)
        return [
            f"{picture}\n{_fitted(spelt(state), _BOX_COLUMNS)}" if uses[picture] > 1 else picture
            for picture, state in zip(pictures, states, strict=True)
        ]

    def _captions(self) -> dict[tuple[int, int], str]:
        """Return the words for each step, with a line for each of the moves that make it."""
        lines: dict[tuple[int, int], dict[str, None]] = {}
        for here, state in enumerate(self._graph.states):
            for there, cost, label in self._graph._moves(state, only_best=False):
                parts = [] if label is None else [str(label)]
                if self._problem._has_costs:
                    parts.append(f"cost {cost}")
                if words := ", ".join(parts):
                    lines.setdefault((here, there), {})[_fitted(words, _CAPTION_COLUMNS)] = None
        return {step: "\n".join(_first_few(list(each))) for step, each in lines.items()}


def suffix_of(path: str | os.PathLike[str]) -> str:
    """Return a file's suffix in lower case, provided that a diagram can be saved under it."""
    if (suffix := Path(path).suffix.lower()) not in (".svg", ".dot", ".gv"):
        raise InvalidInput(f"cannot draw a graph in {path}: name a .svg or a .dot file")
    return suffix


def _first_few(lines: list[str]) -> list[str]:
    if len(lines) <= _MOST_CAPTIONS:
        return lines
    return [*lines[: _MOST_CAPTIONS - 1], f"and {len(lines) - _MOST_CAPTIONS + 1:,} more"]


def _fitted(text: str, columns: int) -> str:
    """Wrap a long line, the wider the longer it is. A picture of several lines keeps its shape."""
    if "\n" in (text := printable(text).rstrip("\n")):
        return text
    return "\n".join(wrapped(text, max(columns, 2 * math.isqrt(len(text)))))
