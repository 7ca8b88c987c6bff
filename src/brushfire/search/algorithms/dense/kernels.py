"""The loops of the dense search, which holds two bits for every rank.

`planes[i]` holds the `seen` and `mark` bits of 64 ranks side by side, in one cache line.
Neither bit: not met. Only `mark`: in the next layer. Both: in this layer. Only `seen`: older.
Ranks come in blocks, and only blocks that hold part of a layer are scanned.
"""

from typing import NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import atomic_or, prefetch, trailing_zeros
from brushfire.runtime.kernels import Vector, kernel
from brushfire.search.engines.rule_calls import EXPAND, Buffers, Rows, expand, hold
from brushfire.search.rules.status import MISFIT, SPENT, STATUS

SEEN, MARK = 0, 1
BLOCK_WORDS = 64
BLOCK = 64 * BLOCK_WORDS
_AHEAD = 32
_ONE, _WORD_SHIFT, _IN_WORD, _BLOCK_SHIFT = (np.uint64(n) for n in (1, 6, 63, 12))

_TWO, _FOUR, _NIBBLE, _FRACTION_BITS = (np.uint64(n) for n in (2, 4, 15, 60))
_SHORT = np.uint64(2**32 - 1)  # vector units multiply only halves of words at once
_NONE, _ALL = np.uint64(0), np.uint64(2**64 - 1)
_ABOVE, _IN_ORDER = np.uint64(0x1111111111111110), np.uint64(0xFEDCBA9876543210)

Blocks = Vector[np.int64]


class Bits(NamedTuple):
    """The planes, and a flag for each block that holds part of the next layer."""

    planes: Rows
    touched: Vector[np.uint8]


class Batch(NamedTuple):
    """One thread's ranks. If they stand for orders of `size` values, `words` holds those packed."""

    ranks: Vector[np.uint64]
    words: Vector[np.uint64]
    size: int
    scratch: Rows


@kernel
def gather(planes: Rows, blocks: Blocks, start: int, unseen: bool, batch: Batch) -> int:
    """List ranks of this layer, or those not met, from `start` on in some rising blocks."""
    # Few words hold a layer's ranks, and few ranks each, so a branch on either would be a gamble.
    ranks, held, bases, count = batch.ranks, batch.scratch[0], batch.scratch[1], 0
    flip = _ALL if unseen else _NONE
    for block in blocks:
        first, words = max(block * BLOCK_WORDS, start >> 6), _NONE
        for word in range(np.uint64(first), np.uint64((block + 1) * BLOCK_WORDS)):
            bits = (planes[word, SEEN] ^ flip) & (planes[word, MARK] ^ flip)
            if word == start >> 6:
                bits &= _ALL << np.uint64(start & 63)
            held[words], bases[words] = bits, word << _WORD_SHIFT
            words += np.uint64(bits != 0)
        at = _NONE
        while at < words:
            if count == len(ranks):
                return count
            bits = held[at]
            ranks[np.uint64(count)] = bases[at] + np.uint64(trailing_zeros(bits))
            held[at] = bits = bits & bits - _ONE
            at += np.uint64(bits == 0)
            count += 1
    return count


@kernel
def rank_orders(words: Vector[np.uint64], size: int, scratch: Rows) -> int:
    """Replace packed orders by their ranks. Return the place of a word that is no order, or -1.

    A slot's digit counts the smaller values before it, and the last slot weighs most. Four bits of
    `below` for each value hold that count. The loops run across states, so they become vector code.
    """
    below, ranks, complete = scratch[0], scratch[1], np.uint64(0)
    for value in range(size):
        complete += _ABOVE << np.uint64(4 * value)
    for first in range(0, len(words), len(below)):
        some, weight = words[first : first + len(below)], _ONE
        for at in range(len(some)):  # slots go in pairs, so an odd one out goes first
            below[at], ranks[at] = (
                (_ABOVE << ((some[at] & _NIBBLE) << _TWO)) * np.uint64(size & 1),
                0,
            )
        for slot in range(size & 1, size, 2):
            radix = np.uint64(slot + 1 & 15)
            for at in range(len(some)):
                pair, counts = some[at] >> np.uint64(4 * slot), below[at]
                low, high = (pair & _NIBBLE) << _TWO, pair >> _TWO & _NIBBLE << _TWO
                digits = counts >> low & _NIBBLE
                counts += _ABOVE << low
                digits += (counts >> high & _NIBBLE) * radix
                below[at] = counts + (_ABOVE << high)
                ranks[at] += (digits & _SHORT) * (weight & _SHORT)
            weight *= radix * (radix + _ONE)
        wrong = np.uint64(0)
        for at in range(len(some)):
            some[at] = ranks[at]
            wrong |= below[at] ^ complete
        for at in range(len(some) if wrong else 0):
            if below[at] != complete:
                return first + at
    return -1


