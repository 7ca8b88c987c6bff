"""How likely each cell is to burn."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brushfire.grid import Grid
from brushfire.sims.ground import cells_on_map, flat_grid
from brushfire.sims.runs import repeat
from brushfire.sims.shows import Event, Figures
from brushfire.sims.wildfire.model import LAST_TICK, Wildfire


def burn_probability(
    grid: Grid,
    ignitions: ArrayLike,
    runs: int = 100,
    *,
    steps: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    events: Iterable[Event] = (),
    each: Callable[[Wildfire, Figures], object] | None = None,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> NDArray[np.float64]:
    """Return the share of `runs` fires that lit each cell, within `steps` ticks if that is given.

    The fires have the seeds `seed`, `seed + 1` and so on, and `options` are those of `Wildfire`.
    `events`, `each` and `progress` are as for `repeat`; events edit a copy of the grid.

    >>> strip = Grid(walls=np.zeros((1, 3)))
    >>> burn_probability(strip, (0, 0), runs=1000, chance=0.6, seed=1).round(1)
    array([[1. , 0.6, 0.4]])
    """
    shares = np.zeros(flat_grid(grid, "a fire").shape)
    events = list(events)
    # Cells are read once, because a generator would be used up by the first fire.
    ignitions = cells_on_map("ignition", ignitions, grid.shape)
    options["burnt"] = cells_on_map("burnt cell", options.get("burnt", ()), grid.shape)

    def begin(seed: int) -> Wildfire:
        return Wildfire(grid.copy() if events else grid, ignitions, seed=seed, **options)

    def count(fire: Wildfire, figures: Figures) -> None:
        np.add(shares, fire.arrival < np.inf, out=shares)
        if each:
            each(fire, figures)

    steps = LAST_TICK if steps is None else steps
    repeat(
        begin,
        runs,
        steps=steps,
        seed=seed,
        threads=threads,
        events=events,
        each=count,
        progress=progress,
    )
    return shares / runs
