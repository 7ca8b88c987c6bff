"""What a search on disk and one on a cluster must both do as one in memory does."""

import dataclasses
import inspect
import os
import random
import runpy
from itertools import count

import pytest

import brushfire as bf
from brushfire.search.engines.expander import Expander
from brushfire.search.engines.partitioned import preparation
from tests.search.engines.stored_rules import FORMAT_2, HIDDEN_GOAL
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


@pytest.mark.parametrize("engine", ["compiled", "python"])
def test_bools_stay_bools(place, engine):
    def moves(state):
        lamp, presses = state
        match lamp:
            case True:
                yield False, presses + 1
            case False:
                yield True, presses

    problem = bf.Problem((False, 0), moves, (True, 2))
    assert repr(bf.solve(problem, engine=engine, **place()).states) == repr(
        bf.solve(problem).states
    )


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


@dataclasses.dataclass(frozen=True)
class Parcel:
    label: str


def post(state):
    """New kinds of value keep turning up, deeper than anything looks ahead."""
    day, word, held = state
    if day < 12:
        yield day + 1, word, held
    if day == 4 and len(word) < 2:
        yield day, word + "é", held
    if day == 8:
        yield day, word, frozenset({None, (day, word)})
    if day == 10:
        yield 2**70, word, Parcel(word)


class Tray:
    def __init__(self, *cups):
        self.cups = list(cups)


def fill(tray):
    for at in range(2):
        yield Tray(*(min(cup + (n == at), 2) for n, cup in enumerate(tray.cups)))


RICH = {
    "records": FORMAT_2["walk"][1],
    "late kinds": bf.Problem((0, "", frozenset()), post),
    "objects": bf.Problem(Tray(0, 0), fill, key=lambda tray: tuple(tray.cups)),
}


@pytest.fixture
def short_sighted(monkeypatch):
    """Make a search meet each widening for itself."""
    monkeypatch.setattr(preparation, "_STATES_AHEAD", 0)


def agrees_with_memory(problem, **options):
    key = problem.key or (lambda state: state)
    expected, found = bf.explore(problem, engine="python"), bf.explore(problem, **options)
    assert found.layer_sizes == expected.layer_sizes
    assert set(map(key, found.farthest)) == set(map(key, expected.farthest))
    assert {type(state) for state in found.farthest} == {type(problem.start)}
    return found


@pytest.mark.parametrize(("name", "engine"), [("records", "compiled"), ("objects", "python")])
def test_rich_states_come_back_as_the_users_own(place, name, engine):
    found = agrees_with_memory(RICH[name], engine=engine, **place())
    to_the_end = dataclasses.replace(RICH[name], goal=found.farthest[0])
    assert bf.solve(to_the_end, engine=engine, **place()).length == found.depth


@pytest.mark.parametrize(("name", "engine"), [("records", "python"), ("late kinds", "compiled")])
def test_rich_states_widen_as_they_turn_up(name, engine, tmp_path, short_sighted):
    agrees_with_memory(RICH[name], engine=engine, workdir=tmp_path)


def test_a_search_resumes_after_each_widening_with_a_class_of_no_module(tmp_path, short_sighted):
    path = tmp_path / "rules.py"
    path.write_text(f"import dataclasses\n{inspect.getsource(Parcel)}{inspect.getsource(post)}")
    for most in range(14):
        problem = bf.Problem((0, "", frozenset()), runpy.run_path(str(path))["post"])
        found = bf.explore(problem, max_moves=most, workdir=tmp_path / "search", engine="python")
        expected = bf.explore(problem, max_moves=most, engine="python")
        assert found.layer_sizes == expected.layer_sizes
        assert set(found.farthest) == set(expected.farthest)


class Room:
    pass


def test_objects_that_equal_only_themselves_come_back(place):
    hall, yard, shed = Room(), Room(), Room()
    doors = {hall: [yard], yard: [hall, shed], shed: []}
    assert bf.explore(bf.Problem(hall, lambda room: doors[room]), **place()).farthest == [shed]


