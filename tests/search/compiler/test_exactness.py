"""Where compiled code would differ from Python, it refuses or hands over, and says where."""

import collections
import functools
import itertools
import random
import re

import numpy as np
import pytest

import brushfire as bf
from tests.search.compiler.differential import compare

EDGES = [0, 1, -1, 2, -3, 7, 62, 63, 64, 2**31, 2**53 + 1, 2**62, -(2**62), 2**63 - 1, -(2**63)]


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize(
    "expression",
    [
        *(f"a {symbol} b" for symbol in ("+", "-", "*", "//", "%", "&", "^", ">>", "<")),
        *("a << abs(b) % 70", "a ** (b % 5)", "-a", "abs(a)", "int(a / b)", "a > b * 0.5"),
        *("(1, 2, 3)[a]", "len((1, 2, 3)[a:b])", "len([a] * (b % 99 - 9))", "a in range(b)"),
        *("math.isqrt(a)", "math.lcm(a, b)", "pow(a, b % 99, b)", "pow(b, abs(a), 1009)"),
        *("round(a / b)", "math.floor(a / b)", "math.ceil(a * 0.5)", "math.factorial(b % 20)"),
        *("int(math.inf if a else b)", "a < (math.inf if b else 1)", "round(math.inf if a else b)"),
    ],
)
def test_arithmetic_at_the_edges_is_pythons_or_is_handed_over(expression, wide):
    rules = eval(f"lambda s: [((lambda a, b: {expression})(*s), 0)] if s != (5, 5) else []")
    faults = compare(rules, [(5, 5), *itertools.product(EDGES, repeat=2)], wide)
    assert not [(a, b) for a, b in faults if max(abs(a), abs(b)) < 8]


class Programs:
    """Writes random functions of a state of three integers."""

    def __init__(self, seed):
        self.dice = random.Random(seed)

    def pick(self, depth, *forms):
        form = self.dice.choice(forms if depth else forms[:2])
        parts = {"N": self.number, "S": self.sequence, "C": self.condition}
        return re.sub(r"\b[NSC]\b", lambda found: parts[found[0]](max(depth - 1, 0)), form)

    def number(self, depth):
        return self.pick(
            depth,
            self.dice.choice("abc"),
            str(self.dice.randint(-3, 4)),
            *("(N + N)", "(N - N)", "(N * N % 7)", "(N // 3)", "(N if C else N)", "(N or N)"),
            *("len(S)", "sum(S)", "max(N, N)", "(S + (1,))[N % 2 - 1]", "S.count(N)", "v[N % 3]"),
            *("len(set(S) - {N})", "round(N / 2)", "functools.reduce(lambda x, y: y - x, S, N)"),
        )

    def sequence(self, depth):
        return self.pick(
            depth,
            *("t", "tuple(v)", "(N, N)", "S[N:]", "S[:N]", "S[::-1]", "(S + S)[:5]", "s"),
            *("tuple(x + N for x in S if x != N)", "tuple(sorted(S))", "(S if C else S)"),
            *("tuple(itertools.accumulate(S))", "tuple(sorted(set(S) ^ set(S)))"),
        )

    def condition(self, depth):
        return self.pick(
            depth, "a < b", "c % 2", "N <= N", "N in S", "S < S", "(C and C)", "(not C or C)"
        )

    def block(self, depth, in_loop):
        lines = []
        for _ in range(self.dice.randint(1, 4)):
            name = self.dice.choice("abc")
            simple = [
                f"{name} = N",
                "t = S",
                "v[N % 3] = N",
                "v, w = w, v",
                "v = [N, *v[:2]]",
                "w = v",
                "u.append(N)",
                "yield (N, N, len(u))",
            ]
            heads = [
                "if C:",
                f"for {name} in S:",
                f"for {name} in range(N % 4):",
                "while (k := k + 1) % 3 and k < 99 and C:",
            ]
            leaving = ["if C: break", "if C: continue"] if in_loop else ["if C and C: return"]
            line = self.pick(2, self.dice.choice(simple + leaving + (heads * 2 if depth else [])))
            lines.append(line)
            if line.endswith(":"):
                lines += [
                    f"  {inner}" for inner in self.block(depth - 1, in_loop or line[0] != "i")
                ]
                if self.dice.random() < 0.3:
                    lines += ["else:", *(f"  {inner}" for inner in self.block(depth - 1, in_loop))]
        return lines

    def function(self):
        body = [
            "if s == (9, 9, 9): return",
            "a, b, c = t = s",
            "v, w, u, k = list(s), [0, 1, 2], [], 0",
            *self.block(3, False),
        ]
        body += ["yield (a, b, c)", "yield tuple(v)", "yield (sum(t), sum(u), w[0])"]
        source = "def moves(s):\n" + "".join(f"  {line}\n" for line in body)
        exec(source, namespace := {"functools": functools, "itertools": itertools})
        return source, namespace["moves"]


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_mean_the_same_compiled(seed):
    programs = Programs(seed)
    source, moves = programs.function()
    print(source)
    states = [tuple(programs.dice.randint(-4, 4) for _ in range(3)) for _ in range(40)]
    assert compare(moves, [(9, 9, 9), *states]) == []


