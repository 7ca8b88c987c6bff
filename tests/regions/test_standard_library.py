"""Arrays of numbers, fractions, logs and graphs in a user's own search, against Python."""

import textwrap

import pytest

from tests.regions.comparing import compare

_HEAD = """\
import heapq, logging, math
from array import array
from fractions import Fraction
"""

# All of each loop must run natively. `eval` leaves what follows it to Python.
NATIVE = {
    "arrays are filled, sliced and joined": """
        small, wide, single = array("b", range(5)), array("H", [1]) * 4, array("f", [0.1])
        double, long, same = array("d"), array("Q", bytes(16)), small
        for n in range(6):
            small.append(-n * 20), single.append(n / 3), double.extend([n, n / 7])
            wide[n % 4] += 15000 // (n + 1)
            small[:2], long[1] = small[-2:], n << 50
            mixed = small[::-2] + small[1:3]
            double.extend(double)
            print(small.pop(1), sum(small), single[-1], list(reversed(wide)), 3 in small)
            print(small.count(0), small == small[:], small != wide, mixed.tolist(), len(2 * long))
            print(small.typecode, wide.itemsize, array("i", wide)[0], double.index(max(double)))
        print(eval("small, wide, single, double, long, mixed, same is small"))
    """,
    "an array is a queue that grows while it is walked": """
        def flood(size):
            far, queue = array("i", [-1]) * size, array("L", [0])
            for cell in queue:
                for after in (cell + 1) % size, cell * 3 % size:
                    if far[after] < 0:
                        far[after] = far[cell] + 1
                        queue.append(after)
            return far
        found = []
        for size in range(90, 94):
            found.append(flood(size))
        print(eval("found"))
    """,
    "an array keeps out what does not fit": """
        octets, signed = array("B", [250]), array("h", [-32766])
        for n in range(9):
            try:
                octets[0] += 1
                signed[0] -= 1
            except OverflowError:
                print(n, octets[0], signed[0])
            try:
                octets.append(n / 2 if n % 2 else -1)
            except (OverflowError, TypeError):
                print(len(octets))
    """,
    "fractions are computed, compared and hashed": """
        table, seen = {2: 2} | {n + 0.25: n for n in range(30)}, set()
        for n in range(-5, 9):
            x, y = Fraction(n, 4), Fraction(3, n or 7)
            seen |= {x, y}
            print(table.get(x), x + y, x - 1, 2 * x, x / y, 1 / y, x // y, x % y, x**2, -abs(x))
            print(x < y, x >= 0.5, x == n / 4, y < math.inf, float(y), int(x), round(x), hash(y))
        print(eval("seen"))
    """,
    "fractions in a heap keep their identity": """
        heap, thirds = [], [Fraction(1, 3)]
        for n in range(1, 9):
            heapq.heappush(heap, (Fraction(n * 7 % 5, n), n))
            thirds.append(thirds[0])
            print(sum(x for x, _ in heap), hash(Fraction(n - 4, 2**61 - 1)))
        print(eval("heap, thirds[0] is thirds[3]"))
    """,
    "a log that is switched off": """
        log, total = eval('logging.getLogger("search")'), 0
        eval('logging.debug("begun"), log.debug("begun")')
        for n in range(9):
            log.debug("at %s", n), logging.debug(f"at {n}")
            total += n
        print(total)
    """,
    "a graph of NetworkX's is walked": """
        nx = eval('__import__("networkx")')
        graph = eval('nx.DiGraph({n: {2 * n % 9: {"weight": n}} for n in range(9)})')
        for n in range(9):
            print([graph[n][m]["weight"] for m in graph.neighbors(n)], graph.has_edge(n, 2))
    """,
}

UNUSUAL = {
    "an array has a view": ("cells = array('i', [1]); view = memoryview(cells)", "cells.append(n)"),
    "an array's bytes": ("cells = array('h', [1, 2])", "print(bytes(cells))"),
    "an array and a bytearray": ("cells = array('B', [1])", "print(bytearray([1]) == cells)"),
    "an array's slice grows": ("cells = array('B', [1])", "cells[:0] = cells"),
    "arrays of two types": ("cells = array('B', [1])", "cells.extend(array('b', [n]))"),
    "a number beyond 63 bits": ("cells = array('Q', [2**64 - 1])", "print(cells[0])"),
    "a fraction has no denominator": ("cells = Fraction(1)", "cells /= n - 4"),
    "a log is switched on": ("cells = logging.basicConfig(level=10)", "logging.debug('%s', n)"),
}


@pytest.mark.parametrize("name", NATIVE)
def test_a_loop_runs_natively_and_as_in_python(apart, name):
    counts, reasons = apart.submit(compare, _HEAD + textwrap.dedent(NATIVE[name]), (0, 3)).result()
    assert counts["entered"] + counts["run again"]
    assert [each for each in reasons if "eval" not in each and "too large" not in each] == []


@pytest.mark.parametrize("name", UNUSUAL)
def test_what_is_unusual_is_left_to_python(apart, name):
    made, statement = UNUSUAL[name]
    source = f"{_HEAD}exec({made!r})\nfor n in range(5):\n    {statement}\nprint(eval('cells'))"
    _, reasons = apart.submit(compare, source).result()
    assert any("exec" not in each and "eval" not in each for each in reasons)
