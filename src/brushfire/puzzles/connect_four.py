"""Connect Four: take turns to drop a stone down a column, and win with four in a line."""

from collections.abc import Iterator, Sequence

from brushfire.puzzles import notation
from brushfire.puzzles.pictures import EMPTY, Board, Cells
from brushfire.puzzles.registry import GAMES, register
from brushfire.puzzles.two_player import TwoPlayer
from brushfire.runtime.checks import brief, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem

Stones = tuple[int, int]

LONGEST_SIDE = 32


def connect_four(width: int = 4, height: int = 4, played: Sequence[int] | str = ()) -> Problem:
    """Play Connect Four, after stones are dropped in the columns `played`, which count from 1.

    X moves first. A state is the stones of the player to move, and all the stones, as bits. Each
    column has a bit for each cell from the bottom up, and a spare one that no line can cross.

    >>> import brushfire as bf
    >>> game = bf.solve_game(bf.puzzles.connect_four(4, 4, played="112233"))
    >>> game.value, game.line().steps
    (1, ['X drops in column 4'])
    """
    width = whole("width", width, 1, LONGEST_SIDE)
    height = whole("height", height, 1, LONGEST_SIDE)
    column = height + 1

    def outcome(state: Stones) -> int | None:
        mine, stones = state
        theirs = mine ^ stones
        for step in 1, column - 1, column, column + 1:
            pairs = theirs & theirs >> step
            if pairs & pairs >> 2 * step:
                return -1
        return 0 if stones.bit_count() == width * height else None

    def has_room(stones: int, x: int) -> bool:
        return not stones >> (x * column + height - 1) & 1

    def drop(state: Stones, x: int) -> Stones:
        mine, stones = state
        return mine ^ stones, stones | stones + (1 << x * column)

    def moves(state: Stones) -> Iterator[Stones]:
        if outcome(state) is None:
            for x in range(width):
                if has_room(state[1], x):
                    yield drop(state, x)

    def players(state: Stones) -> tuple[str, str]:
        return ("O", "X") if state[1].bit_count() % 2 else ("X", "O")

    def describe(before: Stones, after: Stones) -> str:
        x = (before[1] ^ after[1]).bit_length() // column
        return f"{players(before)[0]} drops in column {x + 1}"

    def cells(state: Stones) -> Cells:
        (mine, stones), (mover, other) = state, players(state)
        rows = [[1 << x * column + y for x in range(width)] for y in reversed(range(height))]
        return [
            [mover if mine & cell else other if stones & cell else EMPTY for cell in row]
            for row in rows
        ]

    start = 0, 0
    for turn, number in enumerate(_columns(played, width), 1):
        if outcome(start) is not None:
            raise InvalidInput(f"move {turn} of {brief(played)} comes after the game is over")
        if not has_room(start[1], number - 1):
            raise InvalidInput(f"move {turn} of {brief(played)} is in column {number}, now full")
        start = drop(start, number - 1)

    return TwoPlayer(
        start,
        moves,
        outcome=outcome,
        players=players,
        describe=describe,
        draw=Board("tiles", cells),
    ).named("connect_four", {"width": width, "height": height, "start": start}, version=1)


@register(
    "connect-four",
    "Connect Four, on a board of any size.",
    usage="[WIDTH HEIGHT] [played=COLUMNS]",
    example="4 4 played=2213",
    among=GAMES,
)
def _parse(text: str) -> Problem:
    size, named = notation.settings(text, "width", "height", "played")
    played = named.pop("played", "")
    words = [*size.lower().split("x"), *map("=".join, named.items())]
    return connect_four(played=played, **notation.arguments(" ".join(words), "width", "height"))


def _columns(played: Sequence[int] | str, width: int) -> list[int]:
    words = notation.items("played", played)
    if isinstance(played, str) and width < 10:  # a digit is a column
        words = list("".join(words))
    return [notation.integer("a column that is played", word, 1, width) for word in words]
