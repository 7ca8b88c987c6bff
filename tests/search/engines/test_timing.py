"""When `auto` changes engine. The clock is the test's own."""

import functools
import pickle
import sys
import time
import zlib

import pytest

import brushfire as bf
from brushfire.compiler.program import prices, watches
from brushfire.compiler.program.watches import Watches
from brushfire.search.algorithms import layers
from brushfire.search.engines import timing
from brushfire.search.engines.choice import Run
from brushfire.search.rules import Program, survey
from brushfire.search.states import Layout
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
    monkeypatch.setattr(Program, "recall_effort", lambda *_, **__: None)


@pytest.fixture
def untraced():
    """Lines are not counted under a tool for coverage."""
    tracer = sys.gettrace()
    sys.settrace(None)
    yield
    sys.settrace(tracer)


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
    engines = [bf.explore(scrambler(size)).engine for size in (30_000, 400_000)]
    assert engines == ["python", "compiled"]


@pytest.mark.usefixtures("untraced")
@pytest.mark.parametrize(("width", "engine"), [(2, "python"), (9, "compiled")])
def test_quick_lines_get_more_moves_only_where_they_can_hide_little_work(width, engine):
    def moves(state):
        return [(after % 30_000, *state[1:]) for after in {state[0] + 1, state[0] * 7}]

    assert bf.explore(bf.Problem((0,) * width, moves)).engine == engine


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


@pytest.fixture
def watched(monkeypatch):
    """The lengths of the tables that translations take in."""
    lengths, meet = [], Watches.meet

    def counting(self, things):
        lengths.append(len(things := list(things)))
        meet(self, things)

    monkeypatch.setattr(Watches, "meet", counting)
    return lengths


def names(size):
    return {f"n{i}": [f"n{i * 2 % 3000}", f"n{(i + 1) % 3000}"] for i in range(size)}


@pytest.mark.parametrize("shape", [dict, list, tuple, "rows", "goal"])
def test_a_short_search_does_not_take_in_a_huge_table(pace, watched, shape, monkeypatch):
    monkeypatch.setattr(survey, "table_effort", lambda _: 0.0)  # as if it were hidden in an object
    pairs = [(n * 2 % 3000, (n + 1) % 3000) for n in range(3000)] * 700
    table = {dict: dict(enumerate(pairs[:1_000_000])), list: pairs, tuple: tuple(pairs)}.get(shape)
    rows = [pairs[:3000]] * 700
    problem = bf.Problem(0, lambda n: table[n], -1)
    if shape == "rows":
        problem = bf.Problem(0, lambda n: rows[n % 700][n], -1)
    elif shape == "goal":
        problem = bf.Problem(0, lambda n: [n * 2 % 3000, (n + 1) % 3000], lambda n: pairs[n] == 0)
    pace(timing.HEAD_START / 100)
    assert bf.solve(problem) is None
    assert 0 < max(watched) < 3000


def test_a_huge_table_in_plain_sight_does_not_even_load_the_compiler(pace, monkeypatch):
    table = [(n * 2 % 3000, (n + 1) % 3000) for n in range(3000)] * 700
    monkeypatch.setattr(Run, "compile", lambda *_: pytest.fail("the compiler was asked"))
    pace(timing.HEAD_START / 100)
    assert bf.explore(bf.Problem(0, lambda n: table[n])).state_count == 3000


def test_a_table_is_taken_in_once_the_search_has_lasted_long_enough(pace, monkeypatch):
    monkeypatch.setattr(prices, "_SECONDS_FOR_AN_OBJECT", 1e-3)  # three seconds in all
    graph = names(3000)
    engines = []
    for seconds in (timing.HEAD_START / 100, 0.1):
        pace(seconds)
        found = bf.explore(bf.Problem("n0", lambda name: graph[name]))
        engines.append((found.engine, found.state_count))
    assert engines == [("python", 3000), ("compiled", 3000)]


def test_a_table_that_is_slow_to_check_is_not_checked_for_a_shorter_search(pace, monkeypatch):
    table = [(n * n + 5) % 3001 for n in range(3001)]
    problem = bf.Problem(0, lambda n: [(n + 1) % 3001, table[n]])
    bf.explore(problem, engine="compiled")
    pace(timing.HEAD_START / 1000)
    assert bf.explore(problem).engine == "compiled"
    monkeypatch.setattr(watches, "_SECONDS_FOR_AN_ITEM", 1e-3)
    assert bf.explore(problem).engine == "python"


def test_a_table_that_changes_between_short_searches_is_not_compiled_for_each(pace):
    table = [(n * n + 5) % 3001 for n in range(3001)]
    problem = bf.Problem(0, lambda n: [(n + 1) % 3001, table[n]])
    bf.explore(problem, engine="compiled")
    pace(timing.HEAD_START / 1000)
    table[7] = 0
    assert bf.explore(problem).engine == "python"


def late_sets(n):
    if type(n) is not int:
        return []
    if n > 100_000:
        return [frozenset([n % 5, n % 1000 - 500])]
    return [after for after in (2 * n + 1, 2 * n + 2) if after < 120_000]


@pytest.mark.usefixtures("uncached")
def test_sets_of_scattered_items_that_come_late_widen_the_layout_only_twice(monkeypatch):
    widenings, cover = [], Program.cover
    monkeypatch.setattr(Program, "cover", lambda *a: widenings.append(cover(*a)) or widenings[-1])
    assert bf.explore(bf.Problem(0, late_sets), engine="compiled").state_count == 121_000
    assert sum(widenings) <= 2


