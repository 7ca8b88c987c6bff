"""A growing set of packed keys."""

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.threads import Workers
from brushfire.search.engines.memory import table_kernels as kernels
from brushfire.search.engines.memory.table_kernels import Scratch, Table
from brushfire.search.states import Words

MOST_LOAD = 0.7
MOST_PARTS = 16  # every thread hashes every row, so more would gain little
_BATCH = _LEAST_SHARE = 1 << 12
_SHARED_PLACES = 1 << 19


def scratch(rows: int) -> Scratch:
    """Make room for `kernels.claim` to work on so many rows."""
    order = np.empty(rows + kernels.AHEAD, np.uint32)
    return Scratch(order, np.empty(rows, np.uint64), np.empty(rows, np.uint8))


def places_for(count: int) -> int:
    """Return the size of the smallest table that holds so many keys."""
    return 1 << max(int((count + 1) / MOST_LOAD).bit_length(), 4)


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
        keys = np.empty((places, len(root)), np.uint64)
        if workers and places >= _SHARED_PLACES:  # most of the time goes on fresh pages
            workers.map(lambda part: np.copyto(part, root), np.array_split(keys, workers.count))
        else:
            keys[:] = root
        self.table = Table(keys, root[:key_words].copy(), np.uint64(65 - places.bit_length()))
        self.capacity = int(places * MOST_LOAD) - 1
        self.scratch = scratch(_BATCH)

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
