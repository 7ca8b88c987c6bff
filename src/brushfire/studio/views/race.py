"""Two searches of a map side by side, as the order in which each meets and expands cells."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire import search
from brushfire.formats.scene import Cells
from brushfire.grid import Grid, Path, distance_field
from brushfire.grid.grid import network_of, rules_of
from brushfire.grid.kernels.shared import scaling
from brushfire.runtime.errors import LimitReached
from brushfire.studio import limits
from brushfire.studio.protocol import Message

NEVER = 2**31 - 1

# Sums of diagonal steps differ in their last bits. So the estimate is a hair low, to stay a bound,
# and A* weighs it a hair high, to take the cell nearer the goal in what should be a tie.
_LOW, _HIGH = 1 - 1e-12, 1 + 1e-9


@dataclass(frozen=True)
class _Racer:
    heeds_costs: bool = False
    is_informed: bool = False
    options: Message = field(default_factory=dict)


RACERS = {
    "breadth": _Racer(),
    "depth": _Racer(options={"order": "depth"}),
    "dijkstra": _Racer(heeds_costs=True),
    "greedy": _Racer(is_informed=True, options={"order": "greedy"}),
    "astar": _Racer(heeds_costs=True, is_informed=True, options={"weight": _HIGH}),
}


def race(grid: Grid, sources: Cells, goals: Cells, names: list[str], factor: float = 1) -> Message:
    """Search from the sources by the map's own moves, until a goal is found.

    `lane0` and `lane1` have a row for each cell met: its number, the turn at which it was met, and
    the turn at which it was expanded. `race` has each search's figures, with costs times `factor`.
    """
    track = _Track(grid, sources, goals)
    lanes, figures = zip(*(track.run(RACERS[name], factor) for name in names), strict=True)
    return {f"lane{side}": lane for side, lane in enumerate(lanes)} | {"race": figures}


class _Track:
    """A map as a `Problem`, whose states are the indices of its cells in the grid's layout."""

    def __init__(self, grid: Grid, sources: Cells, goals: Cells) -> None:
        network = network_of(grid)
        self._grid, self._goal_cells = grid, goals
        self._layout, self._edges = network.layout, network.edges(forwards=True)
        self._sources = self._layout.indices(sources).tolist()
        self._goals = set(self._layout.indices(goals).tolist())
        self._moves = list(
            enumerate(zip(self._edges.offsets.tolist(), self._edges.lengths.tolist(), strict=True))
        )

    def steps(self, here: int) -> Iterator[tuple[int, float]]:
        """Yield each cell that one step reaches, with its cost."""
        edges = self._edges
        legal = int.from_bytes(edges.masks[:, here].tobytes(), "little")
        for move, (offset, length) in self._moves:
            if legal >> move & 1:
                there = edges.home.item(here + offset) if len(edges.home) else here + offset
                price = edges.cost.item(there) if len(edges.cost) else 1
                if edges.is_mean and len(edges.cost):
                    price = (price + edges.cost.item(here)) / 2
                if edges.is_scaled:
                    price *= scaling(edges, here, there, move)
                yield there, length * price

    def heuristic(self) -> Callable[[int], float]:
        """Return the distance to a goal, were there no walls and no dear ground."""
        grid, estimates = self._grid, np.zeros(self._layout.size)
        if self._goals:
            plain = Grid(passable=np.ones(grid.shape, bool), **rules_of(grid))
            cheapest = 1 if grid.cost is None else grid.cost[grid.passable].min()
            distances = distance_field(plain, self._goal_cells, toward=True).values
            np.multiply(distances, float(cheapest) * _LOW, out=self._layout.inside(estimates))
        return estimates.item

    def run(self, racer: _Racer, factor: float) -> tuple[NDArray[np.int32], Message]:
        """Return one search's lane and figures."""
        met: dict[int, int] = dict.fromkeys(self._sources, 0)
        expanded: dict[int, int] = {}

        def moves(here: int) -> Iterator[Any]:
            turn = expanded.setdefault(here, len(expanded) + 1)
            for there, cost in self.steps(here):
                met.setdefault(there, turn)
                yield (there, cost) if racer.heeds_costs else there

        found, is_cut = None, False
        try:
            if self._sources:
                problem = search.Problem(
                    search.any_of(self._sources),
                    moves,
                    self._goals.__contains__,
                    yields="state, cost" if racer.heeds_costs else "state",
                    heuristic=self.heuristic() if racer.is_informed else None,
                )
                most = limits.MOST_RACE_CELLS
                found = search.solve(problem, engine="python", max_states=most, **racer.options)
        except LimitReached:
            is_cut = True
        turns = [(turn, expanded.get(cell, NEVER)) for cell, turn in met.items()]
        lane = np.column_stack([self._numbers(list(met)), np.reshape(turns, (-1, 2))])
        figures: Message = {"expanded": len(expanded), "isCut": is_cut, "path": None, "cost": None}
        if found:
            figures["path"] = self._numbers(found.states).tolist()
            total = math.fsum(
                min(cost for cell, cost in self.steps(here) if cell == there)
                for here, there in pairwise(found.states)
            )
            figures["cost"] = factor * total
            figures["length"] = Path(np.array(found.states, np.int32), total, self._grid).length
        return lane.astype(np.int32), figures

    def _numbers(self, indices: list[int]) -> NDArray[np.int64]:
        """Number cells row by row, as the page does."""
        cells = self._layout.cells(np.array(indices, np.int32))
        return np.asarray(cells @ (self._grid.shape[1], 1), np.int64)
