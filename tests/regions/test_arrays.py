"""NumPy's arrays in a user's own search, with NumPy itself as the oracle."""

import textwrap

import pytest

from tests.regions.comparing import compare

_HEAD = "import numpy as np\nfrom collections import deque\n"

NATIVE = {
    "a flood returns the very array that it filled": """
        def flood(walls, far, parent):
            queue = deque([(0, 0)])
            while queue:
                r, c = cell = queue.popleft()
                for a, b in (r + 1, c), (r, c + 1), (r - 1, c), (r, c - 1):
                    if 0 <= a < len(walls) and 0 <= b < walls.shape[1] and not walls[a][b]:
                        if far[a, b] > far[cell] + 1:
                            far[a, b], parent[a][b] = far[cell] + 1, cell
                            queue.append((a, b))
            return far
        walls, far = np.arange(42).reshape(6, 7) % 5 == 3, np.full((6, 7), np.inf)
        far[0, 0], parent = 0, np.zeros((6, 7, 2), np.int16)
        print(flood(walls, far, parent) is far, far, parent)
    """,
    "elements are members of a set": """
        cells, seen, met = np.argwhere(np.eye(9) + np.eye(9)[::-1]), set(), {2}
        halves, flags = np.arange(17, dtype="f4") / 2, np.arange(17) > 3
        for n in range(17):
            seen |= {(cells[n, 0], cells[n, 1]), (n, n)}
            met |= {halves[n], flags[n], -cells[n, 0]}
        print(eval("seen, met"))
    """,
    "views of one array see each other's changes": """
        whole = np.asfortranarray(np.arange(30).reshape(5, 6))
        inner, turned, backwards = whole[1:-1, 1:-1], whole.T, whole[::-1, ::-2]
        windows = np.lib.stride_tricks.sliding_window_view(whole, (2, 2))
        for n in range(12):
            inner[n % 3, n % 4] += turned[n % 6][n % 5] + backwards[-1, 1] + windows[1, 1, 0, 0]
            whole[n % 5, ::2] = n
            row, seen = whole[n % 5], windows[0, 1]
        row[1] = -1
        print(whole, row.base is whole, row.strides, seen, seen.flags.writeable)
    """,
    "numbers are converted as NumPy does": """
        def fill(cells):
            for at, value in enumerate([7, True, 2.9, -0.5, np.int8(5), np.float32(0.1), 1e-42]):
                cells[at - 7] = value
            return cells
        for kind in "?", "u1", "i2", "u8", "f4":
            print(repr(fill(np.ones(8, kind))))
    """,
    "strings are cut and padded": """
        maze, names = np.array([list("#.é"), list("..世")]), np.array(["one", "", "three"])
        for n in range(6):
            names[n % 3] = maze[n % 2, n % 3] * n + names[n % 3 - 1]
            maze[n % 2][n % 3] = ["ab", "", names[0]][n % 3]
            print(maze[1, 2], len(maze[0, 1]), names[-1], "a" in maze[:, 0], maze.item(n))
            last = names[1:]
        print(repr(maze), repr(names), repr(last))
    """,
    "a recursion looks in rows, columns and boxes": """
        def solve(grid, at):
            if at == grid.size:
                return 1
            r, c = divmod(at, 4)
            box, count = grid[r - r % 2 : r - r % 2 + 2, c - c % 2 : c - c % 2 + 2], 0
            for n in range(1, 5):
                if n not in grid[r] and n not in grid[:, c] and n not in box:
                    grid[r, c] = n
                    count += solve(grid, at + 1)
                    grid[r, c] = 0
            return count
        assert solve(np.zeros((4, 4), int), 0) == 288
    """,
    "each search makes its own arrays": """
        def search(model, n):
            seen, far = np.zeros_like(model, dtype=bool), np.full(model.shape, -1)
            seen[n, n], far[n] = True, n
            return seen, far, far[0], np.ones(n + 1, "uint8"), np.full_like(model, 2.5)
        model = np.arange(9).reshape(3, 3)
        found = [search(model, n) for n in range(3)]
        more = [(np.zeros((n, 2)), np.full(n, np.inf), model[::-n].copy()) for n in (1, 2)]
        print(found, more, [(e.base is None, e.strides) for row in found + more for e in row])
        print(found[0][2].base is found[0][1])
    """,
    "arrays in objects and tables": """
        class Map:
            def __init__(self, size):
                self.seen = np.zeros((size, size), bool)
        maps = [Map(2), Map(3)]
        maps.append(Map(0))
        maps[2].seen, kept = maps[0].seen, {}
        for n in range(7):
            maps[n % 3].seen[n % 2, -1] ^= True
            kept[n % 4] = maps[n % 3].seen
        print(kept, kept[0] is maps[1].seen, kept[2] is maps[0].seen)
    """,
}

# Each is what the last of some rounds does to `cells`.
UNUSUAL = [
    ("np.zeros(3, 'u1')", "cells[0] = 256"),
    ("np.zeros(3, 'u1')", "cells[0] = np.int64(n + 300)"),
    ("np.zeros(3, int)", "cells[0] = n * 1e308"),
    ("np.zeros(3, int)", "cells[n] = 1"),
    ("np.zeros(3, 'f4')", "cells[0] = n * 1e300"),
    ("np.zeros((3, 2))", "cells[0] = [1, 2, 3]"),
    ("np.zeros((3, 2))", "cells[:] = (1, n)"),
    ("np.zeros((3, 2), 'u1')", "cells[n:] = 300"),
    ("np.broadcast_to(np.zeros(1), 3)", "cells[0] = n"),
    ("np.frombuffer(octets := bytearray(3), 'u1')", "octets[1] = n; cells[0] = cells[1]"),
    ("np.zeros((3, 2)).T", "cells = np.ones_like(cells); print(cells.strides)"),
    ("np.zeros(3)", "cells = np.zeros(3 - n)"),
    ("np.zeros(3)", "cells = np.full(3, n << 62)"),
    ("np.zeros(3, '>i4')", "cells[0] = n"),
]


@pytest.mark.parametrize("name", NATIVE)
def test_a_search_of_arrays_runs_natively_and_as_in_python(apart, name):
    source = _HEAD + textwrap.dedent(NATIVE[name])
    counts, reasons = apart.submit(compare, source, (0, 3, 5)).result()
    assert counts["entered"] + counts["run again"], reasons


@pytest.mark.parametrize(("made", "statement"), UNUSUAL)
def test_what_numpy_would_wrap_spread_or_refuse_is_left_to_it(apart, made, statement):
    source = f"{_HEAD}cells = {made}\nfor n in range(5):\n    if n == 4:\n        {statement}\n"
    assert apart.submit(compare, source + "print(cells)").result()[1]
