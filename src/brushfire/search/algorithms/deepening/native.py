"""IDA* on packed states, with the same result on any number of threads."""

import math
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from brushfire.runtime.errors import BrushfireError, InvalidInput, NotCompilable
from brushfire.search.algorithms.best_first import Priority
from brushfire.search.algorithms.best_first.native import BestFirst
from brushfire.search.algorithms.ceiling import float_ceiling, rank_ceiling
from brushfire.search.algorithms.deepening import kernels
from brushfire.search.algorithms.deepening.kernels import EXPANDED, HEIGHT, PLACE, TASKS, TICKET
from brushfire.search.algorithms.deepening.passes import MOST_REMEMBERED
from brushfire.search.engines.contract import Path
from brushfire.search.engines.expander import as_float
from brushfire.search.engines.memory.session import Session
from brushfire.search.engines.memory.sums import INEXACT_NOTE
from brushfire.search.engines.rule_calls import FIRST_EXTRA
from brushfire.search.states import Words

_FIRST_MOVES, _FIRST_DEPTH = 64, 128
_LEAST_ENTRIES, _MOST_ENTRIES = 1 << 12, MOST_REMEMBERED // 2
_SHARED_WORK = 1 << 12  # the states expanded in a pass, after which the next is shared out
_TASKS_FOR_A_THREAD, _DEEPEST_SPLIT = 512, 64
_SECONDS_FOR_A_ROUND = 0.05

Bound = tuple[float, float]


class _Thread:
    """A walker and its lane. `outcome` is why its kernel last returned."""

    def __init__(self, session: Session) -> None:
        self.session, self.lane = session, session.lane(_FIRST_MOVES, 1)

    def begin(self, roots: Words, ticket: int) -> None:
        self.outcome, self._layout = kernels.PAUSED, self.session.layout
        marks = np.zeros(16, np.int64)  # two cache lines, so that no other thread's share one
        marks[HEIGHT], marks[TICKET] = len(roots), ticket
        self.walker = kernels.Walker(
            roots[::-1].copy(),
            np.zeros((len(roots), 3)),
            np.zeros((_FIRST_DEPTH, roots.shape[1]), np.uint64),
            np.zeros((_FIRST_DEPTH, 1)),
            np.zeros(0),
            np.full(16, math.inf),
            marks,
        )

    @property
    def place(self) -> int:
        return int(self.walker.marks[PLACE])

    @property
    def depth(self) -> int:
        """The depth of the node on top."""
        return int(self.walker.ways[self.walker.marks[HEIGHT] - 1, 2])

    def prepare(self) -> None:
        """Follow the session's layout, and make room for another step."""
        rows, ways, path, path_costs, values, beyond, marks = self.walker
        layout, height, moves = self.session.layout, int(marks[HEIGHT]), self.lane.moves
        depth = self.depth if height else 0
        if layout is not self._layout:
            rows = layout.recoded(rows[:height], self._layout)
            path, self._layout = layout.recoded(path[:depth], self._layout), layout
        if height + moves > len(rows):
            rows, ways = (self._resized(each, 2 * (height + moves)) for each in (rows, ways))
        if depth >= len(path):
            size = 2 * depth + _FIRST_DEPTH
            path, path_costs = self._resized(path, size), self._resized(path_costs, size)
        values = values if len(values) == moves else np.zeros(moves)
        self.walker = kernels.Walker(rows, ways, path, path_costs, values, beyond, marks)

    def _resized(self, array: Any, size: int) -> Any:
        if size * array.shape[1] > 1 << 16:
            self.session.budget.reserve(8 * size * array.shape[1])
        return np.resize(array, (size, array.shape[1]))


