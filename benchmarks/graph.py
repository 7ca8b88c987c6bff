"""The whole graph of states: against NetworkX, SPIN, dicts, recursion and published answers."""

import re
import shutil
import tempfile
from collections import deque
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

from benchmarks.harness import ROOT, Measurement, Work, agree, measure, measure_process
from benchmarks.install import measure_fresh
from benchmarks.models import commit, games
from benchmarks.table import Row, seconds, speedup
from brushfire.runtime.memory import format_size

# The TwoPhase specification of the TLA+ examples, by the number of workers.
COMMIT_STATES = {8: 1_745_408, 9: 10_340_352, 10: 61_515_776}
# J. Tromp's tables: the positions and the value, by width and height.
CONNECT_FOUR = {
    (4, 5): (1_706_255, 0),
    (5, 4): (3_945_711, 0),
    (5, 5): (69_763_700, 0),
    (6, 4): (94_910_577, -1),
}
QUEENS_12 = 14_200  # OEIS A000170

_MOST_BYTES = 8_000_000_000

# The same states as `models/commit.py`, packed as tightly as Promela allows.
_PROMELA = """
#define N {workers}
#define PHASE(i) (phases >> 2 * i & 3)
#define BECOME(i, phase) phases = phases & ~(3 << 2 * i) | phase << 2 * i
#define ANY(low) (phases >> 1 & low & 1431655765)
#define CONSISTENT assert(!(ANY(~phases) && ANY(phases)))
int phases; /* 0 working, 1 ready, 2 committed, 3 aborted */
short heard, sent;
byte decision; /* 0 open, 2 commit, 3 abort */
active proctype system() {{
  do
  :: d_step {{ decision == 0; decision = 3 }}
  :: d_step {{ decision == 0 && heard == (1 << N) - 1; decision = 2 }}
{moves}
  od
}}
"""
_PROMELA_WORKER = """
  :: d_step {{ decision == 0 && (sent >> {i} & 1); heard = heard | 1 << {i} }}
  :: d_step {{ PHASE({i}) == 0; BECOME({i}, 1); sent = sent | 1 << {i} }}
  :: d_step {{ PHASE({i}) == 0; BECOME({i}, 3); CONSISTENT }}
  :: d_step {{ decision != 0; BECOME({i}, decision); CONSISTENT }}
"""
_CHECK = """
import sys; sys.path.append({root!r})
import brushfire as bf
from benchmarks.models import commit
problem = bf.Problem(commit.start({workers}), commit.moves, yields="label, state")
verdict = bf.check(problem, commit.consistent)
print(verdict.holds, verdict.state_count)
"""


def _commit(workers: int):
    import brushfire as bf

    return bf, bf.Problem(commit.start(workers), commit.moves, yields="label, state")


def our_components(workers: int) -> Work:
    bf, problem = _commit(workers)

    def build() -> tuple[int, int, int]:
        graph = bf.graph(problem)
        return len(graph), graph.move_count, int(graph.components.max()) + 1

    return Work(build, repeats=3)


def networkx_components(workers: int) -> Work:
    import networkx

    def build() -> tuple[int, int, int]:
        graph, queue = networkx.DiGraph(), deque([commit.start(workers)])
        while queue:
            state = queue.popleft()
            for _, after in commit.moves(state):
                if after != state:
                    if after not in graph:
                        queue.append(after)
                    graph.add_edge(state, after)
        count = networkx.number_strongly_connected_components(graph)
        return len(graph), graph.number_of_edges(), count

    return Work(build, repeats=0)


def explored(workers: int) -> Work:
    bf, problem = _commit(workers)
    return Work(lambda: bf.explore(problem).state_count, repeats=3 * (workers < 10))


def settled(workers: int) -> Work:
    bf, problem = _commit(workers)
    return Work(
        lambda: bf.check(problem, eventually=commit.settled, fair=itemgetter(0)),
        lambda verdict: verdict.holds and verdict.state_count,
        repeats=3,
    )


def spin(workers: int) -> Measurement | None:
    """Generating, compiling and searching. SPIN gets the size of table that it does best with."""
    if not (shutil.which("spin") and shutil.which("gcc")):
        return None
    moves = "".join(_PROMELA_WORKER.format(i=i) for i in range(workers))
    build = "spin -a model.pml && gcc -O2 -DSAFETY -DNOREDUCE -w -o pan pan.c"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.pml").write_text(_PROMELA.format(workers=workers, moves=moves))
        commands = (["sh", "-c", f"{build} && exec ./pan -E -w{bits}"] for bits in (24, 26))
        best = min(
            (measure_process(each, 0, cwd=folder) for each in commands), key=lambda e: e.warm
        )
    holds, count = "errors: 0" in best.answer, re.search(r"(\d+) states, stored", best.answer)[1]
    best.answer = f"{holds} {count}"
    return best


