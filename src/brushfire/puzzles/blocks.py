"""Boards of lettered blocks, which Rush Hour and Klotski share."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from brushfire.puzzles import notation
from brushfire.puzzles.pictures import EMPTY, WALL, Cells
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

MOST_CELLS = 256

_OTHER_SPACES = "0o"  # on a board that has none of the usual ones


@dataclass(frozen=True)
class Blocks:
    """A board. Its cells are numbered row by row, and a set of them is an int with a bit for each.

    Attributes:
        pieces: The cells of each piece in ascending order, by letter in alphabetical order.
        walls: The set of cells that nothing may enter.
        text: The board on one line.
    """

    height: int
    width: int
    pieces: dict[str, list[int]]
    walls: int
    text: str

    @classmethod
    def read(cls, board: Sequence[str] | str, empty: str, wall: str) -> "Blocks":
        """Read rows of characters, or a square board on one line."""
        lines = notation.rows("the board", board)
        if len(lines) == 1 and isinstance(board, str) and len(lines := board.split()) == 1:
            side = math.isqrt(len(lines[0]))
            if side * side == len(lines[0]):
                lines = [lines[0][row * side : (row + 1) * side] for row in range(side)]
        grid = [_row(f"row {number} of the board", line) for number, line in enumerate(lines, 1)]
        notation.rectangle("the board", grid, MOST_CELLS)
        grid = _unframed(grid, wall)
        height, width = len(grid), len(grid[0])
        if not any(letter in empty for row in grid for letter in row):
            empty = _OTHER_SPACES
        pieces: dict[str, list[int]] = {}
        walls = 0
        for cell, letter in enumerate(letter for row in grid for letter in row):
            if letter in wall:
                walls |= 1 << cell
            elif letter not in empty and letter.isalnum():
                pieces.setdefault(letter, []).append(cell)
            elif letter not in empty:
                raise InvalidInput(
                    f"the board has {brief(letter)} at row {cell // width + 1}, column "
                    f"{cell % width + 1}: use letters for pieces, . for a space and # for a wall"
                )
        if len(pieces) > 1 and sum(map(len, pieces.values())) + walls.bit_count() == height * width:
            raise InvalidInput("the board has no space, so nothing can move: write . for a space")
        return cls(height, width, dict(sorted(pieces.items())), walls, "/".join(map("".join, grid)))

    def cells(self, covered: Iterable[int]) -> Cells:
        """Return rows of labels, given the set of cells that each piece covers."""
        sets = [*zip(self.pieces, covered, strict=True), (WALL, self.walls)]
        labels = [
            next((letter for letter, bits in sets if bits >> cell & 1), EMPTY)
            for cell in range(self.height * self.width)
        ]
        return [labels[row * self.width : (row + 1) * self.width] for row in range(self.height)]


def _row(name: str, line: Sequence[str]) -> list[str]:
    words = list(map(str, notation.items(name, line)))
    if isinstance(line, str) and 1 < len(words) < len("".join(words)):
        raise InvalidInput(f"{name}, {brief(line)}, has a gap: write . for a space")
    return list("".join(words))


def _unframed(grid: list[list[str]], wall: str) -> list[list[str]]:
    """Take off a border that is all wall. It only draws the tray, as nothing could get out."""
    inner = [row[1:-1] for row in grid[1:-1]]
    border = grid[0] + grid[-1] + [row[end] for row in grid for end in (0, -1)]
    return inner if any(inner) and set(border) <= set(wall) else grid


def cell_set(cells: Iterable[int]) -> int:
    """Return the int that has a bit for each of some distinct cells."""
    return sum(1 << cell for cell in cells)
