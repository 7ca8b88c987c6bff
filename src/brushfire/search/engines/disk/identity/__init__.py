"""What makes two searches the same, in a form that outlasts a process and a version of Python."""

from functools import cached_property
from typing import Any

from brushfire.search.engines.disk.identity import version1
from brushfire.search.engines.disk.identity.fingerprint import Fingerprint
from brushfire.search.problem import Problem


class Identity:
    """`data` differs for any search whose layers could differ, unless that is due to the `gaps`.

    A gap is something that the rules read and that a fingerprint cannot account for, in words.
    """

    def __init__(self, problem: Problem, task: str) -> None:
        is_named = problem._identity is not None
        # Format 1 knew rules only in part, and its searches gave bools to Python as 0 and 1.
        items = problem.start if isinstance(problem.start, tuple) else [problem.start]
        self.trusts_version_1 = is_named and bool not in map(type, items)
        self._parts: dict[str, Any] = {"start": problem.start}
        if not is_named:
            self._parts |= {"moves": problem.moves, "key": problem.key}
            self._parts |= {"goal": problem.goal} if task == "solve" else {}
        self._makers = problem.starts, problem.moves, problem.key
        self._plain = {
            "task": task,
            "name": problem._identity,
            "reversible": bool(problem.reversible),
        }
        if problem.parts != ("state",):
            self._plain["yields"] = ", ".join(problem.parts)
        prints = {
            name: Fingerprint(part, with_code=not is_named) for name, part in self._parts.items()
        }
        self.data = self._plain | {name: each.digest for name, each in prints.items()}
        self.gaps = sorted({gap for each in prints.values() for gap in each.gaps})

    def classes(self) -> list[type]:
        """Return all the user's classes that a state may hold."""
        return Fingerprint(self._makers).classes

    @cached_property
    def data_of_version_1(self) -> dict[str, Any]:
        """What a folder of format 1 would have stored."""
        return self._plain | {name: version1.digest(part) for name, part in self._parts.items()}
