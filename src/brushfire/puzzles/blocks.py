"""Boards of lettered blocks, which Rush Hour and Klotski share."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from brushfire.puzzles import notation
from brushfire.puzzles.pictures import EMPTY, WALL, Cells
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

MOST_CELLS = 256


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
        grid = [
            list("".join(map(str, notation.items(f"row {number} of the board", line))))
            for number, line in enumerate(lines, 1)
        ]
        height, width = notation.rectangle("the board", grid, MOST_CELLS)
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
        return cls(height, width, dict(sorted(pieces.items())), walls, "/".join(map("".join, grid)))

    def cells(self, covered: Iterable[int]) -> Cells:
        """Return rows of labels, given the set of cells that each piece covers."""
        sets = [*zip(self.pieces, covered, strict=True), (WALL, self.walls)]
        labels = [
            next((letter for letter, bits in sets if bits >> cell & 1), EMPTY)
            for cell in range(self.height * self.width)
        ]
        return [labels[row * self.width : (row + 1) * self.width] for row in range(self.height)]


def cell_set(cells: Iterable[int]) -> int:
    """Return the int that has a bit for each of some distinct cells."""
    return sum(1 << cell for cell in cells)
