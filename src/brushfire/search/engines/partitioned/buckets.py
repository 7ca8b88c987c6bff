"""Rows grouped by a hash of their keys, and the removal of repeats from one bucket."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from brushfire.search.engines.memory.promise_kernels import Log, note_all
from brushfire.search.engines.memory.table import KeySet, places_for
from brushfire.search.engines.partitioned import kernels
from brushfire.search.engines.partitioned.merges import Watch
from brushfire.search.states import Words

Pulse = Callable[[], object]  # called often during long work, which it ends by raising

MOST_BITS = 24
WORDS_AT_ONCE = 1 << 18
_LEAST_SIEVE_KEYS = 4096


@dataclass(frozen=True, eq=False)
class Piece:
    """Consecutive buckets, from `first` on, of a division by the hash's top `bits` bits."""

    bits: int
    first: int
    width: int
    starts: NDArray[np.int64]  # each bucket's first row, and the end of the last

    @property
    def size(self) -> int:
        """The number of rows."""
        return int(self.starts[-1])

    def read(self, start: int, stop: int, into: Words | None = None) -> Words:
        """Return some of the rows, in a given array if there is one."""
        raise NotImplementedError

    def extent(self, bits: int, low: int, high: int) -> tuple[int, int]:
        """Return the rows that may lie in some buckets of a division that is finer or coarser."""
        low, high = overlap(bits, low, high, self.bits)
        low, high = max(low - self.first, 0), min(high - self.first, len(self.starts) - 1)
        return (self.starts.item(low), self.starts.item(high)) if low < high else (0, 0)

    def chunks(self, start: int, stop: int) -> Iterator[Words]:
        """Yield some of the rows, a few at a time."""
        step = WORDS_AT_ONCE // self.width
        for first in range(start, stop, step):
            yield self.read(first, min(first + step, stop))


@dataclass(frozen=True, eq=False)
class MemoryPiece(Piece):
    """A piece in memory."""

    rows: Words

    def read(self, start: int, stop: int, into: Words | None = None) -> Words:
        """Return some of the rows."""
        if into is None:
            return aligned(self.rows[start:stop])
        into[:] = self.rows[start:stop]
        return into

    def part(self, low: int, high: int) -> "MemoryPiece":
        """Return some of the buckets."""
        starts = self.starts[low - self.first : high - self.first + 1]
        rows = self.rows[starts[0] : starts[-1]]
        return MemoryPiece(self.bits, low, self.width, starts - starts[0], rows)

    def __sizeof__(self) -> int:
        """Tell Dask what moving or spilling this involves."""
        return self.rows.nbytes + self.starts.nbytes


def aligned(rows: Words) -> Words:
    """Return rows that a kernel can take. Those that Dask has moved may lie at any address."""
    return rows if rows.flags.aligned else rows.copy()


def single(rows: Words) -> MemoryPiece:
    """Return rows as a piece of one bucket."""
    return MemoryPiece(0, 0, rows.shape[1], np.array([0, len(rows)], np.int64), rows)


def joined(parts: Sequence[MemoryPiece]) -> MemoryPiece:
    """Return consecutive parts of one division as one piece."""
    sizes = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
    rows = np.concatenate([part.rows for part in parts])
    return replace(parts[0], starts=np.cumsum(sizes, dtype=np.int64), rows=rows)


def overlap(bits: int, low: int, high: int, other_bits: int) -> tuple[int, int]:
    """Return the buckets of another division that overlap those from `low` up to `high`."""
    if other_bits >= bits:
        return low << other_bits - bits, high << other_bits - bits
    return low >> bits - other_bits, ((high - 1) >> bits - other_bits) + 1


