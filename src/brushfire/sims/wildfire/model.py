"""The fire itself."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brushfire.grid import Grid
from brushfire.grid.movement.moves import HEX_ROW
from brushfire.runtime.checks import brief, one_of, real, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.sims import seeds
from brushfire.sims.ground import (
    Mask,
    at,
    cells_on_floor,
    cells_on_map,
    flat_grid,
    flattened,
    frozen,
    mask_of,
    wraps_of,
)
from brushfire.sims.shows import Figures, Show, Shown
from brushfire.sims.wildfire import kernels

LAST_TICK = 2**53  # times are floats, and every tick up to here is one
STRONGEST_WIND = 1000

_NO_COST = frozen(np.empty(0)), 0
_DELAY_GRAIN = 1024  # delays are multiples of its inverse, so that their sums are exact
_CELLS_A_DRAW = 1 << 20


class Wildfire(Shown):
    """A fire that spreads over a grid, a ring of cells each tick.

    Floor is fuel and walls do not burn. A cell burns for as many ticks as its cost, one at least,
    and then lights its neighbours. It is a model for teaching and games, not for forecasts.

    Args:
        grid: The map. Edits to it count from the next tick.
        ignitions: A cell, cells or a boolean mask, which burn at tick 0.
        neighbours: 4, 8 or, among hexagons, 6. By default as the grid's `moves`, or else 4.
        wind: Where the wind blows to, as `(rows, cols)`: `(0, 1)` is eastward. A wind of strength
            `s` makes fire `1 + s` times slower across it and `1 + 2s` times slower against it.
        chance: The chance that a burning cell lights each neighbour. It has one try at each.
        density: The chance that a floor cell holds a tree. An ignition always does.
        burnt: Cells that have burnt already.
        ages: For how many ticks each of the ignitions has been burning already.
        seed: The same seed gives the same run. `None` picks one, which `seed` then holds.

    Attributes:
        tick: The ticks that have passed.
        ended: The tick at which the fire went out, or `None` while it burns.

    >>> fire = Wildfire(Grid(walls=[[0, 0, 0], [0, 1, 0]]), (1, 0))
    >>> fire.step(2)
    >>> fire.arrival
    array([[ 1.,  2., inf],
           [ 0., inf, inf]])
    >>> fire.cut((1, 2))
    >>> fire.run()
    >>> fire.ended, fire.burnt_count
    (4, 4)
    """

    def __init__(
        self,
        grid: Grid,
        ignitions: ArrayLike = (),
        *,
        neighbours: int | None = None,
        wind: Sequence[float] = (0, 0),
        chance: float = 1.0,
        density: float = 1.0,
        burnt: ArrayLike = (),
        ages: ArrayLike = 0,
        seed: int | None = None,
    ) -> None:
        self._grid = flat_grid(grid, "a fire")
        self._seed = seeds.choose_seed(seed)
        self._set_spread(neighbours, wind, chance)
        self._trees = _forest(grid.shape, real("density", density, 0, 1), self._seed)
        self._arrival = np.full(grid.shape, np.inf)
        self._arrival[mask_of(cells_on_map("burnt cell", burnt, grid.shape), grid.shape)] = 0
        self._lit = int(np.count_nonzero(self._arrival == 0))
        self._front, self._count = np.empty((0, 2), np.int32), 0
        self.tick = 0
        self.ended: int | None = 0
        self.ignite(ignitions, ages)

    def __repr__(self) -> str:
        cells = f"{self.burning_count:,} burning, {self.burnt_count:,} burnt"
        return f"<Wildfire at tick {self.tick:,}: {cells}>"

    @property
    def grid(self) -> Grid:
        """The map, which may be edited during the run."""
        return self._grid

    @property
    def seed(self) -> int:
        """The seed that repeats this run."""
        return self._seed

    @property
    def arrival(self) -> NDArray[np.float64]:
        """A copy of the time at which each cell was lit, with infinity where none has been."""
        return self._arrival.copy()

    @property
    def burning(self) -> Mask:
        """Where the fire is now."""
        return mask_of(self._front[: self._count].astype(np.int64), self._grid.shape)

    @property
    def burnt(self) -> Mask:
        """Where the fire has been and gone."""
        return np.asarray((self._arrival < np.inf) ^ self.burning)

    @property
    def unburnt(self) -> Mask:
        """Where there is fuel that has not been lit."""
        fuel = self._grid.passable & (self._arrival == np.inf)
        return np.asarray(fuel if self._trees is None else fuel & self._trees)

    @property
    def burning_count(self) -> int:
        """How many cells are burning."""
        return self._count

    @property
    def burnt_count(self) -> int:
        """How many cells have burnt out."""
        return self._lit - self._count

    def change_rules(
        self,
        *,
        neighbours: int | None = None,
        wind: Sequence[float] | None = None,
        chance: float | None = None,
    ) -> None:
        """Change how the fire spreads from the next tick on, as when the wind turns."""
        self._set_spread(
            len(self._spread.delays) if neighbours is None else neighbours,
            self._wind if wind is None else wind,
            self._spread.chance / kernels.CERTAIN if chance is None else chance,
        )

    def ignite(self, cells: ArrayLike, ages: ArrayLike = 0) -> None:
        """Light cells now, or `ages` ticks ago. Those that were lit before stay as they are."""
        new = cells_on_floor("ignition", cells, self._grid)
        times = self.tick - _ages(ages, len(new))
        is_unlit = at(self._arrival, new) == np.inf
        flat, first = np.unique(new[is_unlit] @ (self._grid.shape[1], 1), return_index=True)
        rows, cols = divmod(flat, self._grid.shape[1])
        self._arrival[rows, cols] = times[is_unlit][first]
        lit = np.stack([rows, cols], axis=1)
        self._front = np.concatenate([self._front[: self._count], lit], dtype=np.int32)
        self._count, self._lit = len(self._front), self._lit + len(lit)
        if self._count:
            self.ended = None

    def douse(self, cells: ArrayLike) -> None:
        """Put out those of the cells that are burning. They are unburnt again."""
        weights, front = (self._grid.shape[1], 1), self._front[: self._count].astype(np.int64)
        is_wet = np.isin(front @ weights, cells_on_map("cell", cells, self._grid.shape) @ weights)
        self._arrival[tuple(front[is_wet].T)] = np.inf
        self._front = front[~is_wet].astype(np.int32)
        self._count, self._lit = len(self._front), self._lit - int(is_wet.sum())
        self._note_end()

    def cut(self, cells: ArrayLike) -> None:
        """Cut a firebreak: make the cells walls of the grid, and put out any that are burning."""
        self._grid.set_passable(cells_on_map("firebreak", cells, self._grid.shape), False)
        front = self._front[: self._count]
        self._front = front[self._grid.passable[front[:, 0], front[:, 1]]]
        self._count = len(self._front)
        self._note_end()

    def step(self, n: int = 1) -> None:
        """Advance by `n` ticks."""
        last = self.tick + whole("n", n, 0, LAST_TICK - self.tick)
        self.run(n)
        self.tick = last

    def run(self, steps: int | None = None) -> None:
        """Advance until the fire is out, or by `steps` ticks at most."""
        last = LAST_TICK if steps is None else min(self.tick + whole("steps", steps, 0), LAST_TICK)
        passable, cost = flattened(self._grid.passable), self._grid.cost
        trees = passable if self._trees is None else flattened(self._trees)
        land = passable, trees, _NO_COST if cost is None else flattened(cost)
        while self._count and self.tick < last:
            needed = min(self._count * (len(self._spread.delays) + 1), self._arrival.size)
            if len(self._front) < needed:
                self._front = np.resize(self._front, (min(2 * needed, self._arrival.size), 2))
            self._count, self.tick, lit = kernels.burn(
                self._arrival, land, self._spread, self._front, self._count, self.tick, last
            )
            self._lit += lit
        self._note_end()

    def _show(self) -> Show:
        def picture(rows: int, cols: int) -> NDArray[np.uint8]:
            from brushfire.render.sims import fire_picture

            land, age = (self._grid.passable, self._grid.cost), self.tick - self._arrival
            return fire_picture(*land, self.unburnt, self.burning, age, (rows, cols))

        def summary() -> Figures:
            lit = self._arrival[:, [0, -1]] < np.inf
            return {
                "unburnt": int(self.unburnt.sum()),
                "crossed": bool(lit.any(axis=0).all()),
                "ended": self.ended,
                "seed": self._seed,
            }

        return Show(
            self,
            figures=lambda: {"burning": self.burning_count, "burnt": self.burnt_count},
            picture=picture,
            summary=summary,
            has_ended=lambda: self.ended is not None,
            advance=self.run,
        )

    def _note_end(self) -> None:
        if not self._count and self.ended is None:
            self.ended = self.tick

    def _set_spread(self, neighbours: int | None, wind: Sequence[float], chance: float) -> None:
        is_hex = self._grid.moves == "hex"
        if neighbours is None:
            neighbours = 6 if is_hex else 8 if self._grid.moves == 8 else 4
        ways = one_of(
            "neighbours", whole("neighbours", neighbours), (4, 6, 8) if is_hex else (4, 8)
        )
        if isinstance(wind, str) or not hasattr(wind, "__len__") or len(wind) != 2:
            raise InvalidInput(f"wind must be (rows, cols), such as (0, 1), not {brief(wind)}")
        down, across = (real("wind", part, -STRONGEST_WIND, STRONGEST_WIND) for part in wind)
        steps = _directions(ways)
        delays = 1 + math.hypot(down, across) - (down, across) @ steps / np.hypot(*steps)
        self._spread = kernels.Spread(
            np.round(delays * _DELAY_GRAIN) / _DELAY_GRAIN,
            round(real("chance", chance, 0, 1) * kernels.CERTAIN),
            seeds.key(self._seed, "spread"),
            wraps_of(self._grid),
        )
        self._wind = down, across


def _ages(ages: ArrayLike, count: int) -> NDArray[np.float64]:
    try:
        each = np.broadcast_to(np.asarray(ages, np.float64), count)
    except (TypeError, ValueError, OverflowError):
        each = None
    if each is None or not ((each >= 0) & (each <= LAST_TICK)).all():
        raise InvalidInput(
            f"ages must be a number of ticks from 0 up, or one for each ignition, not {brief(ages)}"
        )
    return each


def _directions(ways: int) -> NDArray[np.float64]:
    """Return how far down, and how far across, each neighbour's centre lies."""
    if ways != len(kernels.HEX_ROW_STEP):
        return np.array([kernels.ROW_STEP[:ways], kernels.COL_STEP[:ways]], float)
    rows, cols = np.array([kernels.HEX_ROW_STEP, kernels.HEX_COL_STEP])
    return np.array([rows * HEX_ROW, cols + abs(rows) / 2])


def _forest(shape: tuple[int, ...], density: float, seed: int) -> Mask | None:
    """Return where the trees stand, or `None` for everywhere."""
    if density == 1:
        return None
    random, trees = np.random.default_rng(seeds.key(seed, "forest")), np.empty(shape, bool)
    for first in range(0, trees.size, _CELLS_A_DRAW):
        part = trees.reshape(-1)[first : first + _CELLS_A_DRAW]
        np.less(random.random(len(part), np.float32), density, out=part)
    return trees
