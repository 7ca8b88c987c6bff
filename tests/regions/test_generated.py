"""Random programs, and some written for one purpose, with native code entered at odd moments."""

import ast
import textwrap

import pytest

from brushfire.regions.extents import obstacle_in
from brushfire.regions.places import Scope, Source
from tests.regions.comparing import compare
from tests.regions.generated.__main__ import trial

_AT_A_TIME = 10

CASES = {
    "large tables that give back what they outgrow": """
        seen, table, total = {(0, 0)}, {0: (0, 0)}, 0
        for n in range(200_000):
            seen.add((n, n % 7))
            table[n] = n, -n
            if n % 5 == 0:
                seen.discard((n // 2, n // 2 % 7))
                table.pop(n // 3, None)
        print(len(seen), hash(tuple(seen)), hash(tuple(table.items())))
    """,
    "equal sets with and without the same history": """
        def count(sets):
            return sum(a == b for a in sets for b in sets)
        pairs = [{1, 9}, {9, 1}, {1, 9.0}, {1, 2}, {1, 9, 3} - {3}, {"a", 1}, {1, "a"}, set()]
        pairs[0].add(5), pairs[0].remove(5)
        print(count(pairs))
    """,
    "remainders of floats that are whole": """
        for x in -7.0, -0.0, 0.0, 6.0, 7.5, -(2.0**53), 2.0**63, float("nan"):
            print([x % y for y in (3.0, -3.0, 1.0, 0.5, 2.0**53, float("inf"))])
    """,
    "an object is found by the tuple or the string that it equals": """
        import functools
        class Key:
            def __init__(self, value):
                self.value = value
            def __hash__(self):
                return self.value.__hash__()
            def __eq__(self, other):
                return self.value == getattr(other, "value", other)
        @functools.cache
        def first(key, _):
            return type(key) is Key
        cells, names = {(n, n): n for n in range(30)}, {Key(str(n)): n for n in range(30)}
        for n in range(25, 35):
            print(cells.get(Key((n, n))), names.get(str(n)), first(Key((n,)), 0), first((n,), 0))
            print({(Key(n / 2), 1): 1} == {(n / 2, 1): 1})
    """,
    "methods that `exec` made, as under `python -c`, are not a dataclass's": """
        exec(
            "class Cell:\\n"
            "    def __init__(self, at): self.at = at\\n"
            "    def __hash__(self): return hash(self.at)\\n"
            "    def __eq__(self, other): return self.at == other"
        )
        cells = {(n, n): n for n in range(30)}
        for n in range(25, 35):
            print(cells.get(Cell((n, n))))
    """,
    "a lambda holds a condition": """
        for n in range(9):
            print(max(n, 4, key=lambda m: -m if m < 6 else m))
    """,
    "a set takes as much of an iterator as Python's does": """
        for n in range(6):
            taken = []
            print({0, 1}.issubset(taken.append(m) or m for m in range(n)), taken)
    """,
    "arguments are passed on to `object`": """
        class Begun:
            def __init__(self, *rest, **named):
                super().__init__(*rest, **named)
        class Made:
            def __new__(cls, *rest):
                return super().__new__(cls, *rest)
        for kind in Begun, Made:
            for n in range(9):
                try:
                    print(type(kind(n) if n == 7 else kind()).__name__)
                except TypeError:
                    print("none")
    """,
    "a variable is named like a global, and a later generator reads it": """
        import collections, re
        found = []
        def search():
            found = []
            for step in range(3):
                for n in range(30):
                    found += [n] * (n % 7 == step)
                print(collections.Counter(n % 2 for n in found), re.escape("."))
        search()
        print(found)
    """,
    "a key is deleted": """
        table = dict.fromkeys(range(30), 0)
        for n in range(25):
            del table[n]
            table[n + 100] = n
        print(table)
    """,
    "a variable has no value yet": """
        import itertools
        tie = itertools.count()
        for n in range(9):
            if n > 4:
                late = next(tie)
        print(late, tie)
    """,
    "a cache is made natively, and called with keywords": """
        from functools import lru_cache
        def paths(size):
            @lru_cache(None)
            def ways(x, y=0):
                return 1 if x == size or y == size else ways(x + 1, y=y) + ways(x, y + 1)
            return ways(0), ways.cache_info()
        for size in range(3, 9):
            print(*paths(size))
    """,
    "a count passes 64 bits": """
        from functools import cache
        @cache
        def ways(n):
            return 1 if n < 2 else ways(n - 1) + ways(n - 2)
        print(ways(150), ways.cache_info())
    """,
    "backtracking changes what lies outside": """
        class Tally:
            found = 0
        def main():
            columns, tries, first = [], 0, []
            def place():
                nonlocal tries
                if len(columns) == 6:
                    Tally.found += 1
                    first[:] = first or columns
                for x in range(6):
                    tries += 1
                    if all(abs(x - c) not in (0, r) for r, c in enumerate(columns[::-1], 1)):
                        columns.append(x)
                        place()
                        columns.pop()
            place()
            print(columns, tries, first, Tally.found)
        main()
    """,
    "a recursive generator": """
        def splits(n, most):
            if n == 0:
                yield ()
            for first in range(min(n, most), 0, -1):
                for rest in splits(n - first, first):
                    yield (first, *rest)
        for n in range(8):
            print(list(splits(n, n))[n // 2])
    """,
    "an exception carries the answer out": """
        class Found(Exception):
            pass
        def walk(path):
            if sum(path) == 23:
                raise Found(path)
            for step in (7, 3) if len(path) < 5 else ():
                walk(path + [step])
        try:
            walk([])
        except Found as found:
            print(found.args)
    """,
    "an error ends the program in a late round": """
        seen = []
        for n in range(20):
            seen.append(n)
            print(n, 100 // (15 - n))
    """,
    "the program exits with a status": """
        import sys
        for n in range(20):
            if n == 17:
                sys.exit(n)
    """,
    "a handler reads the status": """
        for n in range(9):
            try:
                raise SystemExit(n)
            except SystemExit as end:
                last = end
        print(last.code, last.args)
    """,
    "attributes are in the order of their making": """
        class Node:
            def __init__(self):
                self.value = self.parent = None
        node = Node()
        for n in range(9):
            node.mark = n
            node = Node() if n < 8 else node
        print(vars(node))
    """,
    "nodes link to their parents": """
        from queue import PriorityQueue
        from tests.regions.dumps import dump
        class Node:
            def __init__(self, value, parent):
                self.value, self.parent = value, parent
            def __lt__(self, other):
                return self.value < other.value
        todo = PriorityQueue()
        todo.put(root := Node(1, None))
        while (node := todo.get()).value < 40:
            todo.put(Node(node.value * 3, node))
            todo.put(Node(node.value + 11, node))
        print(dump(root, node, todo))
    """,
}


