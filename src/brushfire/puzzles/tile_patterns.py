"""Heuristics for sliding tiles: Manhattan distance, and additive pattern databases.

A pattern is a few of the tiles, on a board where the others look alike and move for nothing. Every
real move moves one tile, so the distances of disjoint patterns add up to no more than the real one
(Korf and Felner, Artificial Intelligence 134, 2002).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from brushfire.search import Problem, any_of, layers

Tiles = tuple[int, ...]
Cells = tuple[int, ...]
Estimate = Callable[[Tiles], int]

LEAST_CELLS, MOST_CELLS = 10, 25  # of a board that gets pattern databases
STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))

_INDEX_BITS = 25
_STATES_FOR_AN_ENTRY = 0.5  # that a search could expand in the time that a table takes to build
_MOST_KEPT = 4
_UNSEEN = 255


def neighbours(height: int, width: int) -> tuple[Cells, ...]:
    """Return the cells beside each cell."""
    return tuple(
        tuple(
            (row + down) * width + col + right
            for down, right in STEPS
            if 0 <= row + down < height and 0 <= col + right < width
        )
        for row in range(height)
        for col in range(width)
    )


@lru_cache(maxsize=16)
def manhattan(goal: Tiles, width: int) -> Estimate:
    """Return the sum of the tiles' distances from their homes."""
    size = len(goal)
    rows = tuple(goal.index(tile) // width for tile in range(size))
    cols = tuple(goal.index(tile) % width for tile in range(size))

    def estimate(tiles: Tiles) -> int:
        total = 0
        for cell in range(size):
            if tile := tiles[cell]:
                total += abs(rows[tile] - cell // width) + abs(cols[tile] - cell % width)
        return total

    return estimate


_built: dict["Patterns", Estimate] = {}


@dataclass(frozen=True)
class Patterns:
    """The pattern databases for one goal. They are built when asked for, and then kept."""

    goal: Tiles
    height: int
    width: int

    @property
    def patience(self) -> int:
        """How many states to try with Manhattan distance before the tables are worth building."""
        entries = 0
        for homes in {self._canonical(group)[0] for group in self._partitions()[0]}:
            count = 1
            for taken in range(len(homes)):
                count *= len(self.goal) - taken
            entries += count
        return 0 if self in _built else int(entries * _STATES_FOR_AN_ENTRY)

    def heuristic(self, **options: Any) -> Estimate:
        """Return the greatest sum over the ways to divide the tiles. `options` are a search's."""
        if self not in _built:
            estimate = self._build(options)
            if len(_built) >= _MOST_KEPT:
                del _built[next(iter(_built))]
            _built[self] = estimate
        return _built[self]

    @property
    def _bits(self) -> int:
        return (len(self.goal) - 1).bit_length()

    def _build(self, options: dict[str, Any]) -> Estimate:
        import numpy as np

        size, bits = len(self.goal), self._bits
        offsets: dict[Cells, int] = {}
        tables: list[Any] = []

        def look_up(group: Cells) -> tuple[int, tuple[tuple[int, Cells], ...]]:
            """Return where a group's table begins, and what each tile in each cell adds to that."""
            homes, image = self._canonical(group)
            if homes not in offsets:
                offsets[homes] = sum(map(len, tables))
                tables.append(_database(self.height, self.width, homes, bits, options))
            shifts = {self.goal[home]: bits * homes.index(image[home]) for home in group}
            parts = (
                (tile, tuple(cell << shift for cell in image)) for tile, shift in shifts.items()
            )
            return offsets[homes], tuple(parts)

        partitions = tuple(tuple(map(look_up, groups)) for groups in self._partitions())
        table = np.concatenate(tables)

        def estimate(tiles: Tiles) -> int:
            cells = [0] * size
            for cell in range(size):
                cells[tiles[cell]] = cell
            greatest = 0
            for groups in partitions:
                total = 0
                for index, parts in groups:
                    for tile, part in parts:
                        index += part[cells[tile]]
                    total += int(table[index])
                greatest = max(greatest, total)
            return greatest

        return estimate

    def _partitions(self) -> list[list[Cells]]:
        """Divide the tiles' homes into compact groups; and again, mirrored, if the blank stays."""
        height, width, blank = self.height, self.width, self.goal.index(0)

        def order(cell: int) -> tuple[bool, int, int]:
            row, col = divmod(cell, width)
            if min(height, width) == 2:
                return (False, col, row) if height == 2 else (False, row, col)
            return row == blank // width, col, row

        homes = sorted(set(range(height * width)) - {blank}, key=order)
        most = _INDEX_BITS // self._bits
        groups = [tuple(homes[first : first + most]) for first in range(0, len(homes), most)]
        mirrors = [image for image in _symmetries(height, width) if image[blank] == blank]
        return [[tuple(image[home] for home in group) for group in groups] for image in mirrors[:2]]

    def _canonical(self, group: Cells) -> tuple[Cells, Cells]:
        """Return the least of a group's images, which share a table, and the way to it."""
        images = _symmetries(self.height, self.width)
        return min((tuple(sorted(image[home] for home in group)), image) for image in images)


@lru_cache
def _symmetries(height: int, width: int) -> list[Cells]:
    """Return where each cell goes in each turn or mirror image of the board, the identity first."""
    images = [
        tuple(row * width + col for row in rows for col in cols)
        for rows in (range(height), range(height)[::-1])
        for cols in (range(width), range(width)[::-1])
    ]
    if height == width:
        images += [tuple(cell % width * width + cell // width for cell in each) for each in images]
    return images


def _database(height: int, width: int, homes: Cells, bits: int, options: dict[str, Any]) -> Any:
    """Return an array of the moves that bring a pattern home. An index's digits are its cells.

    A state of the search is that index, and above it a bit for each cell that the blank can reach.
    """
    import numpy as np

    beside, board = neighbours(height, width), (1 << height * width) - 1
    shifts, digit, top = (
        tuple(range(0, bits * len(homes), bits)),
        (1 << bits) - 1,
        bits * len(homes),
    )
    not_last = sum(1 << cell for cell in range(height * width) if (cell + 1) % width)

    def region(cell: int, free: int) -> int:
        before, cells = 0, 1 << cell
        while cells != before:
            sideways = (cells & not_last) << 1 | cells >> 1 & not_last
            before, cells = cells, (cells | cells << width | cells >> width | sideways) & free
        return cells

    def moves(state: int) -> Iterator[int]:
        places, reached, free = state & (1 << top) - 1, state >> top, board
        for shift in shifts:
            free ^= 1 << (places >> shift & digit)
        for shift in shifts:
            here = places >> shift & digit
            for there in beside[here]:
                if reached >> there & 1:
                    onward = region(here, free ^ 1 << here ^ 1 << there)
                    yield onward << top | places ^ (here ^ there) << shift

    home = sum(cell << shift for cell, shift in zip(homes, shifts, strict=True))
    others = [cell for cell in range(height * width) if cell not in homes]
    starts = [region(cell, sum(1 << each for each in others)) << top | home for cell in others]
    table = np.full(1 << top, _UNSEEN, np.uint8)
    for depth, layer in enumerate(
        layers(Problem(any_of(starts), moves, reversible=True), **options)
    ):
        places = np.fromiter(layer, np.int64, len(layer)) & (1 << top) - 1
        table[places] = np.minimum(table[places], depth)
    return table
