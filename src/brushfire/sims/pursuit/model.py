"""The chase itself."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brushfire.grid import Field, Grid
from brushfire.grid.grid import revision
from brushfire.runtime.checks import whole
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.threads import thread_count
from brushfire.sims.ground import (
    Cells,
    Mask,
    at,
    cells_on_floor,
    flat_grid,
    frozen,
    mask_of,
)
from brushfire.sims.pursuit.crowd import Crowd, place
from brushfire.sims.pursuit.rules import Rules
from brushfire.sims.pursuit.tactics import Streets, fleeing, stalking
from brushfire.sims.seeds import choose_seed
from brushfire.sims.shows import Show, Shown


class Pursuit(Shown):
    """Humans flee and zombies stalk on a grid.

    By the classic rules, each human moves to the cell, of its own and its eight neighbours, that
    is farthest from a zombie. Then each zombie moves to the cell, of its own and its four
    neighbours, that is nearest a human. Distances are four-way and go round walls. An agent moves
    only to a strictly better cell, and ties are broken at random. Nobody dies.

    Args:
        grid: The map. Of its rules, only `wrap` counts. Edits to it count from the next half
            step, and push aside whoever stands in a new wall.
        humans: Cells as an n×2 array or a boolean mask, or how many to scatter over the floor.
        zombies: The same.
        seed: The same seed gives the same run. `None` picks one, which `seed` then holds.
        exits: Cells that humans make for, and that save them.
        threads: How many threads a large crowd may use. It never changes the run.
        **rules: `catch` (`"die"` or `"turn"`), `flee`, `human_speed`, `zombie_speed`,
            `human_sight`, `zombie_sight` and `terrain`.

    Attributes:
        tick: The ticks that are complete.
        caught: How many humans have died or turned.
        escaped: How many have reached an exit.
        ended: The tick in which the last human was caught or escaped, or `None`.

    >>> chase = Pursuit(Grid(walls=np.zeros((1, 5))), [(0, 2)], [(0, 0)], catch="turn")
    >>> chase.step()
    >>> chase.humans.tolist(), chase.zombies.tolist()
    ([[0, 3]], [[0, 1]])
    >>> chase.run(100)
    >>> chase.ended, chase.caught, chase.zombies.tolist()
    (4, 1, [[0, 4], [0, 4]])
    """

    def __init__(
        self,
        grid: Grid,
        humans: ArrayLike,
        zombies: ArrayLike,
        *,
        seed: int | None = None,
        exits: ArrayLike = (),
        threads: int | None = None,
        **rules: Any,
    ) -> None:
        self._grid = flat_grid(grid, "a chase")
        if grid.moves == "hex":
            raise InvalidInput(
                "a chase is on squares, so its agents would jump between hexagons that do not"
                " touch: to take the cells for squares, give moves=4"
            )
        self._rules = Rules().but(rules)
        self._threads = thread_count(threads)
        self._seed = choose_seed(seed)
        self._exits = cells_on_floor("exit", exits, grid)
        self._humans, self._zombies = place(grid, humans, zombies, self._exits, self._seed)
        self._known: Streets | None = None
        self.tick = self.caught = self.escaped = 0
        self.ended: int | None = None

    def __repr__(self) -> str:
        crowds = f"{self.survivors:,} humans, {self.zombie_count:,} zombies"
        return f"<Pursuit at tick {self.tick:,}: {crowds}>"

    @property
    def grid(self) -> Grid:
        """The map, which may be edited during the run."""
        return self._grid

    @property
    def seed(self) -> int:
        """The seed that repeats this run."""
        return self._seed

    @property
    def rules(self) -> Rules:
        """The rules in force, as attributes."""
        return self._rules

    @property
    def humans(self) -> Cells:
        """A read-only n×2 copy of the humans' cells, in order. Assign to replace them."""
        self._streets()
        return frozen(self._humans.cells.copy())

    @humans.setter
    def humans(self, cells: ArrayLike) -> None:
        self._humans.replace(cells_on_floor("human", cells, self._grid))
        if self.survivors:
            self.ended = None

    @property
    def zombies(self) -> Cells:
        """The same for zombies. Humans who turn are added at the end."""
        self._streets()
        return frozen(self._zombies.cells.copy())

    @zombies.setter
    def zombies(self, cells: ArrayLike) -> None:
        self._zombies.replace(cells_on_floor("zombie", cells, self._grid))

    @property
    def exits(self) -> Cells:
        """The same for exits. One that is walled up is shut until it is opened again."""
        return frozen(self._exits)

    @exits.setter
    def exits(self, cells: ArrayLike) -> None:
        self._exits, self._known = cells_on_floor("exit", cells, self._grid), None

    @property
    def survivors(self) -> int:
        """How many humans are still on the map."""
        return len(self._humans)

    @property
    def zombie_count(self) -> int:
        """How many zombies there are."""
        return len(self._zombies)

    def change_rules(self, **rules: Any) -> None:
        """Change some of the rules, from the next half step on."""
        self._rules, self._known = self._rules.but(rules), None

    def zombie_field(self) -> Field:
        """Return each cell's distance from the nearest zombie, which humans go by."""
        return self._streets().threat(self._zombies.cells)

    def human_field(self) -> Field:
        """Return each cell's distance to the nearest human, which zombies go by."""
        return self._streets().scent(self._humans.cells)

    def move_humans(self) -> None:
        """Take the first half of a tick."""
        streets, humans = self._streets(), self._humans
        if not humans:
            return
        tactic = fleeing(streets, self._zombies.cells, self._rules, self._threads)
        humans.walk(streets, tactic, self._rules.human_speed, self._seed)
        if len(streets.exits):
            self.escaped += self._remove(at(streets.is_exit, humans.cells))
        self._catch()

    def move_zombies(self) -> None:
        """Take the second half of a tick, which completes it."""
        streets = self._streets()
        if self._humans and self._zombies:
            tactic = stalking(streets, self._humans.cells, self._rules)
            self._zombies.walk(streets, tactic, self._rules.zombie_speed, self._seed)
            self._catch()
        self.tick += 1

    def step(self, n: int = 1) -> None:
        """Advance by `n` ticks."""
        last = self.tick + whole("n", n, 0)
        self.run(n)
        self.tick = last  # with no humans, nothing moves

    def run(self, steps: int) -> None:
        """Advance by `steps` ticks, or until no human is left."""
        for _ in range(whole("steps", steps, 0)):
            if not self._humans:
                return
            self.move_humans()
            self.move_zombies()

    def _show(self) -> Show:
        def picture(rows: int, cols: int) -> NDArray[np.uint8]:
            from brushfire.render.sims import chase_picture

            cost = self._grid.cost if self._rules.terrain else None
            crowds = self.exits, self.humans, self.zombies
            return chase_picture(self._grid.passable, cost, crowds, (rows, cols))

        return Show(
            self,
            figures=lambda: {
                "survivors": self.survivors,
                "caught": self.caught,
                "escaped": self.escaped,
                "zombies": self.zombie_count,
            },
            picture=picture,
            summary=lambda: {"ended": self.ended, "seed": self._seed},
            has_ended=lambda: self.ended is not None,
            advance=self.run if self.survivors else self.step,
        )

    def _streets(self) -> Streets:
        """Return the map as it is now, with nobody left in a wall."""
        if self._known is None or self._known.revision != revision(self._grid):
            streets = Streets(self._grid, self._exits, self._rules.terrain)
            self._humans.leave_walls(streets)
            self._zombies.leave_walls(streets)
            self._known = streets
        return self._known

    def _catch(self) -> None:
        if self._rules.catch:
            cells = self._humans.cells
            is_caught = at(mask_of(self._zombies.cells, self._grid.shape), cells)
            count = self._remove(is_caught)
            self.caught += count
            if count and self._rules.catch == "turn":
                self._zombies.add(cells[is_caught])

    def _remove(self, leaving: Mask) -> int:
        """Take humans off the map, and return how many."""
        if count := int(np.count_nonzero(leaving)):
            self._humans.keep(~leaving)
            if not self._humans:
                self.ended = self.tick + 1
        return count


def crowds_of(chase: Pursuit) -> tuple[Crowd, Crowd]:
    """Return the humans and the zombies themselves, to save, resume or edit them in part."""
    return chase._humans, chase._zombies
