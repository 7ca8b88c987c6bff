"""State spaces: against a hand-written loop, SPIN, CayleyPy and published answers."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from benchmarks import published, rules
from benchmarks.harness import ROOT, Measurement, Work, agree, measure, measure_process
from benchmarks.table import Row, speedup
from brushfire.runtime.memory import format_size

BRUSHFIRE = [sys.executable, "-m", "brushfire"]
LOOP = "a dict and a loop"

# The board is the whole state but for `blank`, which follows from it, so the counts are equal.
PROMELA = """
byte tile[10] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
byte blank = 0;
#define SLIDE(cell) tile[blank] = tile[cell]; blank = cell; tile[blank] = 0
active proctype puzzle() {
  do
  :: d_step { blank >= 5 -> SLIDE(blank - 5) }
  :: d_step { blank < 5 -> SLIDE(blank + 5) }
  :: d_step { blank % 5 > 0 -> SLIDE(blank - 1) }
  :: d_step { blank % 5 < 4 -> SLIDE(blank + 1) }
  od
}
"""


def users_rules(threads: int | None, is_loaded: bool = False) -> Work:
    import brushfire as bf

    if is_loaded:  # so that the peak is the search's own, without the compiler's
        bf.explore(bf.Problem(*rules.sliding(3, 3)), engine="compiled", threads=threads)
    problem = bf.Problem(*rules.sliding(2, 5))
    return Work(
        lambda: bf.explore(problem, engine="compiled", threads=threads).layer_sizes, repeats=9
    )


def by_hand() -> Work:
    return Work(lambda: rules.dict_and_loop(*rules.sliding(2, 5)), repeats=3)


def built_in(name: str, argument: object, threads: int, repeats: int) -> Work:
    import brushfire as bf

    problem = getattr(bf.puzzles, name)(argument)
    return Work(
        lambda: bf.explore(problem, engine="compiled", threads=threads).layer_sizes, repeats=repeats
    )


def hashed_cube(threads: int) -> Work:
    import brushfire as bf

    bf.distances(bf.puzzles.pancake(8), engine="compiled")  # so that the peak is the search's own
    cube = bf.puzzles.pocket_cube()
    return Work(
        lambda: bf.distances(cube, engine="compiled", threads=threads),
        lambda found: list(Counter(found.values()).values()),
        repeats=3,
    )


def hanoi() -> Work:
    import brushfire as bf

    discs = range(len(published.HANOI_4_PEGS))
    return Work(lambda: [bf.solve(bf.puzzles.hanoi(n, pegs=4)).length for n in discs], repeats=0)


def python_process(program: str, repeats: int) -> Measurement:
    found = measure_process([sys.executable, "-c", program], repeats, cwd=ROOT)
    found.answer = json.loads(found.answer)
    return found


def explore_command(*arguments: object, repeats: int = 1) -> Measurement:
    found = measure_process(
        [*BRUSHFIRE, "explore", *map(str, arguments), "--json"], repeats, cwd=ROOT
    )
    found.answer = json.loads(found.answer)["layer_sizes"]
    return found


def spin() -> Measurement | None:
    if not (shutil.which("spin") and shutil.which("gcc")):
        return None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.pml").write_text(PROMELA)
        build = "gcc -O2 -DBFS -DSAFETY -DNOREDUCE -w -o pan pan.c"
        for command in ("spin -a model.pml", build):
            subprocess.run(command.split(), cwd=folder, check=True)
        # Of the table sizes near the number of states, SPIN gets the one that it does best with.
        runs = [measure_process(["./pan", f"-w{bits}"], cwd=folder) for bits in (22, 23, 24)]
    best = min(runs, key=lambda run: run.warm)
    best.answer = int(re.search(r"(\d+) states, stored", best.answer)[1])
    return best


def small_rows() -> Iterator[Row]:
    work = "Explore 2×5 sliding"
    loop, user, loaded = measure(by_hand), measure(users_rules, 1), measure(users_rules, 1, True)
    agree(work, published.SLIDING_2X5, loop.answer, user.answer, loaded.answer)
    yield speedup(f"{work}, a user's rules, compiled, one thread", user, LOOP, loop, 15)
    share = loaded.peak / loop.peak
    result = f"{share:.3f} of the memory"
    yield Row(
        "The same with the compiler already loaded",
        loaded,
        result,
        "a quarter",
        share <= 0.25,
        LOOP,
        loop,
    )

    head = "from benchmarks import rules; board = rules.sliding(2, 5); "
    auto = python_process(
        head + "import brushfire as bf; print(bf.explore(bf.Problem(*board)).layer_sizes)", 5
    )
    plain = python_process(head + "print(rules.dict_and_loop(*board))", 3)
    agree(work, published.SLIDING_2X5, auto.answer, plain.answer)
    yield speedup('The same with `engine="auto"`, whole process', auto, LOOP, plain, 2)

    ours, theirs = measure(built_in, "sliding", "2x5", 1, 9), spin()
    agree(work, published.SLIDING_2X5, ours.answer)
    agree(work, sum(ours.answer), *([theirs.answer] if theirs else []))
    yield speedup(f"{work}, built-in, one thread", ours, "SPIN's search", theirs, 12)
    yield speedup(f"{work}, a user's rules, one thread", user, "SPIN's search", theirs, 5)


def wine_row() -> Row:
    program = (
        "import sys; from brushfire import cli; cli.run(['jugs', '8', '5', '3']);"
        " print(sorted({'numba', 'numpy'} & set(sys.modules)))"
    )
    found = measure_process([sys.executable, "-c", program], 5)
    loaded = found.answer.splitlines()[-1]
    result = "imports neither" if loaded == "[]" else f"imports {loaded}"
    return Row(
        "`brushfire jugs 8 5 3`, whole process", found, result, "no Numba or NumPy", loaded == "[]"
    )


def pancake_rows() -> Iterator[Row]:
    work = "`brushfire explore pancake 11`, whole process"
    ours, theirs = explore_command("pancake", 11, repeats=3), None
    agree(work, published.PANCAKE_11, ours.answer)
    if find_spec("cayleypy"):
        graph = "c.CayleyGraph(c.PermutationGroups.pancake(11), device='cpu')"
        theirs = python_process(f"import cayleypy as c; print({graph}.bfs().layer_sizes)", 0)
        agree(work, ours.answer, theirs.answer)
    yield speedup(work, ours, "CayleyPy", theirs, 10)
    if theirs:
        share = ours.peak / theirs.peak
        yield Row(
            "Its memory", None, f"{share:.3f} of the memory", "a fifth", share <= 0.2, "CayleyPy"
        )


def large_rows() -> Iterator[Row]:
    for name, size, layers, repeats in (
        ("sliding", "3x4", published.SLIDING_3X4, 3),
        ("pancake", 12, published.PANCAKE_12, 0),
    ):
        work = f"`brushfire explore {name} {size}` ({sum(layers):,} states)"
        one, two = (explore_command(name, size, "--threads", n, repeats=repeats) for n in (1, 2))
        agree(work, layers, one.answer, two.answer)
        peak = max(one.peak, two.peak)
        yield Row(
            f"{work}, one thread", one, f"exact, in {format_size(peak)}", "under 1 GB", peak < 10**9
        )
        yield speedup("The same on two threads", two, "one thread", one, 1.6)
    one, two = measure(hashed_cube, 1), measure(hashed_cube, 2)
    agree("The pocket cube", published.POCKET_CUBE, one.answer, two.answer)
    work = "`distances` of the pocket cube (3,674,160 states, hashed), one thread"
    yield Row(work, one, f"exact, {one.peak / sum(one.answer):.0f} bytes a state")
    yield speedup("The same on two threads", two, "one thread", one, 1.5)
    found = measure(hanoi)
    agree("Hanoi", published.HANOI_4_PEGS, found.answer)
    yield Row("Solve Hanoi on four pegs, with 0 to 15 discs", found, "exact")


def rows() -> Iterator[Row]:
    yield from small_rows()
    yield wine_row()
    yield from pancake_rows()
    yield from large_rows()
