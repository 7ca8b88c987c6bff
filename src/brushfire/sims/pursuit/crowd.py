"""One side of a chase: where its agents start, where they stand, and how fast they walk."""

import numbers

import numpy as np
from numpy.typing import ArrayLike

from brushfire.grid import Grid, distance_field
from brushfire.runtime.checks import whole
from brushfire.runtime.errors import InvalidInput
from brushfire.sims import seeds
from brushfire.sims.ground import Cells, Mask, at, cells_on_floor, mask_of
from brushfire.sims.pursuit import kernels
from brushfire.sims.pursuit.rules import MOST_MOVES
from brushfire.sims.pursuit.tactics import Streets, Tactic

MOST_AGENTS = 10_000_000
_ONE_MOVE = 1 - 1e-9  # ten tenths of stamina add up to a little less than 1
_MOST_SAVED = 1 - 2e-9


class Crowd:
    """Agents in order, with what each of them carries.

    Attributes:
        stamina: What each has saved towards a move, or owes for its last.
        tags: A number by which a caller can follow each through the run. A newcomer has 0.
        walks: The half steps so far. With the seed, they decide how the next ties are broken.
    """

    def __init__(self, name: str, cells: Cells) -> None:
        self.name = name
        self.walks = 0
        self.replace(cells)

    def __len__(self) -> int:
        return len(self.cells)

    def replace(self, cells: Cells) -> None:
        """Put other agents in the place of these."""
        self.cells, self.stamina = cells, np.zeros(len(cells))
        self.tags = np.zeros(len(cells), np.int64)
        self._is_rested = True  # every stamina is 0

    def resume(self, walks: int, stamina: ArrayLike) -> None:
        """Go on from where a run was stopped."""
        self.walks, self.stamina = walks, np.array(stamina, np.float64)
        self._is_rested = not self.stamina.any()

    def keep(self, staying: Mask) -> None:
        """Remove the agents that are not `staying`."""
        self.cells, self.stamina = self.cells[staying], self.stamina[staying]
        self.tags = self.tags[staying]

    def add(self, cells: Cells) -> None:
        """Append agents."""
        self.cells = np.concatenate([self.cells, cells])
        self.stamina = np.concatenate([self.stamina, np.zeros(len(cells))])
        self.tags = np.concatenate([self.tags, np.zeros(len(cells), np.int64)])

    def walk(self, streets: Streets, tactic: Tactic, speed: float, seed: int) -> None:
        """Take a half step: move for as long as stamina lasts and there is a better cell."""
        shape, first_move = streets.passable.shape, self.walks * MOST_MOVES
        self.walks += 1
        if speed == 1 and streets.cost is None and self._is_rested:
            key = seeds.key(seed, self.name, first_move)
            kernels.take_moves(self.cells, tactic(self.cells), shape[0], shape[1], key)
            return
        self._is_rested = False
        self.stamina += speed
        for move in range(first_move, first_move + MOST_MOVES):
            ready = np.flatnonzero(self.stamina >= _ONE_MOVE)
            if not len(ready):
                return
            cells, key = self.cells[ready], seeds.key(seed, self.name, move)
            choices = tactic(cells)
            kernels.take_moves(cells, choices, shape[0], shape[1], key)
            self.cells[ready] = cells
            price = 1 if streets.cost is None else at(streets.cost, cells)
            # Standing still saves nothing up.
            self.stamina[ready] = np.where(choices, self.stamina[ready] - price, 0)
        np.minimum(self.stamina, _MOST_SAVED, out=self.stamina)

    def leave_walls(self, streets: Streets) -> None:
        """Push aside, to the nearest floor, whoever a wall was built on."""
        buried = ~at(streets.passable, self.cells)
        if not buried.any():
            return
        if not streets.passable.any():
            raise _no_room(len(self), self.name)
        plain = Grid(passable=np.ones_like(streets.passable), wrap=streets.wrap)
        nearest = distance_field(plain, streets.passable).nearest
        floor = np.flatnonzero(streets.passable)[at(nearest, self.cells[buried])]
        self.cells[buried] = np.stack(np.unravel_index(floor, plain.shape), axis=1)


def place(
    grid: Grid, humans: ArrayLike, zombies: ArrayLike, exits: Cells, seed: int
) -> tuple[Crowd, Crowd]:
    """Return the humans and the zombies. A side that is given as a count is scattered."""
    wanted = {"zombie": zombies, "human": humans}
    counts = {name: n for name, n in wanted.items() if isinstance(n, numbers.Integral)}
    placed = {
        name: cells_on_floor(name, cells, grid)
        for name, cells in wanted.items()
        if name not in counts
    }
    for name, count in counts.items():
        taken = np.concatenate([exits, *placed.values()])
        placed[name] = _scatter(grid, name, whole(f"{name}s", count, 0, MOST_AGENTS), taken, seed)
    return Crowd("human", placed["human"]), Crowd("zombie", placed["zombie"])


def _scatter(grid: Grid, name: str, count: int, taken: Cells, seed: int) -> Cells:
    """Choose cells at random: one each, away from those `taken`, for as long as there is room."""
    if not count:
        return np.empty((0, 2), np.int64)
    free = np.flatnonzero(grid.passable & ~mask_of(taken, grid.shape))
    if not len(free):
        free = np.flatnonzero(grid.passable)
    if not len(free):
        raise _no_room(count, name)
    random = np.random.default_rng(seeds.key(seed, f"scatter {name}"))
    chosen = random.choice(free, count, replace=count > len(free))
    return np.stack(np.unravel_index(chosen, grid.shape), axis=1).astype(np.int64, copy=False)


def _no_room(count: int, name: str) -> InvalidInput:
    return InvalidInput(
        f"there is no room for {count:,} {name}{'s' * (count != 1)}: every cell of the map is a "
        "wall. Open some cells, or check that walls and floor are not swapped"
    )
