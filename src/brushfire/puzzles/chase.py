"""The zombies' chase: can a pack corner a human, who takes a step whenever one of them does?"""

from collections.abc import Iterator, Sequence

from brushfire.puzzles import notation
from brushfire.puzzles.pictures import EMPTY, WALL, Board, Cells
from brushfire.puzzles.registry import GAMES, register
from brushfire.puzzles.two_player import TwoPlayer
from brushfire.runtime.checks import brief, one_of, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem

Cell = tuple[int, int]
Position = tuple[tuple[Cell, ...], Cell, str]

YARD = "Z.....Z/.##.##./......./.##.##./...H..."
MOST_CELLS = 4096
SIDES = "zombies", "human"
WAYS = {(-1, 0): "up", (1, 0): "down", (0, -1): "left", (0, 1): "right"}


def chase(
    yard: Sequence[str] | str = YARD, zombies: int | None = None, *, first: str = "zombies"
) -> Problem:
    """Move one zombie, then the human, and so on. The zombies win by sharing the human's cell.

    A move is a step up, down, left or right, or a wait. To escape for ever is a draw. The yard has
    `#` for a wall, `.` for floor, an `H`, and a `Z` for each zombie, of which only the first
    `zombies` play. A state is their cells in order, the human's cell, and the side that is to move.

    >>> import brushfire as bf
    >>> bf.solve_game(bf.puzzles.chase(zombies=1)).value
    0
    >>> bf.solve_game(bf.puzzles.chase("Z.H")).line().steps
    ['the zombie at (0, 0) goes right', 'the human waits', 'the zombie at (0, 1) goes right']
    """
    rows = _read(yard)
    marks = {(r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row)}
    floor = {cell for cell in marks if marks[cell] != WALL}
    pack, (human,) = ([cell for cell in marks if marks[cell] == mark] for mark in "ZH")
    if zombies is not None:
        pack = pack[: whole("zombies, each a Z in the yard,", zombies, 1, len(pack))]
    start = tuple(pack), human, one_of("first", first, SIDES)

    def near(r: int, c: int) -> list[Cell]:
        cells = (r, c), (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)
        return [cell for cell in cells if cell in floor]

    def outcome(position: Position) -> int | None:
        pack, human, mover = position
        if human not in pack:
            return None
        return 1 if mover == "zombies" else -1

    def moves(position: Position) -> Iterator[Position]:
        pack, human, mover = position
        if human in pack:
            return
        if mover == "human":
            for cell in near(*human):
                yield pack, cell, "zombies"
        else:
            for one in range(len(pack)):
                for cell in near(*pack[one]):
                    yield tuple(sorted((*pack[:one], cell, *pack[one + 1 :]))), human, "human"

    def players(position: Position) -> tuple[str, str]:
        return ("the human", "the pack") if position[2] == "human" else ("the pack", "the human")

    def cells(position: Position) -> Cells:
        pack, human, _ = position
        picture = [[WALL if mark == WALL else EMPTY for mark in row] for row in rows]
        for r, c in pack:
            picture[r][c] = "Z" if pack.count((r, c)) == 1 else str(pack.count((r, c)))
        picture[human[0]][human[1]] = "*" if human in pack else "H"
        return picture

    return TwoPlayer(
        start,
        moves,
        outcome=outcome,
        players=players,
        describe=_describe,
        draw=Board("tiles", cells),
    ).named("chase", {"yard": rows, "start": start}, version=1)


@register(
    "chase",
    "Zombies try to corner a human in a yard.",
    usage="[ROW/ROW/...] [zombies=N] [first=human]",
    example="Z...Z/.#.#./..H..",
    among=GAMES,
)
def _parse(text: str) -> Problem:
    yard, named = notation.settings(text, "zombies", "first")
    zombies = notation.integer("zombies", named["zombies"]) if "zombies" in named else None
    return chase(yard or YARD, zombies, first=named.get("first", "zombies"))


def _describe(before: Position, after: Position) -> str:
    if before[:2] == after[:2]:
        return "the human waits" if before[2] == "human" else "the pack waits"
    if before[2] == "human":
        who, here, there = "the human", before[1], after[1]
    else:
        here = next(cell for cell in before[0] if before[0].count(cell) > after[0].count(cell))
        there = next(cell for cell in after[0] if after[0].count(cell) > before[0].count(cell))
        who = f"the zombie at {here}"
    return f"{who} goes {WAYS[there[0] - here[0], there[1] - here[1]]}"


def _read(yard: Sequence[str] | str) -> list[str]:
    rows = notation.rows("the yard", yard)
    if not all(isinstance(row, str) for row in rows):
        raise InvalidInput(f"the yard must be text, or rows of text, not {brief(yard)}")
    for r, row in enumerate(rows, 1):
        for c, mark in enumerate(row, 1):
            if mark not in "ZH#.":
                raise InvalidInput(
                    f"the yard has {brief(mark)} at row {r}, column {c}: a cell is Z for a zombie,"
                    " H for the human, # for a wall or a full stop"
                )
    notation.rectangle("the yard", list(map(list, rows)), MOST_CELLS)
    if (humans := "".join(rows).count("H")) != 1:
        raise InvalidInput(f"the yard must have one H, for the human, and it has {humans}")
    if "Z" not in "".join(rows):
        raise InvalidInput("the yard has no zombie: mark each with a Z")
    return rows
