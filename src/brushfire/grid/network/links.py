"""The legal moves of every cell, as the kernels' `Edges`."""

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.cells.factors import NO_SCALE, Factors
from brushfire.grid.cells.offsets import opposite
from brushfire.grid.cells.pacing import batches, stoppable, unsplit
from brushfire.grid.kernels.maps.links import link
from brushfire.grid.kernels.shared import NO_CELLS, Array, Edges, Scale
from brushfire.grid.movement.moves import Moves
from brushfire.grid.network.terrain import Derived, Terrain

_HERE = np.zeros(1, np.int64)


class Links(Derived[Edges]):
    """The steps that lead out of each cell, or with `forwards=False` the ones that lead in.

    A move that leads in is followed backwards. Where moves come in opposite pairs it keeps its
    offset and stands for its opposite, so that `Mirror` can do without masks of its own.

    `around` holds the offsets of the cells whose steps an edit can change.
    """

    def __init__(self, terrain: Terrain, moves: Moves, forwards: bool = True) -> None:
        super().__init__(terrain)
        self._moves, self._forwards = moves, forwards
        strides = np.array(terrain.layout.strides, np.int64)
        self._offsets = (
            np.array(moves.fitted) @ strides * (1 if forwards or moves.are_two_way else -1)
        )
        self.around = np.array(sorted({0, *self._offsets, *-self._offsets}), np.int64)
        rules = [moves.beside(offset) for offset in moves.offsets]
        self._needed = np.array([needed for _, needed in rules], np.int64)
        self._beside = np.zeros((len(rules), max(len(cells) for cells, _ in rules)), np.int64)
        for move, (cells, _) in enumerate(rules):
            if cells:  # a short list is repeated to fill its row
                self._beside[move] = np.resize(np.array(cells) @ strides, self._beside.shape[1])

    def _build(self) -> Edges:
        layout, moves = self.terrain.layout, self._moves
        edges = Edges(
            np.zeros(((len(moves.offsets) + 7) // 8, layout.size), np.uint8),
            self._offsets,
            np.array(moves.lengths),
            np.array(moves.headings, np.int64),
            layout.stride,
            unsplit(lambda: layout.homes(moves.wraps), layout.size)
            if any(moves.wraps)
            else NO_CELLS,
            self.terrain.cost,
            self._forwards,
            moves.step_cost == "mean",
            bool(moves.stretch or moves.steps),
            self._scale(moves.stretch),
            self._scale(moves.steps),
        )
        rows, width = layout.row_starts, layout.shape[-1]
        for start, stop in batches(len(rows), kernels.BATCH // width):
            self._link(edges, rows[start:stop], _HERE, width)
        return edges

    def _scale(self, factors: Factors | None) -> Scale:
        if factors is None:
            return NO_SCALE
        offsets = self._moves.offsets
        if self._forwards:
            return factors.out
        if self._moves.are_two_way:
            return factors.back([offsets.index(opposite(offset)) for offset in offsets])
        return factors.back(range(len(offsets)))

    def _patch(self, value: Edges, edited: Array) -> Edges:
        if len(edited) * len(self.around) * len(self._offsets) > 64 * kernels.BATCH:
            return self._build()
        self._link(value, edited, self.around, 1)
        return value if value.cost is self.terrain.cost else value._replace(cost=self.terrain.cost)

    def _link(self, edges: Edges, starts: Array, around: Array, length: int) -> None:
        run = stoppable(link)
        run(self.terrain.passable, edges, self._beside, self._needed, starts, around, length)


class Mirror:
    """The steps into each cell where every move is two-way, which need no masks of their own."""

    def __init__(self, links: Links) -> None:
        self._links = links
        self._pair: tuple[Edges, Edges] | None = None

    def get(self) -> Edges:
        """Return the steps, up to date."""
        out, pair = self._links.get(), self._pair
        if pair is None or pair[0] is not out:
            self._pair = pair = out, out._replace(forwards=False)
        return pair[1]
