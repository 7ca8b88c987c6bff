"""Holds stored layers against the rules, where a fingerprint cannot vouch for them.

The layers are made again from the start, which is proof if there is time to make them all.
Otherwise the newest is made again too, from the one before it.
"""

import time
from dataclasses import replace
from typing import Generic

from brushfire.search.engines.partitioned.layers import Layers
from brushfire.search.engines.partitioned.row_rules import RowRules
from brushfire.search.engines.partitioned.store import Checkpoint, L, Round, bits_for

MOST_SECONDS = 10.0


class Disagreement(Exception):
    """The rules do not give the stored layer whose depth is the only argument."""


class Recheck(Generic[L]):
    """Goes on where it was after a setback. `depth` is the last layer that is proved."""

    def __init__(self, stored: Checkpoint[L], seconds: float) -> None:
        self._stored, self._end = stored, time.monotonic() + seconds
        self._again: Checkpoint[L] | None = None

    @property
    def depth(self) -> int:
        """The depth of the last layer that has been made from the start, and found the same."""
        return self._again.depth if self._again else 0

    def run(self, layers: Layers[L]) -> None:
        """Raise `Disagreement`, unless all that there is time to compare is the same."""
        stored = self._stored
        if self._again is None:
            self._again = replace(layers.first(), falls_back=stored.falls_back)
            self._compare(layers, self._again)
        while self._again.depth < stored.depth and time.monotonic() < self._end:
            self._again = self._step(layers, self._again)
        if self._again.depth < stored.depth:
            self._remake_newest(layers)
        unfinished = replace(stored, is_finished=False)
        if stored.is_finished and not layers.following(unfinished).is_finished:
            raise Disagreement(stored.depth + 1)

    def _step(self, layers: Layers[L], before: Checkpoint[L]) -> Checkpoint[L]:
        store, stored = layers.store, self._stored
        if layers.rules.has_goal and store.scan(layers.rules, before.newest, RowRules.least_goals):
            raise Disagreement(before.depth)  # the search would have ended there
        after = layers.following(before)
        if after.is_finished:
            raise Disagreement(before.depth + 1)
        self._compare(layers, after)
        kept = {depth: stored.layers.get(depth, each) for depth, each in after.layers.items()}
        for depth, layer in (before.layers | after.layers).items():
            if layer is not kept.get(depth) and layer is not stored.layers.get(depth):
                store.release(layer)
        return replace(after, layers=kept)

    def _compare(self, layers: Layers[L], again: Checkpoint[L]) -> None:
        def checksum(layer: L) -> int:
            return sum(layers.store.scan(layers.rules, layer, RowRules.checksums)) % 2**64

        depth, stored = again.depth, self._stored
        if again.sizes[-1] != stored.sizes[depth] or (
            depth in stored.layers and checksum(again.newest) != checksum(stored.layers[depth])
        ):
            raise Disagreement(depth)

    def _remake_newest(self, layers: Layers[L]) -> None:
        stored, depth = self._stored, self._stored.depth
        earlier = {at: layer for at, layer in stored.layers.items() if at < depth}
        if layers.keeps_all or depth == 1:
            self._step(
                layers, replace(stored, sizes=stored.sizes[:-1], layers=earlier, is_finished=False)
            )
            return

        def count_beyond(*known: L) -> int:
            size, expected = stored.sizes[-2], int(stored.sizes[-2] * stored.branching) + 1
            bits = bits_for(expected + sum(stored.sizes[-2:]), 0)
            work = Round(layers.rules, known[0], size, expected, known, [], bits)
            layer, count, _ = layers.store.make(work)
            layers.store.release(layer)
            return count

        # The layer before those two is gone, so only its size bounds the moves back.
        back = count_beyond(earlier[depth - 1], stored.newest)
        if back > stored.sizes[-3] or count_beyond(earlier[depth - 1]) - back != stored.sizes[-1]:
            raise Disagreement(depth)
