"""Rows grouped by a hash of their keys, and the removal of repeats from one bucket."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from brushfire.search.engines.compiled.codecs import Words
from brushfire.search.engines.compiled.table import KeySet, places_for
from brushfire.search.engines.partitioned import kernels

Pulse = Callable[[], object]  # called often during long work, which it ends by raising

MOST_BITS = 24
ROWS_AT_ONCE = 1 << 17
_SIEVE_BITS_FOR_A_KEY = 64


@dataclass(frozen=True, eq=False)
class Piece:
    """Consecutive buckets, from `first` on, of a division by the hash's top `bits` bits."""

    bits: int
    first: int
    starts: NDArray[np.int64]  # each bucket's first row, and the end of the last

    @property
    def size(self) -> int:
        """The number of rows."""
        return int(self.starts[-1])

    def read(self, start: int, stop: int) -> Words:
        """Return some of the rows."""
        raise NotImplementedError

    def meets(self, bits: int, low: int, high: int) -> bool:
        """Tell whether this overlaps some buckets of any division."""
        low, high = overlap(bits, low, high, self.bits)
        return low < self.first + len(self.starts) - 1 and self.first < high

    def extent(self, bits: int, bucket: int) -> tuple[int, int]:
        """Return the rows that may lie in a bucket of a division that can be finer or coarser."""
        low, high = overlap(bits, bucket, bucket + 1, self.bits)
        low, high = max(low - self.first, 0), min(high - self.first, len(self.starts) - 1)
        return (self.starts.item(low), self.starts.item(high)) if low < high else (0, 0)

    def chunks(self, start: int, stop: int) -> Iterator[Words]:
        """Yield some of the rows, a few at a time."""
        for first in range(start, stop, ROWS_AT_ONCE):
            yield self.read(first, min(first + ROWS_AT_ONCE, stop))


@dataclass(frozen=True, eq=False)
class Held(Piece):
    """A piece in memory."""

    rows: Words

    def read(self, start: int, stop: int) -> Words:
        """Return some of the rows."""
        return self.rows[start:stop]

    def part(self, low: int, high: int) -> "Held":
        """Return a copy of some of the buckets."""
        starts = self.starts[low - self.first : high - self.first + 1]
        return Held(self.bits, low, starts - starts[0], self.rows[starts[0] : starts[-1]].copy())

    def __sizeof__(self) -> int:
        """Tell Dask what moving or spilling this involves."""
        return self.rows.nbytes + self.starts.nbytes


def single(rows: Words) -> Held:
    """Return rows as a piece of one bucket."""
    return Held(0, 0, np.array([0, len(rows)], np.int64), rows)


def overlap(bits: int, low: int, high: int, other_bits: int) -> tuple[int, int]:
    """Return the buckets of another division that overlap those from `low` up to `high`."""
    if other_bits >= bits:
        return low << other_bits - bits, high << other_bits - bits
    return low >> bits - other_bits, ((high - 1) >> bits - other_bits) + 1


def grouped(rows: Words, key_words: int, bits: int) -> Held:
    """Sort rows into all the buckets of a division."""
    out = np.empty_like(rows)
    return Held(bits, 0, kernels.group(rows, key_words, bits, out), out)


@dataclass(frozen=True)
class Sifting:
    """What decides a new layer: `candidates`, less the states of `recent` and `older` layers.

    Most candidates that are not new are recent, so those layers go into a table. The older ones,
    which may be far larger, only pass through a sieve.
    """

    root: NDArray[np.uint64]
    width: int
    candidates: Sequence[Piece]
    recent: Sequence[Piece]
    older: Sequence[Piece]

    def piece(self, bits: int, low: int, high: int, pulse: Pulse) -> Held:
        """Return the new states in some buckets. Of equal keys, the first candidate stands."""
        found = [self._bucket(bits, bucket, pulse) for bucket in range(low, high)]
        starts = np.cumsum([0, *map(len, found)], dtype=np.int64)
        return Held(bits, low, starts, np.concatenate(found))

    def _bucket(self, bits: int, bucket: int, pulse: Pulse) -> Words:
        def chunks(pieces: Sequence[Piece]) -> Iterator[Words]:
            for piece in pieces:
                for rows in piece.chunks(*piece.extent(bits, bucket)):
                    pulse()
                    yield rows

        extents = [piece.extent(bits, bucket) for piece in (*self.recent, *self.candidates)]
        seen = KeySet(self.root, places_for(sum(stop - start for start, stop in extents)))
        for rows in chunks(self.recent):
            seen.absent(rows, insert=True)
        new = [
            rows.take(seen.absent(rows, insert=True), axis=0) for rows in chunks(self.candidates)
        ]
        del seen
        fresh = np.concatenate([np.empty((0, self.width), np.uint64), *new])
        return self._unseen(fresh, chunks(self.older)) if self.older and len(fresh) else fresh

    def _unseen(self, fresh: Words, older: Iterator[Words]) -> Words:
        words, bits = (
            len(self.root),
            (_SIEVE_BITS_FOR_A_KEY * max(len(fresh), 4096)).bit_length() - 1,
        )
        sieve, shift = np.zeros(1 << bits - 6, np.uint64), np.uint64(64 - bits)
        kernels.fill_sieve(sieve, shift, fresh, words)
        numbers = np.empty(ROWS_AT_ONCE, np.uint32)
        suspects: list[Words] = []
        held = 0
        for rows in older:
            count = kernels.suspects(sieve, shift, rows, words, numbers)
            suspects.append(rows.take(numbers[:count], axis=0))
            if (held := held + count) > len(fresh) + ROWS_AT_ONCE:
                fresh, suspects, held = self._without(fresh, suspects), [], 0
        return self._without(fresh, suspects) if held else fresh

    def _without(self, fresh: Words, suspects: list[Words]) -> Words:
        old = np.concatenate(suspects)
        known = KeySet(self.root, places_for(2 * len(old)))
        known.absent(old, insert=True)
        return fresh.take(known.absent(fresh), axis=0)
