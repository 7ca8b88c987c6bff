"""How each side chooses its moves. A tactic is made for one half step, from fresh fields."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.grid import Field, Grid, distance_field
from brushfire.grid.grid import revision
from brushfire.runtime.threads import Workers
from brushfire.sims.ground import Cells, Mask, at, flattened, frozen, mask_of, wraps_of
from brushfire.sims.pursuit import kernels
from brushfire.sims.pursuit.rules import Rules

Choices = NDArray[np.uint8]
Tactic = Callable[[Cells], Choices]

_NO_TOLL = frozen(np.empty((0, 0)))
_LEAST_COST = 2.0**-20
_AGENTS_A_JOB = 1 << 16
_QUEUE_CELLS = 1 << 16
_SNIFF_MAPS = 0.25  # how much of the map searches may visit before a whole field is cheaper
_MOST_VISITS = 1 << 24  # between two looks for Ctrl-C
_SNIFF_REST = 16  # half steps without them after they gave up


class Streets:
    """A map as it is between two edits: four-way, with whatever is worth keeping until the next."""

    def __init__(self, grid: Grid, exits: Cells, terrain: bool) -> None:
        self.revision = revision(grid)
        cost = grid.cost if terrain else None
        if cost is not None and grid.zero == "free":  # agents only move to a strictly better cell
            cost = np.maximum(cost, _LEAST_COST)
        self.grid = Grid(passable=grid.passable, cost=cost, wrap=grid.wrap)
        self.passable, self.wrap = frozen(self.grid.passable), wraps_of(grid)
        self.cost = None if cost is None else frozen(cost.copy())
        self.exits = exits[at(self.passable, exits)]
        self._rest = 0

    @cached_property
    def is_exit(self) -> Mask:
        """Where the open exits are."""
        return mask_of(self.exits, self.passable.shape)

    @cached_property
    def way_out(self) -> tuple[NDArray[np.float64], Mask]:
        """The cost of walking from each cell to the nearest exit, and where there is a way."""
        field = distance_field(self.grid, self.exits, toward=True)
        return field.distances.astype(np.float64), field.reached

    def threat(self, zombies: Cells) -> Field:
        """Return what it costs the nearest zombie to walk to each cell."""
        return distance_field(self.grid, zombies)

    def scent(self, humans: Cells, limit: float | None = None) -> Field:
        """Return what it costs to walk from each cell to the nearest human."""
        return distance_field(self.grid, humans, limit=limit, toward=self.cost is not None)

    def lowest(
        self, cells: Cells, allowed: Mask, values: NDArray[Any], sign: float, ways: int, toll: bool
    ) -> Choices:
        """Choose the best moves along a field. With `toll`, the ground's cost counts too."""
        tolls = self.cost if toll and self.cost is not None else _NO_TOLL
        choices, field = np.empty(len(cells), np.uint8), flattened(values)
        kernels.lowest(cells, frozen(allowed), field, sign, tolls, ways, self.wrap, choices)
        return choices

    def sniff(self, zombies: Cells, humans: Cells, sight: float | None) -> Choices | None:
        """Choose the zombies' moves without a field, or return `None` if a field is cheaper."""
        self._rest -= 1
        size = self.passable.size
        if self.cost is not None or self._rest >= 0:
            return None
        ground = self.passable.astype(np.uint8)
        kernels.mark(humans, ground, kernels.FLOOR | kernels.HUMAN)
        choices = np.empty(len(zombies), np.uint8)
        depth = size if sight is None else int(min(sight, size))
        queue = np.empty((_QUEUE_CELLS, 3), np.int32)
        budget = min(int(size * _SNIFF_MAPS), _MOST_VISITS)
        if kernels.sniff(zombies, ground, depth, self.wrap, queue, budget, choices):
            return choices
        self._rest = _SNIFF_REST
        return None


def stalking(streets: Streets, humans: Cells, rules: Rules) -> Tactic:
    """Return the zombies' tactic: a step along a cheapest walk to a human."""

    @cache
    def scent() -> Field:
        return streets.scent(humans, rules.zombie_sight)

    def choose(zombies: Cells) -> Choices:
        if (choices := streets.sniff(zombies, humans, rules.zombie_sight)) is not None:
            return choices
        distances = scent().distances
        choices = streets.lowest(zombies, streets.passable, distances, 1.0, 4, toll=True)
        if rules.zombie_sight is not None:
            choices[~at(scent().reached, zombies)] = 0
        return choices

    return choose


def fleeing(streets: Streets, zombies: Cells, rules: Rules, threads: int) -> Tactic:
    """Return the humans' tactic: to an exit, else down the flee field, else away from zombies."""
    threat = streets.threat(zombies)
    distances, sight, has_exits = threat.distances, rules.human_sight, len(streets.exits) > 0

    @cache
    def safe() -> Mask:
        """Return the floor that no zombie can enter in its next half step."""
        entry = 1 if streets.cost is None else streets.cost
        is_safe = distances >= entry + rules.zombie_speed
        if sight is not None:
            is_safe |= distances > sight
        return np.asarray(is_safe & streets.passable)

    @cache
    def flight() -> NDArray[np.float64]:
        """Return the flee field, lowest of all where no zombie can ever come."""
        return np.where(threat.reached, threat.flee(rules.flee_factor).distances, -np.inf)

    def choose(humans: Cells) -> Choices:
        choices = _farthest(streets, humans, distances, threads)
        if rules.flee and len(zombies):
            planned = streets.lowest(humans, safe(), flight(), 1.0, 8, toll=False)
            choices = np.where((planned != 0) | at(safe(), humans), planned, choices)
        if sight is not None:
            choices[at(distances, humans) > sight] = 0
        if has_exits:
            way_out, has_way = streets.way_out
            allowed = safe() & has_way | streets.is_exit
            homing = streets.lowest(humans, allowed, way_out, 1.0, 8, toll=True)
            choices = np.where((homing != 0) | at(streets.is_exit, humans), homing, choices)
        return choices

    return choose


def _farthest(streets: Streets, humans: Cells, distances: NDArray[Any], threads: int) -> Choices:
    """Choose by the classic rule."""
    if distances.dtype.kind == "f":
        return streets.lowest(humans, streets.passable, distances, -1.0, 8, toll=False)
    choices, field = np.empty(len(humans), np.uint8), flattened(distances)

    def choose(first: int) -> None:
        part = slice(first, first + _AGENTS_A_JOB)
        kernels.farthest(humans[part], streets.passable, field, streets.wrap, choices[part])

    with Workers(threads) as workers:
        workers.map(choose, range(0, len(humans), _AGENTS_A_JOB))
    return choices
