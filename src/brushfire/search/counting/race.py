"""Chooses a method by letting two take turns, since no cheap test says which will finish first."""

from dataclasses import dataclass

from brushfire.runtime.errors import LimitReached
from brushfire.search.counting.frontier import count_by_frontier
from brushfire.search.counting.network import Attempt, Job, Network, Tally
from brushfire.search.counting.walks import count_by_remainders, count_by_trails

_HANDICAP = 16
_LEAST_CHANCE = 100_000
_TINY = 8
_MOST_SPARSE_ARCS = 6
_MOST_TIGHT_SLACK = 8


@dataclass
class _Runner:
    attempt: Attempt
    handicap: int
    spent: int = 0


def count_block(block: Network, job: Job) -> Tally:
    """Tally a block by whichever method finishes first. Turns go by effort, not by the clock.

    If the favourite runs out of memory, the outsider may spend as much effort as the favourite did.
    """
    runners = _line_up(block, job)
    refusal, last_chance = None, 0
    while True:
        runner = min(runners, key=lambda each: each.spent)
        if refusal and runner.spent > last_chance:
            raise refusal
        try:
            job.budget.check()
            runner.spent += next(runner.attempt) * runner.handicap
        except StopIteration as end:
            tally: Tally | None = end.value
            if tally is not None:
                return tally
            if refusal:
                raise refusal from None
            runners.remove(runner)
        except LimitReached as stop:
            if stop.limit != "memory" or len(runners) == 1:
                raise
            runner.attempt.close()
            runners.remove(runner)
            if runners[0].handicap > runner.handicap:
                refusal = stop.with_traceback(None)  # which would keep the tables alive
                last_chance = max(runner.spent, _LEAST_CHANCE) * runners[0].handicap


def _line_up(block: Network, job: Job) -> list[_Runner]:
    """Return the methods that apply, with a handicap on those less likely to win."""
    size = len(block.successors)
    arcs = sum(map(len, block.successors))
    if block.limit is None:
        walk = count_by_remainders(block, job.budget)
        suits_walk = arcs > _MOST_SPARSE_ARCS * size
    else:
        to_sink = block.distances_to_sink(job.budget)
        walk = count_by_trails(block, to_sink)
        suits_walk = block.limit - to_sink[0] <= _MOST_TIGHT_SLACK
    if size <= _TINY:
        return [_Runner(walk, 1)]
    frontier = count_by_frontier(block, job)
    if suits_walk:
        return [_Runner(walk, 1), _Runner(frontier, _HANDICAP if 3 * arcs > size**2 else 1)]
    return [_Runner(frontier, 1), _Runner(walk, _HANDICAP)]
