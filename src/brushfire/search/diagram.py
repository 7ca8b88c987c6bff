"""A small state space as a picture."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.files import whole_file
from brushfire.search import Problem, Solution, solve
from brushfire.search.calls import graph

if TYPE_CHECKING:
    from brushfire.render.graph import Drawing

MOST_STATES = 5000
_LABEL_ROWS, _LABEL_COLUMNS = 12, 48


class Diagram:
    """Every state and move of a small problem, in columns by their moves from the start.

    A notebook shows it as it stands.

    Args:
        label: Gives the text in a state's box. The default is the problem's `draw`, or `repr`.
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
        self._problem, self._label = problem, label or problem.draw or repr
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
            [_cropped(str(self._label(state))) for state in graph.states],
            goals,
            [graph.index(state) for state in solution.states] if solution else [],
        )


def suffix_of(path: str | os.PathLike[str]) -> str:
    """Return a file's suffix in lower case, provided that a diagram can be saved under it."""
    if (suffix := Path(path).suffix.lower()) not in (".svg", ".dot", ".gv"):
        raise InvalidInput(f"cannot draw a graph in {path}: name a .svg or a .dot file")
    return suffix


def _cropped(picture: str) -> str:
    """Return a picture that is small enough for a box."""
    rows = picture.rstrip("\n").split("\n")
    rows = [row if len(row) <= _LABEL_COLUMNS else row[: _LABEL_COLUMNS - 1] + "…" for row in rows]
    return "\n".join(rows if len(rows) <= _LABEL_ROWS else [*rows[: _LABEL_ROWS - 1], "…"])
