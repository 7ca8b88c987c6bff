"""Find, list or count solutions and print them, for `jugs` and `solve`."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NoReturn

import typer

import brushfire as bf
from brushfire.cli.output import Status, print_json, results, say
from brushfire.cli.search.options import Search, refuse_together
from brushfire.cli.search.subject import Subject
from brushfire.puzzles.notation import count
from brushfire.runtime.checks import real, whole
from brushfire.runtime.errors import InvalidInput, LimitReached
from brushfire.search import Problem, Solution


@dataclass(frozen=True)
class Listing:
    """Which solutions are wanted, and in what form."""

    everything: bool
    shortest: bool
    counting: bool
    limit: int | None
    max_moves: int | None
    order: str
    as_json: bool
    weight: float | None = None
    width: int | None = None
    score: Callable[[Any], Any] | None = None
    bound: Callable[[Any], Any] | None = None

    def __post_init__(self) -> None:
        if self.limit is not None:
            whole("--limit", self.limit, 1)
        if self.max_moves is not None:
            whole("--max-moves", self.max_moves, 0)
        refuse_together({"--count": self.counting, "--limit": self.limit})
        if self.weight is not None:
            real("--weight", self.weight, 1)
            refuse_together({"--weight": True, f"--order {self.order}": self.order != "breadth"})
        if self.width is not None:
            whole("--width", self.width, 1)
        if (self.width is None) == (self.order == "beam"):
            raise InvalidInput("--order beam and --width N, the states that it keeps, go together")
        for flag in self.method:
            self.refuse_with(flag)

    @property
    def method(self) -> list[str]:
        """The options that choose a search other than the usual one."""
        order = [f"--order {self.order}"] * (self.order != "breadth")
        return order + ["--weight"] * (self.weight is not None)

    def refuse_with(self, option: str) -> None:
        """Raise if more than a single solution is asked for, which `option` cannot give."""
        flags = {
            "--all": self.everything,
            "--shortest": self.shortest,
            "--count": self.counting,
            "--limit": self.limit,
        }
        refuse_together(*({option: True, flag: value} for flag, value in flags.items()))

    @property
    def is_list(self) -> bool:
        """Whether several solutions are to be printed."""
        return not self.counting and (self.everything or self.shortest or self.limit is not None)

    def answer(self, subject: Subject, search: Search) -> tuple[bool, Solution | None]:
        """Print the answer if there is a solution. Return whether there is, and the first shown."""
        if subject.problem.goal is None and self.score is None:
            if hasattr(subject.problem, "outcome"):
                raise InvalidInput("this is a game for two, and has no goal: use `brushfire game`")
            raise InvalidInput("the problem has no goal: give it one, or use `brushfire explore`")
        if self.counting:
            return self._count(subject.problem, search), None
        first = self._list(subject, search)
        return first is not None, first

    def report_none(self, reason: str, **more: Any) -> None:
        """Say that there is no solution, and why."""
        if self.as_json:
            none: dict[str, Any] = {"count": 0} if self.counting else {"solutions": []}
            print_json(none | {"impossible": reason} | more)
        else:
            say(f"No solution: {reason}.")

    def reason(self, problem: Problem) -> str:
        """Return what is known, without more search, of why nothing was found."""
        within = "" if self.max_moves is None else f" in {count(self.max_moves, 'move')} or fewer"
        return (problem.impossible or f"the goal cannot be reached{within}").rstrip(".")

    def _count(self, problem: Problem, search: Search) -> bool:
        if not self.shortest:
            bound = "--max-moves N" if self.max_moves is None else "a lower --max-moves"
            search.hint = f"Counting every solution can take very long: try --shortest or {bound}."
        try:
            total = bf.count_solutions(problem, self.shortest, self.max_moves, **search.keywords)
        except LimitReached as error:
            self._stopped(error, search)
        search.hint = ""
        search.wipe_progress()
        if total:
            digits = f"{Decimal(total):f}"  # `str` refuses an int of several thousand digits
            kind = "best solution" if self.shortest else "solution"
            say(f'{{"count": {digits}}}' if self.as_json else f"{digits} {kind}{'s' * (total > 1)}")
        return total > 0

    def _find(self, problem: Problem, search: Search) -> Iterator[Solution]:
        keywords: dict[str, Any] = search.keywords | {"max_moves": self.max_moves}
        if self.score is not None:
            if highest := bf.maximize(problem, self.score, bound=self.bound, **keywords):
                yield highest
        elif self.is_list:
            found = bf.solutions(problem, self.shortest, **keywords)
            for number, solution in enumerate(found, 1):
                yield solution
                if number == self.limit:
                    return
        elif best := bf.solve(
            problem,
            self.order,
            weight=self.weight or 1,
            width=self.width,
            **keywords,
            **search.scale,
        ):
            yield best

    def _list(self, subject: Subject, search: Search) -> Solution | None:
        """Print solutions as they come, so that no list is too long, and return the first."""
        first, number = None, 0
        try:
            for number, solution in enumerate(self._find(subject.problem, search), 1):
                if results().isatty() or not self.is_list:
                    search.wipe_progress()
                if self.as_json:
                    text = json.dumps(subject.solution_data(solution), allow_nan=False)
                    print(
                        ", " if first else '{"solutions": [', text, sep="", end="", file=results()
                    )
                elif self.is_list:
                    subject.show_solution(solution, f"Solution {number:,},")
                    say()
                else:
                    best = f"The highest score is {solution.score}, in"
                    subject.show_solution(solution, "Solved in" if self.score is None else best)
                    if not solution.optimal:
                        say("\nThere may be a better solution.")
                first = first or solution
        except LimitReached as error:
            self._stopped(error, search, is_list_open=first is not None)
        search.wipe_progress()
        if first is None:
            return None
        if self.as_json:
            say("]}")
        elif self.is_list:
            total = count(number, "best solution" if self.shortest else "solution")
            say(f"Stopped after {total}." if number == self.limit else f"{total}.")
        elif search.keywords["engine"] == "auto" and first._was_refused:
            say(f"\n{engine_words(first)}")
        return first

    def _stopped(self, error: LimitReached, search: Search, is_list_open: bool = False) -> NoReturn:
        search.wipe_progress()
        if self.as_json:
            learnt = json.dumps(limit_data(error))
            say("], " + learnt.removeprefix("{") if is_list_open else learnt)
        raise error


def no_solution() -> NoReturn:
    """End a command that has found that there is no solution."""
    raise typer.Exit(Status.NO_SOLUTION)


def limit_data(error: LimitReached) -> dict[str, Any]:
    """Return what was learnt before a limit, for JSON."""
    return {name: getattr(error, name) for name in ("limit", "state_count", "layer_sizes")}


@contextmanager
def stopping_in_json(search: Search, as_json: bool) -> Iterator[None]:
    """Hold a search, and then make way for results. At a limit, print its document if asked to."""
    try:
        yield
    except LimitReached as error:
        search.wipe_progress()
        if as_json:
            print_json(limit_data(error))
        raise
    search.wipe_progress()


def engine_words(result: "Solution | bf.Exploration | bf.Verdict | bf.StateGraph | bf.Game") -> str:
    """Say which engine did the work, and why not the compiled one."""
    return f"Engine: {result.engine}" + (f" ({result.engine_note})" if result.engine_note else "")
