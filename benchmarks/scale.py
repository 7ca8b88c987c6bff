"""Searches on disk and on a cluster."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from benchmarks import published, rules
from benchmarks.harness import Measurement, Work, agree, measure
from benchmarks.table import Row, speedup
from brushfire.runtime.memory import format_size, parse_size

BUDGET = "256MB"
KILLS = 20
PANCAKE, SLIDING = "Pancake 11", "3×4 sliding, a user's rules,"


def folder_size(folder: str) -> int:
    size = 0
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):
            size += entry.stat().st_size
    return size


def sliding(reversible: bool, on_disk: bool) -> Work:
    """The answer is the layers, and the most bytes that were seen in the folder."""
    import brushfire as bf

    def explore(rows: int, columns: int) -> tuple[list[int], int]:
        problem = bf.Problem(*rules.sliding(rows, columns), reversible=reversible)
        if not on_disk:
            return bf.explore(problem).layer_sizes, 0
        with tempfile.TemporaryDirectory() as folder:
            sizes = []
            found = bf.explore(
                problem,
                memory=BUDGET,
                workdir=folder,
                progress=lambda _: sizes.append(folder_size(folder)),
            )
        return found.layer_sizes, max(sizes)

    explore(3, 3)  # so that the peak is the search's own, without the interpreter's
    return Work(lambda: explore(3, 4), repeats=2)


def on_cluster(name: str, workers: int) -> Work:
    """The answer is the layers, and the bytes that each search moved between workers."""
    import brushfire as bf
    from brushfire.search.engines.cluster import connect

    session = connect(None, workers)
    client = session.__enter__()
    bf.explore(bf.puzzles.pancake(10), client=client)
    sliding = bf.Problem(*rules.sliding(3, 4), reversible=True)
    problem = bf.puzzles.pancake(11) if name == PANCAKE else sliding

    def moved() -> int:
        return sum(
            client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total).values()
        )

    def explore() -> tuple[list[int], int]:
        before = moved()
        return bf.explore(problem, client=client).layer_sizes, moved() - before

    return Work(explore, repeats=2, close=lambda: session.__exit__(None, None, None))


def disk_rows() -> Iterator[Row]:
    count = sum(published.SLIDING_3X4)
    for reversible in (True, False):
        work = f'3×4 sliding, a user\'s rules, `reversible={reversible}`, `memory="{BUDGET}"`'
        memory, disk = (measure(sliding, reversible, on_disk) for on_disk in (False, True))
        agree(work, published.SLIDING_3X4, memory.answer[0], disk.answer[0])
        ratio = disk.warm / memory.warm
        yield Row(
            work, disk, f"{ratio:.2f}× the time", "at most 3×", ratio <= 3, "in memory", memory
        )
        yield Row(
            "Its memory",
            None,
            format_size(disk.peak),
            f"within {BUDGET}",
            disk.peak <= parse_size(BUDGET),
        )
        yield Row(
            "Its folder at the fullest",
            None,
            f"{format_size(disk.answer[1])}, {disk.answer[1] / count:.1f} bytes a state",
        )


def cluster_rows(name: str, layers: Sequence[int]) -> Iterator[Row]:
    work = f"{name} on two one-thread Dask workers"
    if not find_spec("distributed"):
        yield Row(work, None, "Dask absent")
        return
    one, two = (measure(on_cluster, name, workers) for workers in (1, 2))
    agree(work, layers, one.answer[0], two.answer[0])
    one.peak = two.peak = 0  # the client's, which says nothing
    yield speedup(work, two, "one worker", one, 1.5)
    moved = two.answer[1]
    yield Row(
        "Sent between the two",
        None,
        f"{format_size(moved)}, {moved / sum(two.answer[0]):.0f} bytes a state",
    )


def killed_row() -> Row:
    """Kill often enough, starting afresh whenever a search gets to its end."""
    command = [
        sys.executable,
        "-m",
        "brushfire",
        "explore",
        "sliding",
        "2x5",
        "--json",
        "--workdir",
    ]
    dice, kills, results = random.Random(0), 0, []
    with tempfile.TemporaryDirectory() as parent:
        began = time.perf_counter()
        unbroken = json.loads(subprocess.check_output([*command, Path(parent, "unbroken")]))
        seconds = time.perf_counter() - began
        while kills < KILLS or Path(parent, str(len(results))).exists():
            folder = Path(parent, str(len(results)))
            with subprocess.Popen([*command, folder], stdout=subprocess.PIPE) as process:
                try:
                    patience = dice.uniform(0.3, 1) * seconds if kills < KILLS else None
                    results.append(json.loads(process.communicate(timeout=patience)[0]))
                except subprocess.TimeoutExpired:
                    process.kill()
                    kills += 1
    agree("Unbroken search", published.SLIDING_2X5, unbroken["layer_sizes"])
    same = sum(result == unbroken for result in results)
    found = Measurement(seconds, seconds, 0, None)
    result = f"{same} of {len(results)} searches identical"
    return Row(
        f"2×5 sliding on disk, killed {kills} times at random and resumed",
        found,
        result,
        "identical",
        same == len(results),
    )


def rows() -> Iterator[Row]:
    yield from disk_rows()
    yield from cluster_rows(SLIDING, published.SLIDING_3X4)
    yield from cluster_rows(PANCAKE, published.PANCAKE_11)
    yield killed_row()
