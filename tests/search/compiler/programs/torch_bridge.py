"""Crossing a bridge by torchlight, with a Flag for who is where."""

from collections import namedtuple
from enum import Flag, auto
from itertools import chain, combinations


class Who(Flag):
    ANN = auto()
    BEN = auto()
    CAT = auto()
    DAN = auto()
    EVE = auto()
    FAY = auto()
    GUS = auto()
    HAL = auto()
    IDA = auto()


MINUTES = dict(zip(Who, [1, 2, 5, 8, 10, 12, 15, 19, 24]))
State = namedtuple("State", "across torch_across", defaults=[Who(0), False])
start = State()
goal = State(~Who(0), True)


def moves(state):
    side = state.across if state.torch_across else ~state.across
    people = [person for person in Who if person in side]
    for party in chain.from_iterable(combinations(people, n) for n in (1, 2)):
        across = state.across
        for person in party:
            across ^= person
        yield State(across=across, torch_across=not state.torch_across)


def cost(before, after):
    return max(t for person, t in MINUTES.items() if person & (before.across ^ after.across))
