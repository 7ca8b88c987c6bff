"""Where compiled code would differ from Python, it hands the state over."""

import collections
import copy
import functools
import itertools
import math
import threading

import numpy as np
import pytest

import brushfire as bf
from brushfire.compiler.frontend import operators
from brushfire.runtime.machine_code import machine_code
from tests.exactness import exact
from tests.search.compiler.differential import compare

EDGES = [0, 1, -1, 2, -3, 7, 62, 63, 64, 2**31, 2**53 + 1, 2**62, -(2**62), 2**63 - 1, -(2**63)]


EXPRESSIONS = [
    *(f"a {symbol} b" for symbol in ("+", "-", "*", "//", "%", "&", "^", ">>", "<")),
    *("a << abs(b) % 70", "a ** (b % 5)", "-a", "abs(a)", "int(a / b)", "a > b * 0.5"),
    *("(1, 2, 3)[a]", "len((1, 2, 3)[a:b])", "len([a] * (b % 99 - 9))", "a in range(b)"),
    *("math.isqrt(a)", "math.lcm(a, b)", "pow(a, b % 99, b)", "pow(b, abs(a), 1009)"),
    *("round(a / b)", "math.floor(a / b)", "math.ceil(a * 0.5)", "math.factorial(b % 20)"),
    *("int(math.inf if a else b)", "a < (math.inf if b else 1)", "round(math.inf if a else b)"),
    *("a * b * b // -4 % 300007", "pow(a, 5, 2**61 - 1)", "a * a * a % (b * b or 1)"),
    *("int(a % 2.5 * 8)", "round(a * 0.5 % -b or 1)"),
    *("int(a // 0.75)", "math.gcd(a, b, 6)", "math.comb(a % 30, b % 9)"),
]


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_arithmetic_at_the_edges_is_pythons_or_is_handed_over(expression, wide):
    rules = eval(f"lambda s: [((lambda a, b: {expression})(*s), 0)] if s != (5, 5) else []")
    faults = compare(rules, [(5, 5), *itertools.product(EDGES, repeat=2)], widens=False, wide=wide)
    assert not [(a, b) for a, b in faults if max(abs(a), abs(b)) < 8]


@pytest.mark.parametrize(
    "first",
    [
        "(n * 6364136223846793005 + 1442695040888963407) % 300007",
        "pow(n, 5, 2**61 - 1) % 300007",
        "(n * n * n * n + 1) // -4 % 300007",
    ],
)
def test_wide_divisions_run_natively(first):
    moves = eval(f"lambda n: [{first}, (n + 1) % 300007]")
    assert bf.explore(bf.Problem(0, moves), engine="compiled").state_count == 300_007


def test_hypot_is_pythons_to_the_last_bit():
    moves = lambda s: [(math.hypot(*s), math.dist(s, (0.1, 7)))]  # noqa: E731
    states = [(a * 1.0, b / 7) for a in range(-5, 300, 7) for b in range(0, 900, 11)]
    assert compare(moves, states) == []


LOCAL = threading.local()
LOCAL.step = 1
TABLE = {1: 2}
SMALL = np.array([200, 100], np.uint8)


def sorts_by_a_count_of_the_list(s):
    hand = list(s)
    hand.sort(key=lambda card: hand.count(card))
    yield tuple(hand)


def writes_ahead_under_pairwise(s):
    row = list(s)
    for at, (a, b) in enumerate(itertools.pairwise(row)):
        row[(at + 2) % 3] = a + b
    yield tuple(row)


def never_takes_a_negative_size(s, size=0):
    if s[0] > 99:
        yield from itertools.combinations(s, size - 1)
    yield s


def changes_what_it_has_yielded(s):
    row = list(s)
    for n in range(s[0] % 3 + 1):
        row[0] = n
        yield row


def copies_one_row_held_twice(s):
    grid = copy.deepcopy([[[0], list(s)][s[0] % 2]] * 2)
    grid[0][0] = 7
    yield (grid[1][0], 0, 0)


ROWS = [[1], [2]]


def copies_one_constant_held_twice(s):
    grid = copy.deepcopy([ROWS[s[0] % 2], ROWS[s[1] % 2]])
    grid[0][0] = 7
    yield (grid[1][0], 0, 0)


@functools.cache
def kept_list(n):
    return [n]


def changes_what_a_cache_keeps(s):
    kept = kept_list(s[0] % 2)
    kept[0] = 1 - kept[0]
    kept[0] = 1 - kept[0]
    yield (kept[0], 0, 0)


