"""Every kind of state goes from a row to a value and back, and what does not fit is noticed."""

import enum
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest

import brushfire as bf
from brushfire.search.rules import Program
from tests.exactness import exact
from tests.search.compiler.differential import _unfinished, compare


class Colour(enum.Enum):
    RED, GREEN, BLUE, CYAN, PINK, GREY = range(6)


class Level(enum.IntEnum):
    LOW, HIGH = range(2)


class Point(NamedTuple):
    x: int
    y: float


@dataclass(frozen=True)
class Cart:
    at: Point
    colour: Colour


class Shelf:
    def __init__(self, *books):
        self.books = list(books)


HASHABLE = {
    "ints": [0, -5, 70],
    "whole words": [-(2**63), 2**63 - 1, 3],
    "wide ints": [2**200, -(2**100), 0],
    "bools": [(True, False), (False, False)],
    "floats": [0.5, -3.25, float("inf")],
    "whole floats": [1.0, -4.0],
    "signed zeros": [(0.0, -0.0), (-0.0, 0.5), (2.0, 0.0)],
    "equal numbers": [(1,), (True,), (1.0,), (2.5,)],
    "complex": [1j, 2 - 0.5j],
    "numpy": [(np.int8(3), np.float32(0.5), np.True_), (np.int8(-4), np.float32(2), np.False_)],
    "names": ["up", "down", None],
    "many names": ["a", "bb", "ccc", "dd", "e", "f"],
    "enums": [*Colour],
    "int enums": [(Level.LOW, 1), (1, Level.HIGH)],
    "fixed text": [f"{n:04}" for n in range(0, 900, 7)],
    "text": [f"{n:b}é"[: n % 13] for n in range(0, 9000, 37)],
    "bytes": [b"", b"ab\xff"],
    "long tuples": [tuple(range(20)), tuple(range(20, 0, -1))],
    "many slots": [tuple(range(200)), (0,) * 200],
    "ragged": [((), (1, 2, 3)), ((4,), ()), ((None, 2), ("a",))],
    "records": [Cart(Point(1, 0.5), Colour.RED), Cart(Point(-1, 2.0), Colour.GREY)],
    "bit sets": [frozenset(), frozenset({(0, 1), (5, 5)}), frozenset({(9, 9)})],
    "sorted sets": [frozenset(range(n, 10**6, 199_999)) for n in range(0, 10**6, 7001)],
    "sets of sets": [frozenset({frozenset({1}), frozenset({2, 3})}), frozenset({frozenset()})],
}
KEYED = {
    "lists": ([[1, 2], [], [3]], tuple),
    "rows": ([[[0, 1], [1, 0]], [[1, 1], [0, 0]]], lambda rows: tuple(map(tuple, rows))),
    "sets": ([{1, 2}, {3}], frozenset),
    "deques": ([deque([1, 2]), deque([5])], tuple),
    "byte arrays": ([bytearray(b"ab"), bytearray(b"c")], bytes),
    "dicts": ([{"a": 1, "b": 2}, {"b": 0}], lambda d: tuple(d.items())),
    "counters": ([Counter("aab"), Counter("b")], lambda d: d["a"]),
    "ordered": ([OrderedDict(a=1), OrderedDict(a=2)], lambda d: d["a"] == 1),
    "defaults": ([defaultdict(int, a=1), defaultdict(list, a=2)], lambda d: d["a"] * 1.0),
    "objects": ([Shelf(1, 2), Shelf(3)], lambda shelf: (shelf.books[0], Level.HIGH)),
}


@pytest.mark.parametrize("name", [*HASHABLE, *KEYED])
def test_a_state_comes_back_as_it_was(name):
    states, key = KEYED.get(name) or (HASHABLE[name], None)
    problem = bf.Problem(states[0], lambda state: [state], key=key)
    assert compare(problem, states, widens=False) == []


STRANGERS = [0, 1, True, 1.0, -0.0, 10**6, None, "up", "0007", (), (1,), (1, 2), frozenset({1})]


@pytest.mark.parametrize("name", ["ints", "whole floats", "names", "fixed text", "equal numbers"])
def test_a_successor_is_stored_exactly_or_not_at_all(name):
    states = [(at, each) for each in HASHABLE[name] for at in range(len(STRANGERS))]
    problem = bf.Problem(states[0], lambda state: [(state[0], STRANGERS[state[0]])])
    layout = bf.search.states.Layout.of(states)
    program = Program(problem, layout=layout)
    cases = [(state, problem.moves(state)) for state in states[: len(STRANGERS)]]
    stopped = [state for state, *_ in _unfinished(program, problem, cases)]
    assert exact(stopped) == exact([state for state, after in cases if not layout.holds(after)])


def test_a_dict_has_room_for_other_keys_only_once_its_keys_change():
    names = ["oak", "ash", "elm"]

    def moves(stock):
        if stock["oak"] < 5000:
            yield {**stock, names[stock["oak"] // 2499]: 0, "oak": stock["oak"] + 1}

    problem = bf.Problem({"oak": 0, "ash": 0}, moves, key=lambda d: tuple(sorted(d.items())))
    assert Program(problem).layout.state_type.is_steady
    assert bf.explore(problem, engine="compiled").state_count == 5001


def test_a_set_has_room_for_a_message_that_is_sent_only_late():
    def moves(state):
        count, sent = state
        yield count + 1, sent | {("wait",)}
        if count == 10**6:
            yield count, sent | {("go",)}

    program = Program(bf.Problem((0, frozenset({("wait",)})), moves))
    assert program.layout.holds([(0, frozenset({("go",)}))])
