"""A growing set of packed keys."""

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.threads import Workers
from brushfire.search.engines.compiled import kernels
from brushfire.search.engines.compiled.codecs import Words
from brushfire.search.engines.compiled.kernels import Scratch, Table

MOST_LOAD = 0.7
_BATCH = 1 << 12


def scratch(rows: int) -> Scratch:
    """Make room for `kernels.claim` to work on so many rows."""
    return Scratch(np.empty(rows, np.uint32), np.empty(rows, np.uint64))


def places_for(count: int) -> int:
    """Return the size of the smallest table that holds so many keys."""
    return 1 << max(int((count + 1) / MOST_LOAD).bit_length(), 4)


class KeySet:
    """Keys are the first words of rows. The root is a member from the start."""

    def __init__(self, root: NDArray[np.uint64], places: int) -> None:
        keys = np.empty((places, len(root)), np.uint64)
        keys[:] = root
        self.table = Table(keys, root.copy(), np.uint64(65 - places.bit_length()))
        self.capacity = int(places * MOST_LOAD) - 1
        self.scratch = scratch(_BATCH)

    def absent(self, rows: Words, insert: bool = False) -> NDArray[np.uint32]:
        """Return the numbers of the rows that are not members.

        With `insert` they become members, so only the first of equal rows is returned.
        """
        found = np.empty(len(rows), np.uint32)
        return found[: kernels.claim_all(self.table, rows, self.scratch, insert, found)]

    def present(self, rows: Words) -> NDArray[np.intp]:
        """Return the numbers of the rows that are members."""
        is_member = np.ones(len(rows), np.bool_)
        is_member[self.absent(rows)] = False
        return np.flatnonzero(is_member)

    def insert_together(
        self, rows: Words, workers: Workers, rooms: list[Scratch]
    ) -> NDArray[np.uint32]:
        """Do `absent` with `insert`, each thread in a part of the table, with the same result."""
        size = len(self.table.keys)
        edges = [np.uint64(size * part // len(rooms)) for part in range(len(rooms) + 1)]

        def insert(part: int) -> tuple[int, int]:
            return kernels.claim(self.table, rows, rooms[part], edges[part], edges[part + 1], True)

        is_fresh = np.zeros(len(rows), np.bool_)
        for room, (fresh, deferred) in zip(
            rooms, workers.map(insert, range(len(rooms))), strict=True
        ):
            is_fresh[room.order[:fresh]] = True
            if deferred:
                late = room.homes[:deferred]
                is_fresh[late[self.absent(rows[late], insert=True)]] = True
        return np.flatnonzero(is_fresh).astype(np.uint32)
