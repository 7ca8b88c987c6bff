"""Holds stored layers against the rules, where a fingerprint cannot vouch for them.

Every layer is made again from the start. A reversible search has let go of all but its last two,
so the others are compared by size; nothing more of them reaches a result.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Generic

from brushfire.search.engines.partitioned.layers import Layers
from brushfire.search.engines.partitioned.row_rules import RowRules
from brushfire.search.engines.partitioned.store import Checkpoint, L


class Disagreement(Exception):
    """The rules do not give the stored layer whose depth is the only argument."""


class Recheck(Generic[L]):
    """Goes on where it was after a setback."""

    def __init__(self, stored: Checkpoint[L]) -> None:
        self._stored = stored
        self._again: Checkpoint[L] | None = None

    def agreeing(self, layers: Layers[L]) -> Iterator[Checkpoint[L]]:
        """Yield the search as far as it has been found the same, or raise `Disagreement`."""
        stored = self._stored
        if self._again is None:
            if layers.rules.layout != stored.layout:  # the starts did not fit
                raise Disagreement(0)
            first = replace(layers.first(), falls_back=stored.falls_back)
            self._compare(layers, first)
            self._again = first
        while True:
            depth = self._again.depth
            unchecked = max(depth + 1 - len(stored.checked_sizes), 0)
            if depth == stored.depth:
                break
            yield replace(self._again, unchecked=unchecked)
            self._again = self._step(layers, self._again)
        if stored.is_finished and not layers.following(self._again).is_finished:
            raise Disagreement(depth + 1)
        yield replace(stored, layers=self._again.layers)

    def _step(self, layers: Layers[L], before: Checkpoint[L]) -> Checkpoint[L]:
        store, stored = layers.store, self._stored
        if layers.rules.has_goal and store.scan(layers.rules, before.newest, RowRules.least_goals):
            raise Disagreement(before.depth)  # the search would have ended there
        after = layers.following(before)
        if after.is_finished:
            raise Disagreement(before.depth + 1)
        self._compare(layers, after)
        # Only keys are compared, so a stored layer serves only where they are the whole state.
        twins = {} if stored.layout.key else stored.layers
        kept = {depth: twins.get(depth, each) for depth, each in after.layers.items()}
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