def protocols() -> Iterator[Row]:
    work = "The graph of `commit` with 8 workers, and its components"
    ours, theirs = measure(our_components, 8), measure(networkx_components, 8)
    agree(work, COMMIT_STATES[8], ours.answer[0])
    yield speedup(work, ours, "a loop into NetworkX", theirs, 30)
    if theirs:
        agree(work, ours.answer, theirs.answer)
        share = ours.peak / theirs.peak
        yield Row("Its memory", None, f"{share:.3f} of the memory", "a tenth", share <= 0.1)

    work = "`eventually` with fairness on the same"
    ours, theirs = measure(settled, 8), measure(explored, 8)
    agree(work, COMMIT_STATES[8], ours.answer, theirs.answer)
    ratio = ours.warm / theirs.warm
    yield Row(work, ours, f"{ratio:.2f}× the time", "at most 4×", ratio <= 4, "`explore`", theirs)

    work = "The safety of `commit` with 9 workers, fresh"
    ours, theirs = measure_fresh("-c", _CHECK.format(root=str(ROOT), workers=9), runs=2), spin(9)
    agree(work, f"True {COMMIT_STATES[9]}", *(each.answer for each in (ours, theirs) if each))
    yield speedup(work, ours, "SPIN, generating and compiling included", theirs, 1)

    work, ours = "Explore `commit` with 10 workers", measure(explored, 10)
    agree(work, COMMIT_STATES[10], ours.answer)
    yield Row(work, ours, "exact")


def our_game(width: int, height: int, repeats: int) -> Work:
    import brushfire as bf

    start, moves, outcome = games.connect_four(width, height)
    return Work(
        lambda: bf.solve_game(bf.Problem(start, moves), outcome),
        lambda game: (len(game), game.value, game.length),
        repeats,
    )


def game_by_dicts(width: int, height: int) -> Work:
    start, moves, outcome = games.connect_four(width, height)

    def solve() -> tuple[int, int, int | None]:
        before, left, known, queue = {start: []}, {}, {}, deque([start])
        while queue:
            state = queue.popleft()
            if (value := outcome(state)) is None:
                left[state] = len(following := list(moves(state)))
                for after in following:
                    if after not in before:
                        before[after] = []
                        queue.append(after)
                    before[after].append(state)
            elif value:
                known[state] = value, 0
        queue.extend(known)
        while queue:
            value, length = known[state := queue.popleft()]
            for earlier in before[state]:
                if earlier not in known:
                    left[earlier] -= 1
                    if value < 0 or not left[earlier]:
                        known[earlier] = -value, length + 1
                        queue.append(earlier)
        return len(before), *known.get(start, (0, None))

    return Work(solve, repeats=0)


def solved_games() -> Iterator[Row]:
    work, ours, theirs = (
        "Connect Four 5×4",
        measure(our_game, 5, 4, 3),
        measure(game_by_dicts, 5, 4),
    )
    agree(work, (*CONNECT_FOUR[5, 4], None), ours.answer, theirs.answer)
    yield speedup(work, ours, "working back with dicts", theirs, 30)
    for size, length in ((4, 5), None), ((5, 5), None), ((6, 4), 24):
        work, ours = "Connect Four {}×{}".format(*size), measure(our_game, *size, 0)
        agree(work, (*CONNECT_FOUR[size], length), ours.answer)
        result = f"exact, in {seconds(ours.cold)} and {format_size(ours.peak)}"
        yield Row(work, ours, result, "8 GB", ours.peak <= _MOST_BYTES)


def our_queens(size: int) -> Work:
    import brushfire as bf

    def moves(queens: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        for col in range(size):
            if all(
                col != other and abs(col - other) != len(queens) - row
                for row, other in enumerate(queens)
            ):
                yield (*queens, col)

    problem = bf.Problem((), moves, lambda queens: len(queens) == size)
    return Work(lambda: bf.count_solutions(problem), repeats=3)


def recursive_queens(size: int) -> Work:
    """With sets of the lines that are taken, which is quicker than the test that ours makes."""
    cols, rising, falling = set(), set(), set()

    def count(row: int) -> int:
        total = row == size
        for col in range(size):
            if not (col in cols or row + col in rising or row - col in falling):
                cols.add(col), rising.add(row + col), falling.add(row - col)
                total += count(row + 1)
                cols.remove(col), rising.remove(row + col), falling.remove(row - col)
        return total

    return Work(lambda: count(0), repeats=2)


def queens() -> Iterator[Row]:
    work = "Count the solutions of 12 queens, as a `Problem`"
    ours, theirs = measure(our_queens, 12), measure(recursive_queens, 12)
    agree(work, QUEENS_12, ours.answer, theirs.answer)
    yield speedup(work, ours, "a recursive function", theirs, 5)


PARTS = (protocols, solved_games, queens)


def rows() -> Iterator[Row]:
    for part in PARTS:
        yield from part()
