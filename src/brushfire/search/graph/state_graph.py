"""The graph of states as a user sees it."""

import operator
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, overload

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.limits import Budget
from brushfire.search.engines.choice import Run
from brushfire.search.graph.building import Build
from brushfire.search.problem import Problem, State, apply_rule
from brushfire.search.promises.keys import Refined, key_and_answer, refined
from brushfire.search.results import Distances, Noted
from brushfire.search.space import Space

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from brushfire.search.graph.remaining import Remaining

_SHOWN = 5


class _Listed(Sequence[State]):
    """Some of a graph's states, in its order. Each is made only when it is asked for."""

    def __init__(self, graph: "StateGraph", numbers: Any, flags: Any = None) -> None:
        self._graph, self._numbers, self._flags = graph, numbers, flags

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[State]:
        return self._graph._structure.states.at(self._numbers)

    @overload
    def __getitem__(self, place: int) -> State: ...
    @overload
    def __getitem__(self, place: slice) -> list[State]: ...
    def __getitem__(self, place: int | slice) -> Any:
        states = self._graph._structure.states
        if isinstance(place, slice):
            return list(states.at(self._numbers[place]))
        if not -len(self) <= operator.index(place) < len(self):
            raise IndexError(f"there is no place {place:,} among {len(self):,} states")
        return next(states.at([self._numbers[place]]))

    def __contains__(self, state: object) -> bool:
        number = self._graph._number(state)
        return number is not None and (self._flags is None or bool(self._flags[number]))

    def __repr__(self) -> str:
        shown = [*map(brief, self[:_SHOWN]), *["…"] * (len(self) > _SHOWN)]
        count = f"{len(self):,} state{'s' * (len(self) != 1)}"
        return f"<{count}: {', '.join(shown)}>" if shown else "<no states>"


class _Chosen(_Listed, Set[State]):
    """The same, with the operators of a set."""

    @classmethod
    def _from_iterable(cls, states: Iterable[State]) -> frozenset[State]:
        return frozenset(states)