@pytest.mark.parametrize("name", CASES)
def test_a_case_runs_natively_and_as_in_python(apart, name):
    counts, reasons = apart.submit(compare, textwrap.dedent(CASES[name]), (0, 3)).result()
    assert counts["entered"] + counts["run again"], reasons


@pytest.mark.parametrize(
    ("use", "reason"),
    [("cells[n] = n", "of a memoryview, which does not"), ("last = cells", "holds a memoryview")],
)
def test_data_that_cannot_be_copied_is_named_and_compiled_for_once(apart, use, reason):
    source = f"cells = memoryview(bytearray(9))\nfor n in range(9): {use}"
    counts, reasons = apart.submit(compare, source).result()
    assert not counts["tries"]
    assert reason in reasons[-1]


_MEASURED = """
import array, heapq
class Bag:
    def __iter__(self):
        yield from (2, 1, 3)
    def __len__(self):
        {}
        return 3
asked = []
for n in range(5):
    try:
        print({})
    except ValueError:
        print("none")
print(asked)
"""


@pytest.mark.parametrize("within", ["asked.append(n)", "if n == 3: raise ValueError"])
@pytest.mark.parametrize(
    "use", ["sorted(Bag())", "[0, *Bag()]", "bytes(Bag())", "heapq.nsmallest(2, Bag())"]
)
def test_a_length_is_asked_for_as_python_asks_before_it_collects(apart, within, use):
    _, reasons = apart.submit(compare, _MEASURED.format(within, use)).result()
    assert any("__len__" in each for each in reasons)


