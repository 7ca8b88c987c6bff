"""The pairs of unequal states that sifting merges, as `promises.merges` would choose them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.search.engines.memory.promise_kernels import HELD, MET, Log
from brushfire.search.merges import LOTS, MOST_PAIRS
from brushfire.search.states import Words

_LEAST_SHARE = 16


class Merged(NamedTuple):
    """Some of the `met` pairs, one to a row, with their lots."""

    rows: Words
    lots: NDArray[np.int64]
    met: int

    def lowest(self, most: int) -> "Merged":
        """Return those of lowest lot."""
        chosen = np.argsort(self.lots, kind="stable")[:most]
        return Merged(self.rows[chosen], self.lots[chosen], self.met)


class Watch(NamedTuple):
    """Asks for the `most` pairs from a layer, after so many were `met`. None are, by default.

    `root` is the key of a start, with the rest of its row if pairs are wanted.
    """

    root: NDArray[np.uint64]
    key_words: int
    met: int = 0
    most: int = 0

    def log(self) -> Log:
        """Return an empty log, for one thread."""
        room = MOST_PAIRS if self.most else 0
        rows = np.empty((2 * room, len(self.root)), np.uint64)
        return Log(rows, np.empty(room, np.int64), np.array([self.met, 0, LOTS], np.int64))

    def share(self, log: Log, bits: int, low: int, high: int) -> Merged:
        """Return what is wanted from the log of some buckets."""
        held = log.marks.item(HELD)
        rows = log.rows[: 2 * held].reshape(held, 2 * len(self.root))
        found = Merged(rows, log.lots[:held], log.marks.item(MET) - self.met)
        return found.lowest((self.most * (high - low) >> bits) + _LEAST_SHARE)

    def joined(self, shares: Sequence[Merged]) -> Merged:
        """Return what is wanted from the shares of all the buckets."""
        rows, lots, counts = zip(*shares, strict=True)
        return Merged(np.concatenate(rows), np.concatenate(lots), sum(counts)).lowest(self.most)
