"""Chooses the engine for one call: by counts, never by the clock."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, TypedDict

from brushfire.runtime.checks import brief, one_of
from brushfire.runtime.errors import InvalidInput, NotCompilable
from brushfire.runtime.limits import Budget, ProgressOption
from brushfire.runtime.memory import loading_code
from brushfire.runtime.threads import thread_count
from brushfire.search.engines import python
from brushfire.search.problem import Problem, State
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.engines.compiled.program import Program

ENGINES = ("auto", "python", "compiled")

# Python tries about this many moves in a fraction of the time that loading the compiler takes.
WORTH_COMPILING = 150_000
# A search that returns to Python after every layer gains only where layers are this wide.
WORTH_A_CALL = 32

_FROM_BOTH_ENDS = ("both_ends", "corridor_from_both_ends")
_LAYER_BY_LAYER = ("layers", "corridor", *_FROM_BOTH_ENDS)
_IGNORING_THE_GOAL = ("explore", "distances", "layers", *_FROM_BOTH_ENDS)
_WEIGHING = ("cheapest", "cheapest_corridor", "distances", "everything")


class Options(TypedDict, total=False):
    """The keywords that every search takes."""

    engine: str
    threads: int | None
    max_states: int | None
    max_seconds: float | None
    memory: int | str | None
    progress: ProgressOption


class _Finished(Exception):
    """Carries the compiled engine's result out of the Python search that it overtook."""


def _tasks() -> Any:
    """Import the compiled engine, and with it NumPy and Numba."""
    with loading_code:
        from brushfire.search.engines.compiled import tasks
    return tasks


class Run:
    """One call's problem, limits and engine. `engine` and `note` tell how the last task ended."""

    def __init__(self, problem: Problem, options: Options) -> None:
        if not isinstance(problem, Problem):
            raise InvalidInput(f"problem must be a brushfire.Problem, not {brief(problem)}")
        if unknown := options.keys() - Options.__annotations__.keys():
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}: a search takes {known}")
        self.problem = problem
        self.wanted = one_of("engine", options.get("engine", "auto"), ENGINES)
        self.threads = thread_count(options.get("threads"))
        self.budget = Budget(
            options.get("max_states"),
            options.get("max_seconds"),
            options.get("memory"),
            options.get("progress"),
        )
        self.space = Space(problem, self.budget)
        self.engine = "python"
        self.note: str | None = (
            'engine="python" was asked for'
            if self.wanted == "python"
            else "the search was too small to be worth compiling"
        )

    def perform(self, task: str) -> Any:
        """Run the function of that name in one engine or the other.

        `auto` begins in Python. Once that has done enough work, the compiled engine starts afresh,
        which costs it next to nothing. If it cannot finish, Python goes on where it was.
        """
        space = self.space
        if self.wanted == "compiled":
            return self._compiled(task)

        def overtake() -> None:
            if self._is_narrow(task):
                space.large = 2 * space.work
                return
            with self._or_python():
                raise _Finished(self._compiled(task))

        if self.wanted == "auto":
            space.large, space.on_large = space.work + WORTH_COMPILING, overtake
        try:
            return getattr(python, task)(space)
        except _Finished as finished:
            return finished.args[0]
        finally:
            space.large = math.inf

    def layers(self) -> Iterator[list[State]]:
        """Yield the layers, changing engine between two of them when that pays."""
        search = python.from_start(self.space, forget=self.problem.reversible)
        may_compile = self.wanted != "python"
        while True:
            yield search.layer.copy()
            is_large = self.space.work > WORTH_COMPILING and not self._is_narrow("layers")
            if may_compile and (is_large or self.wanted == "compiled"):
                may_compile = False
                with self._or_python():
                    yield from self._compiled_layers(search)
                    return
            if not search.advance():
                return

    def compile(self, task: str, wide: bool = False) -> "Program":
        """Compile the rules that a task calls, or raise `NotCompilable`."""
        from brushfire.search.compiler import translate

        with_goal = task not in _IGNORING_THE_GOAL
        rules = translate(self.problem, goal=with_goal, cost=task in _WEIGHING, wide=wide)
        program: Program = _tasks().Program(rules, self.space, self.threads)
        return program

    def programs(self, task: str) -> Iterator[tuple["Program", AbstractContextManager[object]]]:
        """Yield a program and a context to run it in, and a wider one if its integers overflow."""
        from brushfire.search.compiler import TooNarrow

        program = self.compile(task)
        if not program.rules.is_wide:
            yield program, suppress(TooNarrow)
            program = self.compile(task, wide=True)
        yield program, nullcontext()

    def _compiled(self, task: str) -> Any:
        for program, attempt in self.programs(task):
            with attempt, program.workers:
                result = getattr(_tasks(), task)(program)
                break
        self.engine, self.note = "compiled", None
        return result

    def _compiled_layers(self, search: python.Breadth) -> Iterator[list[State]]:
        for program, attempt in self.programs("layers"):
            with attempt, program.workers:
                yield from _tasks().layers_after(program, search)
                return

    def _is_narrow(self, task: str) -> bool:
        depth = len(self.budget.layer_sizes)
        if task in _LAYER_BY_LAYER and self.budget.state_count < WORTH_A_CALL * depth:
            self.note = "the layers were too narrow to be worth compiling"
            return True
        return False

    @contextmanager
    def _or_python(self) -> Iterator[None]:
        """Note a refusal and let Python go on, unless compiling was demanded."""
        layer_sizes = self.budget.layer_sizes
        try:
            yield
        except NotCompilable as refusal:
            if self.wanted == "compiled":
                raise
            self.engine, self.note = "python", str(refusal)
            self.budget.layer_sizes = layer_sizes
