"""A growing set of packed keys."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.threads import Workers
from brushfire.search.engines.memory import table_kernels as kernels
from brushfire.search.engines.memory.table_kernels import Scratch, Table
from brushfire.search.states import Words

MOST_LOAD = 0.7
MOST_PARTS = 16  # every thread hashes every row, so more would gain little
_BATCH = _LEAST_SHARE = 1 << 12
_SHARED_PLACES, _MOVED_AT_ONCE, _STRETCHES_AT_ONCE = 1 << 19, 1 << 15, 64
# Untouched pages take no memory, and allocators give so large a block straight back to the system.
_ROOM_TO_GROW, _LEAST_SPARE_BYTES, _MOST_SPARE_BYTES, _SMALL_BYTES = 3, 1 << 25, 1 << 28, 1 << 20


def scratch(rows: int) -> Scratch:
    """Make room for `kernels.claim` to work on so many rows."""
    order = np.empty(rows + kernels.AHEAD, np.uint32)
    return Scratch(order, np.empty(rows, np.uint64), np.empty(rows, np.uint8))


def places_for(count: int) -> int:
    """Return the size of the smallest table that holds so many keys."""
    return 1 << max(int((count + 1) / MOST_LOAD).bit_length(), 4)


def reserved(places: int, width: int) -> Words:
    """Return at least so many rows, and room to grow if they are many."""
    if (size := 8 * places * width) > _SMALL_BYTES:
        spare = min(max(_ROOM_TO_GROW * size, _LEAST_SPARE_BYTES), _MOST_SPARE_BYTES)
        places += spare // (8 * width)
    return np.empty((places, width), np.uint64)


class KeySet:
    """Keys are the first words of rows. The root is a member from the start.

    Given fewer `key_words` than the root has, the set holds the first whole row of each key.
    """

    def __init__(
        self,
        root: NDArray[np.uint64],
        places: int,
        workers: Workers | None = None,
        key_words: int | None = None,
    ) -> None:
        self._root, self._reserved = root.copy(), reserved(places, len(root))
        self._use(places, key_words)
        keys = self.table.keys
        if workers and places >= _SHARED_PLACES:  # most of the time goes on fresh pages
            parts = np.array_split(keys, workers.count)
            workers.map(lambda part: kernels.clear(part, self._root), parts)
        else:
            kernels.clear(keys, self._root)
        self.scratch = scratch(_BATCH)

    def _use(self, places: int, key_words: int | None) -> None:
        shift = np.uint64(65 - places.bit_length())
        self.table = Table(self._reserved[:places], self._root[:key_words], shift)
        self.capacity = int(places * MOST_LOAD) - 1

    def grow(self, places: int, workers: Workers, pulse: Callable[[], object]) -> None:
        """Spread the keys over more places where they lie, so that no two tables are held at once.

        The keys between two empty places go to the same stretch of a larger table, scaled. That
        lies further on, so stretches are moved from the last to the first. Those that land
        beyond all that is still to be moved are moved together.
        """
        size, words = len(self.table.keys), len(self.table.root)
        if places > len(self._reserved):
            self._reserved = reserved(places, len(self._root))
            self._reserved[:size] = self.table.keys
            self._use(size, words)
        old, scale = self.table, places // size
        self._use(places, words)

        def move(stretch: tuple[int, int]) -> None:
            first, end = stretch
            members = np.empty((end - first, len(self._root)), np.uint64)
            count = kernels.list_members(old, first, members)
            found = np.empty(count, np.uint32)
            kernels.clear(self.table.keys[first * scale : end * scale], self._root)
            kernels.claim_all(self.table, members[:count], scratch(_BATCH), np.True_, found)

        # The keys before the first gap may have their homes at the far end, and so come last.
        gaps = [kernels.next_gap(old, place) for place in range(0, size, _MOVED_AT_ONCE)]
        stretches = [*pairwise([0, *gaps, size])]
        while stretches:
            pulse()
            last = stretches[-_STRETCHES_AT_ONCE:]
            free = [each for each in last if each[0] * scale >= last[-1][1] > 0] or last[-1:]
            workers.map(move, free)
            del stretches[-len(free) :]

    def absent(self, rows: Words, insert: bool = False) -> NDArray[np.uint32]:
        """Return the numbers of the rows that are not members.

        With `insert` they become members, so only the first of equal rows is returned.
        """
        found = np.empty(len(rows), np.uint32)
        return found[: kernels.claim_all(self.table, rows, self.scratch, np.bool_(insert), found)]

    def present(self, rows: Words) -> NDArray[np.intp]:
        """Return the numbers of the rows that are members."""
        is_member = np.ones(len(rows), np.bool_)
        is_member[self.absent(rows)] = False
        return np.flatnonzero(is_member)

    def absent_together(self, rows: Words, workers: Workers) -> NDArray[np.intp]:
        """Do `absent`, each thread for some of the rows."""
        step = max(len(rows) // workers.count + 1, _LEAST_SHARE)

        def absent(first: int) -> NDArray[np.intp]:
            some, found = rows[first : first + step], np.empty(step, np.uint32)
            count = kernels.claim_all(self.table, some, scratch(_BATCH), np.False_, found)
            return found[:count].astype(np.intp) + first

        return np.concatenate(workers.map(absent, range(0, len(rows) + 1, step)))

    def insert_together(self, rows: Words, workers: Workers) -> NDArray[np.uint32]:
        """Do `absent` with `insert`, each thread in a part of the table, with the same result."""
        parts = min(workers.count, MOST_PARTS, len(rows) // _LEAST_SHARE)
        if parts < 2:
            return self.absent(rows, insert=True)
        fates, found = np.empty((parts, len(rows)), np.uint8), np.empty(len(rows), np.uint32)

        def insert(part: int) -> None:
            kernels.claim_part(self.table, rows, scratch(_BATCH), part, parts, fates[part])

        workers.map(insert, range(parts))
        return found[: kernels.list_new(self.table, rows, self.scratch, fates, found)]


def set_of(keys: Words) -> KeySet:
    """Return a sparse set of some keys, for quick look-ups."""
    members = KeySet(keys[0], places_for(8 * len(keys)))
    members.absent(keys, insert=True)
    return members


def firsts(rows: Words, key_words: int) -> NDArray[np.intp]:
    """Return the number of the first row of each key, in order. There is at least one row."""
    met = KeySet(rows[0, :key_words], places_for(len(rows)))
    return np.concatenate([[0], met.absent(rows, insert=True)], dtype=np.intp)
