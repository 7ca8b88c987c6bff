"""Hash tables of packed keys: the goal states, and what `distances` returned.

A table is its shift, and then entries. An entry is a key's words and a payload, which is negative
only where the entry is empty.
"""

import numpy as np
from numpy.typing import NDArray

from brushfire.search.states import Words

MULTIPLIER = 0x9E3779B97F4A7C15


def hash_table(keys: Words, payloads: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return a table for `tables.payload_of`. Of equal keys the first counts."""
    count, width = keys.shape
    shift = 64 - max(count + count // 2, 2).bit_length()
    hashes = np.zeros(count, np.uint64)
    for column in keys.T:
        hashes = (hashes ^ hashes >> 29 ^ column) * np.uint64(MULTIPLIER)
    # Sorted by their homes, keys take the first free places in turn. The table does not wrap round.
    ranked = np.sort(hashes >> shift << 32 | np.arange(count, dtype=np.uint64)).view(np.int64)
    homes, numbers, steps = ranked >> 32, ranked & (1 << 32) - 1, np.arange(count)
    taken = np.maximum.accumulate(homes - steps) + steps
    room = max(1 << 64 - shift, taken.max(initial=0) + 1) + 1
    table = np.full(1 + room * (width + 1), -1, np.int64)
    table[0], entries = shift, table[1:].reshape(room, width + 1)
    entries[taken, :width], entries[taken, width] = keys.view(np.int64)[numbers], payloads[numbers]
    return table