calls = []
taken = set()
table = collections.defaultdict(int)
array = np.arange(5)
count = 0


def records_calls(n):
    calls.append(n)  # here: changes a list from outside
    return []


def counts_calls(n):
    global count
    count += 1  # here: changes something outside
    return []


def prints(n):
    print(n)  # here: prints
    return []


def throws_dice(n):
    return [random.randrange(1)]  # here: calls randrange


def reads_a_default_dict(n):
    return [table[n]]  # here: indexes .* defaultdict


def reads_numpy(n):
    return [array[n]]  # here: NumPy value .*tolist


def uses_text(n):
    return [len(str(n))]  # here: calls str


def iterates_over_a_set(n):
    return list({n, 0})  # here: iterates over a set


def reuses_an_iterator(n):
    once = iter([0, 0])
    return [*once, *once]  # here: already in use


def catches(n):
    try:
        return [1 // n]
    except ZeroDivisionError:
        return []


def recurses(n):
    return recurses(n - 1) if n else []  # here: calls itself


def asks_for_a_type(n):
    return [isinstance(n, bool)]  # here: calls isinstance


def compares_identity(n):
    return [(n > 9) is False]  # here: only against None


def sums_floats(n):
    return [int(sum([n / 3, 0.1]))]  # here: float


def changes_a_set_from_outside(n):
    mine = taken
    mine |= {n}  # here: changes a set from outside
    return []


def adds_to_a_frozenset(n):
    if n:
        frozenset().add(n)  # here: uses .add of a set
    return []


def breaks_a_tie_by_the_order_of_a_set(n):
    return [min({n, -n}, key=abs)]  # here: iterates over a set


@functools.cache
def cached(n):
    return n


def calls_a_cache(n):
    return [cached(n)]  # here: through a cache


REFUSED = [
    *(records_calls, counts_calls, prints, throws_dice, reads_a_default_dict, reads_numpy),
    *(uses_text, iterates_over_a_set, reuses_an_iterator, recurses, asks_for_a_type),
    *(compares_identity, sums_floats, calls_a_cache, changes_a_set_from_outside),
    *(adds_to_a_frozenset, breaks_a_tie_by_the_order_of_a_set),
]


@pytest.mark.parametrize("moves", REFUSED)
def test_a_refusal_names_the_line_and_the_cause(moves):
    with pytest.raises(bf.NotCompilable) as caught:
        bf.explore(bf.Problem(0, moves), engine="compiled")
    quoted = re.search(
        r"test_exactness\.py, line \d+ \(`.* # here: (.*)`\): (.*)", str(caught.value)
    )
    assert re.search(quoted[1], quoted[2])


@pytest.mark.parametrize(
    ("start", "moves", "cause"),
    [
        (0, catches, "handles exceptions"),
        ("a", lambda s: [], "the start is 'a'"),
        (((1,), 2), lambda s: [], "flat tuple"),
        (2**300, lambda s: [], r"below 2\*\*249"),
        ((1, 2), lambda s: [[s]], "gives a list as a state"),
    ],
)
def test_other_refusals_say_why(start, moves, cause):
    with pytest.raises(bf.NotCompilable, match=cause):
        bf.explore(bf.Problem(start, moves), engine="compiled")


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
