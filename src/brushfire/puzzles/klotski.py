"""Klotski: shuffle blocks around a tray until the big one reaches the opening at the bottom."""

from collections.abc import Iterator, Sequence

from brushfire.puzzles.blocks import Blocks, cell_set
from brushfire.puzzles.notation import changed
from brushfire.puzzles.pictures import Board, Cells
from brushfire.puzzles.registry import register
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem

Places = tuple[int, ...]
Shape = tuple[tuple[int, int], ...]

HERO = "A"
STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))


def klotski(board: Sequence[str] | str) -> Problem:
    """Bring piece `A` to the bottom centre. A move takes one piece any distance, round corners too.

    Each piece is a letter and may have any shape. A space is `.` and a wall is `#`. Slashes or
    line ends divide the rows. A state is the number of the cell at each piece's top left, in
    alphabetical order. Other than `A`, pieces of one shape count as the same.

    >>> import brushfire as bf
    >>> bf.solve(bf.puzzles.klotski("A../#B./#..")).steps
    ['move A down 2 and right 1']
    """
    tray = Blocks.read(board, empty="._", wall="#")
    letters, walls, width, piece_count = list(tray.pieces), tray.walls, tray.width, len(tray.pieces)
    if HERO not in letters:
        raise InvalidInput(f"the board has no piece {HERO}, which is the one that must get out")
    hero = letters.index(HERO)
    start, shapes = zip(*(_shape(tray, letter) for letter in letters), strict=True)
    # covers[piece][place] is the set of cells under a piece, and beside[piece][place] is where
    # one step can take it on an empty tray.
    covers, beside = zip(*(_placements(tray, shape) for shape in shapes), strict=True)
    alike: dict[Shape | None, list[int]] = {}
    for piece, shape in enumerate(shapes):
        alike.setdefault(None if piece == hero else shape, []).append(piece)
    groups = tuple(map(tuple, alike.values()))
    last_row, last_col = divmod(len(covers[hero]) - 1, width)
    # Where the piece cannot be centred exactly, either side of the centre will do.
    ways_out = (last_row * width + last_col // 2, last_row * width + (last_col + 1) // 2)

    def moves(places: Places) -> Iterator[Places]:
        taken = walls
        for piece in range(piece_count):
            taken |= covers[piece][places[piece]]
        for piece in range(piece_count):
            others = taken ^ covers[piece][places[piece]]
            seen = 1 << places[piece]
            to_visit = [places[piece]]
            while to_visit:
                for place in beside[piece][to_visit.pop()]:
                    if not (seen >> place & 1 or covers[piece][place] & others):
                        seen |= 1 << place
                        to_visit.append(place)
                        after = list(places)
                        after[piece] = place
                        yield tuple(after)

    def key(places: Places) -> Places:
        return tuple(sum(1 << places[piece] for piece in group) for group in groups)

    def describe(before: Places, after: Places) -> str:
        piece = changed(before, after)
        (row, col), (new_row, new_col) = divmod(before[piece], width), divmod(after[piece], width)
        legs = {
            "up": row - new_row,
            "down": new_row - row,
            "left": col - new_col,
            "right": new_col - col,
        }
        return f"move {letters[piece]} " + " and ".join(
            f"{way} {n}" for way, n in legs.items() if n > 0
        )

    def cells(places: Places) -> Cells:
        return tray.cells(covers[piece][place] for piece, place in enumerate(places))

    return Problem(
        start,
        moves,
        lambda places: places[hero] in ways_out,
        describe=describe,
        draw=Board("blocks", cells, hero=HERO),
        key=key,
        reversible=True,
    ).named("klotski", {"board": tray.text}, version=1)


register(
    "klotski",
    "Shuffle blocks until A reaches the bottom centre.",
    usage="ROW/ROW/...",
    example="BAAC/BAAC/DEEF/DGHF/I..J",
)(klotski)


def _shape(tray: Blocks, letter: str) -> tuple[int, Shape]:
    """Return the top left cell of the box around a piece, and the piece's offsets from it."""
    cells = [divmod(cell, tray.width) for cell in tray.pieces[letter]]
    joined = cells[:1]
    for row, col in joined:
        joined += {(row + down, col + right) for down, right in STEPS}.intersection(cells) - {
            *joined
        }
    for row, col in cells:
        if (row, col) not in joined:
            raise InvalidInput(
                f"piece {letter} has a separate part at row {row + 1}, column {col + 1}: "
                "give each piece a letter of its own"
            )
    top, left = map(min, zip(*cells, strict=True))
    return top * tray.width + left, tuple((row - top, col - left) for row, col in cells)


def _placements(tray: Blocks, shape: Shape) -> tuple[Places, tuple[Places, ...]]:
    """Return, for each place of a shape, the cells that it covers and the places a step away."""
    tall, wide = map(max, zip(*shape, strict=True))
    rows, cols = range(tray.height - tall), range(tray.width - wide)
    places = [divmod(cell, tray.width) for cell in range(rows[-1] * tray.width + len(cols))]
    covers = tuple(
        cell_set((row + down) * tray.width + col + right for down, right in shape)
        for row, col in places
    )
    beside = tuple(
        tuple(
            (row + down) * tray.width + col + right
            for down, right in STEPS
            if row + down in rows and col + right in cols
        )
        for row, col in places
    )
    return covers, beside
