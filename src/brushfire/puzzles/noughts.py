"""Noughts and crosses: take turns to mark a square, and win with three in a line."""

from collections.abc import Iterator, Sequence

from brushfire.puzzles import notation
from brushfire.puzzles.pictures import EMPTY, Board
from brushfire.puzzles.registry import GAMES, register
from brushfire.puzzles.two_player import TwoPlayer
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem

LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)
SQUARES = (
    *("top left", "top", "top right"),
    *("left", "centre", "right"),
    *("bottom left", "bottom", "bottom right"),
)


def noughts(board: Sequence[str] | str = ".../.../...") -> Problem:
    """Play noughts and crosses from `board`. X moves first, and three in a line win.

    A square is `X`, `O` or `.`, and slashes or line ends may divide the rows. A state is the nine
    squares as a string, row by row.

    >>> import brushfire as bf
    >>> bf.solve_game(bf.puzzles.noughts()).value
    0
    >>> bf.solve_game(bf.puzzles.noughts("XO./.X./..O")).line().steps
    ['X takes the left', 'O takes the top right', 'X takes the right']
    """
    start = _read(board)

    def outcome(board: str) -> int | None:
        if any(board[a] == board[b] == board[c] != EMPTY for a, b, c in LINES):
            return -1
        return None if EMPTY in board else 0

    def players(board: str) -> tuple[str, str]:
        return ("X", "O") if board.count(EMPTY) % 2 else ("O", "X")

    def moves(board: str) -> Iterator[str]:
        if outcome(board) is None:
            mark = players(board)[0]
            for square in range(9):
                if board[square] == EMPTY:
                    yield board[:square] + mark + board[square + 1 :]

    def describe(before: str, after: str) -> str:
        square = notation.changed(before, after)
        return f"{after[square]} takes the {SQUARES[square]}"

    return TwoPlayer(
        start,
        moves,
        outcome=outcome,
        players=players,
        describe=describe,
        draw=Board("tiles", lambda board: [list(board[at : at + 3]) for at in (0, 3, 6)]),
    ).named("noughts", {"board": start}, version=1)


@register(
    "noughts", "Noughts and crosses.", usage="[ROW/ROW/ROW]", example="XO./.../...", among=GAMES
)
def _parse(text: str) -> Problem:
    return noughts(text) if text else noughts()


def _read(board: Sequence[str] | str) -> str:
    rows = notation.rows("the board", board)
    if not all(isinstance(row, str) for row in rows):
        raise InvalidInput(f"the board must be text, or rows of text, not {brief(board)}")
    rows = ["".join(row.upper().split()) for row in rows]
    squares = "".join(rows)
    if strange := [mark for mark in squares if mark not in "XO."]:
        raise InvalidInput(f"the board has {brief(strange[0])}: a square is X, O or a full stop")
    if list(map(len, rows)) not in ([9], [3] * 3, [1] * 9):
        raise InvalidInput(f"the board {brief(board)} must have three rows of three squares")
    crosses, rings = squares.count("X"), squares.count("O")
    if crosses - rings not in (0, 1):
        raise InvalidInput(
            f"the board has {crosses} X and {rings} O: X moves first, so it has as many or one more"
        )
    mover = "XO"[crosses - rings]
    if any(all(squares[at] == mover for at in line) for line in LINES):
        raise InvalidInput(f"the board has a move made after {mover} had won: take that back")
    return squares
