from collections import Counter
from itertools import pairwise

import pytest

import brushfire as bf
from brushfire.search.graph import processes
from tests.search.graph import naive
from tests.search.graph.atlas import Atlas

ENGINES = ["python", "compiled"]


def thirds(label):
    return label % 3


def all_but_one(label):
    return label if label else None


def upper(label):
    return label if label > 2 else None


FAIRNESS = {
    "none": (None, None),
    "weak": (thirds, None),
    "weak, with nobody's moves": (all_but_one, None),
    "strong": (None, thirds),
    "strong, with nobody's moves": (None, all_but_one),
    "mixed": (thirds, upper),
}


def judged(atlas, starts, problem, asks, fairness, engine, max_moves=None):
    """Hold a verdict against the definitions, and return what kind it was."""
    fair, strongly_fair = FAIRNESS[fairness]
    wanted = {"leads_to": (asks, atlas.is_goal)} if asks else {"eventually": atlas.is_goal}
    verdict = bf.check(
        problem,
        **wanted,
        fair=fair,
        strongly_fair=strongly_fair,
        max_moves=max_moves,
        engine=engine,
    )
    arcs, answers = atlas.arcs("unequal"), atlas.at_nodes(atlas.is_goal)
    nodes, asks = naive.depths(starts, arcs, max_moves), asks and atlas.at_nodes(asks)
    way_in = naive.shortest_way_in(starts, nodes, arcs, asks, answers, fair, strongly_fair)
    assert (verdict.holds, verdict.engine) == (way_in is None, engine)
    assert verdict.state_count == len(nodes)
    assert verdict.complete == (len(nodes) == len(naive.depths(starts, arcs)))
    if verdict:
        assert (verdict.trace, verdict.loop) == (None, None)
        return "holds"

    trace, loop = verdict.trace, verdict.loop
    run = list(map(atlas.node_of, trace.states))
    assert [verdict.broken] == list(wanted)
    atlas.assert_follows_the_rules(trace, starts)
    assert all(one != other for one, other in pairwise(trace.states))
    asked = [at for at in range(way_in + 1) if (asks(run[at]) if asks else at == 0)]
    assert not any(map(answers, run[asked[-1] :]))
    if loop is None:
        assert (trace.length, arcs(run[-1])) == (way_in, [])
        return "ends"
    assert way_in == loop < trace.length
    assert run[-1] == run[loop]
    assert naive.is_fair(run[loop:], trace.labels[loop:], arcs, fair, strongly_fair)
    return "loops"


@pytest.mark.parametrize("fairness", FAIRNESS)
@pytest.mark.parametrize(
    ("count", "costs", "keyed"),
    [
        (350, None, False),
        (120, None, True),
        (80, "ints and infinity", False),
        (80, "ints and infinity", True),
    ],
)
def test_random_runs_are_judged_as_the_definitions_say(count, costs, keyed, fairness):
    atlas = Atlas(count, costs, keyed, seed=fairness)
    kinds = {
        judged(atlas, starts, problem, asks, fairness, "python")
        for starts, problem in atlas.problems()
        for asks in (None, atlas.asks)
    }
    assert kinds == {"holds", "ends", "loops"}


@pytest.mark.parametrize(("costs", "keyed"), [(None, False), (None, True), ("ints", False)])
def test_compiled_runs_are_judged_alike(costs, keyed):
    atlas, kinds = Atlas(36, costs, keyed, seed=2), set()
    for number, (starts, problem) in enumerate(atlas.problems()):
        fairness = list(FAIRNESS)[number % len(FAIRNESS)]
        for max_moves in None, number % 3:
            kinds.add(judged(atlas, starts, problem, atlas.asks, fairness, "compiled", max_moves))
    assert kinds == {"holds", "ends", "loops"}


@pytest.mark.parametrize("fairness", ["none", "weak", "mixed"])
def test_a_run_that_is_cut_short_is_no_fault(fairness):
    atlas = Atlas(300, seed=3)
    kinds = {
        judged(atlas, starts, problem, asks, fairness, "python", number % 4)
        for number, (starts, problem) in enumerate(atlas.problems())
        for asks in (None, atlas.asks)
    }
    assert kinds == {"holds", "ends", "loops"}


