"""Turns rows into successors, truths and measures, for every native engine.

Compiled rules stop at a row when a buffer is full, when a successor does not fit the layout, and
when only Python can tell what happens. This is the one place that deals with all three.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import NotCompilable
from brushfire.runtime.intrinsics import call_native
from brushfire.search.engines.rule_calls import CHAINS, EXPAND, GOAL, Buffers, mark_passing
from brushfire.search.needs import Needs
from brushfire.search.problem import State, apply_rule
from brushfire.search.rules import status
from brushfire.search.space import Space
from brushfire.search.states import Layout, Words

if TYPE_CHECKING:
    from brushfire.search.rules import Code

_FIRST_MOVES, _SPARE_MOVES = 1 << 13, 1 << 12
_PYTHON_STATES_AT_ONCE = 64
_ROWS_AT_ONCE = 1 << 20
_MOST_ANSWERS = 1 << 14


class Outgrown(Exception):
    """Some states, the only argument, do not fit a layout that the expander cannot widen."""


class Lane:
    """One thread's job and buffers, with room for so many successors of so many states."""

    def __init__(self, expander: "Expander", moves: int, states: int) -> None:
        self.moves, self.states = moves, states
        self._expander, self._code = expander, expander.code
        self._buffers: Buffers | None = None

    @property
    def buffers(self) -> Buffers:
        """What a kernel needs to call the rules as they are compiled now."""
        expander, held = self._expander, self._buffers
        if held is None or self._code is not expander.code or len(held.out) != self.moves:
            self._code = code = expander.code
            assert code is not None
            self._job, width = code.job(), expander.layout.width
            held = Buffers(
                self._job.words,
                np.array([code.address(name) if name else 0 for name in expander.names], np.int64),
                np.empty((self.moves, width + expander.needs.weighed), np.uint64),
                np.empty(self.states, np.int64),
                np.zeros(1 + width, np.uint64),
                expander.answers,
            )
        elif held.answers is not expander.answers:
            held = held._replace(answers=expander.answers)
        self._buffers = held
        return held

    @property
    def status(self) -> int:
        """Why the rules last stopped."""
        return int(self._job.words[status.STATUS])

    def call(self, function: int, rows: Words, values: NDArray[np.float64] | None = None) -> int:
        """Call a function on contiguous rows, without the GIL. Return how many it finished."""
        job, addresses, out, ends, *_ = self.buffers
        if function == EXPAND:
            rest = min(len(rows), len(ends)), out.ctypes.data, len(out), ends.ctypes.data
        else:
            rest = len(rows), 0 if values is None else values.ctypes.data, rows.shape[1], 0
        return call_native(addresses[function], job.ctypes.data, rows.ctypes.data, *rest)

    def made(self, done: int) -> tuple[Words, NDArray[np.int64]]:
        """Return the successors of the rows just expanded, and the number so far after each."""
        buffers = self.buffers
        return buffers.out[: buffers.ends[done - 1] if done else 0], buffers.ends[:done]


