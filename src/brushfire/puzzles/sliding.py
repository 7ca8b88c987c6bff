"""Slide tiles into the blank until they are in order: the 8-puzzle, the 15-puzzle and their kin."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from numbers import Integral
from typing import Any

from brushfire.puzzles import notation, tile_patterns
from brushfire.puzzles.guided import Guided
from brushfire.puzzles.pictures import EMPTY, Board, Cells
from brushfire.puzzles.registry import register
from brushfire.runtime.checks import whole
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem

Tiles = tuple[int, ...]
Arrangement = Sequence[Sequence[int] | str] | Sequence[int] | str

MOST_CELLS = 1024
DIRECTIONS = {(-1, 0): "up", (1, 0): "down", (0, -1): "left", (0, 1): "right"}


def sliding(board: Arrangement, goal: Arrangement | None = None) -> Problem:
    """Slide the tiles of `board` until they stand as in `goal`: by default in order, blank last.

    A board is rows of tiles with 0 for the blank, or text such as `"867/254/301"` or
    `"1,2,3/4,0,5"`. The text `"3x4"` is the solved board of 3 rows and 4 columns. A state is the
    tiles, row by row. The heuristic is Manhattan distance; for a hard board of 10 to 25 cells,
    `solve` builds pattern databases.

    >>> import brushfire as bf
    >>> bf.solve(bf.puzzles.sliding([[1, 2, 3], [0, 4, 5]])).steps
    ['slide 4 left', 'slide 5 left']
    """
    start, height, width = _read("the board", board)
    end, *shape = _read("the goal", f"{height}x{width}" if goal is None else goal)
    if shape != [height, width]:
        raise InvalidInput(f"the goal is {shape[0]}x{shape[1]}, but the board is {height}x{width}")
    has_patterns = min(height, width) > 1 and (
        tile_patterns.LEAST_CELLS <= len(start) <= tile_patterns.MOST_CELLS
    )

    obstacle, blank_first = _obstacle(start, end, width), tuple(range(len(start)))
    if obstacle and goal is None and not _obstacle(start, blank_first, width):
        obstacle += ", or if the goal had the blank first, as in many papers: give that as goal"

    def describe(before: Tiles, after: Tiles) -> str:
        source, target = after.index(0), before.index(0)
        step = (target // width - source // width, target % width - source % width)
        return f"slide {before[source]} {DIRECTIONS[step]}"

    def cells(tiles: Tiles) -> Cells:
        labels = [str(tile) if tile else EMPTY for tile in tiles]
        return [labels[row * width : (row + 1) * width] for row in range(height)]

    return Guided(
        start,
        _slides(height, width),
        end,
        heuristic=tile_patterns.manhattan(end, width),
        sharpener=tile_patterns.Patterns(end, height, width) if has_patterns else None,
        describe=describe,
        draw=Board("tiles", cells),
        reversible=True,
        impossible=obstacle,
    ).named("sliding", {"board": list(start), "goal": list(end), "width": width}, version=1)


@register(
    "sliding",
    "Slide the tiles into order.",
    usage="ROW/ROW/...|ROWSxCOLUMNS [goal=BOARD]",
    example="413/726/580",
)
def _parse(text: str) -> Problem:
    board, named = notation.settings(text, "goal")
    return sliding(board, named.get("goal"))


@lru_cache(maxsize=16)
def _slides(height: int, width: int) -> Callable[[Tiles], Iterator[Tiles]]:
    """Return the moves. All boards of one shape share them, and so are compiled once."""
    beside = tile_patterns.neighbours(height, width)

    def moves(tiles: Tiles) -> Iterator[Tiles]:
        blank = tiles.index(0)
        for cell in beside[blank]:
            after = list(tiles)
            after[blank], after[cell] = tiles[cell], 0
            yield tuple(after)

    return moves


def _obstacle(start: Tiles, goal: Tiles, width: int) -> str | None:
    """Return why the goal cannot be reached, or `None` if it can."""
    if width in (1, len(start)):
        in_order = [tile for tile in start if tile] == [tile for tile in goal if tile]
        return None if in_order else "tiles in a single line cannot pass each other"
    # A move is one swap, and takes the blank to the other colour of a chessboard.
    home = {tile: cell for cell, tile in enumerate(goal)}
    bound_for = [home[tile] for tile in start]
    swaps = 0
    for cell in range(len(start)):
        while (other := bound_for[cell]) != cell:
            bound_for[cell], bound_for[other] = bound_for[other], other
            swaps += 1
    if (swaps + sum(divmod(start.index(0), width)) + sum(divmod(home[0], width))) % 2:
        return "the board has the wrong parity: it could be solved if any two tiles were swapped"
    return None


def _read(name: str, board: Any) -> tuple[Tiles, int, int]:
    """Return the tiles, the height and the width of a board."""
    if isinstance(board, str) and (
        size := re.fullmatch(r"\s*(\d{1,9}) ?[xX×] ?(\d{1,9})\s*", board)
    ):
        height, width = int(size[1]), int(size[2])
        cell_count = whole(f"the number of cells in {name}", height * width, 1, MOST_CELLS)
        return (*range(1, cell_count), 0), height, width
    if isinstance(board, str) and re.fullmatch(r"[\w.]{2,}( +[\w.]{2,})+", board.strip()):
        board = board.split()  # a list of tiles would have some of one digit, so these are rows
    if isinstance(board, str):
        board = re.sub(r"[\])]\s*,?\s*[\[(]", "/", board)  # rows as Python or NumPy prints them
    rows = notation.rows(name, board)
    is_flat = all(isinstance(tile, Integral) for tile in rows)
    if is_flat and math.isqrt(len(rows)) ** 2 != len(rows):
        raise InvalidInput(f"{name} has {len(rows)} tiles, which make no square: give it as rows")
    grid = [
        _read_row(f"row {n} of {name}", row) for n, row in enumerate([rows] if is_flat else rows, 1)
    ]
    height, width = notation.rectangle(name, grid, MOST_CELLS)
    tiles = tuple(tile for row in grid for tile in row)
    if (is_flat or isinstance(board, str)) and height == 1 and math.isqrt(width) ** 2 == width:
        height = width = math.isqrt(width)
    if missing := set(range(len(tiles))) - set(tiles):
        tile, times = Counter(tiles).most_common(1)[0]
        fault = (
            f"{tile} twice" if times == 2 else f"{tile} {times} times" if times > 1 else max(tiles)
        )
        raise InvalidInput(
            f"{name} has tile {fault} and no {min(missing) or 'blank'}: "
            f"use each of 1 to {len(tiles) - 1} once, and 0 for the blank"
        )
    return tiles, height, width


def _read_row(name: str, row: Any) -> list[int]:
    words = notation.items(name, row)
    if isinstance(row, str) and len(words) == 1:  # a character for each tile, with A for 10
        words = [int(c, 36) if c.isascii() and c.isalnum() else c for c in words[0]]
    return [
        0 if word in ("_", ".") else notation.integer(f"a tile in {name}", word, 0)
        for word in words
    ]
