"""The variables that random programs may have, and what may be done with each.

In a template `{i}` is an integer, `{k}` a small one, `{b}` a test, `{s}` a string, `{f}` a float
and `{p}` a pair. Each is filled in from the variables that the program has.
"""

from typing import NamedTuple


class Thing(NamedTuple):
    """`made` sets its `names` up. `gives` has its expressions, by the letters of their holes."""

    names: str
    made: list[str]
    statements: str
    gives: dict[str, str]


PRELUDE = """\
import copy, heapq, itertools, math, queue, random, sys
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass
from functools import cache, lru_cache
Pair = namedtuple("Pair", "a b")
class Found(Exception):
    def __init__(self, what):
        super().__init__(f"found {what}")
        self.what = what
class Node:
    made = 0
    def __init__(self, value, parent=None):
        self.value, self.parent = value, parent
        Node.made += 1
    def depth(self):
        return 0 if self.parent is None else 1 + self.parent.depth()
    def __lt__(self, other):
        return self.value < other.value
class Key:
    __slots__ = ("a", "b")
    def __init__(self, a, b):
        self.a, self.b = a, b
    def __eq__(self, other):
        return self.a == other.a
    def __hash__(self):
        return hash(self.a) * 31
@dataclass(frozen=True, order=True)
class Spot:
    x: int
    y: int
"""

BASIC = {
    "i": "{k} | {k} | n | n | {k} - n | n * {k} % 101 | ({i} + {i})"
    " | ({i} if {b} else {k}) | n // 3",
    "k": "0 | 1 | 2 | 3 | 5 | 8 | 16 | 24 | (n % 7) | (n * 5 % 13) | (n * 8 % 64)",
    "b": "{i} < {i} | {i} % 3 == 0 | n % 2 | not ({b}) | ({b} and {b}) | ({b} or {b}) | n % 5 == 4",
    "s": "'ab' | 'é' | str({i}) | f'{{n}}:' | 'long enough to be apart' | '☃' * (n % 3)"
    " | chr(97 + n % 5)",
    "f": "0.5 | n / 7 | -n * 0.25 | math.inf | {k} + 0.1",
    "p": "({k}, {k}) | ({i}, n) | divmod({i}, 3)",
}

