"""What holds for all three calls: limits, refusals, the user's errors, and pickling."""

import pickle
import signal
import subprocess
import sys
import time
from functools import partial
from itertools import pairwise

import numpy as np
import pytest

import brushfire as bf
from brushfire.runtime import limits
from brushfire.search.graph import arcs, components, fairness, liveness, remaining, retrograde, ways

ENGINES = ["python", "compiled"]
MILLION = 1_000_000


def is_negative(n):
    return n < 0


def itself(label):
    return label


def endless(n):
    return [(0, 2 * n + 1), (1, 2 * n + 2)]


CALLS = {
    "graph": bf.graph,
    "solve_game": bf.solve_game,
    "check": partial(bf.check, eventually=is_negative, fair=itself),
}
ENDLESS = bf.Problem(0, endless, is_negative, yields="label, state")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    "limit",
    [
        {"max_states": 500},
        {"max_seconds": 0.02},
        pytest.param({"memory": "8MB"}, marks=pytest.mark.native),
    ],
    ids=min,
)
def test_a_limit_stops_the_building(call, limit, engine):
    with pytest.raises(bf.LimitReached) as caught:
        CALLS[call](ENDLESS, engine=engine, **limit)
    assert [caught.value.limit] == list(limit)


class Enough(Exception):
    pass


@pytest.fixture
def every_report(monkeypatch):
    monkeypatch.setattr(limits, "REPORT_SECONDS", 0)


@pytest.mark.usefixtures("every_report")
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("call", CALLS)
def test_progress_is_reported_and_may_cancel(call, engine):
    reports = []

    def progress(report):
        reports.append((report.state_count, report.depth))
        if report.state_count > 2000:
            raise Enough

    with pytest.raises(Enough):
        CALLS[call](ENDLESS, engine=engine, progress=progress)
    assert reports == sorted(reports)
    assert reports[-1][1] >= 9


@pytest.mark.usefixtures("every_report")
def test_progress_goes_on_among_states_that_have_no_moves_to_ask():
    ends, seen = [], set()
    problem = bf.Problem(0, lambda n: range(1, 1000))
    bf.solve_game(
        problem,
        lambda n: ends.append(n) or (0 if n else None),
        engine="python",
        progress=lambda _: seen.add(len(ends)),
    )
    assert max(later - earlier for earlier, later in pairwise(sorted(seen))) < 100


def ring(size, **more):
    return bf.Problem(0, lambda n: [(0, (n + 1) % size)], size - 1, yields="label, state", **more)


def line(size):
    return bf.Problem(0, lambda n: [n + 1] if n < size - 1 else [], size - 1)


@pytest.mark.usefixtures("every_report")
@pytest.mark.parametrize(
    "name",
    ["components", "to_goal", "dead_ends", "hardest", "on_best_paths", "to_networkx", "line"],
)
def test_later_work_is_within_the_limits_and_can_be_tried_again(name):
    def progress(_):
        if is_impatient:
            raise Enough

    def ask():
        found = getattr(result, name)
        return found().states if name == "line" else found() if name == "to_networkx" else found

    is_impatient = False
    result = (bf.solve_game if name == "line" else bf.graph)(line(20), progress=progress)
    is_impatient = True
    with pytest.raises(Enough):
        ask()
    is_impatient = False
    assert len(ask()) == {"dead_ends": 0, "hardest": 1}.get(name, 20)


@pytest.mark.native
def test_an_analysis_asks_for_its_memory_first(monkeypatch):
    graph = bf.graph(line(200_000), engine="compiled", memory="1GB")
    monkeypatch.setattr(limits.Budget, "room", lambda self: MILLION)
    for name in "components", "to_goal":
        with pytest.raises(bf.LimitReached, match="of memory"):
            getattr(graph, name)


def test_a_long_kernel_is_halted_by_a_limit(monkeypatch):
    monkeypatch.setattr(arcs, "_QUICK_SIZE", 0)
    halts = []

    def analysis(halt, _):
        halts.append(halt)
        budget.max_seconds = 0
        while not halt[0]:
            time.sleep(0.001)

    budget = limits.Budget()
    with pytest.raises(bf.LimitReached):
        arcs.within_limits(budget, analysis, arcs.Arcs(np.zeros(1, np.int64), np.zeros(0)))
    assert halts[0][0]


