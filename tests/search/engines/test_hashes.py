"""Rules that walk sets or call `hash`, in processes whose hashes differ."""

import json
import os
import runpy
import subprocess
import sys

import pytest

import brushfire as bf
from brushfire.search.engines.cluster.placement import Placement
from brushfire.search.engines.inspection.fingerprint import Fingerprint
from brushfire.search.engines.inspection.hashing import dependence

RULES = '''
import collections, enum, itertools, json, os, re, sys, warnings
import brushfire as bf

WORDS = ("ann", "bob", "cy", "di", "ed")
NAMES = set(WORDS)
Name = enum.Enum("Name", WORDS)

class Thing:
    def __init__(self, name): self.name = name

def in_order_of(items):
    return bf.Problem(
        (), lambda done: [tuple(n for n in items if (n in done) != (n == m)) for m in items]
    )

def made_in_order(done):
    return [tuple(n for n in set(WORDS) if (n in done) != (n == name)) for name in WORDS]

def late(state):
    """Only one state in hundreds shows the order."""
    if state == 300:
        return [1000 + list(NAMES).index(name) * 10 + n for n, name in enumerate(WORDS)]
    if state >= 1000:
        is_right = list(NAMES).index(WORDS[state % 10]) == state // 10 % 10
        return [] if is_right else [-1]
    return range(1, 302) if state == 0 else []

def toggles(done):
    return [done ^ {name} for name in NAMES]

def swaps(word):
    return [word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(3)]

def uncompiled(moves):
    return lambda state: re.compile("x") and moves(state)

NEAR = {name: [other for other in NAMES if other > name] for name in NAMES}

IDS, COUNTED = {}, collections.defaultdict(itertools.count().__next__)

PROBLEMS = {
    "numbered": (bf.Problem("abcd", swaps, key=lambda w: IDS.setdefault(w, len(IDS))), 24),
    "counted": (bf.Problem("abcd", swaps, key=lambda w: COUNTED[w]), 24),
    "strings": (in_order_of(NAMES), 32),
    "bytes and None": (in_order_of({None, b"a", b"b", b"c", b"d"}), 32),
    "tuples": (in_order_of({(word, 1) for word in WORDS}), 32),
    "enums": (in_order_of(set(Name)), 32),
    "objects": (in_order_of(set(map(Thing, WORDS))), 32),
    "made": (bf.Problem((), made_in_order), 32),
    "late": (bf.Problem(0, late), 307),
    "key": (bf.Problem("abcd", swaps, key=hash, reversible=True), 24),
    "order of moves": (bf.Problem(frozenset(), toggles), 32),
    "order of uncompiled moves": (bf.Problem(frozenset(), uncompiled(toggles)), 32),
    "table made from a set": (bf.Problem("ann", lambda name: NEAR[name]), 5),
}
REFUSED = {
    "start": bf.Problem(tuple(NAMES), in_order_of(NAMES).moves),
    "named": in_order_of(NAMES).named("names"),
    "gap": bf.Problem((), lambda done: os.getpid() and made_in_order(done)),
}

if __name__ == "__main__":
    from brushfire.search.engines.disk import Disk

    os.fsync, make, report = lambda _: None, Disk.make, {}
    Disk.make = lambda disk, work: layers.append(work) or make(disk, work)
    warnings.simplefilter("error", UserWarning)
    for name, problem in ({n: p for n, (p, _) in PROBLEMS.items()} | REFUSED).items():
        layers, folder, most = [], os.path.join(sys.argv[1], name), json.loads(sys.argv[2])
        try:
            count = bf.explore(problem, workdir=folder, max_moves=most).state_count
            report[name] = count, len(layers)
        except bf.InvalidInput as error:
            report[name] = str(error)
    print(json.dumps(report))
'''

pytestmark = pytest.mark.native


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    path = tmp_path_factory.mktemp("hashes") / "rules.py"
    path.write_text(RULES)
    return path