THINGS = [
    Thing(
        "total",
        ["total = 0", "total = 2**62 - 40", "total = -7"],
        "total += {i} ; total = total * 3 + 1 ; total, n = total - 1, (n + 1) % 50",
        {"i": "total % 17"},
    ),
    Thing(
        "best",
        ["best = None", "best = math.inf", "best = 9"],
        "best = {i} if best is None else min(best, {i}) ; best = None ; best = {f} ; print(best)",
        {"b": "best is None | bool(best)"},
    ),
    Thing(
        "text",
        ["text = ''", "text = 'a string of some length'"],
        "text = (text + {s})[-30:] ; text = text[1:] ; print(text, end='|') ; print(repr(text))",
        {"s": "text | text[:3]", "i": "len(text)"},
    ),
    Thing(
        "xs ys",
        ["xs = ys = [1, 2, 3]", "xs, ys = [], [4]", "xs = list(range(70)); ys = xs[:]"],
        "xs.append({i}) ; ys.append({k}) ; xs.pop(0) ; xs[{k}] = {i} ; ys = xs ; xs = ys[-9:] + [n]"
        " ; xs.sort() ; ys.reverse() ; xs.remove({k}) ; print(xs[-3:], ys is xs) ; xs += ys[:2]",
        {"i": "len(xs) | sum(ys) | xs[-1] | ys.count({k})", "b": "{k} in xs | xs == ys"},
    ),
    Thing(
        "grid row",
        [
            "row = [0] * 3; grid = [row, row, [1, 2, 3]]",
            "grid = [[None] * 3 for _ in 'abc']; row = []",
        ],
        "grid[n % 3][{k} % 3] = {i} ; row = grid[{k} % 3] ; grid[n % 3] = [n, n, n] ; row.append(n)"
        " ; grid[0], grid[2] = grid[2], grid[0] ; grid = [each[:] for each in grid]"
        " ; print(grid[1])",
        {"i": "(grid[n % 3][1] or 0) | len(row)", "b": "row is grid[0] | grid[1][0] is None"},
    ),
    Thing(
        "seen other",
        [
            "seen, other = set(), {8, 0, 16}",
            "seen = set(range(0, 200, 8)); seen -= {8, 24}; other = seen",
        ],
        "seen.add({i}) ; seen.add({k} * 8) ; seen.discard({k}) ; seen.remove({k})"
        " ; other = seen.copy()"
        " ; seen |= {{{k}, {i}}} ; seen -= other ; other = seen & other ; other = seen ^ {{n, 40}}"
        " ; seen.update(range({k})) ; print(seen.pop()) ; print(other) ; other = other | seen"
        " ; seen = {{e + 8 for e in seen if e < 300}} ; seen.intersection_update(range(0, 99, 2))"
        " ; other = seen.difference([n, 8], {{1}}) ; seen.symmetric_difference_update([n, 3, 64])"
        " ; other = seen - other ; seen &= other ; other.clear() ; other = copy.deepcopy(seen)"
        " ; other = other.union([n], seen) ; seen.difference_update(range(n))",
        {
            "i": "len(seen) | next(iter(seen), 0) | sum(list(other)[:2])",
            "b": "{k} in seen | seen <= other",
        },
    ),
    Thing(
        "mixed",
        ["mixed = set()", "mixed = {'a', (1, 2), None, 2.5}"],
        "mixed.add({s}) ; mixed.add({p}) ; mixed.add({f}) ; mixed.discard({s})"
        " ; mixed.add(n * 1j + 1)"
        " ; mixed.add(frozenset({p})) ; mixed.add(-{i} - 2**61) ; print(list(mixed)[:3])"
        " ; mixed.add(None)"
        " ; mixed.add(Spot({k}, n)) ; mixed.add(Pair(n, {s})) ; mixed.add({s}.encode('utf-8')[:9])",
        {"i": "len(mixed) | hash({p}) % 9 | hash({s}) % 5", "b": "{p} in mixed"},
    ),
    Thing(
        "held",
        ["held = frozenset()", "held = frozenset('abc')"],
        "held = held | {{{s}}} ; held -= {{'a', {s}}} ; held = frozenset(sorted(held)[:4])"
        " ; print(held)",
        {"i": "len(held) | hash(held) % 7", "s": "''.join(held)[:20]"},
    ),
    Thing(
        "table",
        [
            "table = {}",
            "table = {e: [e] for e in range(12)}; del table[3]",
            "table = OrderedDict(a=[1])",
        ],
        "table[{k}] = [{i}] ; table[{p}] = [] ; table.setdefault({s}, []).append(n)"
        " ; table[{k}].append(1)"
        " ; table.pop({k}, None) ; del table[{k}] ; print(list(table)[-2:]) ; table.popitem()"
        " ; table[n] = table.get({k}, [0]) ; table.clear() ; print(table.keys() - {{1, 2}})",
        {"i": "len(table) | len(table.get({k}, ()))", "b": "{k} in table"},
    ),
    Thing(
        "near counts",
        [
            "near, counts = defaultdict(set), Counter()",
            "near, counts = defaultdict(lambda: {0}), Counter('aab')",
        ],
        "near[{k}].add({i}) ; counts[{s}] += 1 ; counts.update(map(str, near[{k}]))"
        " ; near[n].discard(0)"
        " ; print(counts.most_common(2)) ; near = defaultdict(lambda: {{1}}, near)",
        {"i": "len(near[{k}]) | counts[{s}] | len(near)"},
    ),
    Thing(
        "line",
        ["line = deque()", "line = deque([(0, 1)] * 3, 5)"],
        "line.append({p}) ; line.appendleft({p}) ; print(line.popleft()) ; line.rotate({k})"
        " ; line[0] = {p} ; line.extend([{p}, {p}])",
        {"i": "len(line) | line[-1][0]", "p": "line[0]", "b": "bool(line)"},
    ),
    Thing(
        "heap tie",
        ["heap, tie = [], itertools.count()", "heap, tie = [(1, -1, 'x')], itertools.count(5)"],
        "heapq.heappush(heap, ({i}, next(tie), {s})) ; print(heapq.heappop(heap)) ; next(tie)"
        " ; tie = itertools.count(n)",
        {"i": "len(heap) | heap[0][1]"},
    ),
    Thing(
        "node nodes",
        ["node = Node(0); nodes = [node]", "node = Node(1, Node(2)); nodes = [node.parent, node]"],
        "node = Node({i}, node) ; nodes.append(node) ; node.value += 1 ; node = node.parent or node"
        " ; nodes[0].value = {k} ; node.mark = {s} ; nodes.sort() ; node = nodes[{k} % len(nodes)]"
        " ; print(getattr(node, 'mark', 0), Node.made) ; node.parent = None",
        {"i": "node.value | node.depth() | Node.made | len(set(nodes))", "b": "node in nodes"},
    ),
    Thing(
        "keys",
        ["keys = set()", "keys = {Key(e, [e]) for e in range(9)}"],
        "keys.add(Key({k}, [n])) ; keys.discard(Key({k}, [])) ; print([e.b for e in keys][:4])"
        " ; next(iter(keys)).b.append(n)",
        {"i": "len(keys)", "b": "Key({k}, []) in keys"},
    ),
    Thing(
        "path",
        ["path = None", "path = (0, (1, None))"],
        "path = ({i}, path) ; path = path[1] ; print(path and path[0])",
        {"b": "path is None"},
    ),
    Thing(
        "todo",
        ["todo = queue.Queue()", "todo = queue.PriorityQueue(); todo.put((1, 2))"],
        "todo.put({p}) ; print(todo.get_nowait()) ; todo = queue.LifoQueue(); todo.put((n, n))",
        {"i": "todo.qsize()", "b": "todo.empty()"},
    ),
    Thing(
        "dice",
        ["dice = random.Random(4)", "random.seed(2); dice = random"],
        "print(f'{{dice.random():.3f}}') ; dice.seed({i}) ; print(dice.choice('abcdef'))"
        " ; print(dice.sample(range(9), 2)) ; print(dice.getrandbits(40), dice.uniform(1, 2))",
        {"i": "dice.randint(-3, 9) | dice.randrange(5)", "b": "dice.random() < 0.4"},
    ),
    Thing(
        "cells",
        ["cells = bytearray(5)"],
        "cells[{k}] = n ; cells.append({k})",
        {"i": "cells[n % 5]"},
    ),
]

ANYWHERE = (
    "print({i}) ; print({s}, {p}, {f}, sep='-')"
    " ; print('%5.1f %s' % ({f}, {s}), end='') ; n = {i} % 50"
    " ; n = (n + 1) % 50 ; print({i}, file=sys.stderr) ; sys.stdout.write({s})"
    " ; n = (n * 7 + 3) % 50"
)
SELDOM = (
    "raise Found({i}) ; raise ValueError({s}) ; sys.exit({k}) ; print(1 // (n % 4)) ; assert {b}, n"
    " ; print(id(n) > 0) ; print(sorted({{'x': n}}.items(), key=repr), eval('1'))"
    " ; n = int({s}) % 50"
)
