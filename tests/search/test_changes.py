"""What a move changed, and states written out."""

import dataclasses
from collections import deque, namedtuple
from enum import Enum
from fractions import Fraction

import numpy as np
import pytest

from brushfire.search.changes import changes
from brushfire.search.spelling import spelt

Lamp, Pair = Enum("Lamp", "ON OFF"), namedtuple("Pair", "left right")
Room = dataclasses.make_dataclass("Room", ["lamp", "pair"], slots=True)


class Node:
    def __init__(self, at, parent=None):
        self.at, self.parent = at, parent


class Slotted:
    __slots__ = ("at",)

    def __init__(self, at):
        self.at = at


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        (1, 2, ["1 → 2"]),
        ((1, float("nan")), (True, float("nan")), ["[0]: 1 → True"]),
        (Pair(1, (2, 3)), Pair(1, (2, 4)), ["right[1]: 3 → 4"]),
        (Room(Lamp.ON, 1), Room(Lamp.OFF, 1), ["lamp: ON → OFF"]),
        (Node(1), Node(2), ["at: 1 → 2"]),
        (Slotted(1), Slotted(2), ["at: 1 → 2"]),
        (Fraction(1, 2), Fraction(1, 3), ["Fraction(1, 2) → Fraction(1, 3)"]),
        (frozenset({1}), frozenset({9, 10}), ["gains 9, 10; loses 1"]),
        ({"a": 1, "b": 2}, {"b": 3, "c": 4}, ["['a']: removed", "['b']: 2 → 3", "['c']: now 4"]),
        (deque([1, 2]), deque([1, 3]), ["[1]: 2 → 3"]),
        (np.eye(2, dtype=int), np.tri(2, dtype=int), ["[1][0]: 0 → 1"]),
        ("." * 99, "." * 50 + "X" + "." * 48, ["[50]: '.' → 'X'"]),
        (tuple(range(99)), tuple(range(100)), ["…, 96, 97, 98) → …, 96, 97, 98, 99)"]),
        (0, 1 << 20_000, ["0 → <an int of 20,001 bits>"]),
    ],
    ids=range(14),
)
def test_only_the_parts_that_differ_are_named(before, after, lines):
    assert list(changes(before, after)) == lines


def test_objects_that_hold_themselves_are_compared_once():
    before, after = Node(1), Node(2)
    before.parent, after.parent = before, after
    assert list(changes(before, after)) == ["at: 1 → 2"]


def test_a_long_history_of_parents_is_not_followed():
    node = None
    for at in range(5000):
        node = Node(at, node)
    assert spelt(node).endswith("Node(at=4997, parent=Node(…))))")
    lines = list(changes(node.parent, node))
    assert (lines[0], len(lines) < 10) == ("at: 4998 → 4999", True)


def test_states_are_written_whole_with_sets_in_order():
    state = Pair([Lamp.ON, Slotted((1,))], {"k": frozenset("cab")})
    assert spelt(state) == "Pair(left=[ON, Slotted(at=(1,))], right={'k': {'a', 'b', 'c'}})"
    assert spelt(tuple(range(500))) == repr(tuple(range(500)))
