"""One search of a map with a queue and one with a stack, as the order in which each meets cells."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from brushfire import search
from brushfire.formats.scene import Cells
from brushfire.runtime.errors import LimitReached
from brushfire.studio import limits
from brushfire.studio.protocol import Message

_OUTSIDE = -1  # the state before the sources, from which each is one move away
NEVER = 2**31 - 1


def race(passable: NDArray[np.bool_], sources: Cells, goals: Cells) -> Message:
    """Search four ways, with costs ignored, until the goal is found.

    `queue` and `stack` have a row for each cell met: its number, the turn at which it was met, and
    the turn at which it was visited. `race` has each search's figures.
    """
    queue, by_queue = _search(passable, sources, goals, "breadth")
    stack, by_stack = _search(passable, sources, goals, "depth")
    return {"queue": queue, "stack": stack, "race": [by_queue, by_stack]}


def _search(
    passable: NDArray[np.bool_], sources: Cells, goals: Cells, order: Literal["breadth", "depth"]
) -> tuple[NDArray[np.int32], Message]:
    height, width = passable.shape
    is_open, ends = passable.tobytes(), set((goals @ (width, 1)).tolist())
    met: dict[int, int] = dict.fromkeys((sources @ (width, 1)).tolist(), 0)
    firsts = list(met)
    visited: dict[int, int] = {}

    def moves(cell: int) -> Iterator[int]:
        if cell == _OUTSIDE:
            yield from firsts
            return
        turn = visited.setdefault(cell, len(visited) + 1)
        row, col = divmod(cell, width)
        ways = (row > 0, -width), (row < height - 1, width), (col > 0, -1), (col < width - 1, 1)
        for is_inside, step in ways:
            if is_inside and is_open[cell + step]:
                met.setdefault(cell + step, turn)
                yield cell + step

    problem = search.Problem(_OUTSIDE, moves, ends.__contains__)
    try:
        found = search.solve(problem, order, engine="python", max_states=limits.MOST_RACE_CELLS)
        figures = {"path": found and found.states[1:], "isCut": False}
    except LimitReached:
        figures = {"path": None, "isCut": True}
    rows = [(cell, turn, visited.get(cell, NEVER)) for cell, turn in met.items()]
    return np.array(rows, np.int32), figures | {"turns": len(visited)}
