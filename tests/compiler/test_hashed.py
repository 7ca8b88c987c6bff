"""Dicts, sets and their kin mean what they mean in Python, at every size."""

import random
from collections import Counter, OrderedDict, defaultdict, namedtuple
from dataclasses import dataclass
from enum import Enum, IntEnum, StrEnum

import pytest

from brushfire.compiler.library.hashed.bitsets import BitSet, bits_in
from brushfire.compiler.program.refusals import NEW_KEY, STRAY_ITEM, Refusal
from tests.compiler.harness import Native, agree

Point = namedtuple("Point", "x y")
Suit = Enum("Suit", "CLUBS HEARTS SPADES")
Rank = IntEnum("Rank", "ACE TWO THREE")


@dataclass(frozen=True)
class Card:
    rank: int
    suit: object = None


class Peg:
    def __init__(self, at):
        self.at = at

    def __eq__(self, other):
        return self.at == other.at

    def __hash__(self):
        return 31 * hash(self.at) ^ hash("peg") + 7


class Twin(Peg):
    __hash__ = object.__hash__


class Clashing(Peg):
    def __hash__(self):
        return self.at % 2


FEES, WIDE = {5: 1, 2: 7, 3: 2}, {n * 7919: n for n in range(40)}
GRID = {(y, x): y * x for y in range(-2, 20) for x in range(19) if x != y}
PLANE, CELLS = {complex(*cell): n for cell, n in GRID.items()}, set(GRID)
NAMES, ROWS = {f"name {n}" for n in range(0, 30, 2)}, [set(range(n)) for n in range(0, 21, 3)]
CARDS, SUITS, RANKS = {Card(n): n for n in range(4)}, list(Suit), list(Rank)
LINKS, KEYS = defaultdict(list, {1: [2], 4: [5, 6]}), FEES.keys()
SPARE = defaultdict(lambda: [7], {1: [2]})
WORDS = ["", "a", "b", "ж", "café", "fifteen letters", "fifteen letterz", "more than fifteen"]
ROADS = [{word: len(word) + n for word in WORDS[n:6:2]} for n in range(7)]
FLOORS = [{(y, x): y - x for y in range(n) for x in range(-n, 9)} for n in range(7)]
TRUMPS, LOW = {Suit.SPADES: 1, Suit.CLUBS: 2}, {Rank.TWO, Rank.ACE}
PAIRS = [(n, -n) for n in range(1500)]
ODD = [[*PAIRS, last] for last in [(True, 1), (1 << 70, 1), (1, 2, 3), Point(1, 2), (1.0, 2)]]
NAMED, FAR = {Point(*pair) for pair in PAIRS[:9]}, {(1 << 62, 0), (-1 << 62, 0), (1, 0)}


class Coded(Peg):
    def __hash__(self):
        return CODES.get(str(self.at), 0)


CODES = {str(n): 7 * n + 1 for n in range(30)}
DECK = {Coded(n) for n in range(20)}

