"""The loops that sort rows into buckets, and that sieve old layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.jit import inline, kernel
from brushfire.search.engines.compiled.codecs import Words

_STABLE = np.uint64(0xFF51AFD7ED558CCD)
_SIEVING = np.uint64(0xC4CEB9FE1A85EC53)
_ONE, _HALF, _WORD_SHIFT, _IN_WORD = (np.uint64(n) for n in (1, 32, 6, 63))


@inline
def bucket_of(rows: Words, row: Any, words: int, bits: int) -> np.uint64:
    """Hash a key to so many bits, up to 32. Stored folders depend on this, so it never changes."""
    mixed = np.uint64(0)
    for word in range(words):
        mixed = (mixed ^ rows[row, word]) * _STABLE
        mixed ^= mixed >> _HALF
    bucket: np.uint64 = (mixed * _STABLE) >> _HALF >> np.uint64(32 - bits)
    return bucket


@kernel
def group(rows: Words, words: int, bits: int, out: Words) -> NDArray[np.int64]:
    """Sort rows by bucket, stably. Return where each bucket begins, and where the last ends."""
    starts = np.zeros((1 << bits) + 2, np.int64)
    counts, places = starts[2:], starts[1:]
    is_plain = rows.shape[1] == 1  # worth loops of its own, which have no inner ones
    for row in range(len(rows) if is_plain else 0):
        counts[bucket_of(rows, row, 1, bits)] += 1
    for row in range(0 if is_plain else len(rows)):
        counts[bucket_of(rows, row, words, bits)] += 1
    for bucket in range(1, len(counts)):
        counts[bucket] += counts[bucket - 1]
    for row in range(len(rows) if is_plain else 0):
        home = bucket_of(rows, row, 1, bits)
        out[np.uint64(places[home]), 0] = rows[row, 0]
        places[home] += 1
    for row in range(0 if is_plain else len(rows)):
        home = bucket_of(rows, row, words, bits)
        for word in range(rows.shape[1]):
            out[np.uint64(places[home]), word] = rows[row, word]
        places[home] += 1
    return starts[:-1]


@inline
def _sieve_bit(rows: Words, row: Any, words: int, shift: np.uint64) -> np.uint64:
    mixed = rows[row, 0]
    for word in range(1, words):
        mixed = (mixed ^ mixed >> _HALF) * _SIEVING + rows[row, word]
    bit: np.uint64 = mixed * _SIEVING >> shift
    return bit


@kernel
def fill_sieve(sieve: NDArray[np.uint64], shift: np.uint64, rows: Words, words: int) -> None:
    """Set one bit for each key."""
    for row in range(len(rows)):
        bit = _sieve_bit(rows, row, words, shift)
        sieve[bit >> _WORD_SHIFT] |= _ONE << (bit & _IN_WORD)


@kernel
def suspects(
    sieve: NDArray[np.uint64], shift: np.uint64, rows: Words, words: int, found: NDArray[np.uint32]
) -> int:
    """List the rows whose bits are set, without a branch: all whose keys were put in, and a few."""
    count = np.uint64(0)
    for row in range(len(rows)):
        bit = _sieve_bit(rows, row, words, shift)
        found[count] = row
        count += sieve[bit >> _WORD_SHIFT] >> (bit & _IN_WORD) & _ONE
    return int(count)
