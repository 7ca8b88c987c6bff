"""One native search in memory: its compiled rules, its threads and its budget."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import NotCompilable
from brushfire.runtime.threads import Workers
from brushfire.search.engines.expander import Expander, Lane
from brushfire.search.engines.memory.promises import PackedMerges
from brushfire.search.engines.memory.table import KeySet
from brushfire.search.engines.rule_calls import EXPAND
from brushfire.search.needs import Needs
from brushfire.search.problem import State
from brushfire.search.rules import Program, status
from brushfire.search.space import Space
from brushfire.search.states import Words

T = TypeVar("T")

# A state that goes to Python and back costs about what Python would spend on a hundred of its own.
_STAND_INS_ALLOWED, _STATES_FOR_A_STAND_IN = 400, 128
_LEAST_SHARE, _MOST_SHARE, _SHARED_MOVES = 1 << 9, 1 << 16, 1 << 15


class Session(Expander):
    """An expander that widens its layout, so whoever holds rows must watch `layout`.

    If it `may_give_up`, it raises `NotCompilable` once Python alone would be quicker.
    """

    def __init__(
        self, program: Program, needs: Needs, space: Space, threads: int, may_give_up: bool
    ) -> None:
        super().__init__(program.layout, program.code, needs, lambda: space, space.budget.check)
        self.program, self.budget, self.workers = program, space.budget, Workers(threads)
        self.may_give_up, self._stand_ins = may_give_up, 0
        self.merges = PackedMerges(self)

    def admit(self, states: Sequence[State]) -> None:
        if self.program.cover(states, self.budget.state_count):
            self.layout, self.code = self.program.layout, self.program.code
            self._forget()

    def learn(self, stop: int, state: State) -> None:
        if stop < status.MISFIT:
            return
        if self.program.learn(stop):
            self.code = self.program.code
            return
        self._stand_ins += 1
        allowed = _STAND_INS_ALLOWED + self.budget.state_count // _STATES_FOR_A_STAND_IN
        if self.may_give_up and self._stand_ins > allowed:
            raise NotCompilable(
                f"{self.program.explain(stop)} at the state {brief(state)}: only Python can handle"
                " that, and there are too many such states"
            )

    def key_set(self, root: NDArray[np.uint64], places: int) -> KeySet:
        """Make a set that has a row's key. It holds whole rows if merges are being watched."""
        words = self.layout.key_words
        root = root[: self.layout.width if self.merges.is_watching else words]
        self.budget.reserve(root.nbytes * places)
        return KeySet(root, places, self.workers, words)

    def successors_together(self, rows: Words) -> Iterator[tuple[Words, NDArray[np.intp]]]:
        """Yield the successors of some rows in order, with the number of each one's parent.

        A batch is bounded, is in the layout of the moment, and lasts until the next is asked for.
        """

        def natively(job: tuple[Lane, Words]) -> int:
            return job[0].call(EXPAND, job[1])

        lanes, layout, first, share = self._thread_lanes, self.layout, 0, _LEAST_SHARE
        while first < len(rows):
            self.pulse()
            if self.layout is not layout:
                self.budget.reserve(8 * len(rows) * self.layout.width)
                rows, layout = self.layout.recoded(rows, layout), self.layout
            starts = range(first, len(rows), share)
            jobs = [(lane, rows[at : at + share]) for lane, at in zip(lanes, starts, strict=False)]
            for (lane, some), done in zip(jobs, self.workers.map(natively, jobs), strict=True):
                out, ends = lane.made(done) if done else next(self.successors(some, lane))[1:]
                yield out, np.arange(first, first + len(ends)).repeat(np.diff(ends, prepend=0))
                first += len(ends)
                share = max(len(ends) * lane.moves // max(len(out), 1) * 3 // 4, 1)
                share = min(share, lane.states)
                if len(ends) < len(some) or self.layout is not layout:
                    break  # the later threads' rows would come out of order

    def measures_together(self, function: int, rows: Words) -> NDArray[np.float64]:
        """Do `measures` on all the threads."""
        values = np.empty(len(rows))

        def natively(lane: Lane, part: slice) -> slice:
            at = part.start
            while at < part.stop and (
                done := lane.call(function, rows[at : part.stop], values[at:])
            ):
                at += done
            return slice(at, part.stop)

        for rest in self._shared(natively, len(rows)):
            values[rest] = self.measures(function, rows[rest])
        return self._checked(function, rows, values)

    def _shared(self, work: Callable[[Lane, slice], T], count: int) -> Iterator[T]:
        """Give the threads parts of so many rows, a round at a time. Yield the results in order."""
        lanes = self._thread_lanes
        step = min(max(count // len(lanes) + 1, _LEAST_SHARE), _MOST_SHARE)
        parts = [slice(first, min(first + step, count)) for first in range(0, count, step)]
        for first in range(0, len(parts), len(lanes)):
            self.pulse()
            jobs = zip(lanes, parts[first:], strict=False)
            yield from self.workers.map(lambda job: work(*job), jobs)

    @cached_property
    def _thread_lanes(self) -> list[Lane]:
        return [self.lane(_SHARED_MOVES, _SHARED_MOVES) for _ in range(self.workers.count)]

    def _enlarge(self, lane: Lane) -> None:
        self.budget.reserve(8 * lane.buffers.out.nbytes)
        super()._enlarge(lane)