EXPRESSIONS = """
    {n: 1, 2: n} ; {n: 0, True: 1, 2.0: 2} ; dict(a=n, b=2) ; dict([(n, 1)], c=3) ; {**FEES, n: 0}
    FEES[n] ; FEES.get(n) ; WIDE.get(n * 7919, -1) ; FEES.get(n / 2) ; FEES | {n: n}
    {n: n} | WIDE
    GRID.get((n, 3)) ; GRID[Point(n - 3, n * 4)] ; GRID.get((n * 1.0, True)) ; (n, n % 3) in CELLS
    PLANE.get(n / 2 + 1j) ; PLANE.get(n) ; (n << 60, 1) in CELLS ; f"name {n}" in NAMES
    [*NAMES][n] ; n in ROWS[n] ; CARDS.get(Card(n)) ; CARDS.get(n) ; LINKS[n] ; SPARE[n]
    dict.fromkeys(range(n), n) ; {k % 3: k for k in range(n)} ; [*reversed({1: 2, n: 3}.items())]
    {n: 1} == {2: 1} ; {n: 1} != {2: 1.0} ; {1: n}.pop(n) ; {1: n}.pop(n, 0) ; {1: n}.popitem()
    {1: n}.setdefault(n, 5) ; {n: 1}[[n]] ; (n, [n]) in {1} ; {n: 1} < {n: 2}
    {n} in {frozenset([2])}
    KEYS & {n, 2} ; {n, 2} - KEYS ; [n] | KEYS ; {n} ^ KEYS ; KEYS > {n} ; KEYS == {n, 2, 3}
    KEYS & [n * 1.0] ; KEYS.isdisjoint([n]) ; (n, 7) in FEES.items() ; n in FEES.values()
    {n, 1} | {2.0} ; {n, 1} & {1.0} ; {True} & {n, 1} ; {n, 1} - {2} ; frozenset({n}) ^ {1, 2}
    ROWS[6] - {n} ; {n}.union([1], (2, 3)) ; {n, 1}.intersection([1.0, 2]) ; {n, 1}.difference([1])
    set().union(*ROWS[:n]) ; set.intersection({1, 4}, ROWS[n]) ; {n}.symmetric_difference([1, 1])
    {n} <= {1, 2} ; {n, 1} < {1, 2} ; {n, 1} >= {1} ; {n} == frozenset([2]) ; {n} == [n] ; {n} | [n]
    {n}.issubset(range(3)) ; {n, 1}.issuperset([1, 2]) ; {n}.isdisjoint(ROWS[1]) ; {n, 1}.copy()
    {frozenset([n, 1]), frozenset([1, 2.0])} ; {(1, 2), tuple(range(1, n)), Point(1, n)}
    {None, n, "a", b"b", Suit, int} == {None, 2, "a", b"b", Suit, int} ; {2**70, n << 69, 2.0**70}
    len({Peg(n), Peg(2)}) ; len({Twin(n), Twin(n)}) ; len({Clashing(k) for k in range(3 * n)})
    Peg(n) in {None, 1} ; {Card(n), Card(2.0)} ; len({SUITS[n % 3], Suit.CLUBS})
    RANKS[n % 3] in WIDE ; len({*range(10), RANKS[n % 3], Card(1)})
    Counter("abca"[:n]) ; Counter([n, 1, 1])[n] ; Counter([n, 1, 2, 2]).most_common(2)
    Counter(FEES) - Counter([n, 2]) ; Counter([n]) + Counter(a=1) ; Counter([n, 2]) & Counter(FEES)
    Counter([n, n]) | Counter(FEES) ; Counter([n]) | FEES ; FEES | Counter([n])
    -Counter({1: 3 - n}) ; Counter(a=n > 2) ; Counter([n], a=True)
    [ROADS[n].get(word) for word in WORDS] ; ROADS[0].get("a" * n) ; ROADS[1][chr(0x434 + n)]
    FLOORS[n].get((2, n - 7)) ; TRUMPS.get(SUITS[n % 3]) ; RANKS[n % 3] in LOW ; n in LOW
    TRUMPS.get(RANKS[n % 3]) ; PAIRS[-n] ; ODD[0][-n] ; ODD[1][-n] ; ODD[2][-n] ; ODD[3][-n]
    ODD[4][-n] ; (n, -2) in NAMED ; (n << 61, 0) in FAR
    {}.pop([n], n) ; Coded(n) in DECK
    Counter([n]) < Counter(FEES) ; Counter({1: n}) == Counter() ; Counter({1: n}) == {1: 2}
    [*Counter({1: n}).elements()] ; Counter({1: n, 2: 2}).total() ; Counter.fromkeys([n])
    defaultdict(int, {1: 5})[n] ; defaultdict(None, {1: 5})[n] ; {n: 1} | defaultdict(int, FEES)
    OrderedDict({n: 1, 2: 1}) == OrderedDict({2: 1, 1: 1})
    OrderedDict({n: 1, 2: 3}).popitem(False)
"""


@pytest.mark.parametrize(
    "text", [e for row in EXPRESSIONS.strip().splitlines() for e in row.strip().split(" ; ")]
)
def test_an_expression_means_the_same(text):
    agree(eval(f"lambda n: {text}"), [(n,) for n in range(7)])


def test_keys_may_be_integers_of_any_size():
    def find(n):
        return GRID.get((n * n, 3)), FEES.get(n * n), {n * n: 1, 1 << 80: 2}

    agree(find, [(2,), (1 << 40,), (3 << 40,)], unbounded=True)


def scripts(seed):
    """Return lists of steps, on few keys and on so many that tables grow."""
    dice = random.Random(seed)
    return [
        ([(dice.randrange(100), dice.randrange(keys)) for _ in range(count)],)
        for keys, count in [(3, 50), (9, 200), (14, 400), (60, 900), (900, 4000)]
        for _ in range(4)
    ]