@pytest.mark.parametrize(("engine", "count"), [("python", 400), ("compiled", 40)])
def test_sometimes_holds_or_is_broken_or_is_left_open_by_max_moves(engine, count):
    atlas, kinds = Atlas(count, seed=4), Counter()
    for number, (starts, problem) in enumerate(atlas.problems()):
        max_moves = [None, 0, 1, 2][number % 4]
        nodes = naive.depths(starts, atlas.arcs(), max_moves)
        is_whole = len(nodes) == len(naive.depths(starts, atlas.arcs()))
        options = {"sometimes": {"won": atlas.is_goal}, "max_moves": max_moves, "engine": engine}
        if (is_met := any(map(atlas.is_goal, nodes))) or is_whole:
            verdict = bf.check(problem, **options)
            assert (verdict.broken, verdict.trace) == (None if is_met else "won", None)
            assert (verdict.state_count, verdict.complete) == (len(nodes), is_whole)
        else:
            with pytest.raises(bf.LimitReached, match="None of them has 'won'") as caught:
                bf.check(problem, **options)
            assert (caught.value.limit, caught.value.state_count) == ("max_moves", len(nodes))
        kinds[is_met, is_whole] += 1
    assert len(kinds) == 4


def labelled(table, start=0, **more):
    return bf.Problem(start, table.get, yields="label, state", **more)


def itself(label):
    return label


def test_a_loop_takes_one_step_twice_if_two_processes_are_owed_it():
    table = {0: [("a", 1), ("b", 1)], 1: [("a", 0), ("b", 0), ("c", 0)]}
    verdict = bf.check(labelled(table), eventually=lambda n: n == 2, strongly_fair=itself)
    assert (verdict.loop, set(verdict.trace.labels)) == (0, {"a", "b", "c"})


def test_a_move_to_the_state_itself_is_neither_taken_nor_possible():
    lazy = {0: [("a", 0), ("a", 2), ("b", 1)], 1: [("a", 1), ("a", 2), ("b", 0)], 2: []}
    assert bf.check(labelled(lazy), eventually=lambda n: n == 2, fair=itself)
    blocked = {**lazy, 1: [("a", 1), ("b", 0)]}
    verdict = bf.check(labelled(blocked), eventually=lambda n: n == 2, fair=itself)
    assert verdict.trace.labels == ["b", "b"]


def test_strong_fairness_is_judged_anew_in_what_is_left_of_a_component():
    table = {n: [("up", n + 1), (f"down {n}", n - 1), (f"down {n + 1}", -1)] for n in range(1, 9)}
    table |= {0: [("up", 1), ("spin", 10)], 9: [], 10: [("spin", 0)], -1: []}

    def verdict(strongly_fair):
        return bf.check(labelled(table), eventually=lambda n: n in (-1, 9), **strongly_fair)

    assert verdict({"strongly_fair": itself})
    found = verdict({"strongly_fair": lambda label: None if label == "up" else label})
    assert found.trace.states == [0, 10, 0]


@pytest.mark.parametrize("engine", ENGINES)
def test_fairness_is_refused_under_a_symmetry_that_swaps_processes(engine):
    def moves(state):
        yield 0, ((state[0] + 1) % 3, state[1])
        yield 1, (state[0], (state[1] + 1) % 3)

    def is_last(state):
        return state == (2, 2)

    problem = bf.Problem((0, 0), moves, yields="label, state", key=lambda e: (min(e), max(e)))
    options = {"eventually": is_last, "engine": engine}
    for keyword in "fair", "strongly_fair":
        with pytest.raises(bf.InvalidInput, match="fairness cannot be judged under this key"):
            bf.check(problem, **options, **{keyword: itself})
    assert bf.check(problem, **options).state_count == 6
    assert bf.check(problem, **options, fair=lambda label: "both").loop == 0