@pytest.mark.parametrize(
    ("module", "name"),
    [
        (arcs, "_turn_round"),
        (arcs, "_spread"),
        (components, "_search"),
        (fairness, "_judge"),
        (fairness, "_seek"),
        (liveness, "_approach"),
        (remaining, "_settle"),
        (remaining, "_mark_tight"),
        (retrograde, "_work_back"),
        (ways, "_longest"),
        (ways, "_add_up"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_each_kernel_leaves_its_work_undone_once_it_is_halted(monkeypatch, module, name):
    def arrays_in(values):
        for value in values:
            yield from arrays_in(value) if isinstance(value, tuple) else [np.array(value).tobytes()]

    def both_ways(halt, *arguments):
        twins = pickle.loads(pickle.dumps(arguments))
        kernel(~halt, *twins)
        kernel(halt, *arguments)
        assert list(arrays_in(twins)) != list(arrays_in(arguments))
        raise Enough

    def ask_everything():
        bf.graph(ring(9, cost=lambda before, after: 2)).on_best_paths  # noqa: B018
        bf.check(ring(9), eventually=is_negative, fair=itself)
        bf.solve_game(line(9))
        bf.count_solutions(line(9), max_moves=20, engine="compiled")

    ask_everything()  # a kernel must be loaded under its own name
    kernel = getattr(module, name)
    monkeypatch.setattr(module, name, both_ways)
    with pytest.raises(Enough):
        ask_everything()


@pytest.mark.native
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
@pytest.mark.parametrize("work", ["bf.graph(endless, **options)", "while True: analyse()"])
def test_ctrl_c_stops_the_building_and_the_analyses(work):
    script = f"""
import signal, brushfire as bf
signal.signal(signal.SIGINT, signal.default_int_handler)
options = dict(engine="compiled", max_seconds=100)
options["progress"] = lambda report: report.state_count > 1000 and print(flush=True)
endless = bf.Problem(0, lambda n: [n + 1])
if "analyse" in {work!r}:
    graph = bf.graph(bf.Problem(0, lambda n: [(n + 1) % 300_000]), engine="compiled")
    analyse = lambda: (graph.components, vars(graph).pop("components"), print(flush=True))
{work}
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert errors.endswith("KeyboardInterrupt\n")


@pytest.mark.native
def test_a_chain_of_a_million_states_needs_no_recursion():
    chain = line(MILLION)
    graph = bf.graph(chain, engine="compiled")
    assert (graph.to_goal[0], list(graph.hardest)) == (MILLION - 1, [0])
    assert len(graph.on_best_paths) == len(graph.layer_sizes) == MILLION
    assert (graph.components == np.arange(MILLION)).all()
    game = bf.solve_game(chain, engine="compiled")
    assert (game.value, game.length) == (1, MILLION - 1)
    assert bf.count_solutions(chain, engine="compiled") == 1


@pytest.mark.native
def test_nor_does_a_ring():
    graph = bf.graph(ring(MILLION, cost=lambda before, after: 0.5), engine="compiled")
    assert (graph.components.max(), graph.to_goal[1]) == (0, MILLION / 2 - 1)

    def moves(n):
        if n >= 0:
            yield 0, (n + 1) % MILLION
            yield 1, -1

    problem = bf.Problem(bf.any_of([0, MILLION - 1]), moves, yields="label, state")
    assert bf.check(problem, eventually=is_negative, fair=itself, engine="compiled")


@pytest.mark.native
def test_a_long_loop_is_traced():
    verdict = bf.check(ring(40_000), eventually=is_negative, fair=itself, engine="compiled")
    assert (verdict.loop, verdict.trace.states) == (0, [*range(40_000), 0])


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("name", ["workdir", "client", "max_moves"])
def test_what_a_whole_graph_cannot_take_is_refused_by_name(call, name):
    assert CALLS[call](ring(3), **{name: None}) is not None
    if (call, name) != ("check", "max_moves"):
        with pytest.raises(bf.InvalidInput, match=f"{call} takes no {name}"):
            CALLS[call](ring(3), **{name: 0})


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"sometimes": 3}, "sometimes must be a function of a state, not 3"),
        ({"eventually": {"done": None}}, "the property 'done' must be a function"),
        ({"leads_to": is_negative}, "leads_to must be a pair of functions"),
        ({"leads_to": (is_negative,) * 3}, "leads_to must be a pair of functions"),
        ({"leads_to": {"served": (is_negative, 1)}}, "'served' must be a pair"),
        ({"fair": True}, "fair must be a function of a move's label, not True"),
        ({"eventually": is_negative, "strongly_fair": lambda label: [label]}, r"returned \[0\]"),
    ],
)
def test_a_property_of_the_wrong_shape_is_refused(given, said):
    with pytest.raises(bf.InvalidInput, match=said):
        bf.check(ring(3), **given)


def test_fairness_needs_labels_and_a_game_needs_a_function():
    with pytest.raises(bf.InvalidInput, match='yields="label, state"'):
        bf.check(line(3), eventually=is_negative, fair=itself)
    with pytest.raises(bf.InvalidInput, match="outcome must be a function"):
        bf.solve_game(line(3), 1)


@pytest.mark.parametrize("call", CALLS)
def test_a_state_that_cannot_be_hashed_is_explained(call):
    problem = bf.Problem(0, lambda n: [(0, n + 1 if n < 20 else [n])], yields="label, state")
    with pytest.raises(bf.InvalidInput, match=r"\[20\], is not hashable"):
        CALLS[call](problem, engine="python")


def fails(n):
    return 1 // (n - 30) > 5


def circling(n):
    return [(n, (n + 1) % 40)]


def circle(moves=circling, **more):
    return bf.Problem(0, moves, yields="label, state", **more)


FAILING = {
    "moves for the state 30": lambda **e: bf.graph(circle(lambda n: [(fails(n), n + 1)]), **e),
    "goal for the state 30": partial(bf.graph, circle(goal=fails)),
    "key for the state 30": partial(bf.solve_game, circle(key=lambda n: n + fails(n))),
    "cost for the states 30 and 31": partial(bf.graph, circle(cost=lambda n, _: 1 + fails(n))),
    "outcome for the state 30": partial(bf.solve_game, circle(), lambda n: fails(n) or None),
    "the property 'sometimes' for the state 30": partial(bf.check, circle(), sometimes=fails),
    "the property 'served' for the state 30": partial(
        bf.check, circle(key=abs), eventually=is_negative, leads_to={"served": (fails, is_negative)}
    ),
    "fair for the label 30": partial(bf.check, circle(), eventually=is_negative, fair=fails),
    "strongly_fair for the label 30": partial(
        bf.check, circle(), eventually=is_negative, fair=itself, strongly_fair=fails
    ),
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("place", FAILING)
def test_an_error_in_a_rule_comes_as_itself_and_names_the_rule(place, engine):
    with pytest.raises(ZeroDivisionError) as caught:
        FAILING[place](engine=engine)
    assert caught.value.__notes__ == [f"raised by {place}"]


def test_a_failed_assert_that_is_no_fault_of_a_state_comes_as_itself():
    def fair(label):
        assert label != 30

    with pytest.raises(AssertionError) as caught:
        bf.check(circle(), eventually=is_negative, fair=fair)
    assert caught.value.__notes__ == ["raised by fair for the label 30"]


def taking(n):
    return [sign * (abs(n) - k) for k, sign in ((1, 1), (2, -1)) if k <= abs(n)]


def is_one(n):
    return abs(n) == 1


def lost_at_one(n):
    return -1 if is_one(n) else None


def pickled(result):
    return pickle.loads(pickle.dumps(result))


@pytest.mark.parametrize("key", [None, abs])
@pytest.mark.parametrize("engine", ENGINES)
def test_a_graph_and_a_game_can_be_pickled_if_their_rules_can(engine, key):
    problem, options = bf.Problem(9, taking, is_one, key=key), {"progress": lambda _: None}
    graph = bf.graph(problem, engine=engine, **options)
    game = bf.solve_game(problem, lost_at_one, engine=engine, **options)

    def answers(graph, game):
        sets = graph.states, graph.dead_ends, graph.on_best_paths, graph.to_networkx().edges
        found = [*map(list, sets), dict(graph.to_goal), graph.index(-5), graph.engine]
        return *found, dict(game), game.line(), game.best_moves(9), game.engine

    assert answers(pickled(graph), pickled(game)) == answers(graph, game)
    assert answers(pickled(graph), pickled(game)) == answers(graph, game)  # with all that is kept
    assert pickled(graph.dead_ends) == {0}


@pytest.mark.parametrize("engine", ["auto", "compiled"])
def test_a_verdict_and_the_hints_can_be_pickled_whatever_the_moves_are(engine):
    verdict = bf.check(ring(4), eventually=is_negative, fair=itself, engine=engine)
    assert (pickled(verdict), pickled(verdict).loop) == (verdict, 0)
    problem = bf.Problem(9, lambda n: taking(n), is_one, key=abs)
    assert pickled(bf.graph(problem, engine=engine).to_goal)[-9] == 4