TRAPS = [
    sorts_by_a_count_of_the_list,
    writes_ahead_under_pairwise,
    never_takes_a_negative_size,
    copies_one_row_held_twice,
    copies_one_constant_held_twice,
    changes_what_a_cache_keeps,
    lambda s: [(len({[s[0], 1]}), 0, 0)] if s[1] else [],
    lambda s: [(max(s[0], 1, default=0), 0, 0)] if s[1] else [],
    lambda s: [(next(TABLE.keys()), 0, 0)] if s[1] else [],
    lambda s: [(math.gcd(s[0], 0.0), 0, 0)] if s[1] else [],
    lambda s: [(abs(s[0] > 0) is True, +(s[1] > 0), (s[0] > 0) & (s[1] > 0))],
    lambda s: [(min(s[0], 1.0), max(True, s[1]), sum([s[2] > 0]))],
    lambda s: [(int(SMALL[s[0] % 2] // 2 + SMALL[1]), 0, 0)],
]
TRIPLES = list(itertools.product((0, 1, 2), repeat=3))


@pytest.mark.parametrize("moves", TRAPS)
def test_a_trap_gives_pythons_answer_or_none(moves):
    counts = collections.Counter()
    compare(moves, TRIPLES, counts=counts)
    assert counts.total() == len(TRIPLES)


def test_a_list_that_changes_after_it_is_yielded_is_seen_as_python_sees_it():
    problem = bf.Problem([0, 1, 2], changes_what_it_has_yielded, key=tuple)
    assert (
        compare(problem, list(map(list, TRIPLES))) == []
    )  # all moves are made before any is packed


def test_a_set_and_a_dict_that_one_line_copies_are_not_mistaken_for_each_other():
    def moves(state):
        n, names, counts = state
        return [copy.deepcopy((n, {*names, m}, counts)) for m in frozenset({n, 7})]

    problem = bf.Problem((1, {2}, {3: 4}), moves, key=lambda s: (s[0], frozenset(s[1])))
    assert compare(problem, [(1, {2}, {3: 4}), (2, {2, 3}, {})]) == []


def test_an_attribute_of_a_thread_is_not_taken_for_a_constant():
    with pytest.raises(bf.NotCompilable, match=r"reads \.step of a _local"):
        bf.explore(bf.Problem(0, lambda n: [(n + LOCAL.step) % 5]), engine="compiled")


def test_equal_states_of_other_types_are_one_state_and_the_first_is_kept():
    problem = bf.Problem((0, 0), lambda s: [(s[0] < 1, 1.0), (1, 1), (2, False), (2.0, 0)])
    layers = [list(bf.layers(problem, engine=engine)) for engine in ("python", "compiled")]
    assert exact(layers[0]) == exact(layers[1])


def test_a_searched_defaultdict_that_gains_a_key_ends_the_native_search():
    links = collections.defaultdict(list, {n: [n + 1] for n in range(9000)})

    def moves(n):
        return [*links[n], -len(links)] if n >= 0 else []

    with pytest.raises(bf.NotCompilable, match="defaultdict"):
        bf.explore(bf.Problem(0, moves), engine="compiled")


def test_code_that_needs_an_unknown_symbol_is_never_loaded():
    text = "declare i64 @absent()\ndefine i64 @f() {\n%a = call i64 @absent()\nret i64 %a\n}"
    with pytest.raises(RuntimeError):
        machine_code(text, "f")


def test_a_fault_of_the_compiler_is_a_refusal(monkeypatch):
    monkeypatch.setattr(operators, "binary", None)
    with pytest.raises(bf.NotCompilable, match="internal error"):
        bf.explore(bf.Problem(0, lambda n: [(n + 3) % 7]), engine="compiled")


def test_rules_are_compiled_anew_after_what_they_read_changes():
    steps = [1]

    def moves(n):
        return [(n + step) % 12 for step in steps]

    problem = bf.Problem(0, moves)
    assert bf.explore(problem, engine="compiled").state_count == 12
    steps[0] = 4
    assert bf.explore(problem, engine="compiled").state_count == 3
    moves.__code__ = (lambda n: [(n + steps[0]) % 8]).__code__
    assert bf.explore(problem, engine="compiled").state_count == 2


@pytest.mark.parametrize("change", ["item", "attribute", "array", "member"])
def test_a_change_deep_in_a_table_is_seen(change):
    class Link:
        def __init__(self, step):
            self.step = step

    rows, links = {"a": [[1]]}, [Link(0), Link(0)]
    array, walls = np.zeros(2, int), {99}

    def moves(n):
        after = (n + rows["a"][0][0] + links[n % 2].step + int(array[n % 2])) % 12
        return [] if after in walls else [after]

    problem = bf.Problem(0, moves)
    assert bf.explore(problem, engine="compiled").state_count == 12
    {
        "item": lambda: rows["a"][0].__setitem__(0, 2),
        "attribute": lambda: setattr(links[0], "step", 1),
        "array": lambda: array.fill(1),
        "member": lambda: walls.add(6),
    }[change]()
    assert bf.explore(problem, engine="compiled").state_count == 6


def test_problems_that_share_rules_compile_once(monkeypatch):
    def moves(n):
        return [(n * 3) % 1009, (n + 7) % 1009]

    bf.solve(bf.Problem(1, moves, goal=2), engine="compiled")
    expected = bf.solve(bf.Problem(500, moves, goal=bf.any_of([17, 33])), engine="python")
    monkeypatch.setattr("brushfire.runtime.machine_code._object_code", None)
    assert bf.solve(bf.Problem(500, moves, goal=bf.any_of([17, 33])), engine="compiled") == expected