@pytest.mark.parametrize("key", [id, lambda room: room.number])
def test_a_key_does_not_make_copies_of_objects_that_the_rules_tell_apart(place, key):
    rooms = [Room() for _ in range(5)]
    for number, room in enumerate(rooms):
        room.number = number
    doors = {room: [room, rooms[room.number - 1]] for room in rooms}
    problem = bf.Problem(rooms[0], lambda room: doors[room], key=key)
    assert bf.explore(problem, engine="python", **place()).farthest == [rooms[1]]


def test_only_the_objects_that_the_rules_tell_apart_are_not_copied(tmp_path):
    rooms = [Room() for _ in range(5)]
    doors = dict(zip(rooms, rooms[1:] + rooms[:1], strict=True))
    problem = bf.Problem(
        Tray(rooms[0]), lambda tray: [Tray(doors[tray.cups[0]])], key=lambda tray: tray.cups[0]
    )
    for most in (2, 9):
        found = bf.explore(problem, engine="python", workdir=tmp_path, max_moves=most)
    assert [tray.cups for tray in found.farthest] == [[rooms[4]]]


@pytest.mark.native
def test_arithmetic_that_overflows_late_is_compiled_again_not_left_to_python(tmp_path, monkeypatch):
    calls, in_python = [], Expander.in_python
    monkeypatch.setattr(Expander, "in_python", lambda *given: calls.append(1) or in_python(*given))

    def moves(n):
        return [(2 * n) % 9001, (n + 1) % 9001, (n**5 if n % 1000 > 990 else n) % 9001]

    found = bf.explore(bf.Problem(0, moves), workdir=tmp_path, engine="compiled")
    assert (found.state_count, len(calls) < 9) == (9001, True)


def door(state):
    room, has_key = state
    return [(room + 1, has_key)] * (room < 3 or (has_key and room < 5)) + [(2, True)] * (room == 1)


@pytest.mark.parametrize("engine", ["compiled", "python"])
class TestPromises:
    def test_a_goal_is_tested_before_its_state_is_merged(self, place, engine):
        assert bf.solve(HIDDEN_GOAL, engine=engine, **place()).states == [(0, 0), (0, 1)]

    def test_goal_states_match_by_key(self, place, engine):
        problem = dataclasses.replace(HIDDEN_GOAL, goal=(0, 2))
        assert sorted(bf.solve(problem, engine=engine, **place()).states[-1]) == [0, 2]

    def test_merged_states_that_part_are_named_at_every_run(self, place, engine):
        problem, keywords = bf.Problem((0, False), door, key=lambda s: s[0]), place()
        for _ in range(2):
            with pytest.raises(bf.InvalidInput, match=r"states \(2, False\) and \(2, True\)"):
                bf.explore(problem, engine=engine, **keywords)

    @pytest.mark.parametrize("room", [0, 2])
    def test_so_is_a_state_that_is_merged_with_one_of_an_old_layer(self, place, engine, room):
        def moves(state):
            here, lap = state
            return (
                [(room, 1)] if here == 7 else [] if here == 99 else [(99 if lap else here + 1, 0)]
            )

        with pytest.raises(bf.InvalidInput, match=rf"states \({room}, 0\) and \({room}, 1\)"):
            bf.explore(bf.Problem((0, 0), moves, key=lambda s: s[0]), engine=engine, **place())

    def test_pairs_are_sampled_long_after_the_first(self, place, engine):
        def moves(state):
            n, mark = state
            if n >= 1 << 13:
                return [(0, 0)] * (mark * (n % 4 == 0))
            return [(2 * n + bit, other) for bit in (0, 1) for other in (0, 1)] if n else []

        with pytest.raises(bf.InvalidInput, match=r"key merges the states \(\d{4,5}, 0\)"):
            bf.explore(bf.Problem((1, 0), moves, key=lambda s: s[0]), engine=engine, **place())

    def test_reversals_are_sampled_long_after_the_first(self, place, engine):
        def moves(n):
            up = [n // 4] * (n > 3 and (n < 4**6 or n % 3 != 0))
            return up + [4 * n + step for step in range(4) if n < 4**6]

        with pytest.raises(bf.InvalidInput, match=r"no move leads back from \d{4} to \d{4}"):
            bf.explore(bf.Problem(1, moves, reversible=True), engine=engine, **place())