@kernel
def unrank_orders(
    ranks: Vector[np.uint64], size: int, words: Vector[np.uint64], scratch: Rows
) -> None:
    """Undo `rank_orders`.

    A rank becomes a fraction of the count, whose digits come out by multiplying, not dividing.
    """
    fractions, unused, scale = scratch[0], scratch[1], 2.0**60
    for radix in range(2, size + 1):
        scale /= radix
    for first in range(0, len(ranks), len(unused)):
        given, some = ranks[first : first + len(unused)], words[first : first + len(unused)]
        for at in range(len(given)):
            fractions[at] = np.int64((np.int64(given[at]) + 0.5) * scale)
            unused[at], some[at] = _IN_ORDER, 0
        for radix in range(size, 0, -1):
            for at in range(len(given)):
                scaled, left = fractions[at] * np.uint64(radix & 15), unused[at]
                shift = scaled >> _FRACTION_BITS << _TWO
                fractions[at] = scaled & (_ONE << _FRACTION_BITS) - _ONE
                some[at] = some[at] << _FOUR | left >> shift & _NIBBLE
                unused[at] = left ^ (left ^ left >> _FOUR) >> shift << shift


def _mark_successors(bits: Bits, out: Vector[np.uint64], made: int) -> int:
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
        fresh += atomic_or(flat, np.int64(rank >> _WORD_SHIFT) * 2 + MARK, bit) & bit == 0
        if not touched[rank >> _BLOCK_SHIFT]:
            touched[rank >> _BLOCK_SHIFT] = 1
    return fresh


def _mark_neighbours(
    bits: Bits, ranks: Vector[np.uint64], out: Vector[np.uint64], ends: Blocks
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
    buffers: Buffers,
    batch: Batch,
    blocks: Blocks,
    start: int,
    inwards: bool,
    most_work: int,
) -> tuple[int, int, int]:
    """Mark the next layer from this one or, `inwards`, from the states that are not yet met.

    Return the rank to go on from (-1 once the blocks are done), the states marked, and the work
    done (-1 if the rules stopped).
    """
    job, out, ends = buffers.job, buffers.out, buffers.ends
    ranks, words, size, scratch = batch
    successors = out.reshape(-1)
    fresh = work = 0
    while work < most_work:
        while len(blocks) and (blocks[0] + 1) * BLOCK <= start:
            blocks = blocks[1:]
        count = gather(bits.planes, blocks, start, inwards, batch)
        if count == 0:
            return -1, fresh, work
        if size:
            unrank_orders(ranks[:count], size, words, scratch)
        rows = words.reshape(-1, 1)
        done = expand(buffers, rows, 0, count, len(out) - _AHEAD)
        if done == 0:
            return int(ranks.view(np.int64)[0]), fresh, -1
        misfit = rank_orders(successors[: ends[done - 1]], size, scratch) if size else -1
        for state in range(done if misfit >= 0 else 0):
            if ends[state] > misfit:
                job[STATUS] = MISFIT
                hold(buffers, EXPAND, rows, state)
                return int(ranks.view(np.int64)[0]), fresh, -1
        if inwards:
            fresh += _mark_neighbours(bits, ranks, successors, ends[:done])
        else:
            fresh += _mark_successors(bits, successors, ends[done - 1])
        start = int(ranks.view(np.int64)[done - 1]) + 1
        work += 8 * (ends[done - 1] + done) + job[SPENT]
    return start, fresh, work


@kernel
def age(planes: Rows, blocks: Blocks) -> None:
    """Make this layer old, and the next layer this one."""
    for block in blocks:
        words = planes[block * BLOCK_WORDS : (block + 1) * BLOCK_WORDS]
        for word in range(BLOCK_WORDS):
            seen, mark = words[word, SEEN], words[word, MARK]
            words[word, SEEN], words[word, MARK] = seen | mark, mark & ~seen
