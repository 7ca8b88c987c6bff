"""The loops that sort rows into buckets, sift each bucket, and sieve old layers."""

from typing import Any, NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import on_stack, prefetch
from brushfire.runtime.kernels import Matrix, Vector, kernel, subroutine
from brushfire.search.engines.memory.promise_kernels import Log, note_all
from brushfire.search.engines.memory.table_kernels import INSERT, Scratch, Table, claim_all

Words = Matrix[np.uint64]

_BLOCK = 1024  # rows hashed at once
_LINE = 8  # words in a cache line
_STABLE = np.uint64(0xFF51AFD7ED558CCD)
_ONE, _HALF, _IN_WORD, _PLACE, _TWO_PLACES = (np.uint64(n) for n in (1, 32, 63, 6, 12))


def _mix(mixed: np.uint64, word: np.uint64) -> np.uint64:
    product = (mixed ^ word) * _STABLE
    return product ^ product >> _HALF


def _top(mixed: np.uint64, bits: int) -> np.uint64:
    return (mixed * _STABLE) >> _ONE >> np.uint64(63 - bits)


def bucket_of(rows: Words, row: Any, words: int, bits: int) -> np.uint64:
    """Hash a key to so many bits, up to 63. Stored folders depend on this, so it never changes."""
    mixed = np.uint64(0)
    for word in range(words):
        mixed = _mix(mixed, rows[row, word])
    return _top(mixed, bits)


@subroutine
def _find_buckets(rows: Words, words: int, bits: int, homes: Vector[np.uint32]) -> None:
    flat, is_plain = rows.reshape(-1), rows.shape[1] == 1
    for row in range(len(rows) if is_plain else 0):  # this one becomes vector code
        homes[row] = _top(_mix(np.uint64(0), flat[row]), bits)
    for row in range(0 if is_plain else len(rows)):
        homes[row] = bucket_of(rows, row, words, bits)


@kernel
def group(rows: Words, words: int, bits: int, out: Words, starts: Vector[np.int64]) -> None:
    """Sort rows by bucket, stably. `starts` is `2**bits + 2` zeros.

    All but the last become where each bucket begins, and where the last ends.
    """
    homes = on_stack(_BLOCK, np.uint32)
    counts, places, width, target = starts[2:], starts[1:], rows.shape[1], out.reshape(-1)
    for first in range(0, len(rows), _BLOCK):
        some = rows[first : first + _BLOCK]
        _find_buckets(some, words, bits, homes)
        for row in range(len(some)):
            counts[homes[row]] += 1
    for bucket in range(1, len(counts)):
        counts[bucket] += counts[bucket - 1]
    # There are too many buckets for the processor to foresee their next cache lines by itself.
    for first in range(0, len(rows), _BLOCK):
        some = rows[first : first + _BLOCK]
        _find_buckets(some, words, bits, homes)
        for row in range(len(some) if width == 1 else 0):  # worth a loop with no inner one
            place = places[homes[row]]
            target[np.uint64(place)], places[homes[row]] = some[row, 0], place + 1
            prefetch(target, place + _LINE)
        for row in range(0 if width == 1 else len(some)):
            place = places[homes[row]]
            for word in range(width):
                out[np.uint64(place), word] = some[row, word]
            places[homes[row]] = place + 1
            prefetch(target, (place + 1) * width + _LINE)


class Runs(NamedTuple):
    """Rows in runs, which `bounds[run]` divides among the buckets. The first runs are `known`."""

    rows: Words
    bounds: Matrix[np.int64]
    known: int


class Sifter(NamedTuple):
    """What one bucket after another passes through. An empty place of the table holds `empty`."""

    table: Table
    empty: Vector[np.uint64]
    scratch: Scratch
    found: Vector[np.uint32]
    log: Log


@kernel
def sift(sifter: Sifter, runs: Runs, out: Words, starts: Vector[np.int64], first: int) -> None:
    """Copy out the rows that are new in their bucket, from the `first` to the end of `starts`."""
    (table, empty, scratch, found, log), (rows, bounds, known) = sifter, runs
    flat = table.keys.reshape(-1)
    for bucket in range(first, len(starts) - 1):
        flat[:] = empty[0]
        for word in range(1, len(empty)):
            table.keys[:, word] = empty[word]
        count = starts[bucket]
        for run in range(len(bounds)):
            some = rows[bounds[run, bucket] : bounds[run, bucket + 1]]
            fresh = claim_all(table, some, scratch, INSERT, found)
            if run >= known:
                note_all(log, table, some)
                for word in range(rows.shape[1]):
                    for at in range(fresh):
                        out[np.uint64(count + at), word] = some[found[at], word]
                count += fresh
        starts[bucket + 1] = count


def _pair(hashed: np.uint64) -> np.uint64:
    bits: np.uint64 = _ONE << (hashed & _IN_WORD) | _ONE << (hashed >> _PLACE & _IN_WORD)
    return bits


@kernel
def fill_sieve(sieve: Vector[np.uint64], bits: int, rows: Words, words: int) -> None:
    """Set two bits for each key, in the word of its bucket among `2**bits`, wrapped round.

    Rows come in the order of their buckets, so the part of the sieve in use stays in the cache.
    """
    mask = np.uint64(len(sieve) - 1)
    for row in range(len(rows)):
        bit = bucket_of(rows, row, words, bits + 12)
        sieve[bit >> _TWO_PLACES & mask] |= _pair(bit)


@kernel
def suspects(
    sieve: Vector[np.uint64], bits: int, rows: Words, words: int, found: Vector[np.uint32]
) -> int:
    """List the rows whose bits are set: all whose keys were put in, and a few more."""
    count, mask, is_plain = np.uint64(0), np.uint64(len(sieve) - 1), rows.shape[1] == 1
    for row in range(len(rows) if is_plain else 0):
        bit, found[count] = bucket_of(rows, row, 1, bits + 12), row
        count += np.uint64(_pair(bit) & ~sieve[bit >> _TWO_PLACES & mask] == 0)
    for row in range(0 if is_plain else len(rows)):
        bit, found[count] = bucket_of(rows, row, words, bits + 12), row
        count += np.uint64(_pair(bit) & ~sieve[bit >> _TWO_PLACES & mask] == 0)
    return int(count)
