"""What a search on disk and one on a cluster must both do as one in memory does."""

import dataclasses
import os
import random
from itertools import count

import pytest

import brushfire as bf
from tests.search.problems import pancakes, random_graph, trapdoor


@pytest.fixture(params=["disk", pytest.param("cluster", marks=pytest.mark.native)])
def place(request, tmp_path, monkeypatch):
    """Give the keywords for a new search there."""
    monkeypatch.setattr(os, "fsync", lambda _: None)
    if request.param == "cluster":
        client = request.getfixturevalue("client")
        return lambda: {"client": client}
    numbers = count()
    return lambda: {"workdir": tmp_path / str(next(numbers))}


def test_labels_and_several_starts_and_goals(place):
    def moves(n):
        return {"double": 2 * n % 101, "drop": max(n - 7, 0)}

    starts, goals = bf.any_of([3, 5, 3, 6]), bf.any_of([66, 17])
    problem = bf.Problem(starts, moves, goals, yields="label, state")
    found = bf.solve(problem, **place())
    assert found.length == bf.solve(problem).length
    assert found.states[0] in (3, 5, 6)
    assert [
        moves(n)[label] for n, label in zip(found.states, found.labels, strict=False)
    ] == found.states[1:]
    assert bf.explore(problem, **place()) == bf.explore(problem)


def test_exploring_ignores_yielded_costs(place):
    problem = bf.Problem(0, lambda n: [(2.5, (n + 3) % 10)], yields="cost, state")
    assert bf.explore(problem, **place()).layer_sizes == [1] * 10


def test_max_moves_ends_an_endless_search(place):
    problem = bf.Problem(1, lambda n: [n + 1, 2 * n, n // 5], 23)
    assert bf.explore(problem, max_moves=6, **place()) == bf.explore(problem, max_moves=6)
    best = bf.solve(problem).length
    assert bf.solve(problem, max_moves=best - 1, **place()) is None
    assert bf.solve(problem, max_moves=best, **place()).length == best


@pytest.mark.parametrize("problem", [pancakes(5, reversible=True), trapdoor((2, 2), (0, 1), 5)])
def test_a_folder_answers_for_any_max_moves(problem, tmp_path):
    for most in (0, 3, 6, None, 2, 0):
        found = bf.explore(problem, max_moves=most, workdir=tmp_path / "all")
        assert found == bf.explore(problem, max_moves=most)
    problem = dataclasses.replace(problem, goal=bf.explore(problem).farthest[0])
    best = bf.solve(problem).length
    for most in (best - 1, best, best - 1):
        found = bf.solve(problem, max_moves=most, workdir=tmp_path / "one")
        assert (found and found.length) == (best if most == best else None)


def test_random_graphs_from_several_starts_to_some_depth(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    dice = random.Random(8)
    for trial in range(20):
        problem = random_graph(dice)
        problem = dataclasses.replace(problem, start=bf.any_of([*problem.moves(0), 0]))
        options = {"max_moves": dice.randrange(6), "engine": "python"}
        found = bf.explore(problem, workdir=tmp_path / str(trial), **options)
        assert found == bf.explore(problem, **options)
