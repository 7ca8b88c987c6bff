"""Users' objects, and the parts of the standard library that serve them, mean what Python's do."""

# ruff: noqa: E501, F401 (the table of expressions is text, which uses these names)

import enum
import functools
import typing
from collections import Counter, defaultdict, deque, namedtuple
from copy import copy, deepcopy
from dataclasses import InitVar, asdict, astuple, dataclass, field, replace
from functools import cache, cached_property, cmp_to_key, lru_cache, partial
from operator import attrgetter, itemgetter, methodcaller
from types import SimpleNamespace

import pytest

from brushfire import NotCompilable
from tests.compiler.harness import agree

Pair = namedtuple("Pair", "a b", defaults=[7])
Wide = namedtuple("Wide", "a b c d e f g h i j")


class Suit(enum.Enum):
    CLUB, HEART, SPADE = "chs"
    TREFOIL = "c"

    @property
    def is_red(self):
        return self is Suit.HEART

    @classmethod
    def at(cls, place):
        return list(cls)[place % len(cls)]


class Level(enum.IntEnum):
    LOW, MID, HIGH = range(1, 4)


class Side(enum.StrEnum):
    LEFT, RIGHT = "left", "right"


class Mark(str, enum.Enum):  # noqa: UP042
    WALL, FLOOR = "#."


class Step(tuple, enum.Enum):
    UP, RIGHT = (-1, 0), (0, 1)


class Door(enum.Flag):
    NORTH, EAST, SOUTH = 1, 2, 4


class Bit(enum.IntFlag):
    A, B = 1, 2


Prime = enum.Enum("Prime", {f"P{n}": n for n in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29)})


@dataclass(frozen=True, order=True)
class Spot:
    x: int
    y: int = 0

    @cached_property
    def size(self):
        return abs(self.x) + abs(self.y)


@dataclass
class Bag:
    spot: Spot
    items: list = field(default_factory=list)
    count: int = field(init=False, default=0)
    extra: InitVar[int] = 2

    def __post_init__(self, extra):
        self.count = len(self.items) + extra


@dataclass(slots=True, kw_only=True)
class Slim:
    at: int
    name: str = "a"


@functools.total_ordering
class Rank:
    scale = 3

    def __init__(self, n):
        self.n = n

    def __eq__(self, other):
        return self.n == other.n

    def __lt__(self, other):
        return self.n < other.n

    def times(self, by=1, *, plus=0):
        return self.n * by + plus

    def twin(self):
        made = object.__new__(type(self))
        made.__dict__.update(self.__dict__)
        return made


class Lazy(Rank):
    def __init__(self, n):
        super().__init__(n + 1)

    @cached_property
    def twice(self):
        return 2 * self.n

    def stale(self):
        first = self.twice
        self.n += 1
        return first, self.twice


T = typing.TypeVar("T")


class Box(typing.Generic[T]):
    def __init__(self, held):
        self.held = held


def mix(a, b=2, *, c=3):
    return a * 100 + b * 10 + c


