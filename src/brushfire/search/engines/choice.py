"""One call's engine: the one that was asked for, or for `auto` first Python and then the other."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypedDict

from brushfire.compiler.program.evictions import Held, held_by_caches
from brushfire.runtime.checks import brief, one_of, whole
from brushfire.runtime.errors import InvalidInput, NotCompilable
from brushfire.runtime.limits import Budget, ProgressOption
from brushfire.runtime.memory import loading_code
from brushfire.runtime.threads import thread_count
from brushfire.search.costs import number, total
from brushfire.search.engines.contract import Algorithm, R
from brushfire.search.engines.timing import Timer
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem, State, apply_rule
from brushfire.search.promises.pairs import follow_merges
from brushfire.search.results import Note, Solution
from brushfire.search.space import Space, Way

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session
    from brushfire.search.rules import Program
    from brushfire.search.rules.cache.shelf import Shelf
    from brushfire.search.states import Layout

ENGINES = ("auto", "python", "compiled")


class Options(TypedDict, total=False):
    """The keywords that every search takes."""

    engine: str
    threads: int | None
    max_states: int | None
    max_seconds: float | None
    memory: int | str | None
    progress: ProgressOption


class _Finished(BaseException):
    """Carries the compiled engine's result, or its error, out of the search that it overtook."""


class Run:
    """One call's problem, limits and engine. `engine` and `note` tell how its last search ended."""

    def __init__(
        self,
        problem: Problem,
        options: Options,
        max_moves: int | None = None,
        heeds_costs: bool = True,
    ) -> None:
        if not isinstance(problem, Problem):
            raise InvalidInput(f"problem must be a brushfire.Problem, not {brief(problem)}")
        if unknown := options.keys() - Options.__annotations__.keys():
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}: a search takes {known}")
        self.wanted = one_of("engine", options.get("engine", "auto"), ENGINES)
        self.threads = thread_count(options.get("threads"))
        self.max_moves = None if max_moves is None else whole("max_moves", max_moves, 0)
        self.max_cost: Any = math.inf
        self.budget = Budget(
            options.get("max_states"),
            options.get("max_seconds"),
            options.get("memory"),
            options.get("progress"),
        )
        self._heeds_costs = heeds_costs
        self.take_up(problem)
        self._held: Held = {}
        self.performed: list[type] = []  # the kinds of algorithm that were begun, in order
        self.engine = "python"
        self.note: Note = 'engine="python" was asked for'
        if self.wanted != "python":
            self.stay_in_python("the search was too small to be worth compiling")

    def perform(self, algorithm: Algorithm[R]) -> R:
        """Run an algorithm in one engine or the other.

        `auto` begins in Python. When that has had its head start, the compiled engine starts
        afresh, which costs it next to nothing. If it cannot finish, Python goes on where it was.
        """
        space, needs = self.space, algorithm.needs(self.problem)
        self.performed.append(type(algorithm))
        if self.wanted == "python":
            return self._plainly(algorithm, needs)
        if self.wanted == "compiled":
            return self._natively(algorithm, needs, None)
        timer, problem = self.timer(needs, algorithm.is_layered, algorithm), self.problem
        rules = problem.moves, problem.key, problem.cost, problem.goal, *needs.tests.values()
        self._held = held_by_caches([*rules, *needs.measures.values()])

        def overtake(state: State) -> None:
            timer.count_lines()
            if timer.is_due(state):
                space.on_pause = None
                try:
                    with timer.trying(), self.or_python():
                        raise _Finished(self._natively(algorithm, needs, timer), None)
                except Exception as error:
                    raise _Finished(None, error) from None
                if timer.is_postponed:
                    space.on_pause = overtake

        space.on_pause = overtake
        try:
            result: R = self._plainly(algorithm, needs)
            error = None
        except _Finished as finished:
            result, error = finished.args
        finally:
            space.on_pause = None
            timer.close()
        if error is not None:
            raise error
        if timer.is_narrow:
            self.stay_in_python("the layers were too narrow to be worth compiling")
        return result

    def take_up(self, problem: Problem) -> None:
        """Go on with another version of the problem, within the same limits."""
        self.problem, self.space = problem, Space(problem, self.budget, self.max_moves)
        self.space.heeds_costs, self.space.max_cost = self._heeds_costs, self.max_cost
        self.space.watch_merges()

    def limit_cost(self, max_cost: Any) -> None:
        """Leave all that is dearer out of the question. Without costs, that limits the moves."""
        space = self.space
        self.max_cost = space.max_cost = math.inf if max_cost is None else _cost_limit(max_cost)
        if not space.has_costs and self.max_cost < space.max_moves:
            self.max_moves = space.max_moves = space.horizon = math.floor(self.max_cost)

    def solution(
        self, way: Way, optimal: bool, score: Any = None, method: str | None = None
    ) -> Solution:
        """Return the solution that goes this way."""
        describe, states = self.problem.describe, way.states
        labels = way.labels if "label" in self.problem.parts else None
        steps: Any
        if describe is not None:
            steps = [str(apply_rule("describe", describe, *move)) for move in pairwise(states)]
        elif labels is not None:
            steps = list(map(str, labels))
        else:  # states that need no key cannot change, so they are written out only if asked
            steps = _arrows(states) if self.problem.key else partial(_arrows, tuple(states))
        cost = total(way.costs) if self.space.has_costs else len(way.costs)
        found = Solution(
            states,
            steps,
            cost,
            self.engine,
            self.note,
            labels,
            optimal,
            self.space.expanded,
            score,
            method,
        )
        found._present(describe is not None or labels is not None, self.problem.draw)
        return found

    def timer(self, needs: Needs, is_layered: bool, algorithm: Algorithm[R] | None = None) -> Timer:
        """Return a timer for a plain search that begins now."""
        recall_effort = partial(self._recall_effort, needs)
        shelf = partial(self._shelf, needs, algorithm)
        has_goal = needs.goal and (algorithm is None or algorithm.walks_its_result)
        return Timer(self.space, is_layered, has_goal, recall_effort, shelf)

    def compile(
        self,
        needs: Needs,
        met: Sequence[State] = (),
        layout: "Layout | None" = None,
        timer: Timer | None = None,
        shelf: "Shelf | None" = None,
    ) -> "Program":
        """Compile the rules, or raise `NotCompilable`.

        They are saved for later runs at once, unless the caller gives a `shelf` and will do that.
        """
        self.space.inspect_first_moves()
        with loading_code:
            from brushfire.search.rules import Program

            asked: dict[str, Any] = needs._asdict()
            program = Program(
                self.problem,
                **asked,
                met=met,
                layout=layout,
                pulse=self.budget.check,
                allowance=timer.allowance if timer else math.inf,
                vet=timer.require_a_gain if timer else lambda layout: None,
                shelf=shelf or self._shelf(needs, None),
            )
        if not shelf:
            program.keeper.save()
        return program

    def session(
        self,
        needs: Needs,
        met: Sequence[State] = (),
        timer: Timer | None = None,
        shelf: "Shelf | None" = None,
    ) -> "Session":
        """Compile the rules for a search in memory, as far as any timer allows."""
        program = self.compile(needs, met, None, timer, shelf)
        if timer:
            program.require_caches_were_right(self._held)
            timer.require_a_gain(program.layout)
            program.afford = timer.afford
        with loading_code:
            from brushfire.search.engines.memory.session import Session
        return Session(program, needs, self.space, self.threads, self.wanted == "auto")

    def stay_in_python(self, reason: str) -> None:
        """Note why compiling was not tried. Whether it would have worked is found out if asked."""
        self.engine, self.note = "python", partial(_refusal_or, self.problem, reason)

    @contextmanager
    def or_python(self) -> Iterator[None]:
        """Note a refusal and let Python go on, unless compiling was demanded."""
        budget, space = self.budget, self.space
        progress = budget.layer_sizes, budget.state_count, space.expanded
        try:
            yield
        except NotCompilable as refusal:
            if self.wanted == "compiled":
                raise
            self.engine, self.note = "python", str(refusal)
            budget.layer_sizes, budget.state_count, space.expanded = progress

    def _plainly(self, algorithm: Algorithm[R], needs: Needs) -> R:
        result = algorithm.plain(self.space)
        follow_merges(self.space, needs)
        return result

    def _natively(self, algorithm: Algorithm[R], needs: Needs, timer: Timer | None) -> R:
        shelf = (timer and timer.shelf) or self._shelf(needs, algorithm)
        session = self.session(needs, timer.met if timer else (), timer, shelf)
        self.space.expanded = 0
        with session.workers, self.space.aside():
            result = algorithm.native(session)
            session.merges.follow()
        self.space.watch_merges()  # what Python met has been met again, but for the starts
        follow_merges(self.space, needs)
        self.engine, self.note = "compiled", None
        session.program.keeper.save()
        return result

    def _shelf(self, needs: Needs, algorithm: Algorithm[R] | None) -> "Shelf":
        from brushfire.search.rules.cache.shelf import Shelf

        limits = self.max_moves, self.max_cost < math.inf and self.max_cost.as_integer_ratio()
        call = algorithm and (algorithm, self.wanted, *limits, self._heeds_costs)
        return Shelf(self.problem, call, **needs._asdict())

    def _recall_effort(self, needs: Needs) -> float | None:
        from brushfire.search.rules import Program

        return Program.recall_effort(self.problem, **needs._asdict())


