import os
import re
import shutil
import subprocess

import numpy as np
import pytest

import brushfire as bf
from benchmarks import models
from benchmarks.models import commit, games, locks

pytestmark = pytest.mark.native

FAIRNESS = ["no_fairness", "fair", "strongly_fair"]


def process_of(label):
    return label[0]


def two_phase(workers):
    return bf.Problem(commit.start(workers), commit.moves, yields="label, state")


@pytest.mark.parametrize(("workers", "engine"), [(3, "python"), (5, "compiled")])
def test_two_phase_commit_has_its_known_graph(workers, engine):
    graph = bf.graph(two_phase(workers), engine=engine)
    assert len(graph) == len(set(graph.components)) == models.COMMIT_STATES[workers]
    assert graph.move_count == models.COMMIT_MOVES[workers]
    assert (np.diff(graph.to_scipy().indptr) == 0).sum() == models.COMMIT_ENDS[workers]


@pytest.mark.parametrize(("workers", "engine"), [(3, "python"), (6, "compiled"), (7, "compiled")])
def test_two_phase_commit_is_consistent_and_settles(workers, engine):
    verdict = bf.check(
        two_phase(workers),
        commit.consistent,
        eventually=commit.settled,
        fair=process_of,
        engine=engine,
    )
    assert (verdict.holds, verdict.complete) == (True, True)
    assert verdict.state_count == models.COMMIT_STATES[workers]


def verdict_on(lock, fairness, engine="python"):
    problem = bf.Problem(
        getattr(locks, f"{lock}_start"), getattr(locks, lock), yields="label, state"
    )
    assumed = {} if fairness == "no_fairness" else {fairness: process_of}
    everywhere = (lambda state: True, locks.first_is_inside)
    return bf.check(problem, leads_to=everywhere, engine=engine, **assumed)


@pytest.mark.parametrize("engine", ["python", "compiled"])
@pytest.mark.parametrize("lock", models.LOCKS)
def test_fairness_decides_whether_a_thread_gets_the_lock(lock, engine):
    for fairness in FAIRNESS:
        verdict, known = verdict_on(lock, fairness, engine), models.LOCKS[lock]
        assert (verdict.holds, verdict.state_count) == (known[fairness], known["state_count"])


@pytest.mark.parametrize(
    ("rules", "known", "engine"),
    [
        (("." * 9, games.noughts, games.noughts_outcome), models.NOUGHTS, "python"),
        (("." * 9, games.noughts, games.noughts_outcome), models.NOUGHTS, "compiled"),
        (games.connect_four(4, 4), models.CONNECT_FOUR[4, 4], "compiled"),
        (games.connect_four(4, 5), models.CONNECT_FOUR[4, 5], "compiled"),
        (games.chase(games.YARD, 1), models.CHASE[1], "python"),
        (games.chase(games.YARD, 2), models.CHASE[2], "compiled"),
    ],
    ids=["noughts", "noughts compiled", "4x4", "4x5", "one zombie", "two zombies"],
)
def test_a_game_has_its_known_answer(rules, known, engine):
    start, moves, outcome = rules
    game = bf.solve_game(bf.Problem(start, moves), outcome, engine=engine)
    found = {"positions": len(game), "value": game.value, "length": game.length}
    assert found | {"counts": game.counts} == {"length": None, "counts": game.counts} | known
    assert game.length in (None, game.line().length)


# Each `d_step` is one move of the model.
PROMELA = {
    "peterson": """
        byte at[2]; bit turn;
        #define FREE(me) (at[1 - me] == IDLE || turn == me)
        active [2] proctype thread() {
            do
            :: d_step { at[_pid] == IDLE -> at[_pid] = FLAGGED }
            :: d_step { at[_pid] == FLAGGED -> at[_pid] = WAITING; turn = 1 - _pid }
            :: d_step { at[_pid] == WAITING && FREE(_pid) -> at[_pid] = INSIDE }
            :: d_step { at[_pid] == INSIDE -> at[_pid] = IDLE }
            od
        }
        #define CAN(me) (at[me] != WAITING || FREE(me))
    """,
    "spin": """
        byte at[3]; bit taken;
        active [3] proctype thread() {
            do
            :: d_step { at[_pid] == IDLE -> at[_pid] = WAITING }
            :: d_step { at[_pid] == WAITING && !taken -> at[_pid] = INSIDE; taken = 1 }
            :: d_step { at[_pid] == INSIDE -> at[_pid] = IDLE; taken = 0 }
            od
        }
        #define CAN(me) (at[me] != WAITING || !taken)
    """,
}
PRELUDE = "#define IDLE 0\n#define FLAGGED 1\n#define WAITING 2\n#define INSIDE 3\n"
# A thread that moves again and again goes round all its places, so a run that starves the first is
# strongly fair to it only if it stays blocked. To assume that, and weak fairness for the others, is
# to assume less than strong fairness for all, which SPIN takes minutes to translate.
CLAIMS = """
    ltl served { []<> (at[0] == INSIDE) }
    ltl served_if_fair { ([]<> CAN(0)) -> []<> (at[0] == INSIDE) }
"""
PAN_OPTIONS = {
    "no_fairness": "-N served",
    "fair": "-N served -f",
    "strongly_fair": "-N served_if_fair -f",
}


@pytest.mark.parametrize("lock", models.LOCKS)
def test_spin_agrees_about_the_locks(lock, tmp_path):
    if not (shutil.which("spin") and shutil.which("gcc")):
        give_up = pytest.fail if os.environ.get("BRUSHFIRE_REQUIRE_SPIN") == "1" else pytest.skip
        give_up("spin and gcc are not both installed")

    def run(command):
        done = subprocess.run(
            command.split(), cwd=tmp_path, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    (tmp_path / "lock.pml").write_text(PRELUDE + PROMELA[lock] + CLAIMS)
    run("spin -a lock.pml")
    run("gcc -w -DNOREDUCE -DNFAIR=3 -o pan pan.c")
    for fairness, options in PAN_OPTIONS.items():
        errors = re.search(r"errors: (\d+)", run(f"./pan -a -w12 {options}"))[1]
        assert verdict_on(lock, fairness).holds == (errors == "0")
