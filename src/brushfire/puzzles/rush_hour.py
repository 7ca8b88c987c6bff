"""Rush Hour: slide cars along their lanes until the red one can leave on the right."""

from collections.abc import Iterator, Sequence

from brushfire.puzzles.blocks import Blocks, cell_set
from brushfire.puzzles.notation import changed
from brushfire.puzzles.pictures import Board, Cells
from brushfire.puzzles.registry import register
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem

Places = tuple[int, ...]


def rush_hour(board: Sequence[str] | str) -> Problem:
    """Bring the red car to the right edge. A move is one straight slide of any length.

    Each car is a letter, and the red one is `X` if there is one, or else `A`. A space is `.` or
    `o`, and a wall is `#` or `x`. Slashes or line ends divide the rows; a square board needs
    neither. A state is how far along its lane each car is, in alphabetical order.

    >>> import brushfire as bf
    >>> bf.solve(bf.puzzles.rush_hour("AA.B/...B/....")).steps
    ['slide B down 1', 'slide A right 2']
    """
    lot = Blocks.read(board, empty=".o_", wall="#x")
    letters, walls, car_count = list(lot.pieces), lot.walls, len(lot.pieces)
    lanes = [_lane(lot, letter) for letter in letters]
    red_letter = "X" if "X" in letters else "A"
    if red_letter not in letters:
        raise InvalidInput("the board has no red car: call it A or X")
    red = letters.index(red_letter)
    if lanes[red].step != 1:
        raise InvalidInput(f"the red car {red_letter} must lie along a row, to leave on the right")
    # covers[car][place] is the set of cells under a car.
    covers = tuple(
        tuple(cell_set(lane[place : place + len(car)]) for place in range(len(lane) - len(car) + 1))
        for lane, car in zip(lanes, lot.pieces.values(), strict=True)
    )
    start = tuple(lane.index(car[0]) for lane, car in zip(lanes, lot.pieces.values(), strict=True))
    way_out = len(covers[red]) - 1

    def moves(places: Places) -> Iterator[Places]:
        taken = walls
        for car in range(car_count):
            taken |= covers[car][places[car]]
        for car in range(car_count):
            others = taken ^ covers[car][places[car]]
            for step in (-1, 1):
                place = places[car] + step
                while 0 <= place < len(covers[car]) and not covers[car][place] & others:
                    after = list(places)
                    after[car] = place
                    yield tuple(after)
                    place += step

    def describe(before: Places, after: Places) -> str:
        car = changed(before, after)
        ways = ("left", "right") if lanes[car].step == 1 else ("up", "down")
        distance = after[car] - before[car]
        return f"slide {letters[car]} {ways[distance > 0]} {abs(distance)}"

    def cells(places: Places) -> Cells:
        return lot.cells(covers[car][place] for car, place in enumerate(places))

    return Problem(
        start,
        moves,
        lambda places: places[red] == way_out,
        describe=describe,
        draw=Board("blocks", cells, hero=red_letter),
        reversible=True,
    ).named("rush_hour", {"board": lot.text}, version=1)


register(
    "rush-hour",
    "Slide cars until the red one, A, can leave on the right.",
    usage="ROW/ROW/...",
    example="BCDDE./BCF.EG/B.FAAG/HHHI.G/..JIKK/LLJMM.",
)(rush_hour)


def _lane(lot: Blocks, letter: str) -> range:
    """Return the row or the column that a car lies along."""
    car = lot.pieces[letter]
    row, col = divmod(car[0], lot.width)
    where = f"car {letter}, at row {row + 1}, column {col + 1},"
    if len(car) < 2:
        raise InvalidInput(f"{where} has one cell: a car has two or more, and a wall is #")
    across = range(row * lot.width, (row + 1) * lot.width)
    down = range(col, lot.height * lot.width, lot.width)
    for lane, place in ((across, col), (down, row)):
        if car == list(lane[place : place + len(car)]):
            return lane
    raise InvalidInput(f"{where} is bent or broken: each letter must make one straight line")
