"""Many runs of one model, a seed each, on threads, and the mean and spread of their figures."""

import math
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

from brushfire.runtime.checks import whole
from brushfire.runtime.threads import Workers
from brushfire.sims.cancelling import cancelled_when
from brushfire.sims.seeds import choose_seed
from brushfire.sims.shows import MOST_STEPS, Event, Figures, show_of

R = TypeVar("R")

_RUNS_A_THREAD = 2  # results that may wait at once, each perhaps as large as the map


@dataclass
class Tally:
    """Exact sums of one figure, over the runs that had it.

    >>> tally = Tally()
    >>> for value in (2, 4, 9):
    ...     tally.add(value)
    >>> tally.spread()
    {'mean': 5.0, 'sd': 3.605..., 'min': 2, 'max': 9, 'runs': 3}
    """

    runs: int = 0
    total: int | Fraction = 0
    squares: int | Fraction = 0
    least: float = 0
    most: float = 0

    def add(self, value: float) -> None:
        """Count one run."""
        self.least = min(self.least, value) if self.runs else value
        self.most = max(self.most, value) if self.runs else value
        exact = value if isinstance(value, int) else Fraction(value)
        self.runs, self.total = self.runs + 1, self.total + exact
        self.squares += exact * exact

    def spread(self) -> dict[str, Any]:
        """Return the mean, the sample's standard deviation, the range and the number of runs."""
        n = self.runs
        return {
            "mean": float(self.total / n) if n else None,
            "sd": math.sqrt((n * self.squares - self.total**2) / (n * (n - 1))) if n > 1 else None,
            "min": self.least if n else None,
            "max": self.most if n else None,
            "runs": n,
        }


class Statistics:
    """Gathers the last figures of runs."""

    def __init__(self) -> None:
        self._tallies: dict[str, Tally] = {}

    def add(self, figures: Figures) -> None:
        """Count one run. A figure of `None`, such as an end that never came, is left out."""
        for name, value in figures.items():
            if name != "seed" and isinstance(value, int | float | None):
                tally = self._tallies.setdefault(name, Tally())
                if value is not None:
                    tally.add(int(value) if isinstance(value, bool) else value)

    def spreads(self) -> dict[str, dict[str, Any]]:
        """Return each figure's `Tally.spread`."""
        return {name: tally.spread() for name, tally in self._tallies.items()}


def repeat(
    begin: Callable[[int], Any],
    runs: int = 100,
    *,
    steps: int,
    seed: int | None = None,
    threads: int | None = None,
    events: Iterable[Event] = (),
    each: Callable[[Any, Figures], object] | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> dict[str, dict[str, Any]]:
    """Run the models `begin(seed)`, `begin(seed + 1)`… for `steps` ticks or to their ends.

    Return the `mean`, `sd`, `min`, `max` and number of `runs` of each of their last figures.

    Args:
        threads: They never change a result.
        events: Pairs of a tick and a function, which is called with each model at that tick.
        each: It is given each finished model and its figures, in order.
        progress: It is given the runs that are done, and the tick of the next.

    >>> from brushfire import Grid
    >>> from brushfire.sims import Wildfire
    >>> strip = Grid(walls=[[0, 0, 0]])
    >>> def begin(seed):
    ...     return Wildfire(strip, (0, 0), chance=0.5, seed=seed)
    >>> repeat(begin, steps=9, seed=1)["burnt"]
    {'mean': 1.7..., 'sd': 0.8..., 'min': 1, 'max': 3, 'runs': 100}
    """
    first, events = choose_seed(seed), list(events)
    seeds = range(first, first + whole("runs", runs, 1))
    steps = whole("steps", steps, 0, MOST_STEPS)

    def work(seed: int, cancelled: threading.Event) -> tuple[Any, Figures]:
        show = show_of(begin(seed), events)
        for _ in show.pauses(steps):
            if cancelled.is_set():
                break
            if progress and seed == first + done:  # one thread at a time
                progress(done, show.model.tick)
        return show.model, {"seed": None, **show.row(), **show.summary()} | {"seed": seed}

    statistics, done = Statistics(), 0
    with closing(over_seeds(work, seeds, threads)) as results:
        for model, figures in results:
            statistics.add(figures)
            if each:
                each(model, figures)
            done += 1
    return statistics.spreads()


def over_seeds(
    work: Callable[[int, threading.Event], R], seeds: range, threads: int | None
) -> Generator[R, None, None]:
    """Yield `work(seed, cancelled)` for each seed, in order.

    The work looks at `cancelled` between short batches, so that Ctrl-C stops every thread.
    """
    cancelled = threading.Event()

    def run(seed: int) -> R:
        with cancelled_when(cancelled.is_set):
            return work(seed, cancelled)

    with Workers(threads) as workers:
        try:
            size = workers.count * _RUNS_A_THREAD
            for first in range(seeds.start, seeds.stop, size):
                group = range(first, min(first + size, seeds.stop))
                yield from workers.map(run, group)
        finally:
            cancelled.set()
