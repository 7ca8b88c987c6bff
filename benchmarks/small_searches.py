"""Searches that are too small, or too odd, to gain much: they must not lose to a plain loop."""

import json
import sys
from collections.abc import Iterator

from benchmarks import rules
from benchmarks.harness import ROOT, Measurement, Work, agree, measure, measure_process
from benchmarks.table import Row, seconds, speedup

MOST_DELAY = 0.5
# Each gives `start` and `moves` for a size. Python finishes the sizes in about 0.01 to 1 second.
_PROGRAMS = {
    "numbers": ("start, moves = 0, lambda n: [(n + 1) % N, n * 7 % N, (n * n + 3) % N]", 1),
    "cells of a maze": (
        "side = int(N**0.5); start = (0, 0)\n"
        "walls = {(r, c) for r in range(side) for c in range(side) if (r * 7 + c * c) % 11 == 5}\n"
        "def moves(cell):\n"
        "    r, c = cell\n"
        "    for after in ((r + 1, c), (r, c + 1), (r - 1, c), (r, c - 1)):\n"
        "        if 0 <= after[0] < side and 0 <= after[1] < side and after not in walls:\n"
        "            yield after",
        2,
    ),
    "rules that cannot compile": (
        "calls = []; start = 0\n"
        "def moves(n):\n"
        "    calls.append(n)\n"
        "    return [(n + 1) % N, n * 7 % N, (n * n + 3) % N]",
        1,
    ),
}
_SIZES = (20_000, 80_000, 160_000, 320_000, 1_200_000)
_OURS = "import brushfire as bf; print(bf.explore(bf.Problem(start, moves)).state_count)"
_THEIRS = "from benchmarks import rules; print(rules.set_and_deque(start, moves))"


def _process(*lines: str) -> Measurement:
    found = measure_process([sys.executable, "-c", "\n".join(lines)], 2, cwd=ROOT)
    found.answer = json.loads(found.answer)
    return found


def delay_rows() -> Iterator[Row]:
    for name, (program, shrink) in _PROGRAMS.items():
        heads = [f"N = {size // shrink}\n{program}" for size in _SIZES]
        pairs = [(_process(head, _OURS), _process(head, _THEIRS)) for head in heads]
        for ours, theirs in pairs:
            agree(name, ours.answer, theirs.answer)
        ours, theirs = max(pairs, key=lambda pair: pair[0].warm - pair[1].warm)
        delay = ours.warm - theirs.warm
        yield Row(
            f"The worst of {len(_SIZES)} sizes, whole process: {name}",
            ours,
            f"{seconds(abs(delay))} {'slower' if delay > 0 else 'faster'}",
            f"at most {seconds(MOST_DELAY)} slower",
            delay <= MOST_DELAY,
            "a set and a `deque`",
            theirs,
        )


def breadth(name: str, is_ours: bool) -> Work:
    import brushfire as bf

    def cells(cell: tuple[int, int]) -> Iterator[tuple[int, int]]:
        r, c = cell
        for after in ((r + 1, c), (r, c + 1), (r - 1, c), (r, c - 1)):
            if 0 <= after[0] < 500 and 0 <= after[1] < 500:
                yield after

    start, moves = rules.sliding(3, 3) if name == "3×3 sliding" else ((0, 0), cells)
    if is_ours:
        return Work(lambda: bf.explore(bf.Problem(start, moves), engine="python").state_count)
    return Work(lambda: rules.set_and_deque(start, moves))


def cheapest(is_ours: bool) -> Work:
    import brushfire as bf

    route = rules.crucible(140)
    if is_ours:
        problem = bf.Problem(*route, yields="state, cost")
        return Work(lambda: bf.solve(problem, engine="python").cost, repeats=3)
    return Work(lambda: rules.dict_and_heapq(*route), repeats=3)


def maze_layers(engine: str) -> Work:
    import brushfire as bf

    names = {"N": 300**2}
    exec(_PROGRAMS["cells of a maze"][0], names)
    problem = bf.Problem(names["start"], names["moves"])
    return Work(lambda: [len(layer) for layer in bf.layers(problem, engine=engine)], repeats=3)


def sliding(engine: str) -> Work:
    import brushfire as bf

    return Work(lambda: bf.explore(bf.puzzles.sliding("2x5"), engine=engine).layer_sizes)


def rows() -> Iterator[Row]:
    for name in ("3×3 sliding", "a 500² grid"):
        ours, theirs = measure(breadth, name, True), measure(breadth, name, False)
        agree(name, ours.answer, theirs.answer)
        yield speedup(
            f'`engine="python"`: explore {name}', ours, "a set and a `deque`", theirs, 0.85
        )
    ours, theirs = measure(cheapest, True), measure(cheapest, False)
    agree("The cheapest route", ours.answer, theirs.answer)
    yield speedup('`engine="python"`: a cheapest route', ours, "a dict and `heapq`", theirs, 0.85)
    yield from delay_rows()
    ours, theirs = measure(sliding, "auto"), measure(sliding, "compiled")
    agree("2×5 sliding", ours.answer, theirs.answer)
    yield speedup("`auto` on 2×5 sliding, compiled before", ours, '`engine="compiled"`', theirs)
    theirs = measure(maze_layers, "python")
    for engine in ("auto", "compiled"):
        ours = measure(maze_layers, engine)
        agree("The maze's layers", ours.answer, theirs.answer)
        work = f'`layers` of a 300² maze with a set of walls, `engine="{engine}"`'
        yield speedup(work, ours, '`engine="python"`', theirs)