def test_an_array_asks_for_no_length(apart):
    source = _MEASURED.format("asked.append(n)", "sum(array.array('i', Bag()))")
    counts, reasons = apart.submit(compare, source).result()
    assert (counts["tries"] > 0, reasons) == (True, [])


def test_data_that_is_nested_too_deeply_is_refused_at_each_use(apart):
    _, reasons = apart.submit(trial, 6690).result()
    assert any("nested too deeply" in each for each in reasons)


_EXITING = """
import sys, traceback
class Showing:
    def __enter__(self, *error):
        print(*traceback.format_exception(*error) if error else ())
    __exit__ = __enter__
def dive(n):
    if n == 7:
        {}
    dive(n + 1)
def rounds():
    for n in range(9):
        dive(0) if n == 5 else print(n)
"""


@pytest.mark.parametrize("call", ["dive(0)", "rounds()"])
@pytest.mark.parametrize(
    ("leaving", "around"),
    [
        ("sys.exit(n)", "try: {}\nexcept SystemExit: traceback.print_exc(file=sys.stdout)"),
        ("sys.exit(n)", "try: {}\nfinally: print(1 // len(sys.argv[1:]))"),
        ("raise SystemExit", "with Showing():\n    {}"),
        ("exit()", "with open(__file__) as file, Showing():\n    {}"),
        ("exit()", "open = Showing\nwith open():\n    {}"),
        ("raise KeyboardInterrupt", "{}"),
        ("raise KeyboardInterrupt('enough')", "try: {}\nfinally: print('tidy')"),
    ],
)
def test_an_exit_has_pythons_traceback_wherever_that_shows(apart, leaving, around, call):
    source = _EXITING.format(leaving) + around.format(call)
    counts, reasons = apart.submit(compare, source, (0, 3)).result()
    assert counts["compiled"], reasons


@pytest.mark.parametrize(
    "around",
    [
        "with open(__file__) as file:\n    dive(0)",
        "try: dive(0)\nexcept KeyboardInterrupt: print('stopped')",
        "try: dive(0)\nfinally: print('tidy')",
    ],
)
def test_an_exit_that_no_handler_in_python_sees_is_native(apart, around):
    counts, reasons = apart.submit(compare, _EXITING.format("sys.exit(n)") + around).result()
    assert (counts["entered"], reasons) == (1, [])


@pytest.mark.parametrize("first", range(0, 200, _AT_A_TIME))
def test_random_programs_run_as_in_python(apart, first):
    results = list(apart.map(trial, range(first, first + _AT_A_TIME)))
    assert [each for each in results if isinstance(each, str)] == []
    assert any(counts["entered"] for counts, _ in results)


def test_frames_are_not_unwound_through_a_bare_except_from_a_line_with_no_instructions(apart):
    assert not isinstance(apart.submit(trial, 2849).result(), str)


def test_a_difference_is_noticed(apart):
    with pytest.raises(AssertionError, match="out: "):
        apart.submit(compare, "import os; print(os.getpid())").result()


def test_a_statement_that_stays_in_python_is_named_by_its_line():
    tree = ast.parse("for n in x:\n    if n:\n        y = 1\n        del y\n")
    code = compile(tree, "mine.py", "exec")
    found = obstacle_in(tree.body[0], Scope(Source(tree, code, True), tree, code))
    assert found[:3] == ("mine.py", 4, "deletes a variable")
