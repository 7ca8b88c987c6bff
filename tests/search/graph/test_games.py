import sys

import pytest

import brushfire as bf
from tests.search.graph import naive
from tests.search.graph.atlas import Atlas

ENGINES = ["python", "compiled"]


@pytest.mark.parametrize("has_outcome", [True, False])
@pytest.mark.parametrize(
    ("engine", "count", "costs", "keyed"),
    [
        ("python", 600, None, False),
        ("python", 200, None, True),
        ("python", 200, "ints and infinity", False),
        ("compiled", 40, None, False),
        ("compiled", 40, None, True),
    ],
)
def test_a_random_game_is_as_the_definitions_say(engine, count, costs, keyed, has_outcome):
    atlas, seen = Atlas(count, costs, keyed, most_nodes=12, seed=6), set()
    outcome = atlas.at_nodes(atlas.outcome) if has_outcome else lambda node: None

    def arcs(node):
        return atlas.arcs("all")(node) if outcome(node) is None else []

    for starts, problem in atlas.problems():
        game = bf.solve_game(problem, atlas.outcome if has_outcome else None, engine=engine)
        values = naive.game_values(naive.depths(starts, arcs), arcs, outcome)
        assert [(atlas.node_of(state), worth) for state, worth in game.items()] == [*values.items()]
        assert (game.value, game.length) == values[starts[0]]
        assert (len(game), game.engine) == (len(values), engine)
        assert game.counts == tuple([e for e, _ in values.values()].count(e) for e in (1, -1, 0))
        best = {}
        for node, (value, length) in values.items():
            kept = (-value, length - 1) if value else (0, None)
            best[node] = [*dict.fromkeys(e for _, e, _ in arcs(node) if values[e] == kept)]
            assert list(map(atlas.node_of, game.best_moves(atlas.state(node)))) == best[node]

        line = game.line()
        atlas.assert_follows_the_rules(line, starts[:1])
        *earlier, last = nodes = list(map(atlas.node_of, line.states))
        assert all(after in best[before] for before, after in zip(earlier, nodes[1:], strict=True))
        assert len(set(earlier)) == len(earlier)
        assert last in earlier or not arcs(last)
        assert game.length in (None, line.length)
        seen.add((game.value, last in earlier))
    assert seen >= {(1, False), (-1, False), (0, True)}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_move_to_the_same_state_is_a_pass(engine):
    def game(may_pass):
        problem = bf.Problem(2, lambda n: [n - 1] * (n > 0) + [n] * (may_pass and n == 2))
        return bf.solve_game(problem, engine=engine)

    assert (game(False).value, game(False).length) == (-1, 2)
    assert (game(True)[2], game(True).line().states) == ((0, None), [2, 2])


@pytest.mark.parametrize("key", [None, abs])
@pytest.mark.parametrize("engine", ENGINES)
def test_moves_is_never_asked_of_a_finished_game(engine, key):
    def moves(n):
        return [abs(n) + 1, -abs(n) - 2]

    def note(frame, event, _):
        if event == "call" and frame.f_code is moves.__code__:
            asked.add(abs(frame.f_locals["n"]))

    asked = set()
    sys.setprofile(note)
    try:
        problem = bf.Problem(0, moves, key=key)
        game = bf.solve_game(problem, lambda n: -1 if abs(n) > 4 else None, engine=engine)
        assert (game.value, game.line().length, game.best_moves(5)) == (1, 3, [])
    finally:
        sys.setprofile(None)
    assert max(asked) == 4


@pytest.mark.parametrize(
    ("engine", "given"),
    [("python", each) for each in (2, True, False, 0.5, "won", float("nan"), [1])]
    + [("compiled", each) for each in (2, True, "won")],
)
def test_an_outcome_that_is_no_value_is_refused(engine, given):
    problem = bf.Problem(0, lambda n: [n + 1])
    with pytest.raises(bf.InvalidInput, match=r"outcome returned .* for the state 3: it must"):
        bf.solve_game(problem, lambda n: given if n == 3 else None, engine=engine)


@pytest.mark.parametrize("given", [2, True])
def test_a_key_does_not_hide_an_outcome_that_is_no_value(given):
    problem, ends = bf.Problem(0, lambda n: [1, 2, 3], key=bool), {1: 1, 2: -1, 3: given}
    with pytest.raises(bf.InvalidInput, match=r"outcome returned .* for the state 3"):
        bf.solve_game(problem, ends.get)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_key_never_merges_ends_of_different_values(engine):
    problem = bf.Problem(5, lambda n: [1, 0, -1], key=lambda n: 0)
    game = bf.solve_game(problem, lambda n: None if n == 5 else n, engine=engine)
    assert dict(game) == {5: (1, 1), 1: (1, 0), 0: (0, None), -1: (-1, 0)}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("passer", [1, -1])
def test_a_key_is_refused_if_only_some_of_its_states_may_pass(engine, passer):
    problem = bf.Problem(0, lambda n: [1, -1] if n == 0 else [n] * (n == passer), key=abs)
    with pytest.raises(bf.InvalidInput, match=f" {passer} has a move that keeps its key"):
        bf.solve_game(problem, engine=engine)


def test_a_game_says_who_wins_and_knows_only_its_own_positions():
    game = bf.solve_game(bf.Problem(6, lambda n: [n - k for k in (1, 2) if k <= n], goal=5))
    assert repr(game) == "<game of 7 positions: the second player wins in 4 moves>"
    assert str(game).endswith("wins 4, loses 3 and draws 0.")
    assert 7 not in game
    with pytest.raises(KeyError):
        game.best_moves(7)
