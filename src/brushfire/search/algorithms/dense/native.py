"""The choice of a way to number states, and the search over those numbers."""

import math
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from brushfire.search.algorithms.dense import kernels
from brushfire.search.algorithms.dense.kernels import BLOCK, BLOCK_WORDS, Blocks
from brushfire.search.engines.expander import Expander, Lane, Outgrown
from brushfire.search.engines.memory.session import Session
from brushfire.search.problem import State
from brushfire.search.states import MixedRadix, Packing, Slots, Words
from brushfire.search.states.codecs import hull, spans_of, stretched

# A hashed state takes about 100 times the memory of a rank. A search that has come within a few
# times of that point is likely to pass it, and loses little by starting again.
_RANKS_FOR_EACH_STATE = 512
_LEAST_STATES, _LEAST_WIDTH = 4096, 64
_STATES_FOR_A_COMPILE, _STATES_IF_DOUBLING, _BYTES_FOR_A_HASHED_STATE = 1 << 20, 1 << 16, 256
_BATCH_STATES, _BATCH_MOVES = 384, 8192
_RANKED_AT_ONCE = 256
_GATHERED_AT_ONCE = 1 << 16
_WORK_FOR_A_CALL, _WORK_FOR_A_ROUND = 1 << 21, 1 << 26
_SHARED_WIDTH = 1 << 13
_MOST_BLOCKS_FOR_A_TASK = 128


@dataclass(frozen=True)
class Ranking:
    """Numbers states from 0 to `count - 1`.

    The codec's one word is the rank itself, or else an order of `size` values for kernels to rank.
    """

    codec: Packing | MixedRadix
    count: int
    size: int = 0

    def batch(self, states: int) -> kernels.Batch:
        """Make room for so many ranks and their words."""
        ranks = np.empty(states, np.uint64)
        words = np.empty_like(ranks) if self.size else ranks
        return kernels.Batch(ranks, words, self.size, np.empty((2, _RANKED_AT_ONCE), np.uint64))

    def covers(self, slots: Slots) -> bool:
        """Tell whether all of some states have a rank."""
        if self.size:
            return Packing.of_orders(slots) == self.codec
        pairs = zip(self.codec.spans, spans_of(slots), strict=True)
        return all(low <= least and most <= high for (low, high), (least, most) in pairs)

    def ranks(self, rows: Words) -> NDArray[np.uint64]:
        """Return the ranks of some rows."""
        words = rows[:, 0].copy()
        if self.size:
            kernels.rank_orders(words, self.size, self.batch(0).scratch)
        return words

    def rows(self, ranks: NDArray[np.uint64]) -> Words:
        """Return the rows of some ranks."""
        words = ranks.copy()
        if self.size:
            kernels.unrank_orders(ranks, self.size, words, self.batch(0).scratch)
        return words[:, None]


