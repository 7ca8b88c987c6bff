"""A shortest way to a fault, by breadth-first search that goes on past goals.

A layer is first held against the properties, state by state. Then its moves are made, which may
fail an `assert` or show a deadlock: a state that is no goal and has no move to any other state.
"""

import traceback
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from brushfire.runtime.errors import NotCompilable
from brushfire.search.algorithms.breadth import Keep
from brushfire.search.algorithms.breadth.plain import ROOT, trace
from brushfire.search.engines.contract import Algorithm, Path
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem, State, apply_rule
from brushfire.search.promises.keys import breaks_any
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.algorithms.breadth.native import Breadth
    from brushfire.search.engines.memory.session import Session
    from brushfire.search.states import Words

Predicate = Callable[[State], object]

# None is false, as it is from `dict.get` or `re.match`: to let it pass would hide such faults.
_RETURNED_NONE = (
    "it returned None, so it may lack a return; if it only asserts, end it with `return True`"
)


class Finding(NamedTuple):
    """How a check ended. `state_count` runs to the end of the fault's layer.

    It is `complete` only if it saw every state through, which it does not after a fault.
    """

    state_count: int
    complete: bool
    broken: str | None = None
    path: Path = None
    message: str | None = None


@dataclass(frozen=True)
class Invariants(Algorithm[Finding]):
    properties: Mapping[str, Predicate]
    deadlock: bool
    is_layered = True

    def needs(self, problem: Problem) -> Needs:
        goal = self.deadlock and problem.goal is not None
        return Needs(
            goal=goal, tests={"always": breaks_any(self.properties)} if self.properties else {}
        )

    def plain(self, space: Space) -> Finding:
        parents: dict[Hashable, Hashable] = dict.fromkeys(space.starts, ROOT)
        layer, sizes, room = space.starts, [len(space.starts)], 0
        space.budget.layer_sizes = sizes
        while True:
            count, following = sum(sizes), {}
            for here, state in layer.items() if self.properties else ():
                if fault := self._fault_in(state):
                    return Finding(count, False, fault[0], trace(parents, here), fault[1])
            for here, state in layer.items():
                space.expanded += 1
                try:
                    states, keys = space.successors(state)
                    if self.deadlock and _is_stuck(space, state, here, keys):
                        return Finding(count, False, "deadlock", trace(parents, here))
                except AssertionError as error:
                    return Finding(count, False, "assert", trace(parents, here), _said_by(error))
                for after, key in zip(states, keys, strict=True):
                    if key not in parents:
                        following[key] = after
                        parents[key] = here
                if len(sizes) <= space.max_moves:
                    space.budget.state_count = len(parents)
                    if len(parents) > room:
                        space.budget.reach(sizes, len(parents))
                        room = space.room(len(parents), tables=2)
            if not following or len(sizes) > space.max_moves:
                return Finding(count, complete=not following)
            layer = following
            sizes.append(len(layer))

    def native(self, session: "Session") -> Finding:
        from brushfire.search.algorithms.breadth.native import Breadth

        search = Breadth(session, Keep.PARENTS)
        while True:
            count, first = search.count, search.count - search.sizes[-1]
            is_last = len(search.sizes) > session.space.max_moves
            if self.properties and (fault := self._first_broken(session, search.layer())):
                return Finding(count, False, fault[1], search.path_to(first + fault[0]), fault[2])
            if not (self.deadlock or is_last):
                try:
                    if search.advance():
                        continue
                    return Finding(count, complete=True)
                except AssertionError:
                    pass  # the pass below finds the state
            fault, has_more = self._first_failing(session, search, is_last)
            if fault:
                return Finding(count, False, fault[1], search.path_to(first + fault[0]), fault[2])
            if is_last or not search.advance():
                return Finding(count, complete=not has_more)

    def _fault_in(self, state: State) -> tuple[str, str | None] | None:
        """Return the name of the first property that a state breaks, and any message."""
        for name, holds in self.properties.items():
            try:
                if not (answer := apply_rule(name, holds, state)):
                    return name, _RETURNED_NONE if answer is None else None
            except AssertionError as error:
                return "assert", _said_by(error)
        return None

    def _first_broken(
        self, session: "Session", rows: "Words"
    ) -> tuple[int, str, str | None] | None:
        from brushfire.search.engines.rule_calls import FIRST_EXTRA

        try:
            number = next(session.passing(FIRST_EXTRA, rows), None)
        except AssertionError:
            states = session.layout.decode(rows)
            number = next(at for at, state in enumerate(states) if self._fault_in(state))
        if number is None:
            return None
        if fault := self._fault_in(session.layout.decode(rows[number : number + 1])[0]):
            return number, *fault
        raise NotCompilable("a property gave another answer when it was asked again")

    def _first_failing(
        self, session: "Session", search: "Breadth", is_last: bool
    ) -> tuple[tuple[int, str, str | None] | None, bool]:
        """Make a layer's moves. Return its first fault, and whether any leads to a new state."""
        import numpy as np

        from brushfire.search.engines.rule_calls import GOAL

        done, has_more = 0, False
        try:
            for rows, out, ends in session.successors(search.layer()):
                has_more = has_more or (is_last and search.is_any_new(out))
                if self.deadlock:
                    words, counts = session.layout.key_words, np.diff(ends, prepend=0)
                    leaves = (out[:, :words] != rows[:, :words].repeat(counts, axis=0)).any(axis=1)
                    left = np.concatenate([[0], leaves.cumsum()])
                    stuck = np.flatnonzero(left[ends] == left[ends - counts])
                    if session.needs.goal:
                        stuck = np.delete(stuck, session.all_passing(GOAL, rows[stuck]))
                    if len(stuck):
                        return (done + int(stuck[0]), "deadlock", None), has_more
                done += len(rows)
        except AssertionError:
            space, states = session.space, session.layout.decode(search.layer()[done:])
            for number, state in enumerate(states, done):
                try:
                    keys = space.successors(state)[1]
                    if self.deadlock and _is_stuck(space, state, space.key_of(state), keys):
                        return (number, "deadlock", None), has_more
                except AssertionError as error:
                    return (number, "assert", _said_by(error)), has_more
            raise
        return None, has_more


def _is_stuck(space: Space, state: State, key: Hashable, next_keys: list[Hashable]) -> bool:
    return next_keys.count(key) == len(next_keys) and not space.is_goal(state, key)


def _said_by(error: AssertionError) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{place.filename}, line {place.lineno}: {str(error) or place.line or 'assert failed'}"
