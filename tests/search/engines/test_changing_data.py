"""Rules whose data is not twice the same: it fills as they run, or its objects are made anew."""

import os
import runpy

import pytest

import brushfire as bf
from brushfire.search.engines.disk import Disk

pytestmark = pytest.mark.filterwarnings("error", "ignore:overflow encountered:RuntimeWarning")

FILLING = {
    "defaultdict": """
TABLE = collections.defaultdict(list, {n: [n + 1, n + STEP] for n in range(40) if n % 7 != 3})
def moves(n): return TABLE[n]""",
    "defaultdict of a function": """
TABLE = collections.defaultdict(lambda: 1, {2: STEP})
def moves(n): return [(n + TABLE[n]) % 41, (n + 9) % 41]""",
    "nested defaultdicts": """
TABLE = collections.defaultdict(lambda: collections.defaultdict(int))
TABLE[2][0] = STEP
def moves(n): return [(n + 1 + TABLE[n][0]) % 41, (n + 9) % 41]""",
    "cached_property": """
class Node:
    def __init__(self, n): self.n = n
    @functools.cached_property
    def after(self): return [(self.n + 1) % 41, (self.n + STEP) % 41]
NODES = [Node(n) for n in range(41)]
def moves(n): return NODES[n].after""",
    "cache": """
@functools.cache
def moves(n): return [(n + 1) % 41, (n + STEP) % 41]""",
    "global memo": """
MEMO = {}
def moves(n):
    if (n, 0) not in MEMO:
        MEMO[n, 0] = [(n + 1) % 41, (n + STEP) % 41]
    return MEMO[n, 0]""",
    "memo with a generator in its key": """
MEMO = {}
def moves(n):
    MEMO[tuple(n + k for k in (0, 1))] = after = [(n + 1) % 41, (n + STEP) % 41]
    return after""",
    "default memo": """
def moves(n, memo={}): return memo.setdefault(n, [(n + 1) % 41, (n + STEP) % 41])""",
    "attribute memo": """
class Rules:
    def __init__(self): self.memo, self.steps = [None] * 41, None
    def moves(self, n):
        self.steps = self.steps or (1, STEP)
        self.memo[n] = self.memo[n] or [(n + step) % 41 for step in self.steps]
        return self.memo[n]
moves = Rules().moves""",
    "missing": """
class Memo(dict):
    def __missing__(self, n): return self.setdefault(n, [(n + 1) % 41, (n + STEP) % 41])
MEMO = Memo()
def moves(n): return MEMO[n]""",
}


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


@pytest.fixture
def load(tmp_path):
    """Run a script afresh, as a new process would."""

    def problem_in(text):
        path = tmp_path / f"rules{len(list(tmp_path.iterdir()))}.py"
        path.write_text(f"import collections, functools\nstart = 0\n{text}")
        names = runpy.run_path(str(path))
        return bf.Problem(names["start"], names["moves"])

    return problem_in


@pytest.fixture
def search(tmp_path):
    return lambda problem, **options: bf.explore(
        problem, workdir=tmp_path / "search", **{"engine": "python", **options}
    )


@pytest.fixture
def layers_made(monkeypatch):
    made, make = [], Disk.make
    monkeypatch.setattr(Disk, "make", lambda disk, work: made.append(work) or make(disk, work))
    return made


@pytest.mark.parametrize("name", FILLING)
class TestRulesThatFillATable:
    @pytest.fixture(autouse=True)
    def stopped(self, name, load, search):
        self.rules = lambda step=5: load(f"STEP = {step}{FILLING[name]}")
        self.first, self.expected = self.rules(), bf.explore(self.rules(), engine="python")
        search(self.first, max_moves=4)

    def test_they_resume_as_they_were_left_or_made_anew_with_no_comparison(
        self, search, layers_made
    ):
        for problem in (self.first, self.rules()):
            assert search(problem, max_moves=4).layer_sizes == self.expected.layer_sizes[:5]
        assert not layers_made
        assert search(self.first) == self.expected

    def test_they_resume_when_other_work_has_filled_the_table(self, search):
        problem = self.rules()
        problem.moves(3)
        bf.explore(problem, engine="python", max_moves=2)
        assert search(problem) == self.expected

    def test_a_real_change_is_refused(self, search):
        with pytest.raises(bf.InvalidInput, match="a value that they read, were different"):
            search(self.rules(step=6))


def test_a_change_to_a_defaultdict_is_refused_though_no_layer_shows_it(load, search):
    problem = load(f"STEP = 5{FILLING['defaultdict']}")
    search(problem, max_moves=2)
    problem.moves.__globals__["TABLE"][38].append(0)
    with pytest.raises(bf.InvalidInput, match="a value that they read, were different"):
        search(problem)


def test_a_change_to_a_memo_is_refused(load, search):
    problem = load(f"STEP = 5{FILLING['global memo']}")
    search(problem, max_moves=4)
    problem.moves.__globals__["MEMO"][1, 0] = [30]
    with pytest.raises(bf.InvalidInput, match="no longer give its layers"):
        search(problem)


ROOMS = """
class Room: pass
ROOMS = [Room() for _ in range(9)]
DOORS = {room: ROOMS[n + 1 : n + 3] for n, room in enumerate(ROOMS)}
"""
HOLDING_OBJECTS = {
    "rooms": f"{ROOMS}start = ROOMS[0]\ndef moves(room): return DOORS[room]",
    "sets of rooms": f"""{ROOMS}start = ROOMS[0], frozenset()
def moves(state): return [(room, state[1] | {{state[0]}}) for room in DOORS[state[0]]]""",
    "closures": """
def door(n): return lambda: DOORS[n + 1 : n + 3]
DOORS = list(map(door, range(9)))
start = DOORS[0]
def moves(door): return door()""",
}


@pytest.mark.parametrize(
    ("name", "engine"), [*((name, "python") for name in HOLDING_OBJECTS), ("rooms", "compiled")]
)
def test_states_that_hold_objects_resume_with_new_ones(name, engine, load, search, layers_made):
    search(load(HOLDING_OBJECTS[name]), max_moves=3, engine=engine)
    layers_made.clear()
    problem = load(HOLDING_OBJECTS[name])
    found = search(problem, max_moves=3, engine=engine)
    assert set(found.farthest) == set(bf.explore(problem, max_moves=3).farthest)
    assert not layers_made or name == "sets of rooms"
    assert search(problem, engine=engine).layer_sizes == bf.explore(problem).layer_sizes


def test_one_object_is_not_taken_for_another_like_it(load, search):
    search(load(HOLDING_OBJECTS["rooms"]), max_moves=2)
    problem = load(HOLDING_OBJECTS["rooms"].replace("ROOMS[0]", "ROOMS[4]"))
    assert search(problem).layer_sizes == [1, 2, 2]


def test_objects_that_the_rules_make_are_searched_afresh_each_time(load, search):
    text = """
class Room:
    def __init__(self, n): self.n = n
room = functools.cache(Room)
start = room(0)
def moves(here): return [room((here.n + 1) % 5)]"""
    for _ in range(2):
        with pytest.warns(UserWarning, match="cannot be resumed.*its name or its number"):
            assert search(load(text)).state_count == 5
