"""An untrue `key` or `reversible` gives the right answer or a refusal, and never a wrong one."""

import contextlib
import dataclasses
import random
from collections import Counter
from functools import cache

import numpy as np
import pytest

import brushfire as bf
from brushfire.search.likeness import are_unlike

ENGINES = ["python", "compiled"]
both_engines = pytest.mark.parametrize("engine", ENGINES)
SIDE = 500


def race(state):
    a, b = state
    return [(a + 1, b)] * (a < 3) + [(a, b + 1)] * (b < 3)


def in_order(state):
    return min(state), max(state)


def room_of(state):
    return state[0]


@both_engines
def test_a_state_that_breaks_a_property_is_not_merged_with_one_that_keeps_it(engine):
    verdict = bf.check(bf.Problem((0, 0), race, key=in_order), lambda s: s != (0, 1), engine=engine)
    assert (verdict.holds, verdict.trace.states) == (False, [(0, 0), (0, 1)])
    assert (verdict.engine, verdict.complete) == (engine, False)


@both_engines
@pytest.mark.parametrize("order", ["breadth", "depth", "deepening", "greedy", "beam"])
def test_a_goal_is_not_merged_with_a_state_that_is_none(engine, order):
    problem = bf.Problem((0, 0), race, lambda s: s == (0, 1), key=in_order, heuristic=lambda _: 0)
    width = {"width": 9} if order == "beam" else {}
    assert bf.solve(problem, order, engine=engine, **width).states == [(0, 0), (0, 1)]


@both_engines
def test_goal_states_match_by_key(engine):
    problem = bf.Problem((0, 0), race, (3, 3, "any"), key=lambda s: in_order(s[:2]))
    assert bf.solve(problem, engine="python").states[-1] == (3, 3)
    mirrored = bf.Problem((0, 0), race, (0, 3), key=in_order)
    assert bf.solve(mirrored, engine=engine).states[-1] == (3, 0)
    ends = dataclasses.replace(mirrored, goal=(3, 3))
    assert bf.check(ends, lambda s: sum(s) < 9, deadlock=True, engine=engine).holds


@both_engines
def test_a_parting_names_both_states_and_the_property(engine):
    with pytest.raises(bf.InvalidInput) as refusal:
        bf.check(
            bf.Problem((0, 0), race, key=in_order), {"fair": lambda s: s != (0, 3)}, engine=engine
        )
    for words in ("(1, 0) and (0, 1)", "(3, 0)", "(0, 3)", "the property 'fair'"):
        assert words in str(refusal.value)


def corridor(length, key_at, door_at):
    """A key lies in one room, and is picked up in place. It is the only merge that matters."""

    def moves(state):
        room, has_key = state
        if room == key_at:
            yield room, True
        if room < length and (has_key or room != door_at):
            yield room + 1, has_key

    return bf.Problem((0, False), moves, lambda s: s[0] == length, key=room_of)


def guided(problem):
    return dataclasses.replace(problem, heuristic=lambda _: 0)


def priced(problem):
    return dataclasses.replace(problem, cost=lambda before, after: 2)


CALLS = {
    "solve": bf.solve,
    "cheapest": lambda p, **o: bf.solve(priced(p), **o),
    "A*": lambda p, **o: bf.solve(guided(p), **o),
    "depth": lambda p, **o: bf.solve(p, "depth", **o),
    "beam": lambda p, **o: bf.solve(guided(p), "beam", width=3, **o),
    "solutions": lambda p, **o: list(bf.solutions(p, **o)),
    "count": bf.count_solutions,
    "count the shortest": lambda p, **o: bf.count_solutions(p, shortest=True, **o),
    "explore": bf.explore,
    "layers": lambda p, **o: list(bf.layers(p, **o)),
    "distances": bf.distances,
    "maximize": lambda p, **o: bf.maximize(p, room_of, **o),
    "check": lambda p, **o: bf.check(p, lambda s: s[0] >= 0, **o),
}


@both_engines
@pytest.mark.parametrize("call", CALLS)
def test_one_late_merge_is_followed_for_a_long_way(engine, call):
    with pytest.raises(
        bf.InvalidInput, match=r"\(5000, False\) and \(5000, True\).*\(6000, True\)"
    ):
        CALLS[call](LATE_KEY, engine=engine)


