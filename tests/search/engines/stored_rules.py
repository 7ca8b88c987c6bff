"""The folders in `stored` know these rules by their source, so only remarks may change.

Each was written by a release of its format, and stopped by `max_states`.
"""

from collections import defaultdict
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import brushfire as bf

LIMIT, STEPS = 500, {"short": (1, 2), "long": frozenset({17})}


def stored_rules(state):
    here, lap = state
    for step in (*STEPS["short"], *STEPS["long"]):
        yield (here + step) % LIMIT, -((here + step) // LIMIT)
    yield here, lap


def switch(lamps):
    for at, lamp in enumerate(lamps):
        yield (*lamps[:at], not lamp, *lamps[at + 1 :])


def treble(n):
    return [n * 3, n * 2, n * 5] if 7**38 <= n < 7**41 else []


@dataclass(frozen=True, slots=True)
class Stride:
    length: int = 7


def stride(n):
    return [(n + 1) % 60, (n + Stride().length) % 60]


class Side(Enum):
    LEFT, RIGHT = 1, 2


class Place(NamedTuple):
    side: Side
    row: int


@dataclass(frozen=True)
class Walk:
    at: Place
    word: str = ""
    seen: frozenset = frozenset()
    is_tired: bool | None = None


def walk(state):
    side, row = state.at
    other = Side.LEFT if side is Side.RIGHT else Side.RIGHT
    yield Walk(Place(other, row), state.word, state.seen, row > 2)
    if row < 6:
        word = state.word + "lr"[side.value - 1] if row % 2 else state.word
        yield Walk(Place(side, row + 1), word, state.seen | {(side.name, row // 3)})


GUESTS = {"ann", "bob", "cy", "di", "ed"}


def party(friends):
    friends = defaultdict(frozenset, friends)

    def moves(here, most=4):
        for guest in GUESTS - here:
            if len(here) < most and friends.get(guest, here) <= here:
                yield here | {guest}

    return moves


def race(state):
    a, b = state
    return [(a + 1, b)] * (a < 5) + [(a, b + 1)] * (b < 5)


YARD = bf.Grid(walls=[[0, 0, 0, 0, 0], [0, 1, 1, 1, 0], [0, 0, 0, 1, 0], [1, 1, 0, 0, 0]])


def cross_the_yard(cell):
    for row, col in (cell[0] + 1, cell[1]), (cell[0], cell[1] + 1):
        if row < 4 and col < 5 and YARD.passable[row, col]:
            yield row, col


HIDDEN_GOAL = bf.Problem((0, 0), race, lambda s: s == (0, 1), key=lambda s: tuple(sorted(s)))

# Each folder's call and problem.
FORMAT_1 = {
    "built_in": (bf.explore, bf.puzzles.pancake(6)),
    "rules": (bf.explore, bf.Problem((0, 0), stored_rules, key=lambda s: s[0])),
    "lamps": (bf.solve, bf.Problem((False,) * 5, switch, (True,) * 5)),
    "huge": (bf.explore, bf.Problem(7**38 + 500, treble)),
    "stride": (bf.explore, bf.Problem(0, stride, reversible=False)),
}
FORMAT_2 = {
    "walk": (bf.explore, bf.Problem(Walk(Place(Side.LEFT, 0)), walk)),
    "party": (bf.explore, bf.Problem(frozenset(), party({"cy": frozenset({"ed"})}))),
}