KEYS_OF = {
    "integers": lambda n: n << 40,
    "pairs": lambda n: (n // 7, n % 7),
    "mixed": lambda n: n // 4 if n % 4 == 0 else n / 8 if n % 4 == 1 else str(n) * (n % 9),
    "objects": lambda n: Card(n),
}


@pytest.mark.parametrize("key_of", KEYS_OF.values(), ids=KEYS_OF)
def test_a_dict_keeps_its_order_through_any_changes(key_of):
    def play(steps):
        table, log = OrderedDict(), []
        for step, n in steps:
            key = key_of(n)
            if step < 50:
                table[key] = step
            elif step < 80:
                log.append(table.pop(key, -1))
            elif step < 88 and key in table:
                table.move_to_end(key, step > 80)
            elif step < 94 and table:
                log.append(table.popitem(step % 2)[1])
            elif step < 98:
                table = table.copy()
            elif n == 0:
                table.clear()
        return table, log, [*reversed(table)], len(table)

    agree(play, scripts(1))


def test_a_set_has_its_members_after_any_changes():
    def play(steps):
        members, log = set(), []
        for step, n in steps:
            near = {n, n + 1, n // 2}
            if step < 40:
                members.add(n)
            elif step < 60:
                members.discard(n)
            elif step < 70:
                members |= near
            elif step < 80:
                members ^= near
            elif step < 88:
                members -= near
            elif step < 98:
                members = members - near
            elif n < 3:
                members &= set(range(0, 900, 2))
            log.append(len(members) + (n + 2 in members))
        return members, log

    agree(play, scripts(2))


def test_counters_and_defaultdicts_change_in_place():
    def play(steps):
        counts, groups = Counter(), defaultdict(list)
        for step, n in steps[:60]:
            counts[n] += step
            groups[n % 5].append(step)
            counts.update([n, 1])
            counts.subtract({n // 2: 9})
            del counts[step]
            if step < 9:
                counts -= Counter({n: 3})
                counts |= Counter({step: 4})
        return counts, groups

    agree(play, scripts(3))


def test_a_large_table_is_right():
    def fill(count):
        table = {(n % 1000, n // 1000): n for n in range(count)}
        for n in range(0, count, 3):
            del table[n % 1000, n // 1000]
        return len(table), sum(table.get((n % 1000, n // 1000), 1) for n in range(count + 9))

    agree(fill, [(200_000,)])


def test_a_change_of_keys_during_a_loop_is_left_to_python():
    def change(n):
        table = {1: 1, 2: 2}
        for key in table:
            table[key] = n
            if n == 1:
                table[key + 5] = 0
            if n == 2 and key == 1:
                table[2] = table.pop(2)
        return table

    assert agree(change, [(0,), (1,), (2,)], may_stop=True) == [(2,)]


def test_a_nan_as_a_key_is_left_to_python():
    cases = [(1.5,), (float("nan"),)]
    assert agree(lambda x: x in {x, 0.5}, cases, may_stop=True) == cases[1:]


class Alias(Peg):
    def __eq__(self, other):
        return self.at == getattr(other, "at", other)

    def __hash__(self):
        return self.at.__hash__()


class Kept(Alias):
    def __init__(self, at):
        self.at, self.code = at, hash(at)

    def __hash__(self):
        return self.code


class Word(StrEnum):
    NAME, OTHER = "name 2", "other"


ALIASES, KEPT = {Alias(str(n)): n for n in range(30)}, [Kept((n, 3)) for n in range(20)]


@pytest.mark.parametrize(
    "find",
    [
        lambda n: GRID.get(Alias((n, 3))),
        lambda n: Alias(f"name {n}") in NAMES,
        lambda n: Alias(n) in FEES,
        lambda n: ALIASES.get(str(n * 7)),
        lambda n: len({Alias((n, n / 2)), (n, n / 2)}),
        lambda n: frozenset([(Alias(n), 1)]) == frozenset([(n, 1)]),
        lambda n: (Word.NAME if n % 2 else Word.OTHER) in NAMES,
    ],
)
def test_an_object_is_found_by_the_built_in_value_that_it_equals(find):
    agree(find, [(n,) for n in range(7)])


def test_a_method_that_exec_has_made_is_the_users_own():
    exec(
        "class Made(Kept):\n def __eq__(self, other): return self.at == other",
        space := {**globals()},
    )
    space["Made"].__hash__ = Kept.__hash__
    made = [space["Made"]((n, 3)) for n in range(20)]
    assert agree(lambda n: made[n] in CELLS, [(1,), (3,)], may_stop=True) == [(1,), (3,)]


def test_a_hash_that_python_has_stored_is_not_compared_with_a_native_one():
    with pytest.raises(Refusal, match="keep their hash"):
        Native(lambda n: Kept((n, 3)) in {KEPT[n]}, [(1,)])
    assert agree(lambda n: KEPT[n] in CELLS, [(1,), (3,)], may_stop=True) == [(1,), (3,)]


@pytest.mark.parametrize(
    "use", [lambda n: hash(n) % 5, lambda n: hash(n) == 3, lambda n: hash(n) > 3]
)
def test_the_value_of_a_hash_is_not_shown(use):
    with pytest.raises(Refusal, match="value of a hash"):
        Native(use, [(1,)])


def test_a_defaultdict_from_outside_that_is_also_measured_gains_no_key():
    table = defaultdict(int, {1: 2})
    program = Native(lambda n: table[n] + len(table), [(1,), (2,)])
    assert program.run(0) == (3, None)
    assert program.run(1)[1].reason == NEW_KEY


UNIVERSE = tuple((n // 10, n % 10) for n in range(150))
PARTS = [frozenset(UNIVERSE[n::7][: 3 * n]) for n in range(7)]
ALGEBRA = """
    a | b ; a & b ; a - b ; a ^ b ; a <= b ; a < a | b ; a == b ; a.isdisjoint(b) ; len(a) ; not a
    a | {cell} ; a - {cell, (99, 0)} ; cell in a ; (99, 0) in a ; a.union([cell], b)
    set(a) ; {cell} | a
    a | PARTS[n] ; PARTS[n] & a ; PARTS[n] - a ; PARTS[n] <= a ; a <= PARTS[n] ; a ^ PARTS[3]
    sum(y * x for y, x in a) ; a == frozenset([*a]) ; {frozenset([*a]): n}[a] ; a >= {cell}
"""


def as_bits(text, universe):
    space = globals() | {"BitSet": BitSet, "bits_in": bits_in, "universe": universe}
    packed = "BitSet(universe, bits_in(universe, {}) or 1 / 0)".format
    exec(f"def plain(a, b, cell, n): return {text}", space)
    exec(f"def bits(a, b, *rest): return plain({packed('a')}, {packed('b')}, *rest)", space)
    return space["plain"], space["bits"]


@pytest.mark.parametrize(
    "text", [e for row in ALGEBRA.strip().splitlines() for e in row.strip().split(" ; ")]
)
def test_bits_are_a_frozenset(text):
    dice = random.Random(text)
    sets = [*PARTS, *(frozenset(dice.sample(UNIVERSE, n)) for n in (1, 70, 140, 150))]
    cases = [(a, b, dice.choice(UNIVERSE), dice.randrange(7)) for a in sets for b in sets]
    plain, bits = as_bits(text, UNIVERSE)
    program = Native(bits, cases)
    for place, case in enumerate(cases):
        result, fault = program.run(place)
        assert (type(result), result, fault) == (type(plain(*case)), plain(*case), None)


@pytest.mark.parametrize("stray", [(7,), (True,), (1.0,), (-0.0,), Card(True), frozenset([True])])
@pytest.mark.parametrize("text", ["a | {cell}", "a | b.union([cell])", "a | STRAYS"])
def test_bits_hold_no_item_but_their_own(text, stray, monkeypatch):
    universe = ((1,), (0.0,), Card(1), frozenset([1]))
    monkeypatch.setitem(globals(), "STRAYS", frozenset([stray]))
    cases = [(frozenset(), frozenset(), cell, 0) for cell in (stray, *universe)]
    program = Native(as_bits(text, universe)[1], cases)
    assert program.run(0)[1].reason == STRAY_ITEM
    if "cell" in text:
        assert [program.run(n + 1)[0] for n in range(4)] == [{cell} for cell in universe]


def test_a_large_constant_set_has_just_its_members():
    codes = {f"{n * 7919 % 10**5:05d}" for n in range(3000)}
    agree(lambda first: [n for n in range(first, first + 5000) if str(n) in codes], [(10_000,)])