class Passes:
    """A bound is an exact sum of two floats."""

    def __init__(self, session: Session) -> None:
        self.session, space = session, session.space
        heuristic, self._starts = space.problem.heuristic, list(space.starts.values())
        self._estimates = [
            as_float(
                "a heuristic", space.measure("heuristic", heuristic, start) if heuristic else 0
            )
            for start in self._starts
        ]
        self._threads = [_Thread(session) for _ in range(session.workers.count)]
        self._table, self._layout = np.zeros((0, 0), np.uint64), session.layout
        self._first_task, self._work = 1, 0

    def first_bound(self) -> Bound | None:
        return self._bound(min(self._estimates), 0.0)

    def run(self, bound: Bound) -> tuple[Path, Bound | None]:
        space = self.session.space
        began, split, threads = space.expanded, 0, self._threads[:1]
        if len(self._threads) > 1 and self._work >= _SHARED_WORK:
            split, threads = self._split(bound), self._threads
        ending = self._sweep(bound, split, threads, ticket=-1)
        if isinstance(ending, Exception):
            raise ending
        self._work = space.expanded - began
        self._first_task += max(int(thread.walker.marks[TASKS]) for thread in threads)
        exceeded = [(rest, 0.0) for rest in self._estimates if (rest, 0.0) > bound]
        exceeded += [tuple(thread.walker.beyond[:2].tolist()) for thread in threads]
        return ending, self._bound(*min(exceeded))

    def scout(self) -> Iterator[Bound | None]:
        session = self.session
        search = BestFirst(session, Priority(session.space.problem.heuristic))
        while (goal := search.step()) is None:
            if search.is_exhausted:
                return
            if search.tree.count > MOST_REMEMBERED:
                raise session.budget.stop("memory", "its table")
            yield None
        yield search.cost(goal)

    def _split(self, bound: Bound) -> int:
        """Return a depth at which there are enough tasks, by walking the top and doing none."""
        thread, wanted = self._threads[0], _TASKS_FOR_A_THREAD * len(self._threads)
        for split in range(1, _DEEPEST_SPLIT):
            self._sweep(bound, split, [thread], ticket=sys.maxsize)
            if not 0 < thread.walker.marks[TASKS] < wanted:
                break
        return split

    def _sweep(
        self, bound: Bound, split: int, threads: list[_Thread], ticket: int
    ) -> Path | Exception:
        """Do one pass. Return what ends it first in the order of the search, if anything does."""
        session, space = self.session, self.session.space
        pairs = zip(self._starts, self._estimates, strict=True)
        roots = session.encode([start for start, rest in pairs if (rest, 0.0) <= bound])
        shared = np.zeros(2 * kernels.ENDED_AT, np.int64)
        shared[kernels.ENDED_AT] = sys.maxsize
        ending: Path | Exception = None
        for thread in threads:
            thread.begin(roots, ticket)
        while threads:
            for thread in threads:
                thread.prepare()
            self._round(threads, self._plan(bound, split, shared))
            for thread in threads:
                space.expanded += thread.walker.marks.item(EXPANDED)
                thread.walker.marks[EXPANDED] = 0
            session.budget.reach([], space.expanded)
            layout = session.layout
            for thread in sorted(threads, key=lambda thread: thread.place):
                if thread.place < shared[kernels.ENDED_AT] and session.layout is layout:
                    found = self._heed(thread)
                    if found is not None:
                        ending, shared[kernels.ENDED_AT] = found, thread.place
            threads = [
                thread
                for thread in threads
                if thread.outcome != kernels.EXHAUSTED and thread.place < shared[kernels.ENDED_AT]
            ]
        return ending

    def _round(self, threads: list[_Thread], plan: kernels.Plan) -> None:
        """Let the threads walk until it is time to report, or until one needs Python."""
        is_over, deadline = threading.Event(), time.monotonic() + _SECONDS_FOR_A_ROUND

        def work(thread: _Thread) -> None:
            while True:
                thread.outcome = kernels.walk(thread.walker, plan, thread.lane.buffers)
                if thread.outcome not in (kernels.PAUSED, kernels.EXHAUSTED):
                    is_over.set()
                if thread.outcome or is_over.is_set() or time.monotonic() > deadline:
                    return

        self.session.workers.map(work, threads)

    def _heed(self, thread: _Thread) -> Path | Exception:
        """Deal with a thread's stop. An error in the rules counts only if nothing precedes it."""
        if thread.outcome == kernels.AT_GOAL:
            return self.session.layout.decode_keys(thread.walker.path[: thread.depth + 1])
        if thread.outcome == kernels.INEXACT:
            raise NotCompilable(INEXACT_NOTE)
        if thread.outcome == kernels.STOPPED:
            try:
                self.session.resolve(thread.lane)
            except Exception as error:
                if isinstance(error, BrushfireError) and type(error) is not InvalidInput:
                    raise
                return error
        return None

    def _plan(self, bound: Bound, split: int, shared: Any) -> kernels.Plan:
        session, space, layout = self.session, self.session.space, self.session.layout
        words = layout.key_words + kernels.ENTRY_WORDS
        entries = min(max(1 << (4 * space.expanded).bit_length(), _LEAST_ENTRIES), _MOST_ENTRIES)
        if layout is not self._layout or entries >= 4 * len(self._table):
            while entries > _LEAST_ENTRIES and 32 * words * entries > session.budget.room():
                entries //= 2
            if layout is not self._layout or entries > len(self._table):
                self._table, self._layout = np.zeros((entries, words), np.uint64), layout
        return kernels.Plan(
            bound,
            FIRST_EXTRA if space.problem.heuristic else 0,
            -1 if space.max_moves > sys.maxsize else int(space.max_moves),
            float_ceiling(space.max_cost),
            split,
            self._first_task,
            layout.key_words,
            self._table,
            np.uint64(65 - len(self._table).bit_length()),
            shared,
        )

    def _bound(self, high: float, low: float) -> Bound | None:
        is_beyond = high == math.inf or high > rank_ceiling(self.session.space.max_cost)
        return None if is_beyond else (high, low)