LATE_KEY = corridor(6010, 5000, 6000)


@both_engines
def test_deepening_looks_for_merges_too(engine):
    with pytest.raises(bf.InvalidInput, match=r"\(5, False\) and \(5, True\)"):
        bf.solve(corridor(20, 5, 15), "deepening", engine=engine)


def lattice_with_steps(wrong_from):
    """The key leaves out the last step, which matters only far from the start."""

    def moves(state):
        row, col, last = state
        if row < SIDE - 1 and not (last == 1 and row + col >= wrong_from):
            yield row + 1, col, 0
        if col < SIDE - 1:
            yield row, col + 1, 1

    return bf.Problem((0, 0, 0), moves, key=lambda s: s[:2])


def test_merges_are_sampled_to_the_end_and_alike_in_every_engine():
    problem, messages = lattice_with_steps(2 * SIDE - 120), set()
    for engine in ("python", "compiled", "auto"):
        with pytest.raises(bf.InvalidInput, match="do not behave alike") as refusal:
            bf.explore(problem, engine=engine)
        messages.add(str(refusal.value))
    assert len(messages) == 1


def test_threads_follow_the_same_pairs():
    def moves(state):
        number, last = state
        onward = [(3 * number + step, step) for step in (1, 2, 3, 4) if number < 33_000]
        return onward + [(0, 0)] * (last == 4 and number > 90_000)

    problem, messages = bf.Problem((0, 0), moves, key=room_of), set()
    for options in ({"engine": "python"}, *({"engine": "compiled", "threads": n} for n in (1, 3))):
        with pytest.raises(bf.InvalidInput) as refusal:
            bf.explore(problem, **options)
        messages.add(str(refusal.value))
    assert len(messages) == 1


@pytest.mark.parametrize("promise", ["key", "reversible"])
def test_the_sample_costs_under_a_tenth_and_is_the_same_every_time(promise):
    def run():
        calls = Counter()

        def moves(cell):
            calls["moves"] += 1
            row, col = cell[:2]
            ahead = [(row + 1, col, 0), (row, col + 1, 1), (row - 1, col, 0), (row, col - 1, 1)]
            return [c[:size] for c in ahead if 0 <= c[0] < SIDE and 0 <= c[1] < SIDE]

        size = 3 if promise == "key" else 2
        options = {"key": lambda s: s[:2]} if promise == "key" else {"reversible": True}
        found = bf.explore(bf.Problem((0, 0, 0)[:size], moves, **options), engine="python")
        assert found.state_count == SIDE**2
        return calls["moves"]

    calls = run()
    assert 1.02 * SIDE**2 < calls < 1.1 * SIDE**2
    assert run() == calls


@both_engines
def test_costs_and_scores_part_a_pair_only_where_they_are_used(engine):
    problem = bf.Problem((0, 0), race, (3, 3), key=in_order, cost=lambda a, b: 1 + b[0] - a[0])
    with pytest.raises(bf.InvalidInput, match="costs"):
        bf.solve(problem, engine=engine)
    assert bf.explore(problem, engine=engine).state_count == 10
    with pytest.raises(bf.InvalidInput, match="scores"):
        bf.maximize(bf.Problem((0, 0), race, key=in_order), lambda s: s[1] - s[0], engine=engine)


@both_engines
def test_an_assert_that_only_a_merged_state_fails_is_not_passed_over(engine):
    def moves(state):
        assert state != (0, 2)
        return race(state)

    with pytest.raises(bf.InvalidInput, match=r"moves of \(0, 2\) raise AssertionError"):
        bf.check(bf.Problem((0, 0), moves, key=in_order), engine=engine)


class Node:
    def __init__(self, place, parent=None):
        self.place, self.parent = place, parent


