"""When `auto` changes engine. The clock is the test's own."""

import pickle
import time

import pytest

import brushfire as bf
from brushfire.search.algorithms import layers
from brushfire.search.compiler import Program, survey
from brushfire.search.engines import timing
from tests.search.problems import lattice, scrambler


@pytest.fixture
def pace(monkeypatch):
    """Set how many seconds pass at each look at the clock."""
    now, step = [time.monotonic()], [0.0]

    def clock():
        now[0] += step[0]
        return now[0]

    monkeypatch.setattr(time, "monotonic", clock)
    monkeypatch.setattr(timing, "_accounts", {})
    return lambda seconds: step.__setitem__(0, seconds)


@pytest.fixture
def uncached(monkeypatch):
    monkeypatch.setattr(Program, "is_cached", lambda *_, **__: False)


@pytest.mark.usefixtures("uncached")
def test_slow_rules_are_compiled_after_few_moves_and_quick_ones_are_not(pace):
    pace(0.01)
    assert bf.explore(scrambler(300)).engine == "compiled"
    pace(0)
    assert bf.explore(scrambler(30_000)).engine == "python"


def test_rules_that_are_compiled_already_get_a_short_head_start(pace):
    def moves(n):
        return [(n + 1) % 3001, (n * n + 5) % 3001]

    pace(timing.HEAD_START / 1000)
    problem = bf.Problem(0, moves)
    assert bf.explore(problem).engine == "python"
    bf.explore(problem, engine="compiled")
    assert bf.explore(problem).engine == "compiled"


@pytest.mark.usefixtures("uncached")
def test_many_short_searches_with_one_set_of_rules_compile_in_the_end(pace):
    pace(timing.HEAD_START / 1000)
    engines = [bf.explore(scrambler(3001)).engine for _ in range(40)]
    assert (engines[0], "compiled" in engines) == ("python", True)


@pytest.mark.parametrize("seconds", [0, 1])
def test_rules_that_iterate_over_sets_go_by_counts_alone(pace, seconds, monkeypatch):
    monkeypatch.setattr(survey, "may_iterate_sets", lambda *_: True)
    pace(seconds)
    engines = [bf.explore(scrambler(size)).engine for size in (5_000, 30_000)]
    assert engines == ["python", "compiled"]


def test_a_small_search_says_so_only_if_its_rules_could_compile():
    log = []
    found = bf.explore(bf.Problem(0, lambda n: log.append(n) or [(n + 1) % 5]))
    assert "worth compiling" not in found.engine_note
    assert pickle.loads(pickle.dumps(found)).engine_note == found.engine_note
    small = lattice(3)
    for result in (bf.explore(small), bf.distances(small), bf.layers(small), bf.check(small)):
        assert (result.engine, "too small" in result.engine_note) == ("python", True)


@pytest.mark.parametrize("engine", ["auto", "compiled"])
@pytest.mark.parametrize("reversible", [False, True])
def test_layers_follow_a_table_that_changes_and_changes_back(engine, reversible, monkeypatch):
    monkeypatch.setattr(timing, "HEAD_START", 0)
    monkeypatch.setattr(timing, "LEAST_WIDTH", 5)
    monkeypatch.setattr(layers, "_WORTH_A_CHECK", 0)

    def taken(engine):
        walls, step, found = {(99, 99)}, lattice(25).moves, []
        maze = bf.Problem(
            (0, 0), lambda cell: [a for a in step(cell) if a not in walls], reversible=reversible
        )
        for depth, layer in enumerate(bf.layers(maze, engine=engine)):
            found.append(layer)
            walls ^= {(depth // 2, depth + 1 - depth // 2)} if depth in (2, 20) else set()
        return found

    assert taken(engine) == taken("python")


def test_a_slow_check_of_the_rules_is_not_made_for_each_narrow_layer(monkeypatch):
    checks = []
    monkeypatch.setattr(Program, "is_current", lambda _: checks.append(time.sleep(0.3)) or True)
    assert len(list(bf.layers(lattice(20), engine="compiled"))) == 39
    assert len(checks) <= 2
