"""The work on slices of a layer, in a form that any thread or machine can be given."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.limits import Budget
from brushfire.search.compiler import ir
from brushfire.search.engines.compiled import expander as native
from brushfire.search.engines.compiled.codecs import Words
from brushfire.search.engines.compiled.coding import Coding, recoded
from brushfire.search.engines.compiled.expander import Expander, Layout, Source
from brushfire.search.engines.compiled.table import KeySet, places_for
from brushfire.search.engines.partitioned.buckets import Held, Pulse, grouped
from brushfire.search.problem import Problem, State
from brushfire.search.space import Space

_STATES_AT_ONCE, _MOVES_AT_ONCE = 1 << 15, 1 << 17
_PYTHON_STATES_AT_ONCE = 64
_SAMPLE_STATES = 32


class Outgrown(Exception):
    """Some states, the only argument, need a wider packing."""


@dataclass(frozen=True)
class Job:
    """The rules: as `source` if they compile, and from `problem()` wherever Python must run them.

    With `earlier`, the job moves rows from that layout to its own, in place of expanding them.
    """

    coding: Coding
    root: NDArray[np.uint64]
    source: Source | None
    problem: Callable[[], Problem]
    earlier: Layout | None = None

    def candidates(
        self,
        chunks: Iterable[Words],
        bits: int,
        room: NDArray[np.uint64],
        pulse: Pulse,
        *,
        lasting: bool = False,
    ) -> Iterator[Held]:
        """Yield the successors of rows in pieces. Unless `lasting`, each overwrites the last."""
        layout, runner = self.coding.layout, _Runner(self, pulse)
        size = len(room) // (2 * layout.width)
        pool, out = room[: 2 * size * layout.width].reshape(2, size, layout.width)

        def piece(rows: Words) -> Held:
            return grouped(rows, layout.key_words, bits, np.empty_like(rows) if lasting else out)

        held = 0
        for rows in chunks:
            if self.earlier:
                batches: Iterable[Words] = [recoded(rows, self.earlier, layout)]
            else:
                batches = (successors for _, successors, _ in runner.expand(rows))
            for batch in batches:
                while len(batch) > size - held:
                    pool[held:], batch, held = batch[: size - held], batch[size - held :], 0
                    yield piece(pool)
                pool[held : held + len(batch)] = batch
                held += len(batch)
        yield piece(pool[:held])

    def some_move_counts(self, chunks: Iterable[Words], pulse: Pulse) -> list[int]:
        """Return how many moves each of a few rows has."""
        runner = _Runner(self, pulse)
        return [
            count
            for rows in islice(chunks, 1)
            for _, _, ends in runner.expand(rows[:: len(rows) // _SAMPLE_STATES + 1].copy())
            for count in np.diff(ends, prepend=0).tolist()
        ]

    def least_states(self, chunks: Iterable[Words], pulse: Pulse) -> list[State]:
        """Return the part of `Exploration.farthest` that may lie in some rows."""
        return self.coding.least_states(chunks, pulse)

    def least_goal(self, chunks: Iterable[Words], pulse: Pulse) -> list[Any]:
        """Return the least key of a goal among some rows, if there is one."""
        runner = _Runner(self, pulse)
        return self._least_key(found for rows in chunks for found in runner.goals(rows))

    def least_parent(self, child: Hashable, chunks: Iterable[Words], pulse: Pulse) -> list[Any]:
        """Return the least key among some rows that has a move to `child`, if there is one."""
        runner, target = (
            _Runner(self, pulse),
            KeySet(self.coding.encode_keys([child])[0], places_for(1 << 10)),
        )
        return self._least_key(
            parents[np.searchsorted(ends, target.present(out), side="right")]
            for rows in chunks
            for parents, out, ends in runner.expand(rows)
        )

    def _least_key(self, batches: Iterable[Words]) -> list[Any]:
        return heapq.nsmallest(
            1, (key for rows in batches if len(rows) for key in self.coding.decode_keys(rows))
        )


class _Runner:
    """Runs the rules natively, and in Python for any state that the native code hands back."""

    def __init__(self, job: Job, pulse: Pulse) -> None:
        self.job, self.pulse = job, pulse
        self._expander = Expander(job.source, job.coding.layout) if job.source else None
        moves = _MOVES_AT_ONCE // job.coding.layout.width
        self._lane = self._expander and self._expander.lane(moves, _STATES_AT_ONCE)

    @cached_property
    def _space(self) -> Space:
        return Space(self.job.problem(), Budget(progress=lambda _: self.pulse()))

    def expand(self, rows: Words) -> Iterator[tuple[Words, Words, NDArray[np.int64]]]:
        """Yield some rows, their successors, and the number of successors after each row."""
        while len(rows):
            self.pulse()
            if self._lane and (done := native.run(self._lane, native.EXPAND, rows)):
                yield rows[:done], native.made(self._lane, done), self._lane.ends[:done]
            elif self._expander and self._lane and self._lane.job[native.STATUS] == ir.FULL:
                self._lane = self._expander.lane(4 * len(self._lane.out), _STATES_AT_ONCE)
            else:
                done = 1 if self._lane else _PYTHON_STATES_AT_ONCE
                yield rows[:done], *self._expand_in_python(rows[:done])
            rows = rows[done:]

    def _expand_in_python(self, rows: Words) -> tuple[Words, NDArray[np.int64]]:
        coding, space = self.job.coding, self._space
        found = [space.successors(state)[0] for state in coding.decode(rows)]
        states = [after for successors in found for after in successors]
        if coding.widened(states, space.key_of) is not coding:
            raise Outgrown(states)
        return coding.encode(states, space.key_of), np.cumsum([len(each) for each in found])

    def goals(self, rows: Words) -> Iterator[Words]:
        """Yield the rows that are goals."""
        while len(rows):
            self.pulse()
            if self._lane:
                rows = rows[native.run(self._lane, native.FIND_GOAL, rows) :]
                if self._lane.job[native.STATUS] == ir.DONE:
                    continue
            count = 1 if self._lane else _PYTHON_STATES_AT_ONCE
            some, rows = rows[:count], rows[count:]
            if self._lane and self._lane.job[native.STATUS] == native.FOUND:
                yield some
            else:
                space, states = self._space, self.job.coding.decode(some)
                yield some[[space.is_goal(state, space.key_of(state)) for state in states]]
