"""Corner-to-corner paths of a grid: counted by brushfire and Graphillion, listed by rustworkx.

Everyone's time includes building the graph.
"""

from collections.abc import Iterator

from benchmarks.harness import Work, agree, measure
from benchmarks.table import Row, speedup

# OEIS A007764, by the number of vertices on a side.
PUBLISHED = {
    4: 184,
    5: 8512,
    6: 1262816,
    7: 575780564,
    8: 789360053252,
    9: 3266598486981642,
    10: 41044208702632496804,
    11: 1568758030464750013214100,
}


def ours(side: int, threads: int | None) -> Work:
    import brushfire as bf

    def moves(cell: tuple[int, int]) -> Iterator[tuple[int, int]]:
        row, col = cell
        for after in ((row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)):
            if 0 <= after[0] < side and 0 <= after[1] < side:
                yield after

    problem = bf.Problem(start=(0, 0), moves=moves, goal=(side - 1, side - 1))
    return Work(lambda: bf.count_solutions(problem, threads=threads))


def rustworkx(side: int) -> Work:
    import rustworkx as rx

    def count() -> int:
        return len(rx.all_simple_paths(rx.generators.grid_graph(side, side), 0, side * side - 1))

    return Work(count, repeats=3)


def graphillion(side: int) -> Work:
    from graphillion import GraphSet, tutorial

    def count() -> int:
        GraphSet.set_universe(tutorial.grid(side - 1, side - 1))
        return int(GraphSet.paths(1, side * side).len())

    return Work(count, repeats=3)


def rows(listed_side: int = 6, counted_side: int = 11) -> Iterator[Row]:
    for side, name, peer, target in (
        (listed_side, "rustworkx `all_simple_paths`", rustworkx, 50),
        (counted_side, "Graphillion", graphillion, 10),
    ):
        work = f"Count the corner-to-corner paths of a {side}×{side} grid, one thread"
        mine, theirs = measure(ours, side, 1), measure(peer, side)
        agree(work, PUBLISHED[side], *(each.answer for each in (mine, theirs) if each))
        yield speedup(work, mine, name, theirs, target)
