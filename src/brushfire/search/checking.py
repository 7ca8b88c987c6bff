"""What `check` does: it holds a problem to its properties, those of single states first."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput, LimitReached
from brushfire.search.algorithms.invariants import Invariants, Predicate
from brushfire.search.engines.choice import Run
from brushfire.search.graph.building import Build
from brushfire.search.graph.structure import Graph, Loops
from brushfire.search.problem import Problem, State
from brushfire.search.promises.keys import refined
from brushfire.search.results import Verdict

T = TypeVar("T")

Pair = tuple[Predicate, Predicate]
Several: TypeAlias = T | Sequence[T] | Mapping[str, T] | None
Naming = Callable[[Any], object] | None


class Properties(NamedTuple):
    """All that a check asks, each by its name."""

    always: dict[str, Predicate]
    deadlock: bool
    sometimes: dict[str, Predicate]
    eventually: dict[str, Predicate]
    leads_to: dict[str, Pair]
    fair: Naming
    strongly_fair: Naming

    @property
    def need_the_graph(self) -> bool:
        """Whether any is about more than single states."""
        return bool(self.sometimes or self.eventually or self.leads_to)


def predicates(keyword: str, given: Several[Predicate]) -> dict[str, Predicate]:
    """Name some predicates: a bare one by its keyword, and those in a list by their own names."""
    named = _by_name(keyword, given, isinstance(given, list | tuple), _name_of)
    for name, predicate in named.items():
        require_function(_called(keyword, name), predicate)
    return named


def pairs(given: Several[Pair]) -> dict[str, Pair]:
    """Do the same for `leads_to`."""
    are_several = isinstance(given, list | tuple) and not any(map(callable, given))
    named = _by_name("leads_to", given, are_several, _name_of_pair)
    for name, pair in named.items():
        if not (isinstance(pair, list | tuple) and len(pair) == 2 and all(map(callable, pair))):
            raise InvalidInput(
                f"{_called('leads_to', name)} must be a pair of functions of a state, such as"
                f" (asks, is_served), not {brief(pair)}"
            )
    return named


def require_function(name: str, rule: object, of: str = "a state") -> None:
    """Refuse a rule that cannot be called."""
    if not callable(rule):
        raise InvalidInput(f"{name} must be a function of {of}, not {brief(rule)}")


def _by_name(
    keyword: str, given: Any, are_several: bool, name_of: Callable[[Any], str | None]
) -> dict[str, Any]:
    if isinstance(given, Mapping) or given is None:
        return dict(given or {})
    if not are_several:
        return {keyword: given}
    names = [name_of(each) for each in given]
    return {
        name if name and names.count(name) == 1 else f"{name or keyword}[{place}]": each
        for place, (name, each) in enumerate(zip(names, given, strict=True))
    }


def _name_of(rule: Any) -> str | None:
    name = getattr(rule.func if isinstance(rule, partial) else rule, "__name__", "")
    return name if name.isidentifier() else None


def _name_of_pair(pair: Any) -> str | None:
    names = list(map(_name_of, pair)) if isinstance(pair, list | tuple) else [None]
    return " leads to ".join(map(str, names)) if all(names) else None


def _called(keyword: str, name: str) -> str:
    return name if name == keyword else f"the property {brief(name)}"


def verdict_on(run: Run, properties: Properties) -> Verdict:
    """Check all the properties, and report the first that is broken."""
    problem, always, deadlock = run.problem, properties.always, properties.deadlock
    for name, rule in ("fair", properties.fair), ("strongly_fair", properties.strongly_fair):
        if rule is not None:
            require_function(name, rule, "a move's label")
            if "label" not in problem.parts:
                raise InvalidInput(
                    f"{name} names the process that makes a move, by its label: let moves yield"
                    ' labels, and say so, as in yields="label, state"'
                )
    if always or deadlock or not properties.need_the_graph:
        verdict = _of_single_states(run, problem, always, deadlock)
        if not (verdict and properties.need_the_graph):
            return verdict
    tests = _tests_in(properties)
    try:
        return _of_the_graph(run, problem, properties, tests)
    except AssertionError:  # the search of single states finds the shortest way to it
        asked = {name: partial(_is_asked, test) for name, test in tests.items()}
        if verdict := _of_single_states(run, problem, asked, False):
            raise
        return verdict


def _is_asked(test: Predicate, state: State) -> bool:
    test(state)
    return True


def _of_single_states(
    run: Run, problem: Problem, always: Mapping[str, Predicate], deadlock: bool
) -> Verdict:
    run.take_up(refined(problem, always, goal=deadlock))
    with run.space.hashing():
        found = run.perform(Invariants(always, deadlock))
        trace = None
        if found.path is not None:
            trace = run.solution(run.space.replay(found.path, weighed=False), optimal=True)
    return _verdict(run, found.state_count, found.complete, found.broken, trace, found.message)


def _tests_in(properties: Properties) -> dict[str, Predicate]:
    """Return each predicate once, under a name for errors that no rule of the search has."""
    given = [*properties.sometimes.items(), *properties.eventually.items()]
    given += [(name, each) for name, pair in properties.leads_to.items() for each in pair]
    tests: dict[str, Predicate] = {}
    for name, test in given:
        if all(each is not test for each in tests.values()):
            called = f"the property {brief(name)}"
            tests[f"{called} (test {len(tests) + 1})" if called in tests else called] = test
    return tests


def _of_the_graph(
    run: Run, problem: Problem, properties: Properties, tests: dict[str, Predicate]
) -> Verdict:
    from brushfire.search.graph.liveness import Runs, has_any
    from brushfire.search.graph.processes import Processes

    waits: list[tuple[str, Predicate | None, Predicate]] = [
        *((name, None, test) for name, test in properties.eventually.items()),
        *((name, *pair) for name, pair in properties.leads_to.items()),
    ]
    is_fair = waits and (properties.fair or properties.strongly_fair)
    processes = Processes(properties.fair, properties.strongly_fair) if is_fair else None
    run.take_up(refined(problem, goal=False, tests=tests))
    run.space.kind_of = None if processes is None else processes.kind_of
    loops = Loops.UNEQUAL if problem.key and waits else Loops.NONE
    names = {id(test): name for name, test in tests.items()}
    with run.space.hashing():
        graph = run.perform(Build(loops=loops, tests=tests, looks_beyond=True))
        run.space.merges = None
        runs = Runs(run, graph, processes)
        conclude = partial(_verdict, run, len(graph), runs.is_whole)
        unmet = [e for e in properties.sometimes.items() if not has_any(graph, names[id(e[1])])]
        if unmet and runs.is_whole:
            said = _none_from(unmet[0][1], problem.starts[0]) or "no reachable state has it"
            return conclude(unmet[0][0], None, said)
        for name, asks, answers in waits:
            if fault := runs.fault(asks and names[id(asks)], names[id(answers)]):
                way, asked_at, loop = fault
                said = _none_from(answers, way.states[-1]) or _in_words(asks and asked_at, loop)
                return conclude(name, run.solution(way, optimal=loop is None), said, loop)
    if unmet:
        raise _unsettled(run, graph, unmet[0][0])
    return conclude()


def _none_from(test: Predicate, state: State) -> str | None:
    return "it returned None, so it may lack a return" if test(state) is None else None


def _in_words(asked_at: Any, loop: int | None) -> str:
    run = "ends, with no move left," if loop is None else "can go round this loop for ever"
    if asked_at is None:
        return f"the run {run} and never meets it"
    place = f"step {asked_at:,}" if asked_at else "the start"
    return f"the run {run} and never gives what {place} asks for"


def _unsettled(run: Run, graph: Graph, name: str) -> LimitReached:
    run.budget.advice = f"None of them has {brief(name)}. Raise max_moves to go further."
    moves = run.space.max_moves
    assert moves < math.inf
    return run.budget.stop("max_moves", f"{moves:,} move{'s' * (moves != 1)}")


def _verdict(
    run: Run,
    state_count: int,
    complete: bool,
    broken: str | None = None,
    trace: Any = None,
    message: str | None = None,
    loop: int | None = None,
) -> Verdict:
    return Verdict(
        broken, trace, state_count, complete, message, run.engine, run.note, loop, run.max_moves
    )