@pytest.mark.parametrize(
    ("start", "moved", "place"),
    [
        ((0, ()), lambda s, to: (to, (*s[1], to)), room_of),
        ((0, 3), lambda s, to: (to, s[1] ** 2), room_of),
        (Node(0), lambda s, to: Node(to, s), lambda s: s.place),
        (np.array([0, 0]), lambda s, to: np.array([to, s[1] + 1]), lambda s: int(s[0])),
        ({"at": 0, "log": []}, lambda s, to: {"at": to, "log": [*s["log"], to]}, lambda s: s["at"]),
    ],
    ids=["a path", "a number that explodes", "a link", "an array", "a dict"],
)
def test_a_key_may_leave_out_what_does_not_matter(start, moved, place):
    problem = bf.Problem(start, lambda s: [moved(s, (place(s) + 1) % 5)], key=place)
    assert bf.explore(problem).state_count == 5


def test_objects_are_compared_by_what_they_hold():
    assert not are_unlike(Node([1, Node(np.ones(3))]), Node([1, Node(np.ones(3))]))
    assert are_unlike(Node([1, Node(np.ones(3))]), Node([1, Node(np.zeros(3))]))


@both_engines
def test_starts_that_share_a_key_are_followed_too(engine):
    problem = dataclasses.replace(corridor(9, -1, 5), start=bf.any_of([(0, False), (0, True)]))
    for call in ("solve", "check", "layers"):
        with pytest.raises(bf.InvalidInput, match=r"\(0, False\) and \(0, True\)"):
            CALLS[call](problem, engine=engine)


def test_a_long_chain_of_parents_may_be_left_out():
    def moves(state):
        return [(state, n) for n in (state[1] - 1, state[1] + 1) if 0 <= n < 3000]

    assert bf.explore(bf.Problem((None, 0), moves, key=lambda s: s[1])).state_count == 3000


def test_objects_that_are_equal_but_hold_more_are_followed_and_shown():
    class Walker:
        def __init__(self, room, has_key):
            self.room, self.has_key = room, has_key

        def __eq__(self, other):
            return self.room == other.room

    rules = corridor(9, 2, 5).moves
    problem = bf.Problem(
        Walker(0, False),
        lambda w: [Walker(*after) for after in rules((w.room, w.has_key))],
        key=lambda w: w.room,
    )
    with pytest.raises(bf.InvalidInput, match=r"Walker\(room=2, has_key=True\)"):
        bf.explore(problem)


@both_engines
def test_a_parting_beyond_the_question_is_none(engine):
    problem = corridor(90, 2, 50)
    assert bf.explore(problem, max_moves=10, engine=engine).state_count == 11
    near = dataclasses.replace(problem, goal=(9, False))
    assert bf.solve(near, engine=engine).length == bf.solve(priced(near), engine=engine).length == 9


def test_a_diagram_keeps_the_goal_and_refuses_an_untrue_key():
    assert (
        "(0, 1)" in bf.Diagram(bf.Problem((0, 0), race, lambda s: s == (0, 1), key=in_order)).dot()
    )
    with pytest.raises(bf.InvalidInput, match="do not behave alike"):
        bf.Diagram(corridor(9, 2, 5))


def test_on_small_graphs_a_one_way_move_never_gives_a_wrong_answer():
    dice = random.Random(4)
    for _ in range(300):
        ways = {node: [] for node in range(12)}
        for number in range(15):
            here, there = dice.sample(range(12), 2)
            ways[here].append(there)
            ways[there] += [here] * (number > 0)
        true = bf.Problem(0, ways.get, 11)
        with contextlib.suppress(bf.InvalidInput):
            found = bf.solutions(dataclasses.replace(true, reversible=True), shortest=True)
            assert list(found) == list(bf.solutions(true, shortest=True))


@cache
def hidden_worlds():
    """Small graphs side by side. A state is a graph, a node and a bit, which the key leaves out."""
    dice, table, marked = random.Random(18), {}, set()
    for graph in range(120):
        mistake = dice.choice([0, 0.1, 0.2])
        for node in range(8):
            nodes, is_marked = dice.sample(range(8), dice.randint(0, 3)), dice.random() < 0.12
            for bit in (0, 1):
                chosen = [dice.randrange(8) if dice.random() < mistake else to for to in nodes]
                table[graph, node, bit] = [(graph, to, dice.randint(0, 1)) for to in chosen]
                if is_marked != (dice.random() < mistake):
                    marked.add((graph, node, bit))
    return (lambda s: table[s]), (lambda s: s in marked), (lambda s: s not in marked)


