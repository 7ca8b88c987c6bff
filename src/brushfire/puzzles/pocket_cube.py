"""The 2×2×2 cube. The corner at the back, left and bottom stays put while U, R and F turn."""

import itertools
import re
from collections.abc import Iterator
from functools import cache

from brushfire.puzzles.guided import Guided
from brushfire.puzzles.pictures import OUTSIDE, Board, Cells
from brushfire.puzzles.registry import register
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem, distances

Cube = tuple[int, int]
Row = tuple[int, ...]
Stickers = dict[tuple[frozenset[str], str], str]  # the colour on each face of each corner

# A corner's faces go clockwise from U or D. A colour is named after the face that it belongs on.
CORNERS = ("URF", "UFL", "ULB", "UBR", "DFR", "DLF", "DRB")
FIXED = "DBL"
SOLVED = {(frozenset(corner), face): face for corner in (*CORNERS, FIXED) for face in corner}
OPPOSITE = dict(zip("URFDLB", "DLBURF", strict=True))
CLOCKWISE = {"U": "FLBR", "R": "FUBD", "F": "URDL", "D": "RBLF", "L": "DBUF", "B": "LDRU"}
ROTATIONS = {"x": "R", "y": "U", "z": "F"}
QUARTERS = {"": 1, "2": 2, "2'": 2, "'": 3}
TURNS = [(face, mark) for face in "URF" for mark in ("", "2", "'")]
FACE_WORDS = {"U": "top", "R": "right", "F": "front"}
TURN_WORDS = {"": "clockwise", "2": "a half turn", "'": "anticlockwise"}
# The unfolded cube: each face's place, and its neighbours above, below, to the left and right.
NET = {
    "U": (0, 2, "BFLR"),
    "L": (2, 0, "UDBF"),
    "F": (2, 2, "UDLR"),
    "R": (2, 4, "UDFB"),
    "B": (2, 6, "UDRL"),
    "D": (4, 2, "FBLR"),
}
NEAR = 5  # the heuristic is exact for the 12,224 cubes within so many turns

_near_solved: dict[Cube, int] = {}


def pocket_cube(scramble: str = "") -> Problem:
    """Solve the cube that `scramble` leaves, held as it then is. A half turn is one move.

    A scramble is turns such as `"R U2 F'"`, of any of the six faces, and rotations `x`, `y`, `z`.
    A state is two numbers: one for the order of the seven free corners, one for their twists.

    >>> import brushfire as bf
    >>> bf.solve(bf.puzzles.pocket_cube("R U2")).steps
    ['turn the top face a half turn (U2)', "turn the right face anticlockwise (R')"]
    """
    orders, twists, order_after, twist_after = _tables()
    order, twist = _corners(_scrambled(scramble))
    start = (orders.index(order), twists.index(twist))
    turn_count = len(TURNS)

    def moves(cube: Cube) -> Iterator[Cube]:
        order, twist = cube
        for turn in range(turn_count):
            yield order_after[order * turn_count + turn], twist_after[twist * turn_count + turn]

    def describe(before: Cube, after: Cube) -> str:
        face, mark = TURNS[list(moves(before)).index(after)]
        return f"turn the {FACE_WORDS[face]} face {TURN_WORDS[mark]} ({face}{mark})"

    def cells(cube: Cube) -> Cells:
        return _unfold(orders[cube[0]], twists[cube[1]])

    if not _near_solved:
        _near_solved.update(distances(Problem((0, 0), moves), max_moves=NEAR, engine="python"))

    return Guided(
        start,
        moves,
        (0, 0),
        heuristic=_least_turns,
        describe=describe,
        draw=Board("stickers", cells),
        reversible=True,
    ).named("pocket_cube", {"start": list(start)}, version=1)


register(
    "pocket-cube",
    "Solve a scrambled 2x2x2 cube.",
    usage="[SCRAMBLE]",
    example="R U2 F R2 U",
)(pocket_cube)


def _least_turns(cube: Cube) -> int:
    return _near_solved.get(cube, NEAR + 1)


def _scrambled(scramble: str) -> Stickers:
    if not isinstance(scramble, str):
        raise InvalidInput(f'a scramble is text such as "R U2 F\'", not {brief(scramble)}')
    stickers = SOLVED
    for word in re.findall(r"\S[\d']*", re.sub("[’`i\N{PRIME}]", "'", scramble)):
        face, quarters = ROTATIONS.get(word[0], word[0]), QUARTERS.get(word[1:])
        if face not in CLOCKWISE or quarters is None:
            raise InvalidInput(
                f"{brief(word)} in the scramble is not a turn: "
                "use U, R, F, D, L, B, x, y or z, alone or followed by ' or 2"
            )
        stickers = _turn(stickers, face, quarters, whole_cube=word[0] in ROTATIONS)
    return stickers


def _turn(stickers: Stickers, face: str, quarters: int, whole_cube: bool = False) -> Stickers:
    ring = CLOCKWISE[face]
    carry = str.maketrans(ring, ring[quarters:] + ring[:quarters])
    turned = {}
    for (corner, side), colour in stickers.items():
        if whole_cube or face in corner:
            corner, side = frozenset("".join(corner).translate(carry)), side.translate(carry)
        turned[corner, side] = colour
    return turned


def _corners(stickers: Stickers) -> tuple[Row, Row]:
    """Return the piece in each corner and its twist, with colours named to suit the fixed one."""
    renamed = {stickers[frozenset(FIXED), face]: face for face in FIXED}
    renamed |= {OPPOSITE[colour]: OPPOSITE[face] for colour, face in renamed.items()}
    order, twists = [], []
    for corner in CORNERS:
        colours = "".join(renamed[stickers[frozenset(corner), face]] for face in corner)
        twist = max(colours.find("U"), colours.find("D"))
        order.append(CORNERS.index(colours[twist:] + colours[:twist]))
        twists.append(twist)
    return tuple(order), tuple(twists)


@cache
def _tables() -> tuple[list[Row], list[Row], Row, Row]:
    """Number the orders and the twists, and tabulate what each turn makes of each of them."""
    turns = [_corners(_turn(SOLVED, face, QUARTERS[mark])) for face, mark in TURNS]
    orders = list(itertools.permutations(range(len(CORNERS))))
    twists = [row for row in itertools.product(range(3), repeat=len(CORNERS)) if sum(row) % 3 == 0]
    order_number = {row: number for number, row in enumerate(orders)}
    twist_number = {row: number for number, row in enumerate(twists)}
    order_after = tuple(
        order_number[tuple([row[source] for source in sources])]
        for row in orders
        for sources, _ in turns
    )
    twist_after = tuple(
        twist_number[tuple([(row[source] + more) % 3 for source, more in zip(*turn, strict=True)])]
        for row in twists
        for turn in turns
    )
    return orders, twists, order_after, twist_after


def _unfold(order: Row, twists: Row) -> Cells:
    stickers = dict(SOLVED)
    for corner, piece, twist in zip(CORNERS, order, twists, strict=True):
        for index, face in enumerate(corner):
            stickers[frozenset(corner), face] = CORNERS[piece][index - twist]
    picture = [[OUTSIDE] * 8 for _ in range(6)]
    for face, (top, left, around) in NET.items():
        for row, col in itertools.product(range(2), repeat=2):
            picture[top + row][left + col] = stickers[
                frozenset(face + around[row] + around[2 + col]), face
            ]
    return picture
