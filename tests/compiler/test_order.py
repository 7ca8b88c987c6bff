"""A set's order is not Python's. What could show it is refused, or else checked at run time."""

# ruff: noqa: E501 (a program is a line)

import functools
import heapq
import itertools
import math
import operator
import random
import textwrap
from collections import Counter, defaultdict, deque

import pytest

from brushfire.runtime.errors import NotCompilable
from tests.compiler.harness import agree

HELPERS = """
class Box:
    def __init__(self): self.n, self.last = 0, 0
class Clamped:
    def __init__(self): self.cells = [0]
    def __getitem__(self, at): return self.cells[at]
    def __setitem__(self, at, n): self.cells[at] = min(n, 9)
def push(out, x): out.append(x)
def made_in(held): out = []; held.append(out); return out
def paint(row, x): row[x % 16] = x
def grown(row, x): row = list(row); row[0] = x; return row
def has_odd(items):
    for x in items:
        if x % 2: return True
    return False
def total(s):
    t = 0
    for x in s:
        if x == 8: return -1
        t += x
    return t
def fill(out, s):
    for x in s:
        if x == 8: return
        out.add(x)
def checked(x):
    if x == 8: raise KeyError
    return x
def running(s, seen):
    for x in s:
        seen.add(x)
        yield x
def deep(n, out, x):
    if n: deep(n - 1, out, x)
    else: out.append(x)
"""

HARMLESS = """
return sum(reversed(tuple(s))), sum(reversed(list(s))), sum(deque(s)), len(list(s) * 2)
return sum(s), min(s), max(s), len(s), any(x > 9 for x in s), all(x for x in s), math.prod(s)
return sorted(s), sorted(s, reverse=True)[0], sorted(x % 3 for x in s), heapq.nsmallest(2, s)
return sorted((x % 2, str(x)) for x in s), max((x % 3, x) for x in s)
return {x % 5 for x in s}, frozenset(map(abs, s)), set(filter(None, s)), set(list(s))
return functools.reduce(operator.xor, s, 0), total(s), has_odd(s), has_odd(x // 3 for x in s)
t = u = 0 ⏎ for x in s: ⏎  t -= x if x % 2 else 2 ⏎  if x > 3: u |= x ⏎ return t, u
t = 0 ⏎ for x in s: ⏎  for y in s: t += x * y ⏎ return t
t = 1 ⏎ for x in s: t *= x + 2**40 ⏎ return t
b = math.inf ⏎ for x in s: b = min(b, x) ⏎ return b
f = False ⏎ for x in s: ⏎  if x == 8: f = True ⏎ return f
f = 0 ⏎ for x in s: ⏎  if x == 8: ⏎   f = 1 ⏎   break ⏎ else: f = 2 ⏎ return f
for x in s: ⏎  if x == 8: return n ⏎  if x == 9: return n ⏎ return 0
out = [x for x in s if x] ⏎ return len(out), 8 in out, out.count(1), sum(out + out), sorted(out)
out = [x for x in s] ⏎ out.sort() ⏎ return out[0], tuple(out)
out = list(s) ⏎ out.append(n) ⏎ out.sort(reverse=True) ⏎ return out
out = [] ⏎ for x in s: out += [x, -x] ⏎ out.sort() ⏎ return out
out = [] ⏎ out.extend(x + 1 for x in s) ⏎ out.sort() ⏎ return out
out = [] ⏎ for x in s: push(out, x) ⏎ return set(out)
out = deque() ⏎ for x in s: out.append(x) ⏎ return sum(out)
out = [] ⏎ for x in s: ⏎  row = [0, n] ⏎  row[0] = x ⏎  out.append(row) ⏎ return sum(r[0] for r in out)
row = grown([1, 2], n) ⏎ return sum(grown(row, x)[0] for x in s)
a, b = set(), set(s) ⏎ for x in s: ⏎  a |= {x % 3} ⏎  b.discard(x + 8) ⏎ return a, b
c = [0, 0] ⏎ for x in s: c[x % 2] += x if x > 3 else 1 ⏎ return c
c = {0: 0, 1: 0} ⏎ for x in s: c[x % 2] += x ⏎ return list(c.values())
c = [False] * 4 ⏎ for x in s: c[x % 4] = True ⏎ return c
c = Counter(x % 3 for x in s) ⏎ return c[0], sorted(c.items()), c == Counter(map(abs, s))
c = defaultdict(int) ⏎ for x in s: c[x % 3] += 1 ⏎ return max(c.values())
c = defaultdict(list) ⏎ for x in s: c[x % 3].append(x) ⏎ return sorted(c[0])
d = {x: -x for x in s} ⏎ d[n] = 1 ⏎ d[n] = 2 ⏎ return sorted(d.items()), len(dict.fromkeys(s))
b = Box() ⏎ for x in s: b.n += x + b.last ⏎ return b.n
t = 0 ⏎ def add(x): ⏎  nonlocal t ⏎  t += x ⏎ for x in s: add(x) ⏎ return t
t = 0 ⏎ for x in s: ⏎  near = (x + d for d in (1, 2)) ⏎  t += sum(near) ⏎ return t
return {frozenset(pair) for pair in itertools.combinations(s, 2)}
return {x for (x,) in itertools.combinations(s, 1)}, {a - b for a, b in itertools.permutations(s, 2)}
return {a * b for a, b in itertools.product(s, (1, 2))}, set(itertools.chain(s, [n]))
seen = set() ⏎ return sum(running(s, seen)), len(seen)
t = 0 ⏎ for x in s: ⏎  try: t += checked(x) ⏎  except KeyError: t -= 1 ⏎ return t
try: return sum(checked(x) for x in s) ⏎ except KeyError: return -1
return [x for x in {8, 0, 16}], tuple(FIXED), next(iter(FIXED))
"""

