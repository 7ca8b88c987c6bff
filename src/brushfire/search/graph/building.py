"""Builds the graph of all that can be reached. A move of infinite cost is no move."""

from array import array
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from itertools import compress
from typing import TYPE_CHECKING, Any

from brushfire.runtime.errors import NotCompilable
from brushfire.search.engines.contract import Algorithm
from brushfire.search.graph.structure import BEYOND, Graph, HeldStates, Loops
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem, State, apply_rule
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session

_STATES_AT_ONCE = 64


@dataclass(frozen=True)
class Build(Algorithm[Graph]):
    """Where the space `ends_at_goals`, they have no moves. The space is left with its `loops`.

    Attributes:
        goal: Whether to say which states are goals.
        tests: More predicates to ask of every state.
        measures: Functions to ask of every goal.
        looks_beyond: Whether the states at `max_moves` have their moves, some to `BEYOND`.
    """

    goal: bool = False
    loops: Loops = Loops.NONE
    tests: Mapping[str, Callable[[State], object]] = field(default_factory=dict)
    measures: Mapping[str, Callable[[State], Any]] = field(default_factory=dict)
    looks_beyond: bool = False
    walks_its_result = False

    def needs(self, problem: Problem) -> Needs:
        return Needs(problem._has_costs, self.goal, self.tests, self.measures)

    def plain(self, space: Space) -> Graph:
        space.is_loop = self.loops.test
        states, keys = list(space.starts.values()), list(space.starts)
        numbers = {key: number for number, key in enumerate(keys)}
        first, targets, costs, is_goal = array("q", [0]), array("I"), list[Any](), bytearray()
        space.budget.layer_sizes = sizes = [len(states)]
        layer_end, room = len(states), space.room(len(states))
        for here, (state, own) in enumerate(zip(states, keys, strict=True)):
            if here == layer_end:
                sizes.append(len(states) - here)
                layer_end = len(states)
            is_goal.append(self.goal and space.is_goal(state, own))
            is_last = len(sizes) > space.max_moves
            if not (is_goal[-1] and space.ends_at_goals) and (self.looks_beyond or not is_last):
                space.expanded += 1
                for key, after in self._distinct(space, state, own, costs).items():
                    if (there := numbers.get(key, BEYOND)) == BEYOND and not is_last:
                        there = numbers[key] = len(states)
                        states.append(after)
                        keys.append(key)
                        if len(states) > room:
                            room = space.room(len(states))
                    targets.append(there)
                space.budget.state_count = len(states)
            elif not here % _STATES_AT_ONCE:
                space.budget.check()
            first.append(len(targets))
        answers: dict[str, Any] = {
            name: bytearray(map(bool, _asked(space, name, test, states)))
            for name, test in self.tests.items()
        }
        for name, rule in self.measures.items():
            answers[name] = _asked(space, name, rule, list(compress(states, is_goal)))
        held, weights = HeldStates(states, keys, numbers), costs if space.has_costs else None
        return Graph(held, first, targets, weights, sizes, is_goal, answers, space.has_float_costs)

    def _distinct(
        self, space: Space, state: State, own: Hashable, costs: list[Any]
    ) -> dict[Hashable, State]:
        """Return the first next state of each key, and add the least of their costs to a list."""
        found: dict[Hashable, State] = {}
        if space.has_costs or self.loops is Loops.UNEQUAL:
            least: dict[Hashable, Any] = {}
            for after, key, cost, _ in space.moves(state):
                found.setdefault(key, after)
                least[key] = min(least.get(key, cost), cost)
            costs += least.values() if space.has_costs else ()
            return found
        for after, key in zip(*space.successors(state), strict=True):
            if key not in found:
                found[key] = after
        if self.loops is Loops.NONE:
            found.pop(own, None)
        return found

    def native(self, session: "Session") -> Graph:
        from brushfire.search.graph.growth import Growth

        if session.needs.weighed and self.loops is not Loops.NONE:
            raise NotCompilable("moves that have costs and may stay in place: leave out the costs")
        session.space.is_loop = self.loops.test
        return Growth(session, self.loops).finished(self.looks_beyond)


def _asked(space: Space, name: str, rule: Callable[[State], Any], states: list[State]) -> list[Any]:
    answers = []
    for first in range(0, len(states), _STATES_AT_ONCE):
        space.budget.check()
        answers += [
            apply_rule(name, rule, each) for each in states[first : first + _STATES_AT_ONCE]
        ]
    return answers
