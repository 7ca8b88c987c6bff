"""How likely each cell is to burn."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brushfire.grid import Grid
from brushfire.runtime.checks import whole
from brushfire.sims.ground import Mask, cells_on_map, flat_grid
from brushfire.sims.runs import Advance, over_seeds
from brushfire.sims.seeds import choose_seed
from brushfire.sims.wildfire.model import LAST_TICK, Wildfire


def burn_probability(
    grid: Grid,
    ignitions: ArrayLike,
    runs: int = 100,
    *,
    steps: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **options: Any,
) -> NDArray[np.float64]:
    """Return the share of `runs` fires that lit each cell, within `steps` ticks if that is given.

    The fires have the seeds `seed`, `seed + 1` and so on, and `options` are those of `Wildfire`.

    >>> strip = Grid(walls=np.zeros((1, 3)))
    >>> burn_probability(strip, (0, 0), runs=1000, chance=0.6, seed=1).round(1)
    array([[1. , 0.6, 0.4]])
    """
    shares = np.zeros(flat_grid(grid, "a fire").shape)
    first, runs = choose_seed(seed), whole("runs", runs, 1)
    ticks = LAST_TICK if steps is None else whole("steps", steps, 0)
    # Cells are read once, because a generator would be used up by the first fire.
    ignitions = cells_on_map("ignition", ignitions, grid.shape)
    options["burnt"] = cells_on_map("burnt cell", options.get("burnt", ()), grid.shape)

    def burn(seed: int, advance: Advance) -> Mask:
        fire = Wildfire(grid, ignitions, seed=seed, **options)
        advance(fire.run, lambda: fire.ended is not None, ticks)
        return fire.arrival < np.inf

    for lit in over_seeds(burn, range(first, first + runs), threads):
        shares += lit
    return shares / runs
