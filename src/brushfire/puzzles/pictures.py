"""States that are drawn as rows of labelled cells."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

Cells = list[list[str]]

EMPTY = "."
WALL = "#"
OUTSIDE = ""


@dataclass(frozen=True)
class Board:
    """A problem's `draw`, which can also give its picture as plain data.

    Attributes:
        kind: What the labels mean. `tiles`: each cell is a piece. `blocks`: cells with one label
            are one piece. `stickers`: a label is a colour, named by the face of a cube that it
            belongs on. `stacks`: each column is a stack, and a label is the size of a disc.
        cells: Gives a state's rows of labels, all of one length. `EMPTY`, `WALL` and `OUTSIDE`
            are not pieces.
        hero: The label of the block that has to reach the goal.

    >>> board = Board("tiles", lambda state: [[str(tile) for tile in state], [EMPTY, WALL]])
    >>> print(board((7, 12)))
     7 12
     .  #
    """

    kind: Literal["tiles", "blocks", "stickers", "stacks"]
    cells: Callable[[Any], Cells]
    hero: str | None = None

    def __call__(self, state: Any) -> str:
        rows = self.cells(state)
        width = max((len(label) for row in rows for label in row), default=0)
        return "\n".join(" ".join(label.rjust(width) for label in row).rstrip() for row in rows)
