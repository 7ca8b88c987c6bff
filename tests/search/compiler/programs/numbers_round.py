"""Reach a target by arithmetic, with a table of functions from operator."""

import operator
from itertools import permutations

OPS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv}
start = (2, 3, 7, 25, 50)
yields = "label, state"


def moves(numbers):
    for a, b in permutations(numbers, 2):
        for symbol, op in OPS.items():
            if a < b or (symbol == "/" and a % b):
                continue
            value = op(a, b)
            if value:
                rest = list(numbers)
                rest.remove(a)
                rest.remove(b)
                yield "{} {} {} = {}".format(a, symbol, b, value), tuple(sorted([*rest, value]))


goal = lambda numbers: 952 in numbers
