"""Views of dicts, the library's containers that are plain Python, and an object's `__dict__`."""

from collections import ChainMap, Counter, OrderedDict, UserDict, UserList, defaultdict
from collections.abc import Mapping, MutableMapping, Sequence, Set
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import attrgetter, itemgetter

import pytest

import brushfire as bf
from tests.search.compiler.differential import compare


class Tolls(Mapping):
    def __init__(self, fees):
        self.fees = fees

    def __getitem__(self, key):
        return self.fees[key]

    def __iter__(self):
        return iter(self.fees)

    def __len__(self):
        return len(self.fees)


class Purse(Tolls, MutableMapping):
    def __setitem__(self, key, value):
        self.fees[key] = value

    def __delitem__(self, key):
        del self.fees[key]


class Squares(Sequence):
    def __len__(self):
        return 5

    def __getitem__(self, at):
        if at >= 5:
            raise IndexError
        return at * at


class Few(Set):
    def __init__(self, items):
        self.items = list(dict.fromkeys(items))

    def __contains__(self, item):
        return item in self.items

    def __iter__(self):
        return iter(self.items)

    def __len__(self):
        return len(self.items)


class Doubling(UserDict):
    def __missing__(self, key):
        return 2 * key


class Peg:
    def __init__(self, at, name="a"):
        self.name, self.at = name, at

    def __eq__(self, other):
        return self.__dict__ == other.__dict__


@dataclass(frozen=True)
class Card:
    rank: int
    suit: object = None


FEES = {5: 1, 2: 7, 3: 2}
KEYS, VALUES, ITEMS = FEES.keys(), FEES.values(), FEES.items()
TURNED = OrderedDict(FEES)
TURNED.move_to_end(5)
VIEWS, TURNED_KEYS = [KEYS, {1: 0}.keys(), Counter([4, 4]).keys(), VALUES], TURNED.keys()
TOLLS, PAIRS, SQUARES, FEW = Tolls(FEES), Tolls({(1, 2): 3}), Squares(), Few([1, 4, 2])
CHAIN, ROW = ChainMap({1: 9, 2: 8}, FEES), UserList([3, 1, 4, 1])
PLAIN, DOUBLING = UserDict(FEES), Doubling(FEES)
ROWS = [[3, 2], [1]]
HOME, PEGS = Peg(3), [Peg(1), Peg(2, "b")]
CARDS = [Card(1), Card(4, "x"), Card(2, 3)]


def matched(mapping):
    match mapping:
        case {4: fee} | {2: fee}:
            return fee


def spent(n):
    purse = Purse({1: 2, 3: 4})
    purse.update({n: 5})
    return purse.pop(3) + purse.setdefault(2, n) + len(purse)


