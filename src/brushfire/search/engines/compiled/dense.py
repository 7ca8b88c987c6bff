"""Exploring with two bits for every state that could exist, where states can be numbered."""

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from brushfire.search.compiler import ir
from brushfire.search.engines.compiled import dense_kernels as kernels
from brushfire.search.engines.compiled import expander as native
from brushfire.search.engines.compiled.codecs import (
    MixedRadix,
    Packing,
    Slots,
    Words,
    hull,
    spans_of,
    stretched,
)
from brushfire.search.engines.compiled.coding import CHUNK, slots_of
from brushfire.search.engines.compiled.dense_kernels import BLOCK, BLOCK_WORDS, Blocks
from brushfire.search.engines.compiled.expander import Lane, Layout
from brushfire.search.engines.compiled.program import Program
from brushfire.search.engines.compiled.samples import shuffles_of
from brushfire.search.problem import State

# A hashed state takes about 100 times the memory of a rank. A search that has come within a few
# times of that point is likely to pass it, and loses little by starting again.
_RANKS_FOR_EACH_STATE = 512
_LEAST_STATES, _LEAST_WIDTH = 4096, 64
_BATCH_STATES, _BATCH_MOVES = 384, 8192
_RANKED_AT_ONCE = 256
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

    def rank(self, rows: Words) -> int:
        """Return the rank of the first row."""
        words = rows[0].copy()
        if self.size:
            kernels.rank_orders(words, self.size, self.batch(0).scratch)
        return int(words[0])

    def rows(self, ranks: NDArray[np.uint64]) -> Words:
        """Return the rows of some ranks."""
        words = ranks.copy()
        if self.size:
            kernels.unrank_orders(ranks, self.size, words, self.batch(0).scratch)
        return words[:, None]


class Chooser:
    """Proposes rankings that fit all the states met so far, and learns from those that do not."""

    def __init__(self, program: Program) -> None:
        self.program = program
        slots = slots_of(program.rules.state_form, program.sampled)
        self._spans, self._orders = spans_of(slots), Packing.of_orders(slots)
        self._proved_states = 0

    @cached_property
    def shuffles(self) -> set[tuple[int, ...]] | None:
        """The moves as orders of the slots, where they are no more than that."""
        return shuffles_of(self.program.space, self.program.rules)

    def ranking(self, state_count: int, depth: int) -> Ranking | None:
        """Return a ranking if one has become worth its memory."""
        if self.program.layout.key or state_count < max(_LEAST_STATES, _LEAST_WIDTH * depth):
            return None
        most = _RANKS_FOR_EACH_STATE * max(state_count, self._proved_states)
        choice = next((each for each in self._choices() if each.count <= most), None)
        return choice if choice and choice.count // 3 < self.program.budget.room() else None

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

    def learn(self, ranking: Ranking, misfits: Slots, state_count: int) -> None:
        """Take in states of which some did not fit."""
        self._orders, self._proved_states = None, state_count
        pairs = zip(
            self._spans if ranking.size else ranking.codec.spans, spans_of(misfits), strict=True
        )
        self._spans = [stretched(span, need, 2) for span, need in pairs]


class Misfit(Exception):
    """A state has successors that the ranking does not cover."""

    def __init__(self, successors: Slots) -> None:
        self.successors = successors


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
        self.program = program = chooser.program
        self.ranking, self.coding = ranking, replace(program.coding, layout=Layout(ranking.codec))
        self.sizes, self.count = [1], 1
        self._chooser = chooser
        is_new = self.coding != program.coding
        self._expander = program.compiled_for(self.coding) if is_new else program.expander
        self._workers = [
            _Worker(self._lane(_BATCH_MOVES), ranking.batch(_BATCH_STATES))
            for _ in range(program.workers.count)
        ]
        blocks = ranking.count // BLOCK + 1
        planes = np.zeros((blocks * BLOCK_WORDS, 2), np.uint64)
        self._bits = kernels.Bits(planes, np.zeros(blocks, np.uint8))
        last, rest = divmod(ranking.count, 64)  # ranks past the end count as old
        planes[last:, kernels.SEEN] = (1 << 64) - 1
        planes[last, kernels.SEEN] = (1 << 64) - (1 << rest)
        start = ranking.rank(
            self.coding.encode([program.space.problem.start], program.space.key_of)
        )
        planes[start // 64] |= np.uint64(1 << start % 64)
        self._active = np.array([start // BLOCK], np.int64)

    def _lane(self, moves: int) -> Lane:
        return self._expander.lane(moves, _BATCH_STATES)

    def explore(self) -> tuple[list[int], list[State]]:
        """Return the sizes of all layers and a sample of the last, or raise `Misfit`."""
        touched = self._bits.touched
        while True:
            before = self.count
            inwards = self.ranking.count - before < self.sizes[-1] and self._is_symmetric
            self._spread(np.arange(len(touched)) if inwards else self._active, inwards)
            if self.count == before:
                return self.sizes, self.coding.least_states(
                    self._layer(), self.program.budget.check
                )
            following = np.flatnonzero(touched)
            touched[self._active] = 1
            changed = np.flatnonzero(touched)
            touched[changed] = 0
            parts = np.array_split(changed, len(changed) // 4096 + 1)
            self.program.workers.map(lambda part: kernels.age(self._bits.planes, part), parts)
            self._active = following
            self.sizes.append(self.count - before)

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
                    worker.lane,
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
            counts, unfinished = zip(*self.program.workers.map(work, workers), strict=True)
            self.count += sum(counts)
            self.program.budget.reach(self.sizes, self.count)
            is_unfinished = any(unfinished)
            for worker in workers:
                if worker.is_stopped:
                    self._settle(worker)

    def _settle(self, worker: _Worker) -> None:
        program, status = self.program, int(worker.lane.job[native.STATUS])
        if status == ir.FULL:
            program.budget.reserve(4 * worker.lane.out.nbytes)
            worker.lane, worker.is_stopped = self._lane(4 * len(worker.lane.out)), False
            return
        state = self.coding.decode(self.ranking.rows(np.array([worker.start], np.uint64)))[0]
        successors = program.space.successors(state)[0]
        if status == ir.MISFIT and successors:
            raise Misfit(slots_of(program.rules.state_form, successors))
        program.give_up(status, state)

    def _layer(self) -> Iterator[Words]:
        batch, start = self.ranking.batch(CHUNK), 0
        while count := kernels.gather(self._bits.planes, self._active, start, False, batch):
            yield self.ranking.rows(batch.ranks[:count])
            start = int(batch.ranks[count - 1]) + 1
