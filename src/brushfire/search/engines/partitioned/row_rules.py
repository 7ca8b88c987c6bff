"""The rules as functions on slices of a layer, for any thread or machine.

They take and give only rows. A user's objects never travel back from a worker.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.limits import Budget
from brushfire.search.engines.expander import Expander, Lane, Outgrown
from brushfire.search.engines.memory import promise_kernels as kernels
from brushfire.search.engines.memory.table import KeySet, places_for
from brushfire.search.engines.partitioned.buckets import MemoryPiece, Pulse, grouped
from brushfire.search.engines.partitioned.merges import Watch
from brushfire.search.engines.rule_calls import GOAL
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem, State
from brushfire.search.promises.reversals import Reversals, next_tried
from brushfire.search.rules import status
from brushfire.search.space import Space
from brushfire.search.states import Layout, Words

if TYPE_CHECKING:
    from brushfire.search.rules import Source

_STATES_AT_ONCE, _WORDS_AT_ONCE = 1 << 15, 1 << 17
_SAMPLE_STATES = 32
_STATES_FOR_A_LANE = 1 << 16  # then it is let go, as its memos grow
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Setback(Exception):
    """The work must begin again, once the search has changed its layout or its code."""


class Misfit(Setback):
    """The successors of some rows, the only argument, need a wider layout."""


class NewFault(Setback):
    """The code stopped with a status, the only argument, which other code might avoid."""


@dataclass(frozen=True, eq=False)
class RowRules:
    """The rules: as `source` if they compile, and from `problem()` wherever Python must run them.

    `root` is the key of a start. `faults` are the statuses for which Python is known to be needed.
    With `earlier`, rows are moved from that layout to this one, in place of being expanded.
    """

    layout: Layout
    root: NDArray[np.uint64]
    source: "Source | None"
    problem: Callable[[], Problem]
    has_goal: bool
    faults: frozenset[int] = frozenset()
    earlier: Layout | None = None
    _kept: dict[int, "_Kept"] = field(default_factory=dict, init=False, repr=False)

    @property
    def unwatched(self) -> Watch:
        """What sifting needs where no merged pairs are wanted."""
        return Watch(self.root, len(self.root))

    def candidates(
        self,
        chunks: Iterable[Words],
        bits: int,
        room: NDArray[np.uint64],
        pulse: Pulse,
        *,
        lasting: bool = False,
    ) -> Iterator[MemoryPiece]:
        """Yield the successors of rows in pieces. Unless `lasting`, each overwrites the last."""
        layout = self.layout
        size = len(room) // (2 * layout.width)
        pool, out = room[: 2 * size * layout.width].reshape(2, size, layout.width)

        def piece(rows: Words) -> MemoryPiece:
            return grouped(rows, layout.key_words, bits, np.empty_like(rows) if lasting else out)

        if earlier := self.earlier:
            step = max(_WORDS_AT_ONCE // layout.width, 1)
            parts = (rows[at : at + step] for rows in chunks for at in range(0, len(rows), step))
            batches = (layout.recoded(rows, earlier) for rows in parts)
        else:
            batches = (successors for _, successors, _ in self._expanded(chunks, pulse))
        held = 0
        for batch in batches:
            pulse()
            while len(batch) > size - held:
                pool[held:], batch, held = batch[: size - held], batch[size - held :], 0
                yield piece(pool)
            pool[held : held + len(batch)] = batch
            held += len(batch)
        yield piece(pool[:held])

    def some_move_counts(self, chunks: Iterable[Words], pulse: Pulse) -> list[int]:
        """Return how many moves each of a few rows has."""
        sample = (rows[:: len(rows) // _SAMPLE_STATES + 1].copy() for rows in islice(chunks, 1))
        return [
            count
            for _, _, ends in self._expanded(sample, pulse)
            for count in np.diff(ends, prepend=0).tolist()
        ]

    def least(self, chunks: Iterable[Words], pulse: Pulse) -> list[Words]:
        """Return the part of `Exploration.farthest` that may lie in some rows, if there are any."""
        rows = self.layout.least_rows((rows for rows in chunks if len(rows)), pulse)
        return [rows] if len(rows) else []

    def least_goals(self, chunks: Iterable[Words], pulse: Pulse) -> list[Words]:
        """Return the `least` of the rows that are goals."""
        expander = _Expander(self, pulse)
        return self.least((rows[list(expander.passing(GOAL, rows))] for rows in chunks), pulse)

    def least_parents(self, chunks: Iterable[Words], pulse: Pulse, child: Words) -> list[Words]:
        """Return the `least` of the rows that have a move to the one row of `child`."""
        target = KeySet(child[0, : self.layout.key_words], places_for(1 << 10))
        parents = (
            rows[np.unique(np.searchsorted(ends, target.present(out), side="right"))]
            for rows, out, ends in self._expanded(chunks, pulse)
        )
        return self.least(parents, pulse)

    def try_reversals(self, chunks: Iterable[Words], pulse: Pulse, first: int) -> list[None]:
        """Raise unless a sample of moves can be undone. The rows are numbered from `first` on."""
        expander, number = _Expander(self, pulse), first
        lanes = expander.spare_lanes if self.source else ()
        for rows in chunks:
            while (number := next_tried(number)) < first + len(rows):
                pulse()
                if lanes:
                    number, is_doubtful = kernels.try_reversals(
                        rows,
                        first,
                        number,
                        self.layout.key_words,
                        *(each.buffers for each in lanes),
                    )
                    if not is_doubtful:
                        continue
                (state,) = self.layout.decode(rows[number - first][None])
                Reversals(expander.space).try_moves(state, number)
                number += 1
            first += len(rows)
        return []

    def checksums(self, chunks: Iterable[Words], pulse: Pulse) -> list[int]:
        """Return numbers whose sum, modulo 2**64, depends on the rows' keys but not their order."""
        sums = []
        for rows in chunks:
            pulse()
            mixed = np.ones(len(rows), np.uint64)
            for word in (*rows.T[: self.layout.key_words], _MIXER):
                mixed = (mixed ^ word) * _MIXER
                mixed ^= mixed >> np.uint64(32)
            sums.append(int(mixed.sum()))
        return sums

    def move_checksums(self, chunks: Iterable[Words], pulse: Pulse) -> list[int]:
        """Return the `checksums` of some rows' successors."""
        return self.checksums((out for _, out, _ in self._expanded(chunks, pulse)), pulse)

    def _expanded(
        self, chunks: Iterable[Words], pulse: Pulse
    ) -> Iterator[tuple[Words, Words, NDArray[np.int64]]]:
        kept = self._kept.pop(threading.get_ident(), None)
        if kept is None or kept.expander.pulse != pulse:
            expander = _Expander(self, pulse)
            lane = expander.lane(_WORDS_AT_ONCE // self.layout.width, _STATES_AT_ONCE)
            kept = _Kept(expander, lane, 0)
        expander, lane, count = kept
        for rows in chunks:
            count += len(rows)
            yield from expander.successors(rows, lane)
        if count < _STATES_FOR_A_LANE:
            self._kept[threading.get_ident()] = _Kept(expander, lane, count)


class _Kept(NamedTuple):
    """A thread's lane, which has expanded so many `states`. It spares small layers a cold memo."""

    expander: "_Expander"
    lane: Lane
    states: int


class _Expander(Expander):
    """Has no compiler at hand, so it reports whatever would need one."""

    def __init__(self, rules: RowRules, pulse: Pulse) -> None:
        problem = rules.problem  # the rules keep expanders, so these must not keep them
        super().__init__(
            rules.layout,
            rules.source.load() if rules.source else None,
            Needs(goal=rules.has_goal),
            lambda: Space(problem(), Budget(progress=lambda _: pulse())),
            pulse,
        )
        self._faults = rules.faults

    def in_python(self, states: Sequence[State]) -> tuple[Words, NDArray[np.int64]]:
        try:
            return super().in_python(states)
        except Outgrown:
            raise Misfit(self.encode(states)) from None

    def learn(self, stop: int, state: State) -> None:
        if stop >= status.FIRST_FAULT and stop not in self._faults:
            raise NewFault(stop)
