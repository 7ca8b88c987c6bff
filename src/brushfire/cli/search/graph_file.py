"""`--graph`: a small state graph in a file."""

from pathlib import Path

from brushfire.cli.search.options import Search
from brushfire.cli.search.subject import Subject
from brushfire.runtime.errors import InvalidInput, LimitReached
from brushfire.search import Solution
from brushfire.search.diagram import MOST_STATES, Diagram, suffix_of


class GraphFile:
    """A graph that is to be written. One that is too large is refused before any other work."""

    def __init__(self, path: Path, subject: Subject, search: Search) -> None:
        suffix_of(path)
        if not path.parent.is_dir():
            raise InvalidInput(f"cannot write {path}: there is no folder {path.parent}")
        self._path = path
        limits = {name: search.keywords[name] for name in ("max_seconds", "memory", "progress")}
        most = min(search.keywords["max_states"] or MOST_STATES, MOST_STATES)
        try:
            self._diagram = Diagram(subject.problem, label=subject.label, max_states=most, **limits)
        except LimitReached as error:
            if error.limit == "max_states" and most == MOST_STATES:
                error.args = (
                    f"--graph draws up to {MOST_STATES:,} states, and this puzzle has more: "
                    "try a smaller one, or leave out --graph",
                )
            raise

    def write(self, solution: Solution | None = None) -> None:
        """Write the file, with `solution` marked, or else a best one."""
        self._diagram.save(self._path, solution)
