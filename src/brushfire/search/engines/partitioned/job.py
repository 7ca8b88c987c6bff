"""The work on slices of a layer, in a form that any thread or machine can be given."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.limits import Budget
from brushfire.search.compiler import Source
from brushfire.search.engines.contract import Needs
from brushfire.search.engines.expander import Expander
from brushfire.search.engines.memory.table import KeySet, places_for
from brushfire.search.engines.partitioned.buckets import Held, Pulse, grouped
from brushfire.search.engines.rule_calls import GOAL
from brushfire.search.problem import Problem, State
from brushfire.search.space import Space
from brushfire.search.states import Layout, Words

_STATES_AT_ONCE, _MOVES_AT_ONCE = 1 << 15, 1 << 17
_SAMPLE_STATES = 32


@dataclass(frozen=True)
class Job:
    """The rules: as `source` if they compile, and from `problem()` wherever Python must run them.

    With `earlier`, the job moves rows from that layout to its own, in place of expanding them.
    """

    layout: Layout
    root: NDArray[np.uint64]
    source: Source | None
    needs: Needs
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
        layout, expander = self.layout, self._expander(pulse)
        size = len(room) // (2 * layout.width)
        pool, out = room[: 2 * size * layout.width].reshape(2, size, layout.width)

        def piece(rows: Words) -> Held:
            return grouped(rows, layout.key_words, bits, np.empty_like(rows) if lasting else out)

        held, lane = 0, expander.lane(_MOVES_AT_ONCE, _STATES_AT_ONCE)
        for rows in chunks:
            if self.earlier:
                batches: Iterable[Words] = [layout.recoded(rows, self.earlier)]
            else:
                batches = (successors for _, successors, _ in expander.successors(rows, lane))
            for batch in batches:
                while len(batch) > size - held:
                    pool[held:], batch, held = batch[: size - held], batch[size - held :], 0
                    yield piece(pool)
                pool[held : held + len(batch)] = batch
                held += len(batch)
        yield piece(pool[:held])

    def some_move_counts(self, chunks: Iterable[Words], pulse: Pulse) -> list[int]:
        """Return how many moves each of a few rows has."""
        expander = self._expander(pulse)
        return [
            count
            for rows in islice(chunks, 1)
            for _, _, ends in expander.successors(rows[:: len(rows) // _SAMPLE_STATES + 1].copy())
            for count in np.diff(ends, prepend=0).tolist()
        ]

    def least_states(self, chunks: Iterable[Words], pulse: Pulse) -> list[State]:
        """Return the part of `Exploration.farthest` that may lie in some rows."""
        return self.layout.least_states(chunks, pulse)

    def least_goal(self, chunks: Iterable[Words], pulse: Pulse) -> list[Any]:
        """Return the least key of a goal among some rows, if there is one."""
        expander = self._expander(pulse)
        return self._least_key(rows[list(expander.passing(GOAL, rows))] for rows in chunks)

    def least_parent(self, child: Hashable, chunks: Iterable[Words], pulse: Pulse) -> list[Any]:
        """Return the least key among some rows that has a move to `child`, if there is one."""
        expander, target = (
            self._expander(pulse),
            KeySet(self.layout.encode_keys([child])[0], places_for(1 << 10)),
        )
        return self._least_key(
            parents[np.searchsorted(ends, target.present(out), side="right")]
            for rows in chunks
            for parents, out, ends in expander.successors(rows)
        )

    def _least_key(self, batches: Iterable[Words]) -> list[Any]:
        return heapq.nsmallest(
            1, (key for rows in batches if len(rows) for key in self.layout.decode_keys(rows))
        )

    def _expander(self, pulse: Pulse) -> Expander:
        code = self.source.load() if self.source else None
        return Expander(
            self.layout, code, self.needs, lambda: Space(self.problem(), Budget()), pulse
        )
