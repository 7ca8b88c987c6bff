import dataclasses
import random

import pytest

import brushfire as bf
from brushfire.puzzles import tile_patterns


def rests(puzzle, **options):
    return bf.distances(bf.Problem(puzzle.goal, puzzle.moves), **options)


@pytest.mark.parametrize(
    ("puzzle", "most"),
    [
        (bf.puzzles.sliding("2x3", goal="503/412"), None),
        (bf.puzzles.pancake(6), None),
        (bf.puzzles.pancake([2, 0, 1, 4, 3]), None),
        (bf.puzzles.pocket_cube(), 3),
    ],
)
def test_a_heuristic_never_overestimates(puzzle, most):
    exact = rests(puzzle, max_moves=most)
    assert all(puzzle.heuristic(state) <= rest for state, rest in exact.items())
    assert 2 * sum(map(puzzle.heuristic, exact)) > sum(exact.values()) * 0.8


@pytest.mark.parametrize(
    "goal", ["123/456/780", "120/345/678", "102/345/678", "123/405/678", "1234/5067"]
)
def test_pattern_databases_lie_between_manhattan_distance_and_the_truth(goal, monkeypatch):
    monkeypatch.setattr(tile_patterns, "_INDEX_BITS", 12)
    monkeypatch.setattr(tile_patterns, "_built", {})
    puzzle, rows = bf.puzzles.sliding(goal, goal), goal.split("/")
    patterns = tile_patterns.Patterns(puzzle.goal, len(rows), len(rows[0]))
    estimate, exact = patterns.heuristic(engine="python"), rests(puzzle, max_moves=16)
    assert all(puzzle.heuristic(state) <= estimate(state) <= rest for state, rest in exact.items())
    assert any(puzzle.heuristic(state) < estimate(state) for state in exact)


@pytest.mark.native
def test_tables_are_built_only_for_a_hard_board_and_change_no_solution(monkeypatch):
    monkeypatch.setattr(tile_patterns, "_built", {})
    near = bf.puzzles.sliding("1,2,3,4,5/0,6,7,8,9")
    expected = bf.solve(near)
    assert (expected.length, tile_patterns._built) == (4, {})
    far = bf.puzzles.sliding("0,5,3,2,1/9,4,8,7,6")  # one of the two hardest: OEIS A090036
    found = bf.solve(far)
    assert (found.length, len(tile_patterns._built)) == (55, 1)
    assert (expected.method, found.method) == ("IDA*", "IDA* with pattern databases")
    assert bf.solve(near) == expected


def test_a_copy_with_another_goal_loses_the_heuristic():
    puzzle = bf.puzzles.sliding("413/726/580")
    assert dataclasses.replace(puzzle, start=puzzle.goal).heuristic is puzzle.heuristic
    back = dataclasses.replace(puzzle, start=puzzle.goal, goal=puzzle.start)
    assert (back.heuristic, bf.solve(back).length) == (None, 8)


def test_a_tall_stack_of_pancakes_is_sorted():
    stack = random.Random(1).sample(range(1, 21), 20)
    puzzle = bf.puzzles.pancake(stack)
    found = bf.solve(puzzle)
    assert (found.optimal, found.length) == (True, bf.solve(puzzle, "deepening").length)