def wrapped(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


class Options:
    def __init__(self, **given):
        for name, value in given.items():
            setattr(self, name, value)

    def go_left(self):
        return -self.size

    def go_right(self):
        return self.size


class Tree:
    def __init__(self, n):
        self.n, self.below = n, [Tree(m) for m in range(n)]

    def total(self):
        return self.n + sum(each.total() for each in self.below)


def frozen_copy(n):
    old = (Spot(n), [Spot(1)] * 2)
    new = deepcopy(old)
    object.__setattr__(new[0], "x", 9)
    return old, new


def matched(subject):
    match subject:
        case Pair(0, b) | Spot(1, y=b):
            return b
        case {"a": a, "b": 2, **rest}:
            return a + len(rest)
        case int(n) | Rank(n=n):
            return -n
        case Suit.CLUB:
            return 50
    return None


def changed_copy(copier, n):
    old = Bag(Spot(n), [[n], {"a": [n]}, deque([[1]], 3), ({n}, 0)])
    new = copier(old)
    new.count += 1
    new.items[0].append(2)
    return old.items, new.items, old.count, new.count, new.spot == old.spot


def many_rows(n):
    rows = [[at] for at in range(40 * n)]
    twin = deepcopy(rows)
    for row in twin:
        row[0] += 1
    return sum(map(sum, rows)), sum(map(sum, twin))


@cache
def ways(a, b):
    return 1 if not a or not b else (ways(a - 1, b) + ways(a, b - 1)) % 1009


@lru_cache(maxsize=4)
def splits(word, sizes=(1, 2)):
    return sum(splits(word[n:], sizes=sizes) for n in sizes if n <= len(word)) if word else 1


@cache
def routes(left):
    return sum(routes(left - {each}) for each in left) if left else 1


@cache
def around(spot):
    return [Spot(spot.x + 1, spot.y), Spot(spot.x, spot.y + 1)]


def with_inner_cache(n):
    calls = []

    @cache
    def fibonacci(k):
        calls.append(k)
        return k if k < 2 else fibonacci(k - 1) + fibonacci(k - 2)

    return fibonacci(n + 30), len(calls)


MIX, TWICE_MIX, OPTIONS = wrapped(mix), wrapped(wrapped(mix)), {"b": 5, "c": 6}
PARTIALS = [partial(mix, 1), partial(mix, 2, c=9)]
TURNS = [itemgetter(*range(at, 12), *range(at)) for at in range(12)]
FIRST, DEEP, TIMES = itemgetter(0), attrgetter("spot.x", "count"), methodcaller("times", 2, plus=1)
RANKS, SPACE, ROWS = [Rank(n) for n in range(3)], SimpleNamespace(x=4), [[1], [2, 3]]
SIDES, MARKS, STEPS, NAMES = [*Side], [*Mark], [*Step], ("a", "b")

EXPRESSIONS = """
    Pair(n) ; Pair(b=n, a=1) ; Pair(n, 1)._replace(b="x") ; Pair._make([n, 2]) ; Pair(n)._asdict()
    Pair._make(range(n)) ; Wide(*range(n, n + 10))._replace(j=0) ; repr(Pair(n, "a"))
    Pair(**{**Pair(n, 2)._asdict(), "a": 1}) ; Pair(n)._replace(**{NAMES[n % 2]: 0})
    Suit.at(n).value ; Suit.at(n).name ; Suit("chsx"[n % 4]).name ; Suit.at(n).is_red ; len(Suit)
    Suit[("X", "CLUB", "TREFOIL")[n % 3]].name ; [s.name for s in reversed(Suit)] ; Prime(n).name
    str(Suit.at(n)) ; repr(Suit.at(n)) ; f"{Suit.at(n):>12}" ; Suit.at(n) in Suit ; bool(Suit.at(n))
    {Suit.CLUB: 1, Suit.at(n): 2}[Suit.CLUB] ; Suit.at(n) == Suit.CLUB ; Suit(Suit.at(n)).name
    Level(n).name ; Level(n) + 1 ; 7 // Level(n) ; "abcd"[Level(n)] ; [0] * Level(n) ; -Level(n)
    Level(n) < 2 ; {2: 5}.get(Level(n)) ; str(Level(n)) ; repr(Level(n)) ; f"{Level(n):03}"
    list(range(Level(n))) ; Level(n) * 0.5 ; max(Level(n), Level.MID).name ; Level(Level(n) + 1).name
    SIDES[n % 2] == "left" ; "left" != SIDES[n % 2] ; SIDES[n % 2] + "x" ; "x" + SIDES[n % 2]
    SIDES[n % 2].upper() ; len(SIDES[n % 2]) ; {"left": 1}.get(SIDES[n % 2]) ; str(SIDES[n % 2])
    "".join(MARKS[:n]) ; MARKS[n % 2] in "#x" ; str(MARKS[n % 2]) ; Mark("#."[n % 2]).name
    SIDES[n % 2] < Side.RIGHT ; SIDES[n % 2] == Side.LEFT ; f"{SIDES[n % 2]}{MARKS[n % 2]}"
    [*STEPS[n % 2]] ; STEPS[n % 2][0] ; STEPS[n % 2] == (0, 1) ; (0, 1) == STEPS[n % 2]
    (Door(n) | Door.EAST).value ; Door.EAST in Door(n) ; (~Door(n)).value ; bool(Door(n) & Door.NORTH)
    [d.name for d in Door(n)] ; repr(Door(n)) ; len(Door(n) ^ Door.SOUTH) ; repr(Bit(n % 4) | 1)
    Spot(n) < Spot(2, 1) ; len({Spot(n), Spot(1)}) ; repr(replace(Spot(n), y=3)) ; Spot(n, -2).size
    astuple(Bag(Spot(n), [Spot(1)])) ; asdict(Bag(Spot(n), [n])) ; repr(Bag(Spot(n)))
    replace(Bag(Spot(n), [1]), extra=n).count ; replace(Spot(n), **{"xy"[n % 2]: 9}).x
    repr(copy(Slim(at=n))) ; Slim(at=n) == deepcopy(Slim(at=2))
    Rank(n) >= RANKS[2] ; RANKS[n % 3] <= Rank(1) ; Lazy(n).stale() ; Rank(n).twin().times(2)
    changed_copy(copy, n) ; changed_copy(deepcopy, n) ; many_rows(n) ; deepcopy(ROWS[:n])
    deepcopy(defaultdict(list, {n: [1]}))[9] ; deepcopy(Counter([n])) ; deepcopy((n, Suit.CLUB))[0]
    vars(Rank(n)) == {"n": 2} ; sorted(vars(Rank(n))) ; Rank(**vars(RANKS[n % 3])).n
    SimpleNamespace(x=n) == SPACE ; SimpleNamespace(x=n).x + SPACE.x
    partial(mix, n, c=1)(5) ; partial(mix, c=1)(n, c=2) ; PARTIALS[n % 2](n) ; partial(max, 2)(n)
    TURNS[n](range(12)) ; FIRST([n]) ; itemgetter(n % 2, 0)("ab") ; DEEP(Bag(Spot(n))) ; TIMES(Rank(n))
    methodcaller("count", n)([1, 1]) ; attrgetter("n")(Rank(n)) ; typing.cast(int, n)
    sorted([n, 2, 5], key=cmp_to_key(lambda a, b: b - a)) ; Box[int](n).held ; list[int]((n,))
    typing.Counter([n, n]) ; MIX(n) ; MIX(n, c=1) ; TWICE_MIX(b=n, a=1) ; mix(n, **OPTIONS)
    mix(n, **{"bc"[n % 2]: 0}) ; mix(**{"a": n}, **OPTIONS) ; mix(n, b=1, **{"cb"[n % 2]: 0})
    matched(Pair(n, 4)) ; matched(Spot(n, 5)) ; matched({"a": 1, "b": n, "c": 0}) ; matched(n)
    matched(Rank(n)) ; matched(Suit.at(n)) ; matched([Pair(0), n, None][n % 3])
    ways(n + 40, 40) ; splits("ab" * (n + 12)) ; routes(frozenset(range(n + 4)))
    getattr(Spot(n, 9), "xyz"[n % 3], None) ; hasattr(RANKS[0], ("n", "scale", "m")[n % 3])
    getattr(Options(size=n, name="a"), "go_" + SIDES[n % 2])() ; getattr(Pair(n), NAMES[n % 2])
    getattr(Suit, ("CLUB", "HEART")[n % 2]).value ; attrgetter(NAMES[n % 2])(Pair(n))
    deepcopy(Tree(n)).total() ; frozen_copy(n) ; deepcopy([None, Rank(n), (n, [n])][n % 3])
    len({Spot(n, None), Spot(1, None), None}) ; [None, n][n % 2] != Suit.CLUB
    around(Spot(n))[1].y ; with_inner_cache(n)
"""
CASES = [(n,) for n in range(6)]


def function_of(text):
    return eval(f"lambda n: {text}", globals())


@pytest.mark.parametrize(
    "text", [e for row in EXPRESSIONS.strip().splitlines() for e in row.strip().split(" ; ")]
)
def test_an_expression_means_the_same(text):
    function = function_of(text)
    function(2)  # so that they cannot agree just by both failing
    agree(function, CASES)


@cache
def row_of(n):
    return [[n]]


def shares_a_row(n):
    row = [n]
    return deepcopy([*([at] for at in range(20)), row, row if n % 2 else [n]])


def holds_itself(n):
    items = [[]]
    items[0].append(items if n % 2 else [])
    return len(deepcopy(items))


@pytest.mark.parametrize(
    "function",
    [
        shares_a_row,
        lambda n: (object.__new__(Spot) if n % 2 else Spot(n, n)).y,
        holds_itself,
        lambda n: row_of(n)[0].append(1) if n % 2 else None,
        lambda n: Bit(8 * (n % 2)).value,
        lambda n: getattr(Rank(n), ("n", "__doc__")[n % 2]),
    ],
)
def test_python_takes_over_where_compiled_code_could_differ(function):
    assert agree(function, CASES, may_stop=True) == CASES[1::2]


class Hooked(Rank):
    def __getattribute__(self, name):
        return 1


class Stack(list):
    limit = 3


class Pickled(Rank):
    def __reduce__(self):
        return Rank, (0,)


HOOKED, STACK = Hooked(0), Stack()
counting = cache(lambda n: iter(range(n)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("HOOKED.scale", "uses a Hooked"),
        ("STACK.limit", "uses a Stack"),
        ("copy(Pickled(n)).n", "its own __reduce__"),
        ("next(counting(n))", "an iterator"),
        ("row_of(n) is row_of(1)", "that a cache keeps"),
        ("lru_cache(4)(mix)(n)", "bounded"),
        ("setattr(RANKS[0], NAMES[n % 2], 1)", "changes a Rank from outside"),
    ],
)
def test_what_could_differ_is_refused(text, cause):
    with pytest.raises(NotCompilable, match=cause):
        agree(function_of(text), CASES)
