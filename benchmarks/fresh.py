"""What a new user waits for: the first field or path, and each new kind of call in a game."""

import json
from collections.abc import Iterator

from benchmarks.harness import ROOT, agree
from benchmarks.install import measure_fresh
from benchmarks.table import Row, seconds

_GROUND = """
import numpy as np, brushfire as bf
rows, cols = np.ogrid[:512, :512]
walls = (rows % 16 == 8) & ((cols + 5 * rows) % 64 < 48)
cost = (rows * 7 + cols * 13) % 9 + 1
"""
_FIELD = "print(bf.distance_field(bf.Grid(walls=walls, {0}), (0, 0))[511, 511])"
_PATH = "print(bf.find_path(bf.Grid(walls=walls, {0}), (0, 0), (511, 511){1}).cost)"
_RULES = {
    "four-way": "",
    "eight-way": "moves=8",
    "costs 1–9": "cost=cost",
    "mean costs, sixteen-way": "cost=cost, moves=16, step_cost='mean'",
}
_MOST_TIMES_NUMPY, _LONGEST_WAIT = 3, 0.02


def first_calls() -> Iterator[Row]:
    def row(title: str, call: str) -> Row:
        ours, numpy = measure_fresh("-c", _GROUND + call), measure_fresh("-c", "import numpy")
        ratio = ours.warm / numpy.warm
        result, target = f"{ratio:.2f}× the time", f"at most {_MOST_TIMES_NUMPY}×"
        work = f"Import, and one 512² {title}"
        return Row(work, ours, result, target, ratio <= _MOST_TIMES_NUMPY, "`import numpy`", numpy)

    for name, rules in _RULES.items():
        field = row(f"field, {name}", _FIELD.format(rules))
        path = row(f"path, {name}", _PATH.format(rules, ""))
        agree(name, *(round(float(each.ours.answer), 6) for each in (field, path)))
        yield from (field, path)
    yield row("path, any angle", _PATH.format("moves=8", ", any_angle=True"))


def game_loop() -> Row:
    """Each wait is the least of three runs, since other loads on the machine only add to it."""
    runs = [measure_fresh(str(ROOT / "benchmarks" / "game_loop.py"), runs=1) for _ in range(3)]
    waits = [json.loads(run.answer) for run in runs]
    wait, call = max((min(each[call] for each in waits), call) for call in waits[0])
    work = f"An 80×50 game that makes {len(waits[0])} kinds of call after its first"
    result = f"the longest takes {seconds(wait)} ({call})"
    return Row(work, None, result, f"under {seconds(_LONGEST_WAIT)}", wait < _LONGEST_WAIT)


def rows() -> Iterator[Row]:
    yield from first_calls()
    yield game_loop()
