"""After any change to what rules read, the next search gives Python's answer."""

import sys
import types
from dataclasses import dataclass
from itertools import islice

import pytest

import brushfire as bf
from brushfire.compiler import pipeline
from tests.search.compiler.changes import CHANGES, plant

_THEN_IN_PYTHON = {
    *("an added __getattr__", "a __getattr__ added to a named tuple", "an added __getattribute__"),
    *("a property of a metaclass", "a cache filled meanwhile", "a list that a cache keeps"),
}


def loaded(name):
    """A state's second part shows the case's value in the state before."""
    planted, change = plant(name)
    return bf.Problem((0, 0), lambda s: [(s[0] + 1, planted(s[0]))] if s[0] < 12 else []), change


def layers_of(problem, engine):
    return list(bf.layers(problem, engine=engine))


@pytest.mark.parametrize("name", CHANGES)
def test_a_second_search_follows_a_change(name):
    problem, change = loaded(name)
    before = layers_of(problem, "compiled")
    assert before == layers_of(problem, "python")
    change()
    sharing = bf.Problem((0, 0), problem.moves)
    expected = layers_of(problem, "python")
    assert expected != before
    if name in _THEN_IN_PYTHON:
        assert not bf.explain(sharing).compiles
    else:
        assert list(bf.distances(sharing, engine="compiled")) == [state for (state,) in expected]


@pytest.mark.parametrize("name", list(CHANGES)[::3])
def test_the_next_layer_follows_a_change(name):
    def taken(engine):
        problem, change = loaded(name)
        found = bf.layers(problem, engine=engine)
        first = list(islice(found, 4))
        change()
        return first + list(found)

    assert taken("compiled") == taken("python")


def test_code_that_is_widened_during_a_change_does_not_outlast_it():
    steps, jump = [1], 1

    def moves(n):
        return [n + steps[0] * jump] if n < 20 else []

    problem = bf.Problem(0, moves)
    found = bf.layers(problem, engine="compiled")
    next(found), next(found)
    jump = 2**70
    assert list(found) == [[2**70 + 1]]
    jump = 1
    assert bf.explore(problem, engine="compiled").state_count == 21


def test_a_goal_and_a_callable_object_are_watched_too():
    class Counting:
        def __call__(self, n):
            return [n + 1] if n < 20 else []

    class Skipping:
        def __call__(self, n):
            return [n + 2] if n < 20 else []

    near, far, moves = set(), set(), Counting()
    problem = bf.Problem(0, moves, lambda n: n in near or n in far)
    assert bf.solve(problem, engine="compiled") is None
    far.add(12)
    assert bf.solve(problem, engine="compiled").length == 12
    moves.__class__ = Skipping
    assert bf.solve(problem, engine="compiled").length == 6


def test_the_class_of_states_is_watched():
    @dataclass(frozen=True)
    class Spot:
        x: int
        y: int

    problem = bf.Problem(Spot(0, 0), lambda s: [Spot((s.x + 1) % 3, (s.y + 1) % 4)])
    assert bf.explore(problem, engine="compiled").state_count == 12
    Spot.__eq__, Spot.__hash__ = lambda a, b: a.x == b.x, lambda a: a.x
    assert bf.explore(problem, engine="compiled").state_count == 3


def test_a_module_that_the_rules_import_is_watched(monkeypatch):
    def moves(n):
        import settings_of_the_rules

        return [(n + settings_of_the_rules.STEP) % 12]

    for step in (1, 4):
        monkeypatch.setitem(sys.modules, "settings_of_the_rules", module := types.ModuleType("m"))
        module.STEP = step
        assert bf.explore(bf.Problem(0, moves), engine="compiled").state_count == 12 // step


def test_a_change_to_what_the_rules_do_not_read_costs_nothing(monkeypatch):
    @dataclass
    class Game:
        step: int
        played: list
        count = 0

        def moves(self, n):
            return [(n + self.step) % 12]

    game = Game(1, [])
    bf.explore(bf.Problem(0, game.moves), engine="compiled")
    game.played.append(1)
    game.best, Game.count = 5, 1
    monkeypatch.setattr(pipeline, "infer", None)
    assert bf.explore(bf.Problem(0, game.moves), engine="compiled").state_count == 12


def test_tuples_that_share_their_parts_are_opened_once():
    nest = ()
    for _ in range(200):
        nest = (nest, nest)
    problem = bf.Problem(0, lambda n: [(n + 1) % 5] if nest is not None else [])
    assert bf.explore(problem, engine="compiled").state_count == 5
