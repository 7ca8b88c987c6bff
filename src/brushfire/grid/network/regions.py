"""Connected regions, and the quick proof that two cells have no path between them."""

import numpy as np

from brushfire.grid.cells.pacing import batches
from brushfire.grid.kernels.maps import regions
from brushfire.grid.kernels.shared import Array
from brushfire.grid.movement.moves import Moves
from brushfire.grid.network.links import Links
from brushfire.grid.network.terrain import NEVER, Derived

_FEW_EDITS = 64


class Regions(Derived[Array | None]):
    """Labels that differ only between cells with no path.

    There are none until a search fails and calls `sharpen`. A new wall leaves them true, if no
    longer sharp. An opening between two regions discards them.
    """

    def __init__(self, links: Links, moves: Moves) -> None:
        super().__init__(links.terrain)
        self._links, self._moves = links, moves
        self._count, self._labelled = 0, NEVER

    def are_apart(self, first: int, second: int) -> bool:
        """Say whether two open cells are known to lie in different regions."""
        labels = None if self._labelled == NEVER else self.get()
        return labels is not None and labels.item(first) != labels.item(second)

    def sharpen(self) -> Array:
        """Return exact labels: from 0 in the order of their first cells, and -1 for walls."""
        self.get()
        with self._lock:
            if self._value is None or self._labelled != self.terrain.version:
                self._value = self._label()
            return self._value

    def _build(self) -> None:
        return None

    def _label(self) -> Array:
        layout, moves, edges = self.terrain.layout, self._moves, self._links.get()
        # A two-way step is seen from either end, and a diagonal that hugs a corner joins nothing
        # that two straight steps do not, unless some steps are forbidden.
        is_fenced = moves.steps is not None and moves.steps.forbids
        is_mutual = moves.are_two_way and not (is_fenced or any(moves.wraps))
        wanted = edges.offsets < 0 if is_mutual else edges.offsets != 0
        if moves.name == 8 and moves.corners != "free" and not is_fenced:
            wanted[4:] = False
        wanted_bits = np.packbits(wanted, bitorder="little")
        labels, count = np.zeros(layout.size, np.int32), 0
        for start, stop in batches(layout.size):
            regions.join(edges, wanted_bits, labels, start, stop)
        for start, stop in batches(layout.size):
            count = regions.number(self.terrain.passable, labels, count, start, stop)
        self._count, self._labelled = count, self.terrain.version
        return labels

    def _patch(self, value: Array | None, edited: Array) -> Array | None:
        opened = edited[self.terrain.passable[edited] != 0]
        if value is None or len(opened) > _FEW_EDITS:
            return None
        for cell in opened.tolist():
            near = cell + self._links.around
            if any(self._moves.wraps):
                near = self._links.get().home[near]
            met = set(value[near].tolist()) - {-1}
            if len(met) > 1:
                return None
            if not met:
                met, self._count = {self._count}, self._count + 1
            value[cell] = met.pop()
        return value