def without_the_bit(state):
    return state[:2]


@both_engines
def test_on_small_random_models_every_answer_is_that_of_the_unmerged_search(engine):
    moves, is_marked, is_unmarked = hidden_worlds()
    outcomes = Counter()
    for graph in range(120):
        whole = bf.Problem((graph, 0, 0), moves, is_marked)
        merged, best = (
            dataclasses.replace(whole, key=without_the_bit),
            bf.solve(whole, engine="python"),
        )
        try:
            found, verdict = (
                bf.solve(merged, engine=engine),
                bf.check(merged, is_unmarked, engine=engine),
            )
        except bf.InvalidInput:
            outcomes["refused"] += 1
            continue
        outcomes["solved" if best else "unsolvable"] += 1
        assert (found and found.length) == (best and best.length)
        assert (verdict.trace and verdict.trace.length) == (best and best.length)
    assert min(outcomes[each] for each in ("refused", "solved", "unsolvable")) >= 10


def slope(one_way_from, goal=None):
    def moves(cell):
        row, col = cell
        ahead = [(row + 1, col), (row, col + 1), (row, col - 1)]
        if row + col < one_way_from:
            ahead.append((row - 1, col))
        return [c for c in ahead if 0 <= c[0] < SIDE and 0 <= c[1] < SIDE]

    return bf.Problem((0, 0), moves, goal, reversible=True)


@pytest.mark.parametrize("call", ["explore", "layers", "solve", "count the shortest"])
def test_reversible_is_sampled_throughout_and_alike_in_every_engine(call):
    problem, messages = slope(300, (SIDE - 1, SIDE - 1)), set()
    if call in ("solve", "count the shortest"):  # the goals' side can be undone
        rules = problem.moves
        problem = dataclasses.replace(
            problem, moves=lambda c: rules(c) + [(c[0] - 1, c[1])] * (c[0] > 0 and sum(c) > 450)
        )
    for engine in ENGINES:
        with pytest.raises(bf.InvalidInput, match="no move leads back") as refusal:
            CALLS[call](problem, engine=engine)
        messages.add(str(refusal.value))
    assert len(messages) == 1


@both_engines
def test_a_goal_that_the_rules_give_no_moves_is_still_found(engine):
    rules = slope(2 * SIDE).moves
    problem = bf.Problem(
        (0, 0), lambda c: [] if c == (90, 90) else rules(c), (90, 90), reversible=True
    )
    assert bf.solve(problem, engine=engine).length == 180


def test_a_walled_in_goal_on_an_endless_line_has_no_solution():
    def moves(n):
        return [m for m in (n - 1, n + 1) if (m in (6, 7)) == (n in (6, 7))]

    assert bf.solve(bf.Problem(0, moves, 6, reversible=True)) is None


@pytest.mark.parametrize(
    "puzzle",
    [
        lambda: bf.puzzles.klotski("AB../CD.E/FG.."),
        lambda: bf.puzzles.pancake(6),
        lambda: bf.puzzles.hanoi(5),
    ],
)
def test_built_in_puzzles_are_trusted_only_as_they_come(puzzle):
    copy = dataclasses.replace(built_in := puzzle())
    assert (built_in._is_built_in, copy._is_built_in) == (True, False)
    assert bf.explore(copy).layer_sizes == bf.explore(built_in).layer_sizes


@pytest.mark.parametrize("zeros", [(0.0, -0.0), (1, True)])
def test_on_disk_equal_states_that_the_rules_tell_apart_are_refused(zeros, tmp_path):
    def moves(state):
        step = 1 if repr(state[1]) == repr(zeros[0]) else 2
        return [(state[0] + step, zero) for zero in zeros if state[0] < 9]

    with pytest.raises(bf.InvalidInput, match="are equal, but do not behave alike"):
        bf.explore(bf.Problem((0, zeros[0]), moves), workdir=tmp_path / "told apart")
    blind = bf.Problem((0, zeros[0]), lambda s: [(s[0] + 1, zero) for zero in zeros if s[0] < 9])
    assert bf.explore(blind, workdir=tmp_path / "blind").state_count == 10