@pytest.fixture(scope="module")
def rules(script):
    return runpy.run_path(str(script))


@pytest.fixture(scope="module")
def resumed(script):
    """Each problem's count and the layers made for it, or its refusal, under a second seed."""
    for seed, most in (("1", "2"), ("2", "null")):
        command = [sys.executable, script, script.parent, most]
        report = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed})
    return json.loads(report)


def test_a_search_resumed_under_another_seed_gives_the_true_count(resumed, rules):
    counts = {name: count for name, (_, count) in rules["PROBLEMS"].items()}
    assert {name: resumed[name][0] for name in counts} == counts


def test_no_layer_is_made_again_where_only_the_order_of_moves_can_differ(resumed):
    assert resumed["order of moves"] == [32, 4]


@pytest.mark.parametrize("name", ["start", "named", "gap"])
def test_where_the_rules_may_have_changed_as_well_the_refusal_names_the_seed(resumed, name):
    assert all(words in resumed[name] for words in ("hash seed", "sort the set", "PYTHONHASHSEED"))


@pytest.mark.parametrize(
    ("name", "engine"),
    [
        *((name, "auto") for name in ("strings", "objects", "made", "key", "order of moves")),
        *((name, "auto") for name in ("numbered", "counted")),
        *((name, "python") for name in ("strings", "bytes and None", "enums", "late")),
    ],
)
def test_workers_with_another_seed_give_the_true_count(client, rules, name, engine):
    problem, count = rules["PROBLEMS"][name]
    assert bf.explore(problem, client=client, engine=engine).state_count == count


def test_a_goal_and_a_path_are_found_in_the_clients_order(client, rules):
    everyone = tuple(rules["NAMES"])
    problem = bf.Problem((), rules["PROBLEMS"]["strings"][0].moves, lambda done: done == everyone)
    assert bf.solve(problem, client=client, engine="python").length == 5


def test_a_named_problem_leaves_the_workers_only_if_they_give_other_moves(
    client, rules, monkeypatch
):
    calls, here = [], Placement._here
    monkeypatch.setattr(Placement, "_here", lambda *given: calls.append(1) or here(*given))
    toggles = rules["PROBLEMS"]["order of uncompiled moves"][0].named("toggles")
    assert (bf.explore(toggles, client=client).state_count, calls) == (32, [])
    assert bf.explore(rules["PROBLEMS"]["key"][0].named("swaps"), client=client).state_count == 24
    assert calls


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        ("[s] * (s in NAMES) + [s] * (s not in {'a', 'b'})", None),
        ("[n - 1 for k, n in TABLE.items()] + sorted(TABLE.keys())", None),
        ("[Point(s.id)]", None),
        ("list(NAMES)", "use a set"),
        ("[n for n in {'a', 'b', 'c'}]", "use a set"),
        ("[*{n for n in s}]", "use a set"),
        ("list(TABLE.keys() - s)", "use a set"),
        ("[TABLE['a'].pop()] if s in NAMES else [*HELD[0]]", "use a set"),
        ("list(map(frozenset, s))", "use a set"),
        ("[hash(s)]", "call hash()"),
        ("[address(s)]", "call id()"),
        ("[len(TABLE), len(s)]", None),
        ("[TABLE.setdefault(s, len(TABLE))]", "number things"),
        ("[pytest.approx(s)]", "read pytest"),
    ],
)
def test_what_may_depend_on_hashes_is_told_from_what_cannot(moves, cause):
    class Point:
        def __hash__(self):
            return hash(self.x)

    names = {
        "NAMES": {"a", "b"},
        "TABLE": {"a": 1},
        "Point": Point,
        "address": id,
        "pytest": pytest,
    }
    found = dependence(
        [Fingerprint(eval(f"lambda s: {moves}", names | {"HELD": [names["NAMES"]]}))]
    )
    assert found.startswith(cause) if cause else found is None