class Chooser:
    """Proposes rankings that fit all the states met so far, and learns from those that do not."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._met = list(session.program.sampled)
        self._proved_states = 0
        self._layout: object = None

    @cached_property
    def shuffles(self) -> set[tuple[int, ...]] | None:
        """The moves as orders of the slots, where they are no more than that."""
        return self.session.program.shuffles()

    def ranking(self, state_count: int, depth: int) -> Ranking | None:
        """Return a ranking if one has become worth its memory."""
        layout = self.session.layout  # a dense layer has no order: integers give `farthest` one
        if not layout.is_flat or state_count < max(_LEAST_STATES, _LEAST_WIDTH * depth):
            return None
        if layout is not self._layout:
            self._layout, slots = layout, layout.slots(self._met)
            self._spans, self._orders = spans_of(slots), Packing.of_orders(slots)
        known = max(state_count, self._proved_states)
        is_safe = self._orders or self.shuffles is not None
        if not (is_safe or self._repays_spans(known, depth)):
            return None
        most = _RANKS_FOR_EACH_STATE * known
        choice = next((each for each in self._choices() if each.count <= most), None)
        return choice if choice and choice.count // 3 < self.session.budget.room() else None

    def _repays_spans(self, count: int, depth: int) -> bool:
        """Spans can be outgrown, and each ranking is compiled anew. So hashing gets as long first.

        A search that doubles with each layer will come so far, and need not wait.
        """
        if count >= min(max(1 << depth, _STATES_IF_DOUBLING), _STATES_FOR_A_COMPILE):
            return True
        return count * _BYTES_FOR_A_HASHED_STATE >= self.session.budget.memory

    def _choices(self) -> Iterator[Ranking]:
        size = len(self._spans)
        if self._orders:
            yield Ranking(self._orders, math.factorial(size), size)
            return
        # Slots often have one span, which those that have hardly moved yet do not show. Shuffles
        # need it, as they are applied to ranks that may not be reachable.
        alike = MixedRadix([hull(self._spans)] * size)
        yield Ranking(alike, alike.count)
        if self.shuffles is None:
            apart = MixedRadix(self._spans)
            yield Ranking(apart, apart.count)

    def learn(self, ranking: Ranking, states: list[State], state_count: int) -> None:
        """Take in states of which some did not fit."""
        self._met += states
        if not self.session.layout.is_flat:
            return
        misfits = self.session.layout.slots(states)
        self._orders, self._proved_states = None, state_count
        if self.session.layout is not self._layout:
            return
        pairs = zip(
            self._spans if ranking.size else ranking.codec.spans, spans_of(misfits), strict=True
        )
        self._spans = [stretched(span, need, 2) for span, need in pairs]


class _Ranked(Expander):
    """The session's rules on ranks. A state that has no rank is `Outgrown`."""

    def __init__(self, session: Session, ranking: Ranking) -> None:
        self._session, self._ranking, self._base = session, ranking, session.layout
        layout = session.layout.with_codec(ranking.codec)
        code = session.code if layout == session.layout else session.program.code_for(layout)
        super().__init__(layout, code, session.needs, lambda: session.space, session.pulse)

    def admit(self, states: Sequence[State]) -> None:
        self._session.admit(states)
        is_alike = self._session.layout is self._base
        if not (is_alike and self._ranking.covers(self._base.slots(states))):
            raise Outgrown(list(states))

    def learn(self, stop: int, state: State) -> None:
        code = self._session.code
        self._session.learn(stop, state)
        if self._session.code is not code:
            self.code = self._session.program.code_for(self.layout)


@dataclass
class _Worker:
    """One thread's buffers, and its place in the blocks that it has taken."""

    lane: Lane
    batch: kernels.Batch
    blocks: Blocks | None = None
    start: int = 0
    is_stopped: bool = False