class Expander:
    """Runs a problem's rules on rows of one layout: natively, or with no `code` in Python.

    A successor's row ends with the bits of its cost, if the moves are weighed. That is infinite
    only for a move that keeps the key. `space` is called only if Python is needed, and `pulse`
    between bounded batches.
    """

    def __init__(
        self,
        layout: Layout,
        code: "Code | None",
        needs: Needs,
        space: Callable[[], Space],
        pulse: Callable[[], object],
    ) -> None:
        self.layout, self.code, self.needs, self.pulse = layout, code, needs, pulse
        self.names = ["expand", "goal" if needs.goal else "", *needs.tests, *needs.measures]
        self._get_space = space
        self._forget()

    @cached_property
    def space(self) -> Space:
        """The rules in Python."""
        return self._get_space()

    def lane(self, moves: int, states: int) -> Lane:
        """Make a lane for a kernel, or for a thread."""
        return Lane(self, moves, states)

    def encode(self, states: Sequence[State]) -> Words:
        """Return the rows of states, after making sure that they fit."""
        self.admit(states)
        return self.layout.encode(states, self.space.problem.key)

    def admit(self, states: Sequence[State]) -> None:
        """Widen the layout for these states, or raise `Outgrown`."""
        if self.layout.widened(states, self.space.problem.key) is not self.layout:
            raise Outgrown(list(states))

    def learn(self, stop: int, state: State) -> None:
        """Hear that Python has stood in for the compiled rules, and why."""

    def resolve(self, lane: Lane) -> None:
        """Deal with the row at which a kernel stopped. The layout may be wider afterwards.

        Call it while no thread runs a kernel. If the rules raise in Python, so does this.
        """
        if lane.status == status.FULL:
            self._enlarge(lane)
            return
        function, stop, layout = int(lane.buffers.stop[0]), lane.status, self.layout
        (state,) = layout.decode(lane.buffers.stop[None, 1:])
        if function == EXPAND:
            items = self.in_python([state])[0]
        elif self.names[function] in self.needs.measures:
            items = np.array([self._measured(function, state)]).view(np.uint64)
        else:
            items = np.array([self._passes(function, state)], np.uint64)
        self.learn(stop, state)
        if self.layout is layout and self._answered < _MOST_ANSWERS + lane.moves:
            self._remember(function, self.encode([state])[0].tolist(), items)
        else:
            self._forget()

    def successors(
        self, rows: Words, lane: Lane | None = None
    ) -> Iterator[tuple[Words, Words, NDArray[np.int64]]]:
        """Yield rows in order, with their successors and the number of those after each row.

        Each batch overwrites the last, and is in the layout of the moment.
        """
        lane = lane or self._own_lane
        while len(rows):
            self.pulse()
            layout, done = self.layout, lane.call(EXPAND, rows) if self.code else 0
            if done:
                out, ends = lane.made(done)
            elif self.code and lane.status == status.FULL:
                self._enlarge(lane)
                continue
            else:
                done = 1 if self.code else _PYTHON_STATES_AT_ONCE
                states = layout.decode(rows[:done])
                out, ends = self.in_python(states)
                if self.code:
                    self.learn(lane.status, states[0])
                rows = rows if self.layout is layout else self.layout.recoded(rows, layout)
            yield rows[:done], out, ends
            rows = rows[done:]

    def passing(self, test: int, rows: Words) -> Iterator[int]:
        """Yield the numbers of the rows that pass a test, such as `GOAL`."""
        at, lane = 0, self._own_lane
        while at < len(rows):
            self.pulse()
            if not self.code:
                states = self.layout.decode(rows[at : at + _PYTHON_STATES_AT_ONCE])
                yield from (at + n for n, state in enumerate(states) if self._passes(test, state))
                at += len(states)
                continue
            at += lane.call(test, rows[at : at + _ROWS_AT_ONCE])
            if (stop := lane.status) != status.DONE:
                if stop == status.FOUND or self._stand_in(self._passes, test, rows[at], stop):
                    yield at
                at += 1

    def all_passing(self, test: int, rows: Words) -> NDArray[np.intp]:
        """Do `passing` for all the rows at once, which is quicker where many pass."""
        if not self.code:
            return np.fromiter(self.passing(test, rows), np.intp)
        passes, at, lane = np.zeros(len(rows), np.bool_), 0, self._own_lane
        while at < len(rows):
            self.pulse()
            at = mark_passing(lane.buffers, test, rows, at, passes)
            if lane.status not in (status.DONE, status.FOUND):
                self.resolve(lane)
        return np.flatnonzero(passes)

    def measures(self, function: int, rows: Words) -> NDArray[np.float64]:
        """Return a measure of each row."""
        values, at, lane = np.empty(len(rows)), 0, self._own_lane
        while at < len(rows):
            self.pulse()
            at += lane.call(function, rows[at : at + _ROWS_AT_ONCE], values[at:])
            if (stop := lane.status) != status.DONE:
                values[at] = self._stand_in(self._measured, function, rows[at], stop)
                at += 1
        return self._checked(function, rows, values)

    def _checked(
        self, function: int, rows: Words, values: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Let Python refuse the first measure that is NaN, or that is a negative heuristic."""
        is_wrong = ~(values >= (0 if self.names[function] == "heuristic" else -math.inf))
        if is_wrong.any():
            self._measured(function, self.layout.decode(rows[is_wrong][:1])[0])
        return values

    def in_python(self, states: Sequence[State]) -> tuple[Words, NDArray[np.int64]]:
        """Return what the compiled rules would for some states: successors, and their ends."""
        space = self.space
        with space.hashing():
            if self.needs.weighed:
                moves = [space.moves(state) for state in states]
                costs = [as_float("a cost", move.cost) for some in moves for move in some]
                found = [[move.state for move in some] for some in moves]
            else:
                found = [space.successors(state)[0] for state in states]
        following = [after for some in found for after in some]
        for after in following:
            space.problem._require_hashable("a state that moves gave", after)
        out = self.encode(following) if following else np.empty((0, self.layout.width), np.uint64)
        if self.needs.weighed:
            out = np.column_stack([out, np.array(costs, np.float64).view(np.uint64)])
        return out, np.cumsum([len(some) for some in found], dtype=np.int64)

    @cached_property
    def spare_lanes(self) -> tuple[Lane, Lane]:
        """Two lanes, for a kernel that holds one state's successors against another's."""
        return self.lane(_SPARE_MOVES, 1), self.lane(_SPARE_MOVES, 1)

    @cached_property
    def _own_lane(self) -> Lane:
        return self.lane(_FIRST_MOVES, _FIRST_MOVES)

    def _enlarge(self, lane: Lane) -> None:
        lane.moves *= 4

    def _stand_in(
        self, rule: Callable[[int, State], Any], function: int, row: Words, stop: int
    ) -> Any:
        (state,) = self.layout.decode(row[None])
        answer = rule(function, state)
        self.learn(stop, state)
        return answer

    def _passes(self, test: int, state: State) -> bool:
        if test == GOAL:
            return self.space.is_goal(state, self.space.key_of(state))
        name = self.names[test]
        return bool(apply_rule(name, self.needs.tests[name], state))

    def _measured(self, function: int, state: State) -> float:
        """Return a state's measure, from Python."""
        name = self.names[function]
        return as_float(f"a {name}", self.space.measure(name, self.needs.measures[name], state))

    def _forget(self) -> None:
        self.answers = np.zeros(2 * CHAINS, np.uint64)
        self._answered, self._end = 0, CHAINS

    def _remember(self, function: int, row: list[int], items: Words) -> None:
        chain = reduce(operator.xor, row) % CHAINS
        words = [self.answers.item(chain), function, len(items), *row, *items.ravel().tolist()]
        start, self._end = self._end, self._end + len(words)
        if self._end > len(self.answers):
            self.answers = np.resize(self.answers, 2 * self._end)
        self.answers[start : self._end] = words
        self.answers[chain] = start
        self._answered += 1


def as_float(what: str, value: Any) -> float:
    """Return a cost or a measure as the float that compiled code holds, if there is one."""
    if isinstance(value, float) or value == math.inf or (type(value) is int and abs(value) < 2**53):
        return float(value)
    raise NotCompilable(f"{what} is {brief(value)}: only floats, and ints below 2**53, compile")