class Lazily(Iterator[R]):
    """A call's results, one at a time. The caller's time between them is not the search's."""

    def __init__(self, run: Run, results: Iterator[R]) -> None:
        self._run, self._results, self._paused = run, results, time.monotonic()

    @property
    def engine(self) -> str:
        """The engine that is at work."""
        return self._run.engine

    @property
    def engine_note(self) -> str | None:
        """Why the rules were not compiled, where they were not."""
        note = self._run.note
        return note() if callable(note) else note

    def __next__(self) -> R:
        run = self._run
        run.budget.excuse(time.monotonic() - self._paused)
        try:
            result = next(self._results)
            run.budget.check()
        except TypeError:
            with run.space.hashing():
                raise
        finally:
            self._paused = time.monotonic()
        return result

    def close(self) -> None:
        """End the search, and let go of its memory."""
        self._results = iter(())


def _cost_limit(given: Any) -> Any:
    """Return `max_cost` as an int, a float or a `Fraction`, which compare with any cost."""
    cost = None
    if type(given).__name__ not in ("bool", "bool_"):
        with suppress(ArithmeticError):  # a signalling NaN
            cost = number(given)
    if cost is None or cost < 0:
        raise InvalidInput(f"max_cost must be a number of at least 0, not {brief(given)}")
    if isinstance(cost, int | float):
        return cost
    from fractions import Fraction  # slow to import, and seldom needed

    return math.inf if cost == math.inf else Fraction(cost)


def _arrows(states: Sequence[State]) -> list[str]:
    return [_arrow(*move) for move in pairwise(states)]


def _arrow(before: State, after: State) -> str:
    try:
        return f"{before!r} → {after!r}"
    except ValueError:  # an int has more digits than Python will write
        return f"{brief(before)} → {brief(after)}"


def _refusal_or(problem: Problem, reason: str) -> str:
    from brushfire.search.explanation import refusal

    return refusal(problem) or reason
