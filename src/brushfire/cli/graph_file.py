"""`--graph`: a small state graph in a file."""

from pathlib import Path

import brushfire as bf
from brushfire.cli.search_options import Search
from brushfire.cli.subject import Subject
from brushfire.runtime.errors import InvalidInput, LimitReached
from brushfire.runtime.files import whole_file
from brushfire.search import Solution

MOST_STATES = 5000


class GraphFile:
    """A graph that is to be written. One that is too large is refused before any other work."""

    def __init__(self, path: Path, subject: Subject, search: Search) -> None:
        from brushfire.search.graph import state_graph

        if path.suffix.lower() not in (".svg", ".dot", ".gv"):
            raise InvalidInput(f"cannot draw a graph in {path}: name a .svg or a .dot file")
        if not path.parent.is_dir():
            raise InvalidInput(f"cannot write {path}: there is no folder {path.parent}")
        self._path, self._subject = path, subject
        limits = {name: search.keywords[name] for name in ("max_seconds", "memory", "progress")}
        most = min(search.keywords["max_states"] or MOST_STATES, MOST_STATES)
        try:
            self._graph = state_graph(subject.problem, max_states=most, **limits)
        except LimitReached as error:
            if error.limit == "max_states" and most == MOST_STATES:
                error.args = (
                    f"--graph draws up to {MOST_STATES:,} states, and this puzzle has more: "
                    "try a smaller one, or leave out --graph",
                )
            raise

    def write(self, solution: Solution | None = None) -> None:
        """Write the file, with `solution` marked, or else a best one."""
        from brushfire.render.graph import Drawing
        from brushfire.render.layout import lay_out

        graph = self._graph
        goals = {state for state, is_goal in enumerate(graph.is_goal) if is_goal}
        if goals and solution is None:
            solution = bf.solve(self._subject.problem, engine="python")
        drawing = Drawing(
            lay_out(graph.depths, graph.successors),
            [self._subject.label(state) for state in graph.states],
            goals,
            [graph.index(state) for state in solution.states] if solution else [],
        )
        with whole_file(self._path) as file:
            file.write(
                (drawing.svg() if self._path.suffix.lower() == ".svg" else drawing.dot()).encode()
            )