TELLING = """
return list(s)[0]
return tuple(s) == (0, 8)
return set(tuple(s)[:1])
return sum(list(map(tuple(s).__getitem__, range(1))))
out = list(s) ⏎ out[0] = 0 ⏎ return sum(out)
out = list(s) ⏎ del out[0] ⏎ return sum(out)
out = deque(s) ⏎ out.rotate(1) ⏎ out.pop() ⏎ return sum(out)
return sum(deque(tuple(s), 1))
held = [] ⏎ out = made_in(held) ⏎ out += s ⏎ first = held[0][0] ⏎ out.sort() ⏎ return first
held = ([[0]],) ⏎ for x in s: held[0][0].insert(0, x) ⏎ return held
return [x for x in s][:1]
return str(list(s))
return ",".join(str(x) for x in s)
return next(iter(s))
return set(s).pop()
a, b = s ⏎ return a
return {a for a, _ in zip(s, (1,))}
return sum(at * x for at, x in enumerate(s))
return set(itertools.islice(s, 1))
return set(itertools.takewhile(bool, s))
return set(itertools.accumulate(s))
return set(itertools.pairwise(s))
return {a for a, b in itertools.combinations(s, 2)}
return {tuple(s)}
return list(s).index(8)
return sum(x / 10 for x in s)
return functools.reduce(lambda a, b: 2 * a + b, s, 0)
return list({x: 0 for x in s})[0]
return {x: 0 for x in s}.copy().popitem()
return next(reversed({x: 0 for x in s}))
return list(Counter(s))[0]
return deque(s)[0]
out = deque(maxlen=1) ⏎ for x in s: out.append(x) ⏎ return set(out)
out = list(s) ⏎ heapq.heapify(out) ⏎ return out[-1]
out = list(s) ⏎ first = out[0] ⏎ out.sort() ⏎ return first
out = list(s) ⏎ if n: out.sort() ⏎ return out[0]
out = [] ⏎ held = [out] ⏎ for x in s: out.append(x) ⏎ first = held[0][0] ⏎ out.sort() ⏎ return first
out = [n] ⏎ out.sort() ⏎ for x in s: out.append(x) ⏎ return out[1]
old = [0] ⏎ for _ in range(2): ⏎  out = list(s) ⏎  if _: out.sort() ⏎  else: old = out ⏎ return old[0]
out = [n] ⏎ out.extend(tuple(s)) ⏎ return out[1]
out = [] ⏎ for x in s: deep(n, out, x) ⏎ return out[0]
out = [] ⏎ for x in s: out.append(len(out) * x) ⏎ return sum(out)
out = [] ⏎ list(map(out.append, s)) ⏎ return out[0]
out = [] ⏎ sorted(s, key=lambda x: out.append(x) or x) ⏎ return out[0]
out = [] ⏎ min(s, key=lambda x: out.append(x) or x) ⏎ return out[0]
t = 0 ⏎ for x in s: t = 2 * t + x ⏎ return t
t = 0 ⏎ for x in s: t = x - t ⏎ return t
t = 0 ⏎ for x in s: t += t + x ⏎ return t
t = 1 ⏎ for x in s: ⏎  if x % 2: t += x ⏎  else: t *= 2 ⏎ return t
t = u = 0 ⏎ for x in s: ⏎  t += x ⏎  u += t ⏎ return u
t = u = 0 ⏎ for x in s: t, u = u, t + x ⏎ return u
t = 0 ⏎ for x in s: ⏎  if x == 8: t = 0 ⏎  else: t += x ⏎ return t
t = 0 ⏎ for x in s: ⏎  t += x ⏎  if x == 8: break ⏎ return t
f = 0 ⏎ for x in s: f = 1 if x % 2 else 2 ⏎ return f
f = False ⏎ for x in s: ⏎  if x == 8: f = True ⏎  if x == 1: break ⏎ return f
for x in s: ⏎  if x == 8: return 1 ⏎  if x == 1: return 2 ⏎ return 0
for x in s: ⏎  if x > 1: return x ⏎ return 0
for x in s: pass ⏎ return x
a = set() ⏎ for x in s: ⏎  if x - 8 not in a: a.add(x) ⏎ return a
a = set() ⏎ for x in s: ⏎  a.add(x) ⏎  a.discard(x - 8) ⏎ return a
a = set() ⏎ fill(a, s) ⏎ return a
a = set() ⏎ try: ⏎  for x in s: a.add(checked(x)) ⏎ except KeyError: pass ⏎ return a
a = set() ⏎ try: a.update(checked(x) for x in s) ⏎ except KeyError: pass ⏎ return a
d = {} ⏎ for x in s: d.setdefault(x % 2, x) ⏎ return d.get(0)
d = defaultdict(functools.partial(next, itertools.count())) ⏎ for x in s: d[x] ⏎ return d[8]
b = Box() ⏎ for x in s: b.last = x ⏎ return b.last
t = 0 ⏎ def put(x): ⏎  nonlocal t ⏎  t = x ⏎ for x in s: put(x) ⏎ return t
late = [] ⏎ for x in s: late.append(lambda: x) ⏎ return sum(f() for f in late)
it = iter(range(9)) ⏎ return sum(x * next(it) for x in s)
it = (x for x in s) ⏎ any(x == 8 for x in it) ⏎ return sum(it)
seen = set() ⏎ return sum(x * len(seen) for x in running(s, seen))
seen = set() ⏎ any(x == 8 for x in running(s, seen)) ⏎ return seen
b = bytearray() ⏎ for x in s: b.append(x) ⏎ return b
"""

