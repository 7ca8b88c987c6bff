"""A*, IDA* and cheapest routes: against `heapq`, and against plain C."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import rules
from benchmarks.harness import ROOT, Measurement, Work, agree, measure, measure_process
from benchmarks.published import KORF_100
from benchmarks.table import Row, speedup

GOAL = tuple(range(16))
FOR_A_STAR, FOR_DEEPENING = (12, 42, 55, 79), (2, 5, 6)
ROUTE_SIZE = 500


def instances(numbers: Sequence[int]) -> tuple[list[rules.Board], list[int]]:
    return [KORF_100[n - 1][0] for n in numbers], [KORF_100[n - 1][1] for n in numbers]


def fifteen(numbers: Sequence[int], order: str, threads: int) -> Work:
    import brushfire as bf

    def lengths(boards: Sequence[rules.Board]) -> list[int]:
        problems = (bf.Problem(board, moves, GOAL, heuristic=rules.manhattan) for board in boards)
        return [bf.solve(p, order, engine="compiled", threads=threads).length for p in problems]

    _, moves = rules.sliding(4, 4)
    lengths([(1, 0, *GOAL[2:])])  # so that the peak is the search's own, without the compiler's
    return Work(lambda: lengths(instances(numbers)[0]), repeats=2)


def fifteen_by_hand(numbers: Sequence[int]) -> Work:
    boards, (_, moves) = instances(numbers)[0], rules.sliding(4, 4)
    return Work(lambda: [rules.a_star(b, moves, GOAL, rules.manhattan) for b in boards], repeats=1)


def fifteen_in_c(numbers: Sequence[int], flags: Sequence[str], repeats: int) -> Measurement | None:
    if not shutil.which("gcc"):
        return None
    boards = ["".join(f"{tile:X}" for tile in board) for board in instances(numbers)[0]]
    with tempfile.TemporaryDirectory() as folder:
        program, source = str(Path(folder, "fifteen")), ROOT / "benchmarks" / "fifteen.c"
        subprocess.run(["gcc", "-O2", *flags, "-o", program, source], check=True)
        found = measure_process([program, *boards], repeats)
    agree("The fifteen puzzle in C", instances(numbers)[1], list(map(int, found.answer.split())))
    return found


def route(engine: str | None) -> Work:
    start, moves, is_goal = rules.crucible(ROUTE_SIZE)
    if engine is None:
        return Work(lambda: rules.dict_and_heapq(start, moves, is_goal), repeats=0)
    import brushfire as bf

    problem = bf.Problem(start, moves, is_goal, yields="state, cost")
    return Work(lambda: bf.solve(problem, engine=engine, threads=1).cost, repeats=2)


def a_star_rows() -> Iterator[Row]:
    work = "A* on Korf's instances 12, 42, 55 and 79, a user's rules"
    ours, theirs = measure(fifteen, FOR_A_STAR, "breadth", 1), measure(fifteen_by_hand, FOR_A_STAR)
    agree(work, instances(FOR_A_STAR)[1], ours.answer, theirs.answer)
    yield speedup(work, ours, "`heapq`", theirs, 20)
    share = ours.peak / theirs.peak
    yield Row("Its memory", None, f"{share:.3f} of the memory", "a fifth", share <= 0.2, "`heapq`")


def deepening_rows() -> Iterator[Row]:
    work, against = "IDA* on instances 2, 5 and 6, the same rules", "C, summing afresh"
    one, two = (measure(fifteen, FOR_DEEPENING, "deepening", threads) for threads in (1, 2))
    agree(work, instances(FOR_DEEPENING)[1], one.answer, two.answer)
    if theirs := fifteen_in_c(FOR_DEEPENING, ["-DAFRESH"], 2):
        ratio = one.warm / theirs.warm
        yield Row(
            work, one, f"{ratio:.2f}× the time", "at most 2.5×", ratio <= 2.5, against, theirs
        )
    else:
        yield speedup(work, one, against, None)
    yield speedup("The same on two threads", two, "one thread", one, 1.7)


def rows() -> Iterator[Row]:
    yield from a_star_rows()
    yield from deepening_rows()
    work = f"Cheapest route over {ROUTE_SIZE}² digits, with heading and run"
    ours, theirs = measure(route, "compiled"), measure(route, None)
    agree(work, ours.answer, theirs.answer)
    yield speedup(work, ours, "a dict and `heapq`", theirs, 15)
