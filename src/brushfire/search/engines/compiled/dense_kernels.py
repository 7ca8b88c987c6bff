"""The loops of the dense search, which holds two bits for every rank.

`planes[i]` holds the `seen` and `mark` bits of 64 ranks side by side, in one cache line.
Neither bit: not met. Only `mark`: in the next layer. Both: in this layer. Only `seen`: older.
Ranks come in blocks, and only blocks that hold part of a layer are scanned.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.intrinsics import atomic_or, call_native, prefetch, trailing_zeros
from brushfire.runtime.jit import inline, kernel
from brushfire.search.engines.compiled.codecs import Words
from brushfire.search.engines.compiled.expander import EXPAND, SPENT, Lane

SEEN, MARK = 0, 1
BLOCK_WORDS = 64
BLOCK = 64 * BLOCK_WORDS
_AHEAD = 32
_ONE, _WORD_SHIFT, _IN_WORD, _BLOCK_SHIFT = (np.uint64(n) for n in (1, 6, 63, 12))

Blocks = NDArray[np.int64]


class Bits(NamedTuple):
    """The planes, and a flag for each block that holds part of the next layer."""

    planes: Words
    touched: NDArray[np.uint8]


@kernel
def gather(
    planes: Words, blocks: Blocks, start: int, unseen: bool, ranks: NDArray[np.uint64]
) -> int:
    """List ranks of this layer, or those not met, from `start` on in some rising blocks."""
    count = 0
    for block in blocks:
        for word in range(max(block * BLOCK_WORDS, start >> 6), (block + 1) * BLOCK_WORDS):
            seen, mark = planes[word, SEEN], planes[word, MARK]
            bits = ~(seen | mark) if unseen else seen & mark
            if word == start >> 6:
                bits &= ~((_ONE << np.uint64(start & 63)) - _ONE)
            while bits:
                ranks[count] = 64 * word + trailing_zeros(bits)
                bits &= bits - _ONE
                count += 1
            if count + 64 > len(ranks):
                return count
    return count


@inline
def _mark_successors(bits: Bits, out: NDArray[np.uint64], made: int) -> int:
    """Sift out what is known, without a branch. Only the rest needs an atomic write."""
    planes, touched = bits
    flat, kept, fresh = planes.reshape(-1), np.uint64(0), 0
    for at in range(made):
        prefetch(planes, np.int64(out[at + _AHEAD] >> _WORD_SHIFT) * 2)
        rank = out[at]
        word = rank >> _WORD_SHIFT << _ONE
        out[kept] = rank
        kept += ~(flat[word] | flat[word + _ONE]) >> (rank & _IN_WORD) & _ONE
    for at in range(np.int64(kept)):
        rank = out[at]
        bit = _ONE << (rank & _IN_WORD)
        fresh += atomic_or(planes, np.int64(rank >> _WORD_SHIFT) * 2 + MARK, bit) & bit == 0
        if not touched[rank >> _BLOCK_SHIFT]:
            touched[rank >> _BLOCK_SHIFT] = 1
    return fresh


@inline
def _mark_neighbours(
    bits: Bits, ranks: NDArray[np.uint64], out: NDArray[np.uint64], ends: Blocks
) -> int:
    """Mark each rank that has a move to a seen state. No other thread writes their words."""
    planes, touched = bits
    flat, first, fresh = planes.reshape(-1), 0, 0
    for state, end in enumerate(ends):
        hit = np.uint64(0)
        for at in range(np.uint64(first), np.uint64(end)):
            prefetch(planes, np.int64(out[at + np.uint64(_AHEAD)] >> _WORD_SHIFT) * 2)
            hit |= flat[out[at] >> _WORD_SHIFT << _ONE] >> (out[at] & _IN_WORD)
        rank, first, hit = ranks[state], end, hit & _ONE
        planes[rank >> _WORD_SHIFT, MARK] |= hit << (rank & _IN_WORD)
        touched[rank >> _BLOCK_SHIFT] |= hit
        fresh += int(hit & _ONE)
    return fresh


@kernel
def spread(
    bits: Bits,
    lane: Lane,
    ranks: NDArray[np.uint64],
    blocks: Blocks,
    start: int,
    inwards: bool,
    most_work: int,
) -> tuple[int, int, int]:
    """Mark the next layer from this one or, `inwards`, from the states that are not yet met.

    Return the rank to go on from (-1 once the blocks are done), the states marked, and the work
    done (-1 if the rules stopped at that rank).
    """
    job, out, ends, _ = lane
    successors = out.reshape(-1)
    fresh = work = 0
    while work < most_work:
        while len(blocks) and (blocks[0] + 1) * BLOCK <= start:
            blocks = blocks[1:]
        count = gather(bits.planes, blocks, start, inwards, ranks)
        if count == 0:
            return -1, fresh, work
        room = len(out) - _AHEAD
        done = call_native(
            job[EXPAND],
            job.ctypes.data,
            ranks.ctypes.data,
            count,
            out.ctypes.data,
            room,
            ends.ctypes.data,
        )
        if done == 0:
            return int(ranks.view(np.int64)[0]), fresh, -1
        if inwards:
            fresh += _mark_neighbours(bits, ranks, successors, ends[:done])
        else:
            fresh += _mark_successors(bits, successors, ends[done - 1])
        start = int(ranks.view(np.int64)[done - 1]) + 1
        work += 8 * (ends[done - 1] + done) + job[SPENT]
    return start, fresh, work


@kernel
def age(planes: Words, blocks: Blocks) -> None:
    """Make this layer old, and the next layer this one."""
    for block in blocks:
        words = planes[block * BLOCK_WORDS : (block + 1) * BLOCK_WORDS]
        for word in range(BLOCK_WORDS):
            seen, mark = words[word, SEEN], words[word, MARK]
            words[word, SEEN], words[word, MARK] = seen | mark, mark & ~seen
