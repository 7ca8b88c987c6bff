import dataclasses
import math
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

import brushfire as bf
from brushfire.search.algorithms import layers as layering
from brushfire.search.algorithms.breadth import native as breadth
from brushfire.search.algorithms.dense import native as dense
from brushfire.search.engines import timing
from brushfire.search.engines.memory import table
from tests import naive
from tests.search.problems import (
    EIGHT_PUZZLE_LAYERS,
    NINE_PANCAKE_LAYERS,
    PROBLEMS,
    STEP,
    pancakes,
    sliding,
)


@pytest.fixture
def eager(monkeypatch):
    """Make small searches take the turns that large ones do."""
    monkeypatch.setattr(timing, "HEAD_START", 0)
    monkeypatch.setattr(timing, "LEAST_WIDTH", 0)
    monkeypatch.setattr(layering, "_WORTH_A_CHECK", 0)
    monkeypatch.setattr(breadth, "_SHARED_WIDTH", 8)
    monkeypatch.setattr(breadth, "_SHARED_MOVES", 64)
    monkeypatch.setattr(breadth, "_BATCH_MOVES", 16)
    monkeypatch.setattr(breadth, "_WORK_FOR_A_STEP", 256)
    monkeypatch.setattr(table, "_LEAST_SHARE", 2)
    monkeypatch.setattr(dense, "_LEAST_STATES", 20)
    monkeypatch.setattr(dense, "_STATES_FOR_A_COMPILE", 20)
    monkeypatch.setattr(dense, "_LEAST_WIDTH", 2)
    monkeypatch.setattr(dense, "_SHARED_WIDTH", 8)
    monkeypatch.setattr(dense, "_BATCH_MOVES", 36)


@pytest.fixture
def rankings(monkeypatch):
    """The rankings that dense searches use."""
    used, explore = [], dense.Dense.explore
    monkeypatch.setattr(
        dense.Dense, "explore", lambda self: used.append(self.ranking) or explore(self)
    )
    return used


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("name", PROBLEMS)
def test_results_depend_on_neither_the_engine_nor_the_threads(name):
    problem = PROBLEMS[name]
    layers = naive.breadth_layers(problem.start, problem.moves, problem.key or (lambda s: s))

    def results(**options):
        found = [
            bf.explore(problem, **options),
            bf.solve(problem, **options),
            bf.solve(problem, "depth", **options),
        ]
        assert {each.engine for each in found} == {options["engine"]}
        assert list(bf.layers(problem, **options)) == layers
        return (
            *found,
            list(bf.distances(problem, **options).items()),
            bf.count_solutions(problem, shortest=True, **options) if not problem.cost else None,
            next(bf.solutions(problem, **options)),
        )

    expected = results(engine="python")
    assert expected[0].layer_sizes == [len(layer) for layer in layers]
    assert results(engine="compiled", threads=1) == expected
    assert results(engine="compiled", threads=3) == expected
    assert bf.explore(problem) == expected[0]
    assert list(bf.layers(problem)) == layers


@pytest.mark.native
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("problem", "sizes"), [(sliding(3, 3), EIGHT_PUZZLE_LAYERS), (pancakes(9), NINE_PANCAKE_LAYERS)]
)
def test_auto_compiles_a_large_search_and_ranks_its_permutations(problem, sizes, threads, rankings):
    exploration = bf.explore(problem, threads=threads)
    assert (exploration.layer_sizes, exploration.engine, exploration.engine_note) == (
        sizes,
        "compiled",
        None,
    )
    assert [ranking.count for ranking in rankings] == [math.factorial(9)]
    distances = bf.distances(problem, threads=threads)
    assert (
        exploration.farthest == sorted(s for s, d in distances.items() if d == len(sizes) - 1)[:100]
    )


@pytest.mark.usefixtures("eager")
def test_a_state_outside_the_ranking_sends_the_search_back(rankings):
    def shuffles(state):
        return [state[1:] + state[:1], state[1::-1] + state[2:]]

    (far, *_) = bf.explore(bf.Problem(tuple(range(8)), shuffles), engine="python").farthest
    odd = (1,) * 7 + (0,)
    problem = bf.Problem(tuple(range(8)), lambda s: shuffles(s) + [odd] * (s == far))
    assert bf.explore(problem, engine="compiled").state_count == 40320 + 8
    assert rankings[0].count == 40320


@pytest.mark.usefixtures("eager")
def test_only_pure_shuffles_are_scanned_from_the_unvisited_side(monkeypatch):
    ways, spread = set(), dense.Dense._spread
    monkeypatch.setattr(
        dense.Dense, "_spread", lambda s, b, inwards: ways.add(inwards) or spread(s, b, inwards)
    )
    turning = bf.Problem(
        tuple(range(6)), lambda s: [s[k:] + s[:k] for k in (1, 2)] + [s[1:4] + s[:1] + s[4:]]
    )
    picky = dataclasses.replace(
        pancakes(6), moves=lambda s: [s[:k][::-1] + s[k:] for k in range(2, 7) if s[0] != s[1]]
    )
    for problem, expected in ((turning, {False}), (picky, {False}), (pancakes(6), {False, True})):
        ways.clear()
        assert bf.explore(problem, engine="compiled") == bf.explore(problem, engine="python")
        assert ways == expected


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize(
    ("moves", "note"),
    [
        (lambda n: [n + 1 + 0 * os.getpid()] if n < 900 else [], r"line \d+ .*getpid"),
        (lambda n: [n + int("\u0661" * (n >= 0))] if n < 900 else [], "ASCII.* at the state"),
    ],
)
def test_auto_finishes_in_python_and_says_why(moves, note):
    problem = bf.Problem(0, moves, goal=900)
    solution = bf.solve(problem)
    assert (solution.length, solution.engine) == (900, "python")
    assert [len(layer) for layer in bf.layers(problem)] == [1] * 901
    assert re.search(note, solution.engine_note)


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("reversible", [False, True])
def test_layers_follow_rules_that_change_between_two_of_them(reversible):
    def taken(engine):
        size = [20]

        def step(cell):
            return [after for after in STEP(cell) if max(after) < size[0]]

        layers = bf.layers(bf.Problem((0, 0), step, reversible=reversible), engine=engine)
        first = list(islice(layers, 15))
        size[0] = 25
        return first + list(layers)

    assert taken("auto") == taken("python")


@pytest.mark.native
def test_searches_can_run_side_by_side():
    with ThreadPoolExecutor(3) as pool:
        found = pool.map(
            lambda n: bf.explore(pancakes(n), engine="compiled").state_count, (6, 7, 8)
        )
        assert list(found) == [720, 5040, 40320]


@pytest.mark.native
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_stops_a_compiled_search():
    program = (
        "import signal, brushfire as bf\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # background jobs ignore it
        "line = bf.Problem(0, lambda n: [n - 1, n + 1], reversible=True)\n"
        "watch = lambda progress: progress.depth > 9999 and print(flush=True)\n"
        "bf.explore(line, engine='compiled', progress=watch)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
