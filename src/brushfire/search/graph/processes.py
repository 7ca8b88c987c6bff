"""Which process makes each move. Only the states on cycles are asked, so most labels never are."""

import copy
from array import array
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.search.engines.choice import Run
from brushfire.search.engines.expander import Expander
from brushfire.search.engines.memory.lookup import PackedStates
from brushfire.search.graph.arcs import Arcs, Flags
from brushfire.search.graph.structure import Graph
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem, State
from brushfire.search.promises.pairs import is_a_stop

Naming = Callable[[Any], Hashable]

NOBODY = -1
_SAMPLED_STATES, _WORTH_COMPILING = 400, 30_000  # the latter in moves


class Processes:
    """Numbers the processes that `fair` names, and apart from them those of `strongly_fair`.

    Attributes:
        kinds: The two numbers of each kind of move, from 1. Kind 0 is one that was never met.
    """

    def __init__(self, fair: Naming | None, strongly_fair: Naming | None) -> None:
        self._rules = {"fair": fair, "strongly_fair": strongly_fair}
        self._numbers: dict[tuple[int, Hashable], int] = {}
        self._kind_by_names: dict[tuple[Hashable, ...], int] = {}
        self.kinds = [(NOBODY, NOBODY)]

    def __len__(self) -> int:
        return len(self._numbers)

    def kind_of(self, label: Any) -> int:
        """Return the number of a move's kind, which says who makes it."""
        names = tuple(_named(name, rule, label) for name, rule in self._rules.items())
        if (kind := self._kind_by_names.get(names)) is None:
            weak, strong = (
                NOBODY if name is None else self._numbers.setdefault((way, name), len(self))
                for way, name in enumerate(names)
            )
            kind = self._kind_by_names[names] = len(self.kinds)
            self.kinds.append((weak, strong))
        return kind

    def as_costs(self, problem: Problem) -> Problem:
        """Return a problem in which each move costs its kind, since costs are what compiles."""
        kinds, given_by, (weak, strong) = (
            dict(self._kind_by_names),
            problem.moves,
            self._rules.values(),
        )
        label_at, state_at = map(problem.parts.index, ("label", "state"))

        def moves(state: State) -> Iterator[tuple[State, int]]:
            given = given_by(state)
            for move in given.items() if isinstance(given, Mapping) else given:
                label = move[label_at]
                names = weak(label) if weak else None, strong(label) if strong else None
                yield move[state_at], kinds.get(names, 0)

        return Problem(problem.start, moves, yields="state, cost")


def _named(name: str, rule: Naming | None, label: Any) -> Hashable:
    try:
        process = rule(label) if rule else None
    except Exception as error:
        error.add_note(f"raised by {name} for the label {brief(label)}")
        raise
    try:
        hash(process)
    except TypeError:
        raise InvalidInput(
            f"{name} returned {brief(process)} for the label {brief(label)}: it must return a"
            " process's name, such as a number or a string, or None"
        ) from None
    return process


class _Found(NamedTuple):
    """The source, the target and the kind of some moves."""

    sources: NDArray[Any]
    targets: NDArray[Any]
    kinds: NDArray[Any]


def owned_moves(
    run: Run, graph: Graph, chosen: Flags, processes: Processes
) -> tuple[Arcs, NDArray[np.int32]]:
    """Return all the moves of some states, repeats included, and the kind of each.

    There is one more state than the graph has, which stands for all beyond it.
    """
    numbers, parts = np.flatnonzero(chosen), list[_Found]()
    first, problem = np.asarray(graph.first), run.problem
    is_plain = problem.key is None and not problem._has_costs
    is_large = (first[numbers + 1] - first[numbers]).sum() >= _WORTH_COMPILING
    if isinstance(graph.states, PackedStates) and is_plain and is_large:
        _in_python(run, graph, numbers[:: len(numbers) // _SAMPLED_STATES + 1], processes)
        try:
            found = _natively(run, graph.states, numbers, processes)
        except Exception as error:  # Python meets a true fault again, and names the right rule
            if is_a_stop(error):
                raise
        else:
            numbers = np.unique(found.sources[found.kinds == 0])
            is_known = ~np.isin(found.sources, numbers, kind="table")
            parts.append(_Found(*(each[is_known] for each in found)))
    parts.append(_in_python(run, graph, numbers, processes))
    sources, targets, kinds = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(sources, kind="stable") if len(parts) > 1 and len(numbers) else slice(None)
    ends = np.bincount(sources, minlength=len(graph) + 1).cumsum()
    arcs = Arcs(np.concatenate([[0], ends]), targets[order].astype(np.uint32))
    return arcs, kinds[order].astype(np.int32)


def _in_python(run: Run, graph: Graph, numbers: NDArray[np.intp], processes: Processes) -> _Found:
    sources, targets, kinds = array("i"), array("i"), array("i")
    for here, state in zip(numbers.tolist(), graph.states.at(numbers), strict=True):
        for move in run.space.moves(state):
            sources.append(here)
            there = graph.states.number_of(move.key)
            targets.append(len(graph) if there is None else there)
            kinds.append(processes.kind_of(move.label))
    return _Found(*map(np.asarray, (sources, targets, kinds)))


def _natively(
    run: Run, states: PackedStates, numbers: NDArray[np.intp], processes: Processes
) -> _Found:
    other, needs, layout = copy.copy(run), Needs(weighed=True), states.layout
    other.take_up(processes.as_costs(run.problem))
    code = other.compile(needs, layout=layout).code
    expander = Expander(layout, code, needs, lambda: other.space, run.budget.check)
    parts, done = [], 0
    for rows, out, ends in expander.successors(states.rows[numbers]):
        sources = numbers[done : (done := done + len(rows))].repeat(np.diff(ends, prepend=0))
        kinds, targets = out.view(np.float64)[:, -1], states.numbers_of(out)
        targets[targets < 0] = len(states)
        leaves = targets != sources
        parts.append(_Found(*(each[leaves].astype(np.int32) for each in (sources, targets, kinds))))
    return _Found(*map(np.concatenate, zip(*parts, strict=True)))
