"""Ways of writing rules over rich states that the whole programs do not show."""

import copy
import enum
import functools
import math
import typing
from collections import defaultdict, namedtuple
from dataclasses import dataclass, field

import numpy as np
import pytest

import brushfire as bf
from brushfire.search.rules import Program
from tests.search.compiler.differential import compare

HABITS = []


def habit(*states, **options):
    def register(moves):
        problem = bf.Problem(states[0], moves, **options)
        HABITS.append(pytest.param(problem, list(states), id=moves.__name__))
        return moves

    return register


@habit(*range(0, 40, 3))
def floods_with_a_large_set_and_dict(n):
    seen, order, waiting = {(0, 0)}, {0j: 0}, [(0, 0)]
    while waiting:
        r, c = waiting.pop()
        for cell in ((r + 1, c), (r, c + 1), (r - 1, c), (r, c - 1)):
            if cell not in seen and abs(cell[0]) + abs(cell[1]) * 2 <= n:
                seen.add(cell)
                order[complex(*cell) * -1] = len(order)
                waiting.append(cell)
    for r in range(0, n, 2):
        seen.discard((r, 0))
        order.pop(-r + 0j, None)
        seen.add((r, 99))
    yield -len(seen) - sum((r, 0) in seen for r in range(n)) - order.get(-1 + 0j, 0) - len(order)


@habit([0, 1, 2], [2, 2, 1], key=tuple)
def swaps_in_place_and_puts_back(row):
    for at in range(2):
        row[at], row[at + 1] = row[at + 1], row[at]
        yield row[:]
        row[at], row[at + 1] = row[at + 1], row[at]


@habit(frozenset({(0, 1), (1, 1), (2, 1)}), frozenset({(0, 0), (0, 1), (1, 0)}))
def counts_neighbours_of_a_set(cells):
    near = ((x + a, y + b) for x, y in cells for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b)
    counts = typing.Counter(near)
    return [frozenset(c for c, n in counts.items() if n == 3 or (n == 2 and c in cells))]


PRICES = {1: 5, 2: 7}


@habit(frozenset({1, 2}), frozenset({1, 3}))
def sums_over_a_set_or_returns_early(items):
    def price():
        total = 0
        for item in items:
            if item not in PRICES:
                return -1
            total += PRICES[item]
        return total

    yield frozenset({price()})


@habit(*(n / 64 for n in range(-200, 200, 3)), 2.675, 0.285, 1e-9, -0.04)
def rounds_to_places(x):
    return [round(x, 1), round(x * 1.1, 2), round(x, 0)]


class Illegal(Exception):
    pass


def stepped(n):
    if not 0 <= n < 5:
        raise Illegal(f"no way to {n}")
    return n


@habit(*range(-1, 7))
def catches_its_own_exception(n):
    for step in (1, -2):
        try:
            yield stepped(n + step)
        except Illegal:
            continue
        finally:
            n += 1


Pair = namedtuple("Pair", "a b")


@dataclass
class Model:
    pair: Pair
    log: dict = field(default_factory=dict)


@habit(Model(Pair(0, "x")), Model(Pair(-12, "x"), {1: [True]}), key=repr)
def is_keyed_by_its_text(model):
    after = copy.deepcopy(model)
    after.pair = Pair(**{**model.pair._asdict(), "a": (model.pair.a + 1) % 3})
    after.log[after.pair.a] = [False]
    yield after


class Node:
    def __init__(self, name):
        self.name, self.links = name, []


NODES = [Node(n) for n in range(6)]
for node in NODES:
    node.links = [NODES[(node.name * 2 + 1) % 6], NODES[3]]
LETTERS = np.array([list("..#"), list("#..")])
OCTETS = bytes(range(256)) * 400


@habit(*((r, c) for r in range(2) for c in range(3)))
def reads_arrays_of_letters_and_bytes(cell):
    return [(OCTETS[cell[1] * 999 - 1], len(OCTETS))] if LETTERS[cell] != "#" else []


@functools.cache
def ways(a, b):
    return 1 if not a or not b else (ways(a - 1, b) + ways(a, b - 1)) % 1009


@habit(*range(0, 300, 37))
def would_be_exponential_without_its_cache(n):
    yield ways(n % 120, 90)


@pytest.mark.parametrize(("problem", "states"), HABITS)
def test_a_habit_compiles_and_means_the_same(problem, states):
    assert compare(problem, states, widens=False) == []


def test_objects_that_rules_tell_apart_by_identity_are_kept_as_themselves():
    def moves(state):
        return [(link, [link.name]) for link in state[0].links if link is not NODES[3]]

    problem = bf.Problem((NODES[2], []), moves, key=lambda state: state[0].name)
    found = [layer[0][0] for layer in bf.layers(problem, engine="compiled")]
    assert found == [NODES[2], NODES[5]]


def test_rules_may_compute_a_nan_but_python_objects_to_it_as_an_estimate():
    problem = bf.Problem(0, lambda n: [n + 1], 9, heuristic=lambda n: n * math.nan if n > 3 else 0)
    assert bf.explain(problem).compiles
    with pytest.raises(bf.InvalidInput, match="nan"):
        bf.solve(problem, engine="compiled")


def test_a_graph_of_many_objects_is_compiled_once():
    nodes = [Node(n) for n in range(3000)]
    for node in nodes:
        node.links = [nodes[min(node.name + 1, 2999)], nodes[node.name // 2]]
    program = Program(bf.Problem(nodes[0], lambda node: node.links))
    assert program.layout.holds(nodes)


def test_a_defaultdict_may_gain_empty_values_while_layers_are_taken():
    links = defaultdict(list, {n: [2 * n, 2 * n + 1] for n in range(1, 64)})
    found = bf.layers(bf.Problem(1, lambda n: links[n]), engine="compiled")
    assert ([len(layer) for layer in found], found.engine) == ([2**n for n in range(7)], "compiled")


def test_constants_that_cannot_change_may_hold_each_other():
    @dataclass(frozen=True, eq=False)
    class Room:
        doors: tuple = ()

    side, hall = enum.Enum("Side", "NEAR FAR"), Room()
    yard = Room((hall,))
    object.__setattr__(hall, "doors", (yard,))
    problem = bf.Problem((hall, side.NEAR), lambda s: [(room, side.FAR) for room in s[0].doors])
    assert bf.explore(problem, engine="compiled").layer_sizes == [1, 1, 1]