EXPRESSIONS = """
    n in KEYS ; n in VALUES ; (n, 7) in ITEMS ; [n, 7] in ITEMS ; len(KEYS) + n ; bool(ITEMS)
    tuple(k * n + v for k, v in ITEMS) ; max(VALUES) * n ; list(TURNED_KEYS)[n % 3]
    n in TURNED_KEYS ; n in VIEWS[n % 4] ; sum(VIEWS[n % 4])
    sorted(KEYS & {n, 2}) ; sorted({n, 2} - KEYS) ; sorted([n] | KEYS) ; sorted({n} ^ KEYS)
    KEYS > {n} ; KEYS == {n, 2, 3} ; KEYS.isdisjoint([n]) ; sorted(frozenset({n}) & KEYS)
    sorted(KEYS & [n * 1.0]) ; (n, n) in {2: n}.items()
    TOLLS.get(n) ; TOLLS.get(n, -1) ; n in TOLLS ; n in TOLLS.keys() ; n in TOLLS.values()
    (n, 7) in TOLLS.items() ; tuple(k * n + v for k, v in TOLLS.items()) ; TOLLS == {**FEES, 3: n}
    dict(PAIRS).get((1, n)) ; {**TOLLS}.get(n) ; Counter(TOLLS)[n] ; matched(Tolls({n: 1}))
    spent(n)
    n in SQUARES ; SQUARES.count(n) ; SQUARES.index(n % 2) ; sum(SQUARES) + n ; [*reversed(SQUARES)]
    Few([n]) <= FEW ; FEW == Few([1, 2, n]) ; list(FEW & [n, 1]) ; list(FEW | [n]) ; list(FEW - [n])
    FEW.isdisjoint([n])
    CHAIN.get(n) ; n in CHAIN ; CHAIN[n % 3 + 1] ; len(CHAIN) + n ; list(CHAIN)[n % 4]
    ROW[n % 4] ; n in ROW ; ROW.count(n) ; sum(ROW[:n]) ; ROW == [3, 1, n, 1] ; list(ROW + [n])
    PLAIN.get(n) ; n in PLAIN ; sum(PLAIN.values()) + n ; DOUBLING[n] ; DOUBLING.get(n)
    matched(DOUBLING)
    Peg(n) == HOME ; Peg(n) != PEGS[n % 2] ; Peg(n) in PEGS ; vars(Peg(n)) == {"at": 2, "name": "a"}
    vars(Peg(n))["at"] + 1 ; sorted(vars(Peg(n)).items()) ; len(vars(HOME)) + n ; "at" in vars(HOME)
    vars(Card(n)) == vars(CARDS[n % 3]) ; sum(vars(Card(n, 2)).values()) ; HOME.__dict__.get("x", n)
    deepcopy(max([[n], *ROWS[:n]], key=len))[0] ; deepcopy(reduce(max, [[n], *ROWS[:n]]))[0]
    deepcopy(max([*PEGS[:n], Peg(n, None)], key=attrgetter("at"))).name
    max(CARDS, key=lambda card: card.rank * n % 5).suit
    min([*CARDS, Card(n)], key=attrgetter("rank")).suit
    max({(n, None), (9, n), (-1, "a")}, key=itemgetter(0))
    sorted([(n, None), (3, n)], key=itemgetter(0))
    max([None, (n, None), (2, 1)], key=lambda r: r[0] if r else 3)
    min({Card(n), Card(9, 1)}, key=attrgetter("rank")).suit
"""


@pytest.mark.parametrize(
    "text", [e for row in EXPRESSIONS.strip().splitlines() for e in row.strip().split(" ; ")]
)
def test_an_expression_compiles_and_means_the_same(text):
    space = globals() | {each.__name__: each for each in (attrgetter, deepcopy, itemgetter, reduce)}
    exec(
        f"def moves(s):\n n = s[0]; x = {text}\n yield n, tuple(x) if type(x) is list else x", space
    )
    assert compare(space["moves"], [(n, None) for n in range(7)], widens=False) == []


def test_an_objects_dict_shows_later_changes():
    def moves(n):
        held = vars(peg := Peg(n))
        if n % 2:
            peg.at += 1
        return [held["at"]]

    assert compare(moves, [0, 1, 2, 3]) == []


class Lazy(Peg):
    @cached_property
    def twice(self):
        return 2 * self.at


class Slotted(Peg):
    __slots__ = ("at",)


class Odd(dict):
    def __contains__(self, key):
        return True


ODD_KEYS, UNTURNED = Odd().keys(), dict.keys(TURNED)
GROWING = defaultdict(int)
GROWING_KEYS = GROWING.keys()


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (lambda n: vars(HOME).update(at=n), "changes a Peg from outside"),
        (lambda n: next(iter(vars(Peg(n)).values())), "order"),
        (lambda n: len(vars(Lazy(n))), "__dict__ of a Lazy"),
        (lambda n: len(vars(Slotted(n))), "__dict__ of a Slotted"),
        (lambda n: n in ODD_KEYS, "a view of an Odd"),
        (lambda n: next(iter(UNTURNED)), "a view of an OrderedDict"),
        (lambda n: ROW.append(n), r"test_containers\.py.*changes a list from outside"),
    ],
)
def test_what_could_differ_is_refused(step, cause):
    with pytest.raises(bf.NotCompilable, match=cause):
        bf.explore(bf.Problem(0, lambda n: [step(n)]), engine="compiled")


def test_a_view_shows_the_keys_that_a_defaultdict_gains():
    problem = bf.Problem(0, lambda n: [(n + 1 + GROWING[n] + (n - 1 in GROWING_KEYS)) % 50])
    with pytest.raises(bf.NotCompilable, match="gained a key"):
        bf.explore(problem, engine="compiled")
