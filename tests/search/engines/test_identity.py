import functools
import os
import runpy
import subprocess
import sys
import threading
import types

import numpy
import pytest

import brushfire as bf
from brushfire.search.engines.disk.identity import Identity


def identity_of(problem, task):
    return Identity(problem, task).data


RULES = """
import enum, functools, math, numpy, re
import collections, sys, typing
from dataclasses import dataclass, field
SIZE, NAMES, UNUSED, TABLE = 10, {"a", "b", "c"}, 1, numpy.array([4])
class Way(enum.IntEnum):
    UP = 1
@dataclass
class Ring:
    step: int
    def turn(self, n):
        return n + self.step
@dataclass(frozen=True, slots=True)
class Slotted:
    reach: int = 21
    steps: tuple = field(default_factory=lambda: (22,))
    note: str = field(default="", compare=False)
class Named(typing.NamedTuple):
    reach: int = 23
Pair = collections.namedtuple("Pair", "left right", defaults=[24])
class Scaled:
    def __init__(self, function, by=25):
        functools.update_wrapper(self, function)
        self.by = by
    def __call__(self, n):
        return self.__wrapped__(n) * self.by
class Room:
    def __init__(self, size):
        self.size, self.doors = size, set()
    @functools.cached_property
    def area(self):
        return self.size * 26
    def __getstate__(self):
        return {"doors": self.doors}
HALL, YARD = Room(27), Room(28)
HALL.doors, YARD.doors = {YARD, Way.UP}, {HALL}
@functools.singledispatch
def weight(value):
    return 29
@Scaled
def extra(n):
    return Slotted().reach + Named().reach + Pair(0).right + HALL.size + weight(sys.maxsize) + 30
RING, WORD = Ring(3), re.compile("x+")
@functools.cache
def helper(n, by=2):
    return helper(n - 1) if n > 99 else math.gcd(n, by) + Way.UP + TABLE[0]
def make(offset):
    first, second = (lambda n: n + 5), (lambda n: n + 6)
    def moves(n):
        n = extra(n)
        return [(helper(n) + offset + RING.turn(first(n)) + len(NAMES)) % SIZE][: bool(WORD)]
    return moves
moves = make(7)
moves.extra = {1: 2, 3: 4}
"""


@pytest.fixture
def identity(tmp_path):
    def of(old="", new=""):
        assert old in RULES
        path = tmp_path / f"rules{len(list(tmp_path.iterdir()))}.py"
        path.write_text(RULES.replace(old, new, 1))
        return identity_of(bf.Problem(0, runpy.run_path(str(path))["moves"]), "explore")

    return of


@pytest.mark.parametrize(
    "change",
    [
        ("= 10,", "= 11,"),
        ('"c"', '"d"'),
        ("[4]", "[5]"),
        ("UP = 1", "UP = 2"),
        ("n + self.step", "n - self.step"),
        ("Ring(3)", "Ring(4)"),
        ("x+", "x*"),
        ("by=2", "by=3"),
        ("math.gcd", "math.lcm"),
        ("n + 5", "n + 4"),
        ("make(7)", "make(8)"),
        ("1: 2, 3: 4", "3: 4, 1: 2"),
        ("compare=False", "compare=True"),
        ("left right", "right left"),
        ("* self.by", "+ self.by"),
        *((str(number), "99") for number in range(21, 31)),
    ],
)
def test_any_change_to_the_rules_or_to_what_they_read_shows(identity, change):
    assert identity(*change) != identity()


@pytest.mark.parametrize(
    "change",
    [
        ("\n", "\n\n# a remark\n"),
        ("def moves(n):", 'def moves(n: int) -> list:\n        """A docstring."""'),
        ("}, 1,", "}, 2,"),
        ("n + 6", "n + 9"),
        ('"a", "b"', '"b", "a"'),
    ],
)
def test_changes_without_effect_do_not(identity, change):
    assert identity(*change) == identity()


def test_an_attribute_counts_wherever_its_module_is_passed():
    settings = types.ModuleType("settings")

    def wrap(module, n):
        return n % module.size

    problem = bf.Problem(0, lambda n: [wrap(settings, n + 1)])
    settings.size = 5
    before = identity_of(problem, "explore")
    settings.size = 7
    assert identity_of(problem, "explore") != before


def test_the_fingerprint_is_the_same_in_every_process_and_has_no_gaps(tmp_path):
    show = """
import brushfire as bf
from brushfire.search.engines.disk.identity import Identity
found = Identity(bf.Problem(frozenset("abc"), moves), "explore")
print(found.data, found.gaps)
"""
    (tmp_path / "rules.py").write_text(RULES + show)
    command = [sys.executable, tmp_path / "rules.py"]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}, text=True)
        for seed in "12"
    )
    assert first == second
    assert first.endswith(" []\n")


@pytest.mark.parametrize(
    ("opening", "value", "gaps"),
    [
        ("import turtle", "turtle.size()", []),
        ("from turtle import size", "size()", []),
        ("from turtle import Shell", "Shell.N", []),
        ("def size():\n    import turtle\n    return turtle.N", "size()", []),
        ("import turtle", "getattr(turtle, 'N')", ["members of turtle by computed names"]),
        ("import os", "os.environ['N']", ["os"]),
        ("from os import environ", "environ['N']", ["os"]),
        ("from os import getenv", "getenv('N')", ["os"]),
    ],
)
def test_a_change_outside_the_rules_file_shows(tmp_path, monkeypatch, opening, value, gaps):
    found = []
    for size in (5, 77):
        folder = tmp_path / str(size)
        folder.mkdir()
        neighbour = f"N = {size}\ndef size(): return N\nclass Shell:\n    N = {size}\n"
        (folder / "turtle.py").write_text(neighbour)
        (folder / "rules.py").write_text(f"{opening}\ndef moves(n): return [n % int({value})]")
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setenv("N", str(size))
        moves = runpy.run_path(str(folder / "rules.py"))["moves"]
        found.append(Identity(bf.Problem(0, moves), "explore"))
        sys.modules.pop("turtle", None)
    assert found[0].data != found[1].data
    assert found[0].gaps == gaps


@pytest.mark.parametrize(
    ("value", "gap"),
    [
        ("open('size').read()", "open()"),
        ("globals()['N']", "globals()"),
        ("sys.argv[1]", "sys"),
        ("numpy.load('size')", "numpy.load"),
        ("LOCAL.size", "a _local"),
        ("CHAIN", "a list that is too tangled to follow"),
    ],
)
def test_what_cannot_be_accounted_for_is_a_gap(value, gap):
    chain = functools.reduce(lambda inner, _: [inner], range(2000), [])
    names = {"sys": sys, "numpy": numpy, "LOCAL": threading.local(), "CHAIN": chain}
    problem = bf.Problem(0, eval(f"lambda n: [{value}]", names))
    assert gap in Identity(problem, "explore").gaps
    assert not Identity(problem.named("mine"), "explore").gaps


def test_rules_with_no_source_are_known_by_their_bytecode(tmp_path):
    def of(moves):
        return identity_of(bf.Problem(0, moves), "explore")

    assert of(eval("lambda n: [n + 1]")) == of(eval("lambda n: [n+1]"))
    assert of(eval("lambda n: [n + 1]")) != of(eval("lambda n: [n + 2]"))
    path = tmp_path / "rules.py"
    path.write_text("def moves(n):\n    return [n + 1]\n")
    stale = runpy.run_path(str(path))["moves"]
    path.write_text("def moves(n):\n    return [n - 10]\n")
    assert of(stale) != of(runpy.run_path(str(path))["moves"])