def spans(
    bits: int, low: int, high: int, size: int, size_at_once: int, tasks: int = 1
) -> list[tuple[int, int, int]]:
    """Divide buckets that hold `size` into runs of (bits, low, high), enough for `tasks`."""
    step = max(min((high - low) * size_at_once // (size + 1), (high - low) // tasks), 1)
    return [(bits, first, min(first + step, high)) for first in range(low, high, step)]


def grouped(rows: Words, key_words: int, bits: int, room: Words) -> MemoryPiece:
    """Sort rows into all the buckets of a division, at the head of `room`."""
    out = room[: len(rows)]
    starts = np.zeros((1 << bits) + 2, np.int64)
    kernels.group(rows, key_words, bits, out, starts)
    return MemoryPiece(bits, 0, rows.shape[1], starts[:-1], out)


@dataclass(frozen=True)
class Sifting:
    """What decides a new layer: `candidates`, less the states of `recent` and `older` layers.

    Most candidates that are not new are recent, so those layers go into a table. The older ones,
    which may be far larger, only pass through a sieve. Rows are gathered in `room` if they fit.
    Unequal rows with one key go into the `log`.
    """

    watch: Watch
    log: Log
    candidates: Sequence[Piece]
    recent: Sequence[Piece]
    older: Sequence[Piece]
    room: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))

    def piece(self, bits: int, low: int, high: int, pulse: Pulse) -> MemoryPiece:
        """Return the new states in some buckets. Of equal keys, the first candidate stands."""
        starts, fresh = self._distinct(bits, low, high, pulse)
        older = (rows for p in self.older for rows in p.chunks(*p.extent(bits, low, high)))
        if self.older and len(fresh):
            for known in self._suspects(fresh, older, bits - (high - low - 1).bit_length(), pulse):
                note_all(self.log, known.table, fresh)
                if len(kept := known.absent(fresh)) < len(fresh):
                    starts, fresh = np.searchsorted(kept, starts), fresh.take(kept, axis=0)
        return MemoryPiece(bits, low, fresh.shape[1], starts, fresh)

    def _distinct(
        self, bits: int, low: int, high: int, pulse: Pulse
    ) -> tuple[NDArray[np.int64], Words]:
        """Take each bucket through one table, which is small enough to stay in the cache."""
        recent = [piece for piece in self.recent if piece.extent(bits, low, high)[1]]
        extents = [piece.extent(bits, low, high) for piece in (*recent, *self.candidates)]
        width = self.candidates[0].width
        size, words = width * sum(stop - at for at, stop in extents), self.watch.key_words
        room = self.room if size <= len(self.room) else np.empty(size, np.uint64)
        rows = room[:size].reshape(-1, width)
        bounds, held = np.empty((len(extents), high - low + 1), np.int64), 0
        for piece, (start, stop), edges in zip(
            (*recent, *self.candidates), extents, bounds, strict=True
        ):
            pulse()
            some = piece.read(start, stop, into=rows[held : held + stop - start])
            if piece.bits < bits:
                edges[:] = grouped(some.copy(), words, bits, some).starts[low : high + 1]
            else:
                ends = (np.arange(low, high + 1) << piece.bits - bits) - piece.first
                edges[:] = piece.starts[ends.clip(0, len(piece.starts) - 1)] - start
            edges += held
            held += len(some)
        sizes = np.diff(bounds)
        seen = self._key_set(int(sizes.sum(axis=0).max()))
        found = np.empty(sizes.max(), np.uint32)
        sifter = kernels.Sifter(seen.table, aligned(self.watch.root), seen.scratch, found, self.log)
        runs = kernels.Runs(rows, bounds, len(recent))
        fresh = np.empty_like(rows[: sizes[len(recent) :].sum()])
        starts = np.zeros(high - low + 1, np.int64)
        step = max((high - low) * 16 * WORDS_AT_ONCE // max(rows.size, 1), 1)
        for first in range(0, high - low, step):
            pulse()
            kernels.sift(sifter, runs, fresh, starts[: first + step + 1], first)
        return starts, fresh[: starts[-1]]

    def _key_set(self, count: int) -> KeySet:
        return KeySet(self.watch.root, places_for(count), key_words=self.watch.key_words)

    def _suspects(
        self, fresh: Words, older: Iterator[Words], shared_bits: int, pulse: Pulse
    ) -> Iterator[KeySet]:
        """Yield sets of older keys that hold all those of `fresh`. The hashes share some bits."""
        words = self.watch.key_words
        size = (max(len(fresh), _LEAST_SIEVE_KEYS) // 4).bit_length()
        sieve, bits = np.zeros(1 << size, np.uint64), size + shared_bits
        kernels.fill_sieve(sieve, bits, fresh, words)
        numbers = np.empty(WORDS_AT_ONCE, np.uint32)
        while suspects := _gathered(
            (
                rows.take(numbers[: kernels.suspects(sieve, bits, rows, words, numbers)], axis=0)
                for rows in older
            ),
            len(fresh) // 4 + _LEAST_SIEVE_KEYS,
            pulse,
        ):
            known = self._key_set(3 * sum(map(len, suspects)))
            for rows in suspects:
                known.absent(rows, insert=True)
            yield known


def count_distinct(
    root: NDArray[np.uint64],
    pieces: Sequence[Piece],
    buckets: tuple[int, int, int],
    pulse: Pulse,
) -> int:
    """Count the distinct keys, other than the root, in the `buckets` (bits, low, high)."""
    bits, low, high = buckets

    def narrowed(piece: Piece) -> Piece:
        """Keep what is wanted of coarser buckets: many of them together might not fit."""
        if piece.bits >= bits:
            return piece
        pulse()
        rows = piece.read(*piece.extent(*buckets))
        part = grouped(rows, len(root), bits, np.empty_like(rows)).part(low, high)
        return replace(part, rows=part.rows.copy())

    candidates = [narrowed(piece) for piece in pieces if piece.extent(*buckets)[1]]
    watch = Watch(root, len(root))
    sifting = Sifting(watch, watch.log(), candidates, [], [])
    return sifting.piece(*buckets, pulse).size if candidates else 0


def _gathered(batches: Iterator[Words], most: int, pulse: Pulse) -> list[Words]:
    """Take batches until they hold about so many rows."""
    taken = []
    for rows in batches:
        pulse()
        taken.append(rows)
        if (most := most - len(rows)) <= 0:
            break
    return taken
