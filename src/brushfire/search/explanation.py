"""Whether a problem's rules compile, and if not, all that stands in the way."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput, NotCompilable
from brushfire.search.compiler.refusals import Constant, Obstacle, Refusal
from brushfire.search.problem import Problem

if TYPE_CHECKING:
    from brushfire.search.compiler.fitting import Fit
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

    def __str__(self) -> str:
        count = len(self.obstacles)
        verdict = f"The rules run in Python: {count} obstacle{'s' * (count != 1)}."
        lines = ["The rules compile." if self.compiles else verdict]
        lines += [f"States: {self.state_type}"] * bool(self.state_type)
        for each in self.obstacles:
            place = f"{each.file}, line {each.line}" if each.line else each.file or "The states"
            lines += ["", f"{place}: {each.reason}"]
            lines += [f"    {each.source}"] * bool(each.source)
            lines += [f"  Instead: {each.remedy}"] * bool(each.remedy)
        return "\n".join(lines)


def explain(problem: Problem) -> Explanation:
    """Report whether a problem's rules compile, the type of its states, and every obstacle found.

    >>> import brushfire as bf
    >>> print(bf.explain(bf.Problem((0, "off"), lambda s: [((s[0] + 1) % 5, "on")])))
    The rules compile.
    States: tuple[int, 'off' | 'on']
    """
    from brushfire.search.compiler import Program

    if not isinstance(problem, Problem):
        raise InvalidInput(f"problem must be a brushfire.Problem, not {brief(problem)}")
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
    from brushfire.search.compiler import fitting, program
    from brushfire.search.compiler.context import Mode, Settings
    from brushfire.search.compiler.rules import Probe
    from brushfire.search.compiler.translation import translate

    moves, settings = program.moves_of(problem, problem._has_costs), Settings(mode=Mode.EXPLAIN)
    found: list[Obstacle] = []
    layouts: list[Layout] = []

    def attempt(constants: frozenset[type]) -> "Fit":
        layouts.append(fitting.layout_of([*problem.starts, *problem.goals], moves, constants))
        return fitting.fitted(moves, layouts[-1], settings)

    def probes() -> Iterator[Any]:
        yield from [Probe(problem.goal, True)] * callable(problem.goal)
        yield from [Probe(problem.heuristic, False)] if problem.heuristic else []

    try:
        with suppress(Constant):
            layout, translation = fitting.with_constants(attempt)
            layouts.append(layout)
            found += translation.obstacles
    except NotCompilable as error:
        found.append(_as_obstacle(error))
    for probe in probes() if layouts else ():
        try:
            with suppress(Constant):
                found += translate(probe, layouts[-1], settings).obstacles
        except NotCompilable as error:
            found.append(_as_obstacle(error))
    return layouts[-1] if layouts else None, list(dict.fromkeys(found))
