"""Where the moves of the built-in games lie on their boards."""

from collections import Counter
from typing import Any

from brushfire.puzzles.chase import Cell, Position
from brushfire.puzzles.pictures import Board
from brushfire.studio.protocol import Message


def place_of_move(game: str, board: Board, before: Any, after: Any) -> Message:
    """Return the cell that a move goes `to`, and for a piece that steps, the cell it is `from`."""
    if game == "chase":
        return dict(zip(("from", "to"), _step(before, after), strict=True))
    (cell,) = _marks(board, after).items() - _marks(board, before).items()
    return {"to": cell[0]}


def _marks(board: Board, state: Any) -> dict[Cell, str]:
    return {(r, c): mark for r, row in enumerate(board.cells(state)) for c, mark in enumerate(row)}


def _step(before: Position, after: Position) -> tuple[Cell, Cell]:
    """A pack that waits does so at its first zombie."""
    if before[2] == "human":
        return before[1], after[1]
    was, now = Counter(before[0]), Counter(after[0])
    return next(iter(was - now), before[0][0]), next(iter(now - was), before[0][0])
