"""The frontier method on arrays. The rules stay in `mates`, and reach the kernels as tables."""

from collections.abc import Generator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.threads import Workers
from brushfire.search.counting import kernels
from brushfire.search.counting.mates import WORD_BITS, Plan, Step
from brushfire.search.counting.network import Job, paced

Words = NDArray[np.int64]

_BATCH_WORDS = 1 << 21
_STATES_AN_EFFORT = 10
_EFFORT_A_PAIR = 20
_LEAST_SHARD = 1 << 15
# Every shard's thread reads every state, so more threads than this gain little.
_MOST_SHARDS = 8
_SPARE_ROOM = 1.1


def finish_natively(
    plan: Plan, first_step: int, states: dict[int, int], job: Job
) -> Generator[int, None, dict[int, int]]:
    """Take `states` through the rest of the plan, and return those that are left."""
    words = plan.shifts[-1] // WORD_BITS + 1
    limbs = max(states.values(), default=0).bit_length() // kernels.LIMB_BITS + 1
    rows = [
        _split(state, WORD_BITS, words) + _split(count, kernels.LIMB_BITS, limbs)
        for state, count in paced(states.items(), job.budget)
    ]
    layer = [np.array(rows, np.int64).reshape(-1, words + limbs)]
    with Workers(min(job.threads, _MOST_SHARDS)) as workers:
        for step in plan.steps[first_step:]:
            layer = yield from _advance(_Rule(plan, step, words), layer, job, workers)
    return {
        _join(row[:words], WORD_BITS): _join(row[words:], kernels.LIMB_BITS)
        for shard in layer
        for row in shard.tolist()
    }


class _Rule:
    """One step, as the tables that `kernels` describes."""

    def __init__(self, plan: Plan, step: Step, words: int) -> None:
        self.plan, self.step, self.words = plan, step, words
        first, second = plan.shifts[step.first.slot], plan.shifts[step.second.slot]
        self.pair = (*divmod(first, WORD_BITS), *divmod(second, WORD_BITS), plan.code_mask)
        self.scalars = (plan.moves_mask, plan.limit, step.gain, plan.tally_mask)
        masks = [_split(mask, WORD_BITS, words) for mask in (plan.ends_mask, plan.done)]
        self.masks = np.array(masks, np.int64)
        self.kinds = np.zeros(((plan.code_mask + 1) ** 2, 2), np.int8)
        self.flips = np.empty((len(self.kinds), 2, words), np.int64)

    def learn(self, pair: int) -> int:
        """Fill in the entry for a pair of codes, and return how many children it can have."""
        skip, take, close = self.plan.outcome(self.step, *divmod(pair, self.plan.code_mask + 1))
        choices = [(0, kernels.SKIP, skip), (1, kernels.TAKE, take), (1, kernels.CLOSE, close)]
        children = 0
        for branch, kind, flips in choices:
            if flips is not None:
                self.kinds[pair, branch] = kind
                self.flips[pair, branch] = _split(flips, WORD_BITS, self.words)
                children += 1
        return children


class _Shard:
    """The states of a layer whose hashes fall to one thread."""

    def __init__(self, number: int, shards: int, room: int, columns: int) -> None:
        self.share = (number, shards)
        self.rows = np.empty((room, columns), np.int64)
        self.index = np.zeros(_index_size(room), np.uint32)
        self.size = 0

    def absorb(self, rule: _Rule, parents: Words) -> None:
        """Add this shard's share of the children. Afterwards `size` may be a kernel's complaint."""
        tables = (rule.kinds, rule.flips, rule.masks)
        with np.errstate(over="ignore"):  # hashes wrap, which NumPy reports if compilation is off
            self.size = kernels.merge_children(
                parents,
                rule.pair,
                rule.scalars,
                tables,
                self.share,
                self.index,
                np.empty((kernels.CHILDREN, rule.words), np.int64),
                self.rows,
                self.size,
            )


def _advance(
    rule: _Rule, layer: list[Words], job: Job, workers: Workers
) -> Generator[int, None, list[Words]]:
    """Return the layer after one more edge."""
    columns = layer[0].shape[1]
    length = max(_BATCH_WORDS // columns, 1)
    batches = [rows[at : at + length] for rows in layer for at in range(0, len(rows), length)]
    census = np.zeros(len(rule.kinds), np.int64)
    for batch in batches:
        job.budget.check()
        kernels.count_pairs(batch, rule.pair, census)
    pairs = np.flatnonzero(census).tolist()
    children = sum(rule.learn(pair) * int(census[pair]) for pair in pairs)
    yield (1 + len(pairs)) * _EFFORT_A_PAIR

    count = max(min(workers.count, children // _LEAST_SHARD), 1)
    while True:  # again, in the rare step where a count outgrows its limbs or a shard its room
        room = children if count == 1 else int(children / count * _SPARE_ROOM)
        needed = count * (room * columns * 8 + _index_size(room) * 4)
        job.budget.reserve(needed if room < kernels.MOST_ROWS else job.budget.memory + 1)
        shards = [_Shard(number, count, room, columns) for number in range(count)]
        for batch in batches:
            workers.map(partial(_Shard.absorb, rule=rule, parents=batch), shards)
            yield len(batch) // _STATES_AN_EFFORT
            if any(shard.size < 0 for shard in shards):
                break
        else:
            return [shard.rows[: shard.size] for shard in shards]
        if any(shard.size == kernels.NO_ROOM for shard in shards):
            count = 1
        else:
            columns += 1
        del shards


def _index_size(room: int) -> int:
    return 1 << (room + room // 2).bit_length()


def _split(number: int, bits: int, count: int) -> list[int]:
    return [number >> (bits * place) & ((1 << bits) - 1) for place in range(count)]


def _join(parts: list[int], bits: int) -> int:
    return sum(part << (bits * place) for place, part in enumerate(parts))