@pytest.mark.parametrize("call", [lambda p, **o: bf.explore(p, **o).layer_sizes, bf.layers])
def test_python_goes_on_where_widening_would_cost_more_than_it_saves(call, monkeypatch):
    monkeypatch.setattr(timing, "_COUNTED_HEAD_START", 0.02)  # Pythons count lines differently
    monkeypatch.setattr(Layout, "recoding_effort", 1.0)
    monkeypatch.setattr(Layout, "recoded", lambda *_: pytest.fail("rows were recoded"))
    asked, afford = [], timing.Timer.afford
    monkeypatch.setattr(timing.Timer, "afford", lambda *a: asked.append(1) or afford(*a))
    problem = bf.Problem(0, lambda n: late_sets(n))
    assert list(call(problem)) == list(call(problem, engine="python"))
    assert len(asked) == 1


def test_a_search_that_lost_by_widening_is_compiled_later_if_it_lasts(pace, monkeypatch):
    def moves(n):
        if type(n) is int:
            return [2 * n + 1, 2 * n + 2] if n < 2000 else [(0,)] * (n == 3999)
        return [((n[0] + 1) % 50_000,), (n[0] * 3 % 50_000,)]

    def lose_once(timer, seconds):
        asked.append(seconds)
        afford(timer, 1.0 if len(asked) == 1 else 0.0)

    asked, afford = [], timing.Timer.afford
    monkeypatch.setattr(timing.Timer, "afford", lose_once)
    pace(0.005)
    found = bf.explore(bf.Problem(0, moves))
    assert (found.engine, found.state_count, bool(asked)) == ("compiled", 54_001, True)


def test_states_that_hold_their_whole_path_stay_in_python(pace, monkeypatch):
    def moves(state):
        n, path = state
        return [((n + 1) % 20_000, path[1:] + "a"), (n * 3 % 20_000, path[1:] + "b")]

    monkeypatch.setattr(timing, "HEAD_START", 0.001)
    pace(1e-5)
    found = bf.explore(bf.Problem((0, "a" * 2000), moves, key=lambda state: state[0]))
    assert (found.engine, found.state_count) == ("python", 20_000)
    assert "Python is as quick" in found.engine_note


def test_rules_that_seem_to_need_python_do_not_load_the_compiler_for_a_short_search(
    pace, monkeypatch
):
    def moves(n):
        return [(n + 1) % 3000, zlib.crc32(b"%d" % n) % 3000]

    tries, compile_rules = [], Run.compile
    monkeypatch.setattr(Run, "compile", lambda *a: tries.append(1) or compile_rules(*a))
    for seconds, count in ((timing.HEAD_START / 100, 0), (timing.HEAD_START, 1)):
        pace(seconds)
        assert bf.explore(bf.Problem(0, moves)).state_count == 3000
        assert len(tries) == count


@pytest.mark.usefixtures("untraced")
@pytest.mark.parametrize("seconds", [0, 1])
def test_slow_rules_that_iterate_over_sets_compile_after_fewer_moves(pace, seconds):
    def problem(rounds):
        def moves(n):
            for step in {n % 5 + 1, n % 3 + 1}:
                if n + step < 3000 and sum(n * k % 7 for k in range(rounds)) >= 0:
                    yield n + step

        return bf.Problem(bf.any_of(range(0, 3000, 30)), moves)

    pace(seconds)
    engines = [bf.explore(problem(rounds)).engine for rounds in (2, 1500)]
    assert (engines, sys.gettrace()) == (["python", "compiled"], None)


def test_counting_lines_leaves_no_tracer_behind_and_keeps_a_debuggers():
    def moves(n):
        tracers.add(sys.gettrace())
        return [m for m in {n + 1, n + 2} if m < last]

    def debugger(*_):
        return None

    tracer, tracers = sys.gettrace(), set()
    try:
        for own in (None, debugger):
            sys.settrace(own)
            for last in range(150, 220, 5):  # some end while lines are being counted
                assert bf.explore(bf.Problem(0, moves)).state_count == last
                assert sys.gettrace() is own
            assert (tracers == {own}) == (own is debugger)
            tracers.clear()
    finally:
        sys.settrace(tracer)


def test_an_answer_that_the_head_start_evicts_from_a_cache_is_not_forgotten():
    def count(engine):
        steps = [1]
        step = functools.lru_cache(8)(lambda n: steps[0])
        step(0)
        steps[0] = 2
        problem = bf.Problem(0, lambda n: [m for m in (n + step(n), 3 * n) if m < 600_000])
        return bf.explore(problem, engine=engine).state_count

    assert count("auto") == count("python") == 300_001


@pytest.mark.parametrize(
    ("moves", "may"),
    [
        (lambda d: [{k: v - 1} for k, v in d.items()], False),
        (lambda d: [{k: 0} for k in d.keys() - d], True),
    ],
)
def test_a_view_counts_as_a_set_only_if_it_is_more_than_looped_over(moves, may):
    assert survey.may_iterate_sets(bf.Problem({1: 2}, moves, key=str), []) is may


def test_a_corridor_is_solved_in_python_whatever_its_length(pace):
    pace(timing.HEAD_START / 100)
    found = bf.solve(bf.Problem(0, lambda n: [abs(n - 1), n + 1], 12_000))
    assert (found.engine, list(found.states)) == ("python", list(range(12_001)))


def test_closures_go_on_compiling_until_they_share_their_code(pace):
    pace(timing.HEAD_START / 1000)

    def level(step):
        return bf.Problem(0, lambda n: [(n + 1) % 3001, (n * n + step) % 3001])

    engines = [bf.explore(level(step)).engine for step in range(1000, 1040)]
    assert set(engines[engines.index("compiled") :]) == {"compiled"}