class Dense:
    """A search of all that the start reaches."""

    def __init__(self, chooser: Chooser, ranking: Ranking) -> None:
        self.session = session = chooser.session
        self.ranking, self._chooser = ranking, chooser
        self.count = len(session.space.starts)
        self.sizes = [self.count]
        self._expander = _Ranked(session, ranking)
        self._workers = [
            _Worker(self._expander.lane(_BATCH_MOVES, _BATCH_STATES), ranking.batch(_BATCH_STATES))
            for _ in range(session.workers.count)
        ]
        blocks = ranking.count // BLOCK + 1
        planes = np.zeros((blocks * BLOCK_WORDS, 2), np.uint64)
        self._bits = kernels.Bits(planes, np.zeros(blocks, np.uint8))
        last, rest = divmod(ranking.count, 64)  # ranks past the end count as old
        planes[last:, kernels.SEEN] = (1 << 64) - 1
        planes[last, kernels.SEEN] = (1 << 64) - (1 << rest)

    def _mark_starts(self) -> None:
        starts = self.ranking.ranks(self._expander.encode(list(self.session.space.starts.values())))
        np.bitwise_or.at(self._bits.planes, starts // 64, (np.uint64(1) << starts % 64)[:, None])
        self._active = np.flatnonzero(np.bincount((starts // BLOCK).view(np.int64)))

    def explore(self) -> tuple[list[int], list[State]]:
        """Return the sizes of all layers and a sample of the last, or raise `Outgrown`."""
        self._mark_starts()
        touched = self._bits.touched
        while len(self.sizes) <= self.session.space.max_moves:
            before = self.count
            inwards = self.ranking.count - before < self.sizes[-1] and self._is_symmetric
            self._spread(np.arange(len(touched)) if inwards else self._active, inwards)
            if self.count == before:
                break
            following = np.flatnonzero(touched)
            touched[self._active] = 1
            changed = np.flatnonzero(touched)
            touched[changed] = 0
            parts = np.array_split(changed, len(changed) // 4096 + 1)
            self.session.workers.map(lambda part: kernels.age(self._bits.planes, part), parts)
            self._active = following
            self.sizes.append(self.count - before)
        return self.sizes, self._expander.layout.least_states(self._layer(), self.session.pulse)

    @cached_property
    def _is_symmetric(self) -> bool:
        """Tell whether moves are proved to be undoable from every rank, reachable or not.

        `reversible` promises that only for real states: a cell inside a wall may have a move out.
        """
        orders = self._chooser.shuffles
        return orders is not None and all(
            tuple(np.argsort(order).tolist()) in orders for order in orders
        )

    def _spread(self, blocks: Blocks, inwards: bool) -> None:
        workers = self._workers if self.sizes[-1] >= _SHARED_WIDTH else self._workers[:1]
        size = min(len(blocks) // (4 * len(workers) - 3) + 1, _MOST_BLOCKS_FOR_A_TASK)
        tasks = iter([blocks[first : first + size] for first in range(0, len(blocks), size)])

        def work(worker: _Worker) -> tuple[int, bool]:
            fresh, left = 0, _WORK_FOR_A_ROUND
            # The first to do its share ends the round for all, so none waits for a slower one.
            while not (round_is_over.is_set() or worker.is_stopped):
                if worker.blocks is None:
                    worker.blocks, worker.start = next(tasks, None), 0
                    if worker.blocks is None:
                        return fresh, False
                worker.start, marked, spent = kernels.spread(
                    self._bits,
                    worker.lane.buffers,
                    worker.batch,
                    worker.blocks,
                    worker.start,
                    inwards,
                    _WORK_FOR_A_CALL,
                )
                fresh, left = fresh + marked, left - spent - BLOCK_WORDS * size
                worker.is_stopped = spent < 0
                if left <= 0:
                    round_is_over.set()
                worker.blocks = None if worker.start < 0 else worker.blocks
            return fresh, True

        is_unfinished, round_is_over = True, threading.Event()
        while is_unfinished:
            round_is_over.clear()
            counts, unfinished = zip(*self.session.workers.map(work, workers), strict=True)
            self.count += sum(counts)
            self.session.budget.reach(self.sizes, self.count)
            is_unfinished = any(unfinished)
            for worker in workers:
                if worker.is_stopped:
                    self._expander.resolve(worker.lane)
                    worker.is_stopped = False

    def _layer(self) -> Iterator[Words]:
        batch, start = self.ranking.batch(_GATHERED_AT_ONCE), 0
        while count := kernels.gather(self._bits.planes, self._active, start, False, batch):
            yield self.ranking.rows(batch.ranks[:count])
            start = int(batch.ranks[count - 1]) + 1


def explore(chooser: Chooser, state_count: int, depth: int) -> tuple[list[int], list[State]] | None:
    """Explore densely, if that has become worth it for a search that has come so far."""
    while ranking := chooser.ranking(state_count, depth):
        search = Dense(chooser, ranking)
        try:
            return search.explore()
        except Outgrown as outgrown:
            chooser.learn(ranking, outgrown.args[0], search.count)
        del search
    return None
