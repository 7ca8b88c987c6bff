import runpy
import types

import pytest

import brushfire as bf
from brushfire.search.engines.disk.identity import identity_of

RULES = """
import enum, functools, math, numpy, re
from dataclasses import dataclass
SIZE, NAMES, UNUSED, TABLE = 10, {"a", "b", "c"}, 1, numpy.array([4])
class Way(enum.IntEnum):
    UP = 1
@dataclass
class Ring:
    step: int
    def turn(self, n):
        return n + self.step
RING, WORD = Ring(3), re.compile("x+")
@functools.cache
def helper(n, by=2):
    return helper(n - 1) if n > 99 else math.gcd(n, by) + Way.UP + TABLE[0]
def make(offset):
    first, second = (lambda n: n + 5), (lambda n: n + 6)
    def moves(n):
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


def test_rules_that_cannot_be_known_by_their_file_need_a_name(tmp_path):
    path = tmp_path / "rules.py"
    path.write_text("def moves(n):\n    return [n + 1]\ndef late(n):\n    import settings\n")
    loaded = runpy.run_path(str(path))
    with pytest.raises(bf.InvalidInput, match="imports settings as it runs"):
        identity_of(bf.Problem(0, loaded["late"]), "explore")
    path.write_text("def moves(n):\n    return [n - 1]\n")
    with pytest.raises(bf.InvalidInput, match="has changed since moves was loaded"):
        identity_of(bf.Problem(0, loaded["moves"]), "explore")