@pytest.mark.parametrize("engine", ENGINES)
def test_a_move_to_an_unequal_state_of_the_same_key_is_a_loop(engine):
    problem = bf.Problem((0, 0), lambda e: [(e[0], 1 - e[1]), (1, 0)], key=lambda e: e[0])
    verdict = bf.check(problem, eventually=lambda e: e[0] == 1, engine=engine)
    assert (verdict.trace.states, verdict.loop) == ([(0, 0), (0, 1)], 0)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_key_is_refused_if_it_would_hide_a_loop(engine):
    def moves(state):
        if state[0] == 0:
            return [(1, 0), (1, 1)]
        return [(2, 0), (1, 3 - state[1])] if state[0] == 1 and state[1] else [(2, 0)]

    problem = bf.Problem((0, 0), moves, key=lambda state: state[0])
    with pytest.raises(bf.InvalidInput, match=r"\(1, 1\) has a move that keeps its key"):
        bf.check(problem, eventually=lambda state: state[0] == 2, engine=engine)
    assert bf.check(problem, sometimes=lambda state: state[0] == 2, engine=engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_key_never_merges_states_that_a_property_tells_apart(engine):
    problem = bf.Problem(0, lambda n: [1 - n], key=lambda n: 0)
    verdict = bf.check(problem, sometimes=lambda n: n, eventually=lambda n: n, engine=engine)
    assert (verdict.holds, verdict.state_count) == (True, 2)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("place", ["moves", "property"])
def test_a_failed_assert_is_a_fault_with_a_shortest_way(engine, place):
    in_moves = place == "moves"

    def moves(n):
        assert not (in_moves and n == 6), "six"
        return [(n + 1) % 20, 2 * n % 20]

    def is_large(n):
        assert in_moves or n != 6, "six"
        return n > 15

    verdict = bf.check(bf.Problem(1, moves), eventually=is_large, engine=engine)
    assert (verdict.broken, verdict.trace.states, verdict.loop) == ("assert", [1, 2, 3, 6], None)
    assert "six" in verdict.message


def test_the_first_broken_property_is_named_and_those_of_single_states_come_first():
    def is_odd(n):
        return n % 2 == 1

    def is_huge(n):
        return n > 9

    ring = bf.Problem(0, lambda n: [(n + 1) % 4])
    for properties, broken in [
        ({"eventually": [is_odd, is_huge]}, "is_huge"),
        ({"eventually": [is_odd, lambda n: False]}, "eventually[1]"),
        ({"eventually": is_huge, "sometimes": is_huge}, "sometimes"),
        ({"sometimes": is_huge, "always": is_odd}, "always"),
        ({"leads_to": [(is_huge, is_odd), (is_odd, is_huge)]}, "is_odd leads to is_huge"),
        ({"leads_to": {"served": (is_odd, is_huge)}, "eventually": {"served": is_odd}}, "served"),
        ({"always": lambda n: n < 4, "deadlock": True, "leads_to": (is_odd, is_odd)}, None),
    ]:
        assert bf.check(ring, **properties).broken == broken


def test_a_message_says_when_the_run_began_to_wait():
    ring = bf.Problem(0, lambda n: [n % 4 + 1])
    verdict = bf.check(ring, leads_to=(lambda n: n == 3, lambda n: n == 0))
    assert verdict.message.endswith("for ever and never gives what step 3 asks for")
    assert "returned None" in bf.check(ring, eventually=lambda n: None).message


@pytest.fixture
def labelled_natively(monkeypatch):
    """For each native labelling that finished, how many moves were of a kind not met before."""
    strangers, natively = [], processes._natively

    def spy(*arguments):
        found = natively(*arguments)
        strangers.append(int((found.kinds == 0).sum()))
        return found

    monkeypatch.setattr(processes, "_natively", spy)
    monkeypatch.setattr(processes, "_WORTH_COMPILING", 0)
    monkeypatch.setattr(processes, "_SAMPLED_STATES", 2)
    return strangers


def test_moves_that_are_labelled_natively_are_judged_alike(labelled_natively):
    atlas = Atlas(30, seed=5)
    for number, (starts, problem) in enumerate(atlas.problems()):
        judged(atlas, starts, problem, None, "mixed", "compiled", [None, None, 2][number % 3])
    assert 0 in labelled_natively
    assert any(labelled_natively)


def ring_with_an_exit(n):
    """Only the state 37 has a move for the process 1, and only 41 a move to itself."""
    if n >= 0:
        yield (0, "on"), (n + 1) % 50
    if n == 37:
        yield (1, "out"), -1
    if n == 41:
        yield (2, "wait"), n


RING = bf.Problem(0, ring_with_an_exit, yields="label, state")
LEAVES = {"eventually": lambda n: n < 0, "engine": "compiled"}


def test_a_process_that_the_sample_has_not_met_is_owed_its_moves(labelled_natively):
    assert bf.check(RING, **LEAVES, strongly_fair=lambda label: label[0])
    assert bf.check(RING, **LEAVES, fair=lambda label: label[0]).trace.length == 50
    assert labelled_natively == [1, 1]


def test_processes_whose_names_do_not_compile_are_found_in_python(labelled_natively):
    asked = []
    assert bf.check(RING, **LEAVES, strongly_fair=lambda label: asked.append(label) or label[0])
    assert (labelled_natively, (1, "out") in asked) == ([], True)


@pytest.mark.usefixtures("labelled_natively")
def test_native_labelling_fails_just_where_python_would():
    names = ("first", "second")
    assert bf.check(RING, **LEAVES, strongly_fair=lambda label: names[label[0]])
    with pytest.raises(ZeroDivisionError) as caught:
        bf.check(RING, **LEAVES, fair=lambda label: 1 // (1 - label[0]))
    assert caught.value.__notes__ == ["raised by fair for the label (1, 'out')"]
