"""Whether a problem's rules compile, and if not, why."""

from brushfire.runtime.errors import NotCompilable
from brushfire.search.problem import Problem


def refusal(problem: Problem) -> str | None:
    """Return why the rules do not compile, if they do not."""
    from brushfire.search.compiler.program import translated

    try:
        translated(problem, problem._has_costs, problem.goal is not None, {}, {}, None, False)
    except NotCompilable as error:
        return str(error)
    return None