class StateGraph(Noted):
    """Every state that can be reached, numbered in breadth-first order, and the moves between them.

    Each analysis is made when it is first asked for, within the limits that the graph was given.

    Attributes:
        layer_sizes: How many states lie at 0, 1, 2… moves.
        move_count: The number of moves: one for each pair of different states that has any.
        engine: The engine that finished the work.
        engine_note: Why the rules were not compiled, where they were not.
    """

    def __init__(self, run: Run) -> None:
        self._problem: Problem = run.problem
        run.take_up(refined(run.problem))
        with run.space.hashing():
            self._structure = run.perform(Build(goal=run.problem.goal is not None))
        self._limits = run.budget
        self.layer_sizes = self._structure.layer_sizes
        self.move_count = len(self._structure.targets)
        self.engine, self.engine_note = run.engine, run.note

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__() | {"_limits": Budget()}
        state.pop("_space", None)
        return state

    def __len__(self) -> int:
        return len(self._structure)

    def __contains__(self, state: object) -> bool:
        return self._number(state) is not None

    def __iter__(self) -> Iterator[State]:
        return iter(self.states)

    def __repr__(self) -> str:
        return f"<graph of {len(self):,} states and {self.move_count:,} moves>"

    @property
    def states(self) -> Sequence[State]:
        """The states by their numbers."""
        return _Listed(self, range(len(self)))

    def index(self, state: State) -> int:
        """Return a state's number."""
        if (number := self._number(state)) is None:
            raise InvalidInput(f"the state {brief(state)} cannot be reached, so it has no number")
        return number

    @cached_property
    def components(self) -> "NDArray[Any]":
        """The number of each state's strongly connected component. No move leads to a lower one."""
        from brushfire.search.graph.arcs import arcs_of
        from brushfire.search.graph.components import components_of

        numbers = components_of(arcs_of(self._structure), self._limits.afresh()).numbers
        numbers.flags.writeable = False
        return numbers

    @cached_property
    def to_goal(self) -> Distances:
        """A mapping from each state that can reach a goal to the least cost of that."""
        (numbers,), states = self._remaining.reaches.nonzero(), self._structure.states
        store = states.with_distances(numbers, self._remaining.costs[numbers])
        key = (problem := self._space.problem).key
        if isinstance(problem, Refined):  # its key is a closure, which could not be pickled
            key = partial(key_and_answer, problem.own_key, problem.goal)
        return Distances(key, store, self.engine, vars(self)["engine_note"])

    @property
    def dead_ends(self) -> Set[State]:
        """The states that can reach no goal."""
        return self._chosen(~self._remaining.reaches)

    @property
    def hardest(self) -> Set[State]:
        """The states of the greatest `to_goal`."""
        reaches, costs, *_ = self._remaining
        return self._chosen(reaches & (costs == costs[reaches].max(initial=0)))

    @cached_property
    def on_best_paths(self) -> Set[State]:
        """The states on some best solution, which may here go round a cycle of free moves."""
        from brushfire.search.graph.remaining import on_best_paths

        return self._chosen(on_best_paths(self._structure, self._remaining, self._limits.afresh()))

    def to_scipy(self) -> Any:
        """Return a `scipy.sparse.csr_array` of the moves' costs. A free move is a stored zero."""
        import numpy as np
        from scipy.sparse import csr_array

        graph, size = self._structure, len(self)
        kind = np.int32 if self.move_count < 1 << 31 else np.int64
        costs = np.ones(self.move_count) if graph.costs is None else np.array(graph.costs, float)
        parts = costs, np.array(graph.targets, kind), np.array(graph.first, kind)
        matrix = csr_array(parts, shape=(size, size))
        matrix.sort_indices()
        return matrix

    def to_networkx(self) -> Any:
        """Return a `networkx.DiGraph` of the states, whose edges have a `weight` and a `label`.

        If states cannot be hashed, their keys are the nodes, and each of those has its `state`.
        """
        import networkx

        result, states, problem = networkx.DiGraph(), list(self.states), self._space.problem
        self._space.budget = self._limits.afresh()
        try:
            nodes = list(dict.fromkeys(states))
        except TypeError:
            nodes = []
        if len(nodes) < len(states):
            nodes = list(map(getattr(problem, "own_key", problem._key_of), states))
            nodes = nodes if len(set(nodes)) == len(nodes) else list(map(problem._key_of, states))
            result.add_nodes_from(
                (node, {"state": e}) for node, e in zip(nodes, states, strict=True)
            )
        else:
            result.add_nodes_from(nodes)
        for node, state in zip(nodes, states, strict=True):
            for there, cost, label in self._moves(state, only_best=True):
                result.add_edge(node, nodes[there], weight=cost, label=label)
        return result

    def _moves(self, state: State, only_best: bool) -> Iterator[tuple[int, Any, Any]]:
        """Yield where each move of a state leads, its cost, and its label or its description."""
        space, number_of = self._space, self._structure.states.number_of
        problem = space.problem
        moves = space.best_moves(state).values() if only_best else space.moves(state)
        for after, key, cost, label in moves:
            if (there := number_of(key)) is None:
                raise InvalidInput(
                    f"the state {brief(state)} now has a move to {brief(after)}, which it had not"
                    " when the graph was made: the rules must give the same moves every time"
                )
            if problem.describe and "label" not in problem.parts:
                label = apply_rule("describe", problem.describe, state, after)
            yield there, cost, label

    def _number(self, state: object) -> int | None:
        return self._structure.states.number_of(self._space.key_of(state))

    def _chosen(self, flags: "NDArray[Any]") -> Set[State]:
        return _Chosen(self, flags.nonzero()[0], flags)

    @cached_property
    def _space(self) -> Space:
        """The rules, for the questions that come once the graph is built."""
        return Space(refined(self._problem), Budget())

    @cached_property
    def _remaining(self) -> "Remaining":
        from brushfire.search.graph.remaining import remaining_in

        if self._problem.goal is None:
            raise InvalidInput("this problem has no goal: give it goal=, to ask the way to one")
        return remaining_in(self._structure, self._limits.afresh())
