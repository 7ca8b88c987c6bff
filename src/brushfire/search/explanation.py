"""Whether a problem's rules compile, and if not, all that stands in the way."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from brushfire.compiler.program.refusals import Obstacle, Refusal
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput, NotCompilable
from brushfire.search.problem import Problem

if TYPE_CHECKING:
    from brushfire.search.states import Layout


@dataclass(frozen=True)
class Explanation:
    """What the compiler makes of a problem. Print it.

    Attributes:
        compiles: Whether the rules run natively.
        state_type: The type that was inferred for states, or `None` if they have none.
        obstacles: All that was found in the way. Each has `file`, `line`, `source`, `reason` and
            `remedy`.
    """

    compiles: bool
    state_type: str | None
    obstacles: list[Obstacle]

    _VERDICTS = "The rules compile.", "The rules run in Python"

    def __str__(self) -> str:
        count, (good, bad) = len(self.obstacles), self._VERDICTS
        lines = [good if self.compiles else f"{bad}: {count} obstacle{'s' * (count != 1)}."]
        lines += [f"States: {self.state_type}"] * bool(self.state_type)
        for each in self.obstacles:
            place = f"{each.file}, line {each.line}" if each.line else each.file or "The states"
            lines += ["", f"{place}: {each.reason}"]
            lines += [f"    {each.source}"] * bool(each.source)
            lines += [f"  Instead: {each.remedy}"] * bool(each.remedy)
        return "\n".join(lines)


class _OfACall(Explanation):
    _VERDICTS = "It compiles.", "It runs in Python"


def explain(problem: Problem | Callable[..., Any], *arguments: Any, **named: Any) -> Explanation:
    """Report whether a problem's rules compile, the type of its states, and every obstacle found.

    Given a function and the arguments of a call, it reports on that instead, and runs nothing.

    >>> import brushfire as bf
    >>> print(bf.explain(bf.Problem((0, "off"), lambda s: [((s[0] + 1) % 5, "on")])))
    The rules compile.
    States: tuple[int, 'off' | 'on']
    """
    if callable(problem) and not isinstance(problem, Problem):
        from brushfire.regions.calls import obstacles_in

        found = obstacles_in(problem, arguments, named)
        return _OfACall(not found, None, found)
    from brushfire.search.rules import Program

    if not isinstance(problem, Problem):
        raise InvalidInput(f"problem must be a brushfire.Problem, not {brief(problem)}")
    if arguments or named:
        raise InvalidInput("explain takes arguments only after a function, not after a Problem")
    try:
        measures = {"heuristic": problem.heuristic} if problem.heuristic else {}
        has_goal = problem.goal is not None
        program = Program(problem, weighed=problem._has_costs, goal=has_goal, measures=measures)
    except NotCompilable as error:
        layout, obstacles = _obstacles(problem)
        kind = str(layout.state_type) if layout else None
        return Explanation(False, kind, obstacles or [_as_obstacle(error)])
    return Explanation(True, str(program.layout.state_type), [])


def refusal(problem: Problem) -> str | None:
    """Return the first reason why the rules do not compile, if there is one. No rule is run."""
    return next(map(str, _obstacles(problem)[1]), None)


def _as_obstacle(error: NotCompilable) -> Obstacle:
    if isinstance(error, Refusal):
        return error.obstacle
    reason, colon, remedy = str(error).rpartition(": ")
    return Obstacle("", 0, reason, remedy) if colon else Obstacle("", 0, remedy)


def _obstacles(problem: Problem) -> "tuple[Layout | None, list[Obstacle]]":
    from brushfire.search.rules.layouts import layout_of
    from brushfire.search.rules.units import Moves, Probe, Task, obstacles_for

    moves = Moves.of(problem, problem._has_costs)
    units: list[Moves | Probe] = [moves]
    units += [Probe(problem.goal, True)] if callable(problem.goal) else []
    units += [Probe(problem.heuristic, False)] if problem.heuristic else []
    try:
        layout = layout_of([*problem.starts, *problem.goals], moves, frozenset())
    except NotCompilable as error:
        return None, [_as_obstacle(error)]
    found: list[Obstacle] = []
    for unit in units:
        try:
            found += obstacles_for(Task(unit, layout))
        except NotCompilable as error:
            found.append(_as_obstacle(error))
    return layout, list(dict.fromkeys(found))
