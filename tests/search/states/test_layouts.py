"""States come back from rows as they went in, through any widening and a checkpoint."""

import json
import random
from collections import Counter, deque, namedtuple
from dataclasses import dataclass, field
from enum import Enum, IntEnum

import numpy as np
import pytest

from brushfire.search.states import Layout
from tests.exactness import exact

Point = namedtuple("Point", "x y")
Colour = Enum("Colour", "RED GREEN")
Level = IntEnum("Level", "LOW HIGH")


@dataclass(frozen=True)
class Cart:
    at: object
    note: object = field(default=0, compare=False)


class Box:
    def __init__(self, held):
        self.held = held


def maker(dice, depth, may_change):
    """Return a function that makes random values of one random sort, given their size."""
    leaves = [
        lambda size: dice.randint(-size, size * size),
        lambda size: dice.randint(0, 2 ** (20 * size)),
        lambda size: dice.random() < 0.5,
        lambda size: dice.randint(0, size) / (1 if size < 4 else 3),
        lambda size: complex(dice.randint(0, size), -1),
        lambda size: dice.choice([0.0, 1.0, -0.0, -2.0, 0.5][:size]),
        lambda size: np.float32(dice.choice([0.0, -0.0, 0.5][:size])),
        lambda size: frozenset(1j * dice.randint(1 - size, 1) for _ in range(size)),
        lambda size: dice.choice([None, Colour.RED, Colour.GREEN, "one", "two"][:size]),
        lambda size: "".join(dice.choices("ab█"[:size], k=dice.randint(0, size))),
        lambda size: dice.randbytes(dice.randint(1, size)),
        lambda size: frozenset(dice.randint(0, 4**size) for _ in range(dice.randint(0, size))),
        lambda size: frozenset((dice.randint(0, size), "x") for _ in range(size)),
        lambda size: np.uint8(dice.randint(0, size)),
    ]
    if not depth:
        return dice.choice(leaves)
    a, b = (maker(dice, dice.randrange(depth), may_change) for _ in range(2))
    nests = [
        lambda size: (a(size), b(size)),
        lambda size: tuple(a(size) for _ in range(dice.randint(0, size // 2))),
        lambda size: Point(a(size), b(size)),
        lambda size: Cart(a(size), b(size)),
        lambda size: a(size) if size < 3 or dice.random() < 0.5 else None,
    ]
    changing = [
        lambda size: [a(size) for _ in range(dice.randint(1, size // 2 + 1))],
        lambda size: deque([a(size), b(size)]),
        lambda size: {name: a(size) for name in dice.sample("abc", dice.randint(1, 3))},
        lambda size: Counter(dice.choices("ab", k=size)),
        lambda size: Box(a(size)),
    ]
    return dice.choice(nests + changing * may_change)


@pytest.mark.parametrize("seed", range(120))
def test_rows_are_canonical_and_survive_widening(seed):
    dice = random.Random(seed)
    key = (lambda state: 0) if seed % 2 else None
    make = maker(dice, 3, may_change=bool(key))
    states = [make(1) for _ in range(5)]
    layout = Layout.of(states, key)
    rows = layout.encode(states, key)
    for size in (2, 4, 6):
        more = [make(size) for _ in range(30)]
        old, layout = layout, layout.widened(more, key)
        states += more
        rows = np.vstack([layout.recoded(rows, old), layout.encode(more, key)])
        assert layout.widened(states, key) is layout
        assert rows.tolist() == layout.encode(states, key).tolist()
        assert list(map(exact, layout.decode(rows))) == list(map(exact, states))
    if key is None:
        heads = list(map(tuple, rows[:, : layout.key_words].tolist()))
        assert len(set(zip(heads, states, strict=True))) == len(set(heads)) == len(set(states))
        assert [tuple(layout.key_row(state)) for state in states] == heads
    assert Layout.restored(json.loads(json.dumps(layout.saved())), layout) == layout


def test_a_key_is_looked_up_by_pythons_equality():
    layout = Layout.of([Point(1, Level.LOW), Point(0, Level.HIGH)])
    (row,) = layout.encode([Point(1, Level.LOW)]).tolist()
    assert layout.key_row((True, 1.0)) == layout.key_row((1 + 0j, Level.LOW)) == row
    assert [layout.key_row(key) for key in ((1.5, 1), (1, "1"), (1,), None)] == [None] * 4
    with pytest.raises(TypeError):
        layout.key_row([1, 1])
