"""Korf's hundred fifteen puzzles. It is a suite of its own, as the C program takes minutes."""

import json
import sys
from collections.abc import Iterator

from benchmarks.harness import ROOT, agree, measure_process
from benchmarks.informed import fifteen_in_c, instances
from benchmarks.table import Row, speedup
from brushfire.runtime.memory import format_size


def rows() -> Iterator[Row]:
    work, numbers = "All of Korf's 100, built-in, whole process with its tables", range(1, 101)
    program = (
        "import brushfire as bf; from benchmarks.published import KORF_100 as boards;"
        " print([bf.solve(bf.puzzles.sliding(b, range(16))).length for b, _ in boards])"
    )
    ours = measure_process([sys.executable, "-c", program], 0, cwd=ROOT)
    agree(work, instances(numbers)[1], json.loads(ours.answer))
    yield speedup(work, ours, "C, updating by each move", fifteen_in_c(numbers, [], 0), 10)
    result = f"all optimal, in {format_size(ours.peak)}"
    yield Row("Its memory", None, result, "under 2 GB", ours.peak < 2 * 10**9)