CHECKED = """
return min(s, key=lambda x: x % 8)
return sorted(s, key=lambda x: x % 8)
out = list(s) ⏎ out.sort(key=lambda x: x % 8) ⏎ return out
return max(x % 8 * (1.0 if x > 7 else 1) for x in s)
return {x % 8 * (1.0 if x > 7 else 1) for x in s}
return sorted({x % 8: x for x in s}.items())
b = 99 ⏎ for x in s: b = min(b, x % 8 * (1.0 if x > 7 else 1)) ⏎ return b
row = [0] * 16 ⏎ for x in s: paint(row, x) ⏎ return row
b = bytearray(16) ⏎ for x in s: paint(b, x) ⏎ return b
b = deque([0] * 16) ⏎ for x in s: paint(b, x) ⏎ return b
b, t = bytearray(2), 0 ⏎ for x in s: ⏎  b[0] = b[0] + x ⏎  t += b[0] ⏎  b[0] = x == 8 ⏎ return t
c = Clamped() ⏎ for x in s: c[0] += 9 * (x == 8) ⏎ return c[0]
row, t = [0, 0], 0 ⏎ for x in s: ⏎  row[0] += x ⏎  t += row[0] ⏎  if x != 8: row[0] -= x ⏎ return t
"""

DICE = random.Random(0)
ROWS = [DICE.sample((0, 1, 2, 5, 8, 9, 16, 17, 24), DICE.randint(1, 5)) for _ in range(80)]


def function_for(lines):
    """`s` is a set that the function makes, and `n` is a number."""
    names = {
        **{each.__name__: each for each in (functools, heapq, itertools, math, operator)},
        **{each.__name__: each for each in (Counter, defaultdict, deque)},
        "FIXED": {24, 8, 1},
    }
    body = textwrap.indent(lines.replace(" ⏎ ", "\n"), " ")
    exec(f"{HELPERS}\ndef function(row, n):\n s = frozenset(row)\n{body}", names)
    return names["function"]


def stops(lines, may_stop=False):
    return agree(function_for(lines), [(row, len(row)) for row in ROWS], may_stop=may_stop)


@pytest.mark.parametrize("lines", HARMLESS.strip().splitlines())
def test_what_no_order_could_change_compiles(lines):
    assert stops(lines) == []


@pytest.mark.parametrize("lines", TELLING.strip().splitlines())
def test_what_an_order_could_change_is_refused(lines):
    with pytest.raises(NotCompilable, match="order of a set"):
        stops(lines)


@pytest.mark.parametrize("lines", CHECKED.strip().splitlines())
def test_python_takes_over_only_where_an_order_does_show(lines):
    assert 0 < len(stops(lines, may_stop=True)) < len(ROWS) * 0.7
